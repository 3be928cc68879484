"""Several people's labels on the same rows: the majority of their latest marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain

from evals_lie.read.columns import column_key
from evals_lie.read.rows import Row
from evals_lie.scores import LABELS, PassMark
from evals_lie.values import as_text

Votes = dict[int, dict[str, bool]]  # By the row's number, and the labeller's name.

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


def labeller_column(lines: Sequence[Row]) -> str:
    """The one that tells most people apart, or "" if the table has none."""

    def people(column: str) -> int:
        return len({_cell(line, column) for line in lines})

    layout = lines[0].layout
    candidates = filter(names_a_labeller, [*layout.sources, *layout.sheet.names])
    if found := max(candidates, key=people, default=""):
        layout.sheet.used.add(found)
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
                lines[0].layout.sheet.used.add(column)
                return timed + [line for line in lines if not _cell(line, column)]
    return lines


def majority(
    lines: Sequence[Row], column: str, mark: PassMark | None
) -> tuple[Row | None, dict[str, bool]]:
    """The line whose label stands, or None after a tie. And each person's vote."""
    latest: dict[str, Row] = {}
    for line in _oldest_first(lines):
        name = _cell(line, column).casefold()
        latest.pop(name, None)  # To keep the most recent last.
        latest[name] = line
    labels = {name: line.label("label", mark) for name, line in latest.items()}
    votes = {name: label for name, label in labels.items() if label is not None}
    *_, (last_name, last) = latest.items()
    if not any(votes):
        return latest.get("", last), {}
    # The labelling page signs no name, and what is corrected there has to stand.
    if not last_name and "" in votes:
        return last, {name: vote for name, vote in votes.items() if name}
    seen = Counter(votes.values())
    if seen[True] == seen[False]:
        return None, votes
    winners = [name for name in votes if votes[name] == (seen[True] > seen[False])]
    return latest[winners[-1]], votes


def merge_labellers(lines: list[Row], mark: PassMark | None) -> tuple[list[Row], Votes]:
    """Where a table has a line for each labeller, leave one for each row."""
    if not (column := labeller_column(lines)):
        return lines, {}
    layout = lines[0].layout
    names = [*layout.sheet.names, *layout.sources]
    telling = [name for name in names if _WHAT.fullmatch(column_key(name))]
    copies: dict[object, list[list[Row]]] = defaultdict(list)
    labelled: dict[object, set[int]] = defaultdict(set)  # Places in `alike`, by person.
    for line in lines:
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
    merged = sorted(chain(*copies.values()), key=lambda its: its[0].number)
    votes = {}
    for its in merged:
        final, votes[its[0].number] = majority(its, column, mark)
        its[0].cells["label"] = final and final.cells.get("label")
    return [its[0] for its in merged], votes


def _repeats(line: Row, row: Row, columns: list[str]) -> bool:
    """A later labeller's line may leave out what the first line gave."""

    def meaning(of: Row, column: str) -> object:
        text = _cell(of, column)
        return LABELS.get(text.lower(), text) if column == "verdict" else text

    return all(
        meaning(line, column) in ("", meaning(row, column)) for column in columns
    )
