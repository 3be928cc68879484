"""Several people's labels on the same rows: the majority of their latest marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, combinations
from typing import Any

from evals_lie import stats
from evals_lie.tables.columns import column_key
from evals_lie.tables.row import LABELS, Row, as_text
from evals_lie.tables.table import Table

_WHO = re.compile(
    r"(labell?er|annotator|reviewer|rater)(id|name|email)?|(labell?|annotat|review|rat)edby"
)
_WHEN = re.compile(r"(labell?|annotat|review|rat|updat|creat)ed(at|on)|timestamp|date")
_WHAT = re.compile(
    r"question|answer|verdict|context|reference|conversation"
    r"|(model|system|variant|prompt|experiment)(id|name|version)?"
)


def names_a_labeller(column: str) -> bool:
    return bool(_WHO.fullmatch(column_key(column)))


def labeller_column(table: Table) -> str:
    """The one that tells most people apart, or "" if the table has none."""

    def people(column: str) -> int:
        return len({_cell(row, column) for row in table.rows})

    candidates = filter(names_a_labeller, table.origin.columns)
    found = max(candidates, key=people, default="")
    table.origin._ledger.use(*filter(None, [found]))
    return found


def _cell(line: Row, column: str) -> str:
    return as_text(line.cells.get(column, line.others.get(column)))


def _oldest_first(lines: Sequence[Row]) -> Sequence[Row]:
    """By their times, if they have any. The lines that `label` adds have none."""
    for column in lines[0].others:
        if _WHEN.fullmatch(column_key(column)):
            with suppress(ValueError, TypeError):  # Not ISO, or only some with a zone.
                timed = [line for line in lines if _cell(line, column)]
                timed.sort(key=lambda line: datetime.fromisoformat(_cell(line, column)))
                lines[0].origin._ledger.use(column)
                return timed + [line for line in lines if not _cell(line, column)]
    return lines


def settle(table: Table, row: Row, lines: Sequence[Row], column: str) -> Row:
    """The line whose mark on `row` stands. After a tie it has no label."""
    if not column:
        return lines[-1]
    latest: dict[str, Row] = {}
    for line in _oldest_first(lines):
        name = _cell(line, column).casefold()
        latest.pop(name, None)  # To keep the most recent last.
        latest[name] = line
    marks = {name: line.label("label") for name, line in latest.items()}
    votes = {name: label for name, label in marks.items() if label is not None}
    *_, (last_name, last) = latest.items()
    if not any(votes):
        return latest.get("", last)
    # The labelling page signs no name, and what is corrected there has to stand.
    is_final = not last_name and "" in votes
    table._votes[row.number] = {n: v for n, v in votes.items() if n or not is_final}
    if is_final:
        return last
    seen = Counter(votes.values())
    if seen[True] == seen[False]:
        for each in (row, last):
            each.cells.pop("label", None)
        return last
    return [latest[n] for n in votes if votes[n] == (seen[True] > seen[False])][-1]


def merge_labellers(table: Table) -> None:
    """Where a table has a line for each labeller, leave one for each row."""
    if not (column := labeller_column(table)):
        return
    copies: dict[object, list[list[Row]]] = defaultdict(list)
    telling = [
        name for name in table.origin.columns if _WHAT.fullmatch(column_key(name))
    ]
    labelled: dict[object, set[int]] = defaultdict(set)  # Places in `alike`, by person.
    for line in table.rows:
        texts = line.text("answer") and (line.text("question"), line.text("answer"))
        key = line.text("id") or texts or line.number
        alike, done = copies[key], labelled[key, _cell(line, column)]
        places: Iterable[int] = reversed(range(len(alike)))
        if not line.text("id"):  # Then one person's two lines are of two rows.
            places = (place for place in range(len(alike)) if place not in done)
        same = (place for place in places if _repeats(line, alike[place][0], telling))
        place = next(same, len(alike))
        done.add(place)
        if place == len(alike):
            alike.append([])
        alike[place].append(line)
    merged = sorted(chain(*copies.values()), key=lambda lines: lines[0].number)
    table.rows[:] = [lines[0] for lines in merged]
    for row, *later in merged:
        final = settle(table, row, [row, *later], column)
        row.cells["label"] = final.cells.get("label")


def _repeats(line: Row, row: Row, columns: list[str]) -> bool:
    """A later labeller's line may leave out what the first line gave."""

    def meaning(of: Row, column: str) -> object:
        text = _cell(of, column)
        return LABELS.get(text.lower(), text) if column == "verdict" else text

    return all(
        meaning(line, column) in ("", meaning(row, column)) for column in columns
    )


def among_labellers(table: Table, chosen: Sequence[Row]) -> dict[str, Any]:
    """Over each pair of marks on one row. Empty unless there are several labellers."""
    rows = [(r, table._votes[r.number]) for r in chosen if r.number in table._votes]
    if (count := len({name for _, marks in rows for name in marks})) < 2:
        return {}
    pairs = Counter(
        (marks[a], marks[b])
        for _, marks in rows
        for a, b in combinations(sorted(marks), 2)
    )
    tp, fn, fp, tn = (pairs[cell] for cell in stats._CELLS)
    # Cohen's kappa is for two. With more, neither of a pair is the first (Fleiss).
    cells = (tp, fn, fp, tn) if count == 2 else (2 * tp, fn + fp, fn + fp, 2 * tn)
    return {
        "count": count,
        "agreement": stats.Rate(tp + tn, pairs.total()).value,
        "kappa": stats.kappa(*cells),
        "pairs": pairs.total(),
        "ties": [row.id for row, _ in rows if row.label("label") is None],
    }
