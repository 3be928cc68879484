"""A report as plain data. `_pages` fills it in, and the renderers only draw it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evals_lie.analysis.gate import DECISIONS, ROWS_SHOWN, Gate
from evals_lie.matching.references import reference_text
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.report.charts import Chart, Tone
from evals_lie.report.plots import Plot
from evals_lie.run import Graded
from evals_lie.text import count, shorten
from evals_lie.values import as_text

MOST_READ, MOST_CALLS = ROWS_SHOWN, 5  # Rows in the terminal, and calls in a row.
_DRAWN = "conversation", "messages", "tool_calls"  # Each has a place of its own.
Texts = Sequence[tuple[str, str]]  # Each under its name. Empty ones are not shown.
GATE_TONES: dict[int, Tone] = {HOLDS: "good", FAILS: "bad", NOT_MEASURED: "unsure"}
TONES: dict[Outcome, Tone] = {
    Outcome.PASS: "good",
    Outcome.FAIL: "bad",
    Outcome.ERROR: "unsure",
}


class Side(NamedTuple):
    """One of several answers to the same question."""

    name: str
    tag: str
    tone: Tone
    text: str
    why: str


@dataclass(frozen=True)
class Entry:
    id: str
    tag: str
    tone: Tone
    why: str
    shown: Texts
    folded: Texts = ()
    sides: Sequence[Side] = ()

    @classmethod
    def of(
        cls,
        row: Graded,
        reads: Collection[str],
        tag: str,
        tone: Tone,
        more: Texts = (),
        why: str | None = None,
    ) -> "Entry":
        """A page gets shared, so it holds only the columns in `reads`."""
        case, result = row.case, row.result
        cells = (
            (k, v) for k, v in case.columns.items() if k in reads and k not in _DRAWN
        )
        has_chat = case.trace or "conversation" in reads or "messages" in reads
        folded = [
            ("Conversation", case.conversation if has_chat else ""),
            ("Context", as_text(case.context) if "context" in reads else ""),
            ("Other columns", "\n".join(f"{k}: {as_text(v)}" for k, v in cells)),
            ("Judge's prompt", result.prompt),
            ("Judge's reply", result.raw),
        ]
        made = (case.calls or []) if has_chat or "tool_calls" in reads else []
        calls = [(f"Call {n}", call.with_result()) for n, call in enumerate(made, 1)]
        shown = [
            ("Question", case.question),
            *calls[-MOST_CALLS:],  # The conversation has them all.
            ("Answer", case.text),
            (
                "Reference",
                reference_text(case.reference) if "reference" in reads else "",
            ),
            *more,
        ]
        return cls(
            case.id, tag, tone, result.reason if why is None else why, shown, folded
        )

    @property
    def plain_tag(self) -> str:
        return self.tag if " " in self.tag else self.tag.upper()


@dataclass(frozen=True)
class Page:
    verdict: str
    tone: Tone
    summary: str
    source: Mapping[str, str] = field(default_factory=dict)
    cautions: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    plots: Sequence[Plot] = ()  # Drawn under the first chart.
    facts: Texts = ()
    entries: Iterable[Entry] = ()  # Worst first, and lazy: a large run shows few.
    total: int = 0
    rows_title: str = ""
    about_rows: str = ""
    to_read: int = 0  # How many of the first entries a short report shows.
    about: Texts = ()  # For someone who did not run it: what, by whom and when.
    notes: Sequence[str] = ()  # What only the one who ran it can act on.
    unused: str = ""  # What was given, and had no bearing on the verdict.
    exit_code: int | None = None  # If it is a gate.
    rule: str = ""  # It ends the sentence "Go ahead if ...".
    conclusion: str = ""  # In plain words, for a report to open with.
    advice: str = ""  # What to do next.

    @property
    def headline(self) -> str:
        """A gate's says whether the version may go ahead."""
        if self.exit_code is None:
            return self.conclusion or self.verdict
        return (
            f"{DECISIONS[self.exit_code]}: {self.verdict[:1].lower()}{self.verdict[1:]}"
        )

    @property
    def opening(self) -> str:
        """What follows the headline."""
        is_a_gate = self.exit_code is not None
        said = [self.conclusion if is_a_gate else "", self.advice]
        return " ".join(map(sentence, filter(None, said)))

    @property
    def rule_in_full(self) -> str:
        return self.rule and f"The rule: go ahead if {self.rule}."


def source_of(page: Page) -> tuple[str, str]:
    """Its kind, and its name."""
    if not page.source:
        return "", "no model is asked"
    kind = page.source["source"].replace("function", "your own judge")
    return kind, page.source["model"]


def gate_page(gate: Gate, **parts: Any) -> Page:
    """A gate's verdict, colour and exit code, which go together."""
    code = gate.exit_code
    page = Page(
        gate.verdict, GATE_TONES[code], gate.summary(), exit_code=code, rule=gate.rule
    )
    return replace(page, **parts)


def error_cautions(reasons: Iterable[str]) -> list[str]:
    """Each common cause once, with how often it occurred."""
    causes = Counter(reasons).most_common()
    notes = [f"{count(n, 'error')}: {shorten(why, 300)}" for why, n in causes[:5]]
    if rest := sum(n for _, n in causes[5:]):
        notes.append(f"{count(rest, 'error')} had other causes.")
    return notes


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", '"', "?")) else ".")
