"""Decide which of a file's columns is which of ours, and move each cell there."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, TypedDict, TypeVar

from evals_lie.errors import EvalError, log
from evals_lie.options import READING, Flag
from evals_lie.read.columns import ALIASES, SECOND_CHOICES, column_key, keys_for
from evals_lie.read.formats import Rows, open_sheet
from evals_lie.read.formats.paths import follow, paths_in, quoted
from evals_lie.read.formats.sheet import Sheet, Wanted
from evals_lie.read.spans import gather_traces
from evals_lie.remedies import in_quotes, literal
from evals_lie.scores import LABELS, PassMark, score_in
from evals_lie.text import shorten
from evals_lie.values import as_text

Choice = TypeVar("Choice")
Names = Mapping[str, Sequence[str]]  # Each column of ours, and its second choices.

_REMEDIES = {
    "label": "Add it with: evals-lie label FILE.",
    "verdict": "Add it, or give --rubric, --judge-prompt or --judge to ask a judge.",
}


class Reading(TypedDict, total=False):
    """What a user can say about how to read a table."""

    columns: Annotated[
        Mapping[str, str] | None,
        Flag(READING, "NAME=SOURCE", "Read NAME from this column or path.", "column"),
    ]
    ignore_column: Annotated[
        Sequence[str] | None, Flag(READING, "NAME", "This column is no check.")
    ]
    rows_at: Annotated[
        str | None, Flag(READING, "PATH", "The rows' JMESPath, sheet or header line.")
    ]
    encoding: Annotated[str | None, Flag(READING, "NAME", "If it is read garbled.")]
    closing_turn: Annotated[
        bool | None, Flag(READING, "", 'A last user turn, as "Bye", needs no reply.')
    ]
    labels: Annotated[
        str | os.PathLike[str] | None,
        Flag(READING, "FILE", "The labels, if not in NAME.labels.csv."),
    ]
    pass_at: Annotated[
        float | None, Flag(READING, "X", "The lowest verdict that passes.")
    ]
    lower_is_better: Annotated[
        bool | None, Flag(READING, "", "Verdicts pass up to --pass-at, or else at 0.")
    ]
    label_pass_at: Annotated[
        float | None, Flag(READING, "X", "The lowest label that passes.")
    ]


@dataclass
class Layout:
    """A file's columns, and which of ours each one is."""

    sheet: Sheet
    wanted: Names
    held: Counter[str]  # How many rows fill each of the file's columns.
    given: dict[str, str]  # Each --column NAME=SOURCE.
    sources: dict[str, list[str]]  # For each of ours that it has, the file's columns.
    paths: dict[str, str]  # Those of ours that a JMESPath leads to.
    ignored: set[str]
    first: dict[str, Any]  # Its first record, to show what it holds.

    @property
    def name(self) -> str:
        return self.sheet.name

    def has(self, column: str) -> bool:
        if column in self.sources:
            return True
        return column not in self.wanted and self.heading_for(column) is not None

    def spelt(self, column: str) -> str:
        """The file's name for one of ours."""
        is_a_heading = column not in self.paths and self.sources.get(column)
        return self.sources[column][0] if is_a_heading else column

    def heading_for(self, name: str) -> str | None:
        alike = (n for n in self.sheet.names if column_key(n) == column_key(name))
        return name if name in self.sheet.names else next(alike, None)

    def in_cases(self, name: str) -> str | None:
        """What a column that the user names is called in a case, if there is one."""
        if name in self.sources:
            return name
        heading = self.heading_for(name)
        ours = (c for c in self.sources if heading and self.spelt(c) == heading)
        return next(ours, heading)

    def lacking(self, *columns: str) -> list[str]:
        """For each of these that it lacks, a sentence with the flag that mends it."""
        return [self._lack(column) for column in columns if not self.has(column)]

    def require(self, *columns: str, also: Sequence[object] = ()) -> None:
        """One message gives all that the file needs, with the problems in `also`."""
        if lacks := self.lacking(*columns):
            raise EvalError("\n".join([*lacks, *map(str, also), self.offer()]))

    def offer(self) -> str:
        """What the file does have."""
        inside = dict(paths_in(self.first))
        deeper = [p for p, v in inside.items() if "." in p and not isinstance(v, dict)]
        said = f"The file has: {shorten(', '.join([*self.sheet.names, *deeper]), 600)}"
        lists = [path.removesuffix("[0]") for path in inside if path.endswith("[0]")]
        if max(self.held.values(), default=0) == 1 and lists and not self.sources:
            places = ", ".join(lists[:8])
            said += f"\nIf the rows lie deeper, give --rows-at with one of: {places}"
        return said

    def _lack(self, column: str) -> str:
        others, keys = ALIASES.get(column), keys_for([column])
        also = f" (or {', '.join(others)})" if others else ""
        paths = (path for path, _ in paths_in(self.first))
        likely = next(
            (p for p in paths if column_key(p.split(".")[-1]) in keys), "NAME"
        )
        return (
            f'{self.name} has no "{column}" column{also}. '
            f"{_REMEDIES.get(column, 'Add it.')} "
            f"If it has another name, give --column {column}={likely}."
        )


@dataclass(slots=True)
class Row:
    """A record on its way to being a case. It can still name its line in an error."""

    layout: Layout
    number: int
    cells: dict[str, Any]  # The columns that were asked for, under our names.
    others: dict[str, Any]  # The rest, as spelt.

    @property
    def id(self) -> str:
        return self.text("id") or str(self.number)

    def error(self, problem: str) -> EvalError:
        return self.layout.sheet.error(self.number, problem)

    def text(self, column: str) -> str:
        return as_text(self.cells.get(column))

    def filled(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f'"{column}" is empty. Fill it in, or remove the row.')

    def phrases(self, column: str) -> list[str]:
        from evals_lie.matching.phrases import read_phrases  # Few steps read any.

        try:
            cell = self.cells.get(column)
            return [] if cell is None else list(read_phrases(cell).listed)
        except ValueError as bad:
            raise self.error(f'"{column}" {bad}') from None

    def choice(
        self, column: str, options: Mapping[str, Choice], hint: str
    ) -> Choice | None:
        """None for an empty cell."""
        text = self.text(column)
        if text and text.lower() not in options:
            raise self.error(f'"{column}" is "{shorten(text, 40)}". Use {hint}.')
        return options.get(text.lower())

    def label(self, column: str, mark: PassMark | None = None) -> bool | None:
        """Pass or fail. None for an empty cell, also as pandas and R print one."""
        text, hint = self.text(column), "pass/fail, true/false, yes/no or 1/0"
        if text.lower() in ("", "nan", "none", "null", "na", "n/a", "<na>"):
            return None
        if (score := score_in(text)) is not None:
            if mark is not None:
                return mark.passes(score)
            flag = "--label-pass-at" if column == "label" else "--pass-at"
            hint += f", or give the lowest score that passes with {flag} X"
        elif text.lower() not in LABELS:
            name, word = quoted(self.layout.spelt(column)), shorten(text, 40)
            test = f"{name} && contains([{literal(word)}, 'pass'], {name})"
            raise self.error(
                f'"{column}" is "{word}". Use {hint}. Or say which words pass, and any '
                "other then fails. List them all, as in:\n"
                f"  --column {in_quotes(f'{column}={test}')}"
            )
        return self.choice(column, LABELS, hint)


def read_rows(
    source: Rows, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """A table for a lesson, which may have been saved by any spreadsheet."""
    layout, rows = open_rows(source, names_for(*required, *optional), required, {})
    layout.require(*required)
    if layout.sheet.doubts or not rows:
        problems = map(str, layout.sheet.doubts)
        raise EvalError("\n".join(problems) or f"{layout.name}: there are no rows.")
    return rows


def names_for(*columns: str) -> dict[str, Sequence[str]]:
    return {column: SECOND_CHOICES.get(column, ()) for column in (*columns, "id")}


def open_rows(
    source: Rows,
    wanted: Names,
    required: Collection[str],
    how: Reading,
    elsewhere: Collection[str] = (),
) -> tuple[Layout, list[Row]]:
    """`elsewhere` names each --column that another file may be the source of."""
    given = by_our_names(how.get("columns") or {}, wanted)
    usual = (column for column in wanted if column not in given)
    keys = {column_key(n): c for c in usual for n in (*wanted[c], c)}
    keys |= {column_key(source): column for column, source in given.items()}

    def ours(heading: str) -> str | None:
        return keys.get(column_key(heading))

    asked = Wanted(ours, required, how.get("rows_at"), how.get("encoding"))
    sheet = open_sheet(source, asked)
    gather_traces(sheet)
    given = {c: s for c, s in given.items() if c not in elsewhere or holds(sheet, s)}
    layout = lay_out(sheet, wanted, given, how.get("ignore_column") or ())
    return layout, named_rows(layout)


def by_our_names(given: Mapping[str, str], wanted: Names) -> dict[str, str]:
    ours = {column_key(name): name for name in wanted}
    found = {ours.get(column_key(name), name): source for name, source in given.items()}
    if len(found) < len(given):
        raise EvalError(f"Two of {', '.join(given)} name one --column. Keep one.")
    return found


def lay_out(
    sheet: Sheet, wanted: Names, given: Mapping[str, str], ignore: Sequence[str] = ()
) -> Layout:
    ignore = [ignore] if isinstance(ignore, str) else ignore
    ignored = {name for source in ignore if (name := _heading(sheet, source))}
    usual = {c: path for c, path in sheet.paths.items() if c not in given}
    usual = {c: path for c, path in usual.items() if c in wanted}
    chosen = _gold_apart(sheet, wanted, given, usual) | dict(given)
    sources = {c: [name] for c, s in chosen.items() if (name := _heading(sheet, s))}
    paths = usual | {c: path for c, path in chosen.items() if c not in sources}
    free = [n for n in sheet.names if n not in {*ignored, *chain(*sources.values())}]
    for column in (c for c in wanted if c not in sources and c not in paths):
        for choice in (column, *wanted[column]):
            if names := [n for n in free if column_key(n) == column_key(choice)]:
                if choice != column:
                    log.info('the column "%s" is read as %s', names[0], column)
                sources[column] = names
                break
    for column, path in paths.items():
        words = re.findall(r'"[^"]*"|\w+', path)
        sources[column] = [name for name in sheet.names if quoted(name) in words]
    held = Counter(chain.from_iterable(sheet.records))
    first = dict(sheet.records[0]) if sheet.records else {}
    return Layout(sheet, wanted, held, dict(given), sources, paths, ignored, first)


def holds(sheet: Sheet, source: str) -> bool:
    if _heading(sheet, source):
        return True
    with suppress(EvalError):  # The name of a column need not be a path.
        return any(follow(source, record) is not None for record in sheet.records)
    return False


def _heading(sheet: Sheet, source: str) -> str | None:
    alike = (n for n in sheet.names if n.strip().lower() == source.strip().lower())
    return source if source in sheet.names else next(alike, None)


def _gold_apart(
    sheet: Sheet, wanted: Names, given: Mapping[str, str], usual: dict[str, str]
) -> dict[str, str]:
    """DeepEval's `context` is the ideal one. Taken as retrieved, it hides a miss."""
    gold, ideal = "reference_contexts", _heading(sheet, "context")
    if gold not in wanted or "context" in given or not ideal:
        return {}
    if "retrievalContext" in usual.get("context", ""):
        usual |= {"context": "retrievalContext", gold: "context"}
        return {}
    alike = (name for name in sheet.names if column_key(name) == "context")
    if not (retrieved := next((n for n in alike if "retriev" in n.lower()), None)):
        return {}
    has_gold = any(column_key(name) == column_key(gold) for name in sheet.names)
    return {"context": retrieved} if has_gold else {"context": retrieved, gold: ideal}


def named_rows(layout: Layout) -> list[Row]:
    """Each record gives up our cells, and is what is left of its row."""
    sheet, paths = layout.sheet, layout.paths
    rows = [Row(layout, n, {}, record) for n, record in enumerate(sheet.records, 1)]
    # Labels are tied to the text of these two, so they stay as they are.
    tied = {*layout.sources.get("question", ()), *layout.sources.get("answer", ())}
    for name in layout.held.keys() - tied:
        for record in sheet.records:
            if isinstance(cell := record.get(name), str) and "\\u" in cell:
                record[name] = _unescaped(cell)
    for column, path in paths.items():
        for row in rows:
            if (found := follow(path, row.others)) not in (None, ""):
                row.cells[column] = found
    moves = [(c, n) for c, ns in layout.sources.items() if c not in paths for n in ns]
    for column, name in moves:
        for row in rows:
            cell = row.others.get(name)
            if cell is not None and row.cells.setdefault(column, cell) is not cell:
                _put_beside(row, column, cell)
    for name in {name for _, name in moves}:
        for record in sheet.records:
            record.pop(name, None)
    sheet.records = []
    for column, path in paths.items():
        if rows and not any(column in row.cells for row in rows):
            del layout.sources[column]
            if column in layout.given:
                raise EvalError(
                    f'{layout.name} has nothing at "{path}", which --column gives for '
                    f"{column}. {layout.offer()}"
                )
    return rows


def _unescaped(cell: str) -> str:
    """JSON in a cell spells "é" as \\u00e9, which is hard on a judge."""
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(cell), ensure_ascii=False)
    return cell


def _put_beside(row: Row, column: str, cell: object) -> None:
    """Where two of the file's columns mean the same one of ours."""
    if row.cells[column] == cell:
        return
    if column != "context":
        names = ", ".join(row.layout.sources[column])
        raise row.error(
            f'two columns mean "{column}" ({names}), and they differ. '
            f"Choose one with --column {column}=NAME."
        )
    row.cells[column] = [row.cells[column], cell]
