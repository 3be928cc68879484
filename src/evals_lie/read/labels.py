"""Labels kept apart from their rows, and joined by id and fingerprint."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from evals_lie.case import Case
from evals_lie.errors import Doubt, log, stop_for
from evals_lie.marks import NOTE_COLUMNS, Mark, digest, fingerprint, unguarded
from evals_lie.read.columns import column_key
from evals_lie.read.formats import Rows, open_sheet
from evals_lie.read.formats.sheet import Wanted
from evals_lie.read.labellers import labeller_column, majority, names_a_labeller
from evals_lie.read.layout import Layout, by_our_names, holds, lay_out, names_for
from evals_lie.read.options import Reading
from evals_lie.read.rows import Row, named_rows
from evals_lie.scores import PassMark, score_in
from evals_lie.text import count, normalise, without_reasoning
from evals_lie.trace import as_written, split_chat
from evals_lie.values import as_text, same_id

if TYPE_CHECKING:
    from evals_lie.read.table import Table

COLUMNS = ("id", "label", *NOTE_COLUMNS, "fingerprint")


class LabelFile(NamedTuple):
    path: Path
    is_borrowed: bool = False  # From the rows that a saved run was made of.


def label_mark(how: Reading) -> PassMark | None:
    return None if (at := how.get("label_pass_at")) is None else PassMark(at)


def mark_in(line: Row, pass_mark: PassMark | None) -> Mark:
    text = line.text("label")
    mark = Mark.of(line.label("label", pass_mark), line.cells)
    is_a_score = pass_mark and score_in(text) is not None
    return replace(mark, score=text) if is_a_score else mark


def with_origin(how: Reading, saved: Mapping[str, Any]) -> Reading:
    """A run's labels may be scores, whose pass mark the run has recorded."""
    at = (saved.get("labels_from") or {}).get("label_pass_at")
    return how if how.get("label_pass_at") is not None else how | {"label_pass_at": at}


def beside(rows: Path) -> Path:
    return rows.with_name(f"{rows.stem}.labels.csv")


def label_homes(
    source: Rows, how: Reading, saved: Mapping[str, Any]
) -> list[LabelFile]:
    """Where the labels of these rows are kept. A later file wins."""
    if given := how.get("labels"):
        return [LabelFile(Path(given))]
    if not isinstance(source, str | os.PathLike):
        return []
    homes, origin = [LabelFile(beside(Path(source)))], saved.get("labels_from") or {}
    if name := origin.get("labels") or origin.get("rows"):
        path = (Path(source).resolve().parent / name).resolve()
        if path.is_file():
            homes.append(LabelFile(path if "labels" in origin else beside(path), True))
    return homes


def label_files(
    source: Rows, how: Reading, saved: Mapping[str, Any]
) -> list[LabelFile]:
    homes = label_homes(source, how, saved)
    return homes if how.get("labels") else [h for h in homes if h.path.is_file()]


def read_labels(path: Path, how: Reading) -> tuple[Layout, list[Row]]:
    """It takes its id, label and labeller from where --column says, if it has them."""
    wanted = names_for(*COLUMNS, "question", "answer")
    given = by_our_names(how.get("columns") or {}, wanted)
    given = {c: given[c] for c in given if c in ("id", "label") or names_a_labeller(c)}
    keys = {column_key(n): c for c in wanted for n in (*wanted[c], c)}
    keys |= {column_key(source): column for column, source in given.items()}
    sheet = open_sheet(path, Wanted(lambda name: keys.get(column_key(name)), ["id"]))
    stop_for(sheet.doubts)
    layout = lay_out(sheet, wanted, {c: s for c, s in given.items() if holds(sheet, s)})
    if "id" in layout.paths:
        layout.paths["id"] += " || id"  # No path is written on the lines that we add.
    if sheet.names:
        layout.require("id", "label")
    return layout, named_rows(layout)


def in_the_labels(how: Reading) -> list[str]:
    """Each --column NAME that the file of labels has a source for."""
    if not (how.get("columns") and (path := how.get("labels"))):
        return []
    return list(read_labels(Path(path), how)[0].given)


def join_labels(
    table: "Table", rows: list[Row], file: LabelFile, is_needed: bool
) -> None:
    """Each labeller's last line for a row counts, and wins over the row's own label."""
    layout, lines = read_labels(file.path, table.how)
    if file.is_borrowed:  # The run has the others already.
        lines = [line for line in lines if holds_a_whole_mark(line)]
    if not lines:
        return
    about, unknown, stale = _lines_by_place(table, rows, lines)
    column = labeller_column(lines)
    mark = label_mark(with_origin(table.how, table.saved))
    for place, its in about.items():
        case, final = table.cases[place], its[-1]
        if column:
            winner, table.votes[case.number] = majority(its, column, mark)
            if winner is None:
                table.cases[place] = replace(case, label=None)
                continue
            final = winner
        elif _conflict(its, mark):
            if is_needed:
                raise final.error(
                    f'the id "{case.id}" is both passed and failed. If several people '
                    "labelled, name their column with --column annotator=NAME. If not, "
                    "keep one line."
                )
            continue
        said = mark_in(final, mark)
        if not holds_a_whole_mark(final):
            said = said.over(Mark.on(case))
        table.cases[place] = said.put_on(case)
    table.layout.sources.setdefault("label", [])
    if about and not table.how.get("labels"):
        log.info("%s joined from %s", count(len(about), "label"), file.path)
    if not file.is_borrowed:
        _account_for(table, layout, lines, unknown, stale)


def holds_a_whole_mark(line: Row) -> bool:
    """`label` writes all of a mark, so an empty cell there takes something back."""
    return line.text("fingerprint").startswith("y")


def _conflict(lines: list[Row], mark: PassMark | None) -> bool:
    """Typed lines that disagree may be two people's. A line of ours settles them."""
    if lines[-1].text("fingerprint"):
        return False
    typed = (line for line in lines if not line.text("fingerprint"))
    return {True, False} <= {line.label("label", mark) for line in typed}


def _lines_by_place(
    table: "Table", rows: list[Row], lines: list[Row]
) -> tuple[dict[int, list[Row]], set[str], set[str]]:
    """Also the ids that no row has, and those with labels only of other answers."""
    by_id, by_print = defaultdict(list), defaultdict(list)
    for place, case in enumerate(table.cases):
        by_id[same_id(case.id)].append(place)
        if table.is_numbered:  # Then a row that has moved has another id.
            by_print[fingerprint(case)].append(place)
    about: dict[int, list[Row]] = defaultdict(list)
    unknown, stale = set[str](), set[str]()
    for line in lines:
        name = same_id(written := unguarded(line.filled("id")))
        named = [p for p in by_id[name] if table.cases[p].id == written] or by_id[name]
        places = [p for p in named if _is_about(line, rows[p], table.cases[p])]
        if places[1:] and not line.text("fingerprint"):
            raise line.error(
                f'the id "{name}" is repeated in {table.name}. Give each row an id of '
                "its own."
            )
        moved = by_print.get(line.text("fingerprint"), [])
        for place in places or (moved if len(moved) == 1 else []):
            about[place].append(line)
        if not places and len(moved) != 1:
            (stale if by_id[name] else unknown).add(name)
    stale = {name for name in stale if about.keys().isdisjoint(by_id[name])}
    return about, unknown, stale


def _is_about(line: Row, row: Row, case: Case) -> bool:
    if holds_a_whole_mark(line):
        return line.text("fingerprint") == fingerprint(case)
    if said := line.text("fingerprint"):
        return any(said == "x" + digest(*read)[:8] for read in _as_once_read(row, case))
    # A sheet that someone labelled may hold the texts that they read.
    ours = {"question": case.question, "answer": case.text}
    return all(
        normalise(without_reasoning(line.text(column))) == normalise(text)
        or line.text(column) == row.text(column)
        for column, text in ours.items()
        if text and line.text(column)
    )


def _as_once_read(row: Row, case: Case) -> Iterator[tuple[str, str]]:
    """An x fingerprint is of the question and the answer as some release read them."""
    cell = row.cells.get("answer")
    questions = {case.question, row.text("question")}
    answers = {as_text(cell), as_text(row.others.get("raw_answer")) or as_text(cell)}
    if isinstance(cell, dict | list):  # Its numbers were read as text.
        text = json.dumps(cell, default=str)
        answers.add(as_text(json.loads(text, parse_int=str, parse_float=str)))
    if case.trace:
        steps = [replace(s, text=" ".join(s.blocks)) for s in case.trace.steps]
        _, last, said = split_chat(steps)
        for asked in (m for m in case.trace.asked[-1:] if isinstance(m, dict)):
            # With a part that was not known, all of the turn was read as JSON.
            questions.add(as_written(asked.get("parts") or asked.get("content")))
        questions |= {"", last, split_chat(steps[:-1])[1]}
        if as_text(cell) == as_text(split_chat(case.trace.steps)[2]):
            answers.add(said)  # Only if the answer is the chat's own reply.
    stored = row.layout.sheet.as_stored
    questions |= {stored.get(text, text) for text in questions}
    answers |= {stored.get(text, text) for text in answers}
    yield from product(map(as_text, questions), map(as_text, answers))


def _account_for(
    table: "Table", layout: Layout, lines: list[Row], unknown: set[str], stale: set[str]
) -> None:
    table.used |= set(filter(names_a_labeller, layout.given))
    if any(score_in(line.text("label")) is not None for line in lines):
        table.used.add("--label-pass-at")
    read = {name for names in layout.sources.values() for name in names}
    for name in (n for n in layout.sheet.names if n not in read | layout.sheet.used):
        where = f"{name} in {Path(layout.name).name}"
        table.left_out["column", where] += layout.held[name]
    table.left_out.update(layout.sheet.left_out)
    table.left_out["labels", "whose id is in no row"] += len(unknown)
    table.left_out["labels", "whose answer has changed"] += len(stale)
    if unknown and any(case.label is None for case in table.cases):
        table.label_doubts.append(
            Doubt(
                f"{layout.name}: {count(len(unknown), 'label')} left out, whose id is "
                "in no row. The rows that have no label may be theirs.",
                "Mend those ids, or remove their lines.",
                tuple(sorted(unknown)),
            )
        )
    if stale:
        table.label_doubts.append(
            Doubt(
                f"{layout.name}: {count(len(stale), 'label')} left out, whose answer "
                "has changed. The rest are no random sample.",
                "Label those rows again, or remove their lines.",
                tuple(sorted(stale)),
            )
        )
