"""What a page is made of. Each command fills these in, and the templates draw them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from evals_lie.commands.cases import Case
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.stats import Interval, Rate
from evals_lie.tables.row import as_text
from evals_lie.text import count, shorten

Tone = Literal["good", "bad", "unsure", "plain"]
Texts = Sequence[tuple[str, str]]  # Each under its name. Empty ones are not shown.
GATE_TONES: dict[int, Tone] = {HOLDS: "good", FAILS: "bad", NOT_MEASURED: "unsure"}
TONES: dict[Outcome, Tone] = {
    Outcome.PASS: "good",
    Outcome.FAIL: "bad",
    Outcome.ERROR: "unsure",
}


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


Chart = Intervals | Changes | Matrix


@dataclass(frozen=True)
class Entry:
    id: str
    tag: str
    tone: Tone
    why: str
    shown: Texts
    folded: Texts = ()

    @classmethod
    def of(
        cls, case: Case, tag: str, tone: Tone, more: Texts = (), why: str | None = None
    ) -> "Entry":
        columns = {name: as_text(cell) for name, cell in case.columns.items()}
        folded = [
            ("Conversation", columns.pop("conversation", "")),
            ("Context", "\n\n".join(case.context)),
            ("Other columns", "\n".join(f"{k}: {v}" for k, v in columns.items() if v)),
            ("Judge's prompt", case.judge_prompt),
            ("Judge's reply", case.judge_reply),
        ]
        shown = [("Question", case.question), ("Answer", case.answer)]
        shown += [("Reference", case.reference), *more]
        why = case.reason if why is None else why
        return cls(case.id, tag, tone, why, shown, folded)


@dataclass(frozen=True)
class Page:
    verdict: str
    tone: Tone
    summary: str
    source: Mapping[str, str] = field(default_factory=dict)
    cautions: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    facts: Texts = ()
    entries: Iterable[Entry] = ()  # Worst first, and lazy: a large run shows few.
    total: int = 0
    about_rows: str = ""


def error_cautions(reasons: Iterable[str]) -> list[str]:
    """Each common cause once, with how often it occurred."""
    causes = Counter(reasons).most_common()
    notes = [f"{count(n, 'error')}: {shorten(why, 300)}" for why, n in causes[:5]]
    if rest := sum(n for _, n in causes[5:]):
        notes.append(f"{count(rest, 'error')} had other causes.")
    return notes


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")
