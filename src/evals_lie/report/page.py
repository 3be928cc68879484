"""A report as plain data. `_pages` fills it in, and the renderers only draw it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from evals_lie.commands.cases import Case
from evals_lie.commands.gates import _CANNOT_TELL, ROWS_SHOWN, Gate
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.report.charts import Chart, Tone
from evals_lie.tables.row import as_text
from evals_lie.text import count, shorten

MOST_READ, MOST_CALLS = ROWS_SHOWN, 5  # Rows in the terminal, and calls in a row.
Texts = Sequence[tuple[str, str]]  # Each under its name. Empty ones are not shown.
GATE_TONES: dict[int, Tone] = {HOLDS: "good", FAILS: "bad", NOT_MEASURED: "unsure"}
TONES: dict[Outcome, Tone] = {
    Outcome.PASS: "good",
    Outcome.FAIL: "bad",
    Outcome.ERROR: "unsure",
}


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
        calls = [(f"Call {n}", call) for n, call in enumerate(case._calls, 1)]
        shown[1:1] = calls[-MOST_CALLS:]  # The conversation has them all.
        shown += [("Reference", case.reference), *more]
        why = case.reason if why is None else why
        return cls(case.id, tag, tone, why, shown, folded)

    @property
    def _plain_tag(self) -> str:
        return self.tag if " " in self.tag else self.tag.upper()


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
    to_read: int = 0  # How many of the first entries a short report shows.
    about: Texts = ()  # For someone who did not run it: what, by whom and when.
    notes: Sequence[str] = ()  # What only the one who ran it can act on.
    unused: str = ""  # What was given, and had no bearing on the verdict.
    exit_code: int | None = None  # If it is a gate.


def source_of(page: Page) -> tuple[str, str]:
    """Its kind, and its name."""
    if not page.source:
        return "", "no model is asked"
    kind = page.source["source"].replace("function", "your own judge")
    return kind, page.source["model"]


def gate_page(gate: Gate, **parts: Any) -> Page:
    """A gate's verdict, colour and exit code, which go together."""
    code = gate.exit_code
    tone = "unsure" if gate.verdict == _CANNOT_TELL else GATE_TONES[code]
    page = Page(gate.verdict, tone, gate.summary(), exit_code=code)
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
