"""A page's charts as plain data, and as tables for a renderer that cannot draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from evals_lie.stats import Interval, Rate

MOST_LINES, MOST_MISTAKES = 30, 10
RATE = "Rate"  # The name of a line that stands alone, and needs no title.
Tone = Literal["good", "bad", "unsure", "plain"]


class Line(NamedTuple):
    name: str
    text: str
    value: float | None = None
    interval: Interval | None = None
    tone: Tone = "plain"
    note: str = ""

    @classmethod
    def of(cls, name: str, rate: Rate, tone: Tone = "plain") -> "Line":
        counts = f"{rate.hits:,} of {rate.total:,}"
        return cls(name, str(rate), rate.value, rate.interval, tone, counts)


@dataclass(frozen=True)
class Intervals:
    kind: ClassVar = "intervals"
    title: str
    lines: Sequence[Line]
    needed: float | None = None
    signed: bool = False  # From -100 to +100 points, and not from 0% to 100%.
    note: str = ""


class Change(NamedTuple):
    name: str
    broken: int
    fixed: int
    text: str
    note: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Changes:
    kind: ClassVar = "changes"
    title: str
    lines: Sequence[Change]


class Cell(NamedTuple):
    name: str
    rows: int
    tone: Tone
    note: str = ""


@dataclass(frozen=True)
class Matrix:
    kind: ClassVar = "matrix"
    title: str
    across: tuple[str, str]
    down: tuple[str, str]
    cells: Sequence[Cell]  # Four, in reading order.


@dataclass(frozen=True)
class Confusion:
    kind: ClassVar = "confusion"
    title: str
    across: Sequence[str]  # What came. It starts with the names of the rows.
    rows: Sequence[tuple[str, Sequence[int]]]  # What was expected, and the counts.
    mistakes: Sequence[tuple[str, str, int]]  # The same as a list, commonest first.
    note: str = ""


Toned = tuple[str, Tone]


@dataclass(frozen=True)
class Table:
    kind: ClassVar = "table"
    title: str
    headings: Sequence[str]
    rows: list[list[Toned]]
    note: str


Chart = Intervals | Changes | Matrix | Confusion | Table


def as_table(chart: Chart) -> tuple[list[str], list[list[Toned]], list[str]]:
    """Its headings, rows and notes."""
    if isinstance(chart, Table):
        return list(chart.headings), chart.rows, notes_under(chart)
    if isinstance(chart, Matrix):
        cells: list[Toned] = [(f"{c.rows:,} {c.name}", "plain") for c in chart.cells]
        rows = [[(chart.down[n], "plain"), *cells[2 * n : 2 * n + 2]] for n in (0, 1)]
        return [chart.title, *chart.across], rows, []
    if isinstance(chart, Confusion):
        return _mistakes(chart)
    moves = ["Fixed", "Broken"] if isinstance(chart, Changes) else []
    rows = []
    for line in chart.lines[:MOST_LINES]:
        counts = [line.fixed, line.broken] if isinstance(line, Change) else []
        start: list[Toned] = [(str(cell), "plain") for cell in (line.name, *counts)]
        rows.append([*start, (line.text, line.tone), (line.note, "plain")])
    return [chart.title, *moves, "With 95% interval", ""], rows, notes_under(chart)


def _mistakes(chart: Confusion) -> tuple[list[str], list[list[Toned]], list[str]]:
    rows: list[list[Toned]] = [
        [(expected, "plain"), (got, "plain"), (f"{times:,}", "plain")]
        for expected, got, times in chart.mistakes[:MOST_MISTAKES]
    ]
    more = len(chart.mistakes) - len(rows)
    notes = [f"{more:,} rarer confusions are left out: see --json."] if more else []
    return ["Expected", "Got", "Rows"], rows, notes


def notes_under(chart: Intervals | Changes | Table) -> list[str]:
    if isinstance(chart, Table):
        return [chart.note]
    notes = [chart.note] if isinstance(chart, Intervals) and chart.note else []
    if (more := len(chart.lines) - MOST_LINES) > 0:
        notes.append(f"The worst come first. {more:,} more are left out: see --json.")
    return notes
