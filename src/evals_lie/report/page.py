"""A report as plain data. `_pages` fills it in, and the renderers only draw it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from evals_lie.analysis.gate import DECISIONS, ROWS_SHOWN, Gate
from evals_lie.matching.references import reference_text
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.redaction import redact
from evals_lie.report.calls import ShownCall, calls_of, in_brief
from evals_lie.report.charts import Chart, Tone
from evals_lie.report.excerpts import (
    Piece,
    is_marked,
    on_one_line,
    with_quotes_marked,
    word_diff,
)
from evals_lie.report.plots import Plot
from evals_lie.run import Graded
from evals_lie.text import count, shorten
from evals_lie.values import as_text

MOST_READ = ROWS_SHOWN  # Rows in the terminal.
BRIEF = 300  # Characters of one text, in the terminal or in Markdown.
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

    @property
    def marked(self) -> list[Piece]:
        return with_quotes_marked(self.text, self.why)


@dataclass(frozen=True)
class Entry:
    id: str
    tag: str
    tone: Tone
    why: str
    shown: Texts
    folded: Texts = ()
    sides: Sequence[Side] = ()
    context: Sequence[str] = ()
    calls: Sequence[ShownCall] = ()
    old_calls: Sequence[ShownCall] = ()
    said_before: Sequence[str] = ()  # By the assistant, which a ban is about too.
    versions: tuple[str, str] | None = None  # The names of an old text and a new one.
    did_not_pass: bool = False

    @classmethod
    def of(
        cls,
        row: Graded,
        reads: Collection[str],
        tag: str,
        tone: Tone,
        more: Texts = (),
        why: str | None = None,
        old: Graded | None = None,
    ) -> "Entry":
        """A page gets shared, so it holds only the columns in `reads`."""
        case, result = row.case, row.result
        cells = (
            (k, v) for k, v in case.columns.items() if k in reads and k not in _DRAWN
        )
        has_chat = case.trace or "conversation" in reads or "messages" in reads
        folded = [
            ("Conversation", case.conversation if has_chat else ""),
            ("Other columns", "\n".join(f"{k}: {as_text(v)}" for k, v in cells)),
            ("Judge's prompt", result.prompt),
            ("Judge's reply", result.raw),
        ]
        has_calls = has_chat or "tool_calls" in reads
        old_calls = calls_of(old) if old and has_calls else []
        is_reworded = old and old.case.text != case.text
        if old and is_reworded:
            more = [("Old answer", old.case.text or "(empty)"), *more]
        shown = [
            ("Question", case.question),
            ("Answer", case.text),
            (
                "Reference",
                reference_text(case.reference) if "reference" in reads else "",
            ),
            *more,
        ]
        steps = case.trace.own_steps if case.trace else []
        said = (as_text(step.text) for step in steps if step.role == "assistant")
        return cls(
            case.id,
            tag,
            tone,
            result.reason if why is None else why,
            shown,
            folded,
            context=(case.context or ()) if "context" in reads else (),
            calls=calls_of(row) if has_calls else (),
            old_calls=old_calls if old and old.case.calls != case.calls else (),
            said_before=[t for t in said if t not in (case.text, case.raw_answer)],
            versions=("Old answer", "Answer") if is_reworded else None,
            did_not_pass=not result.passed,
        )

    @property
    def needs_reading(self) -> bool:
        tones = {self.tone, *(side.tone for side in self.sides)}
        return self.did_not_pass or not tones.isdisjoint(["bad", "unsure"])

    @cached_property
    def change(self) -> list[Piece]:
        """From the old text to the new."""
        if self.versions is None:
            return []
        return word_diff(*(dict(self.shown)[name] for name in self.versions))

    def marked(self, name: str, text: str) -> list[Piece]:
        """A text, with what the reason quotes or, failing that, with what changed."""
        if name == "Answer" and is_marked(found := with_quotes_marked(text, self.why)):
            return found
        if self.versions and name in self.versions:
            other = "new" if name == self.versions[0] else "gone"
            return [piece for piece in self.change if piece.kind != other]
        return [Piece("same", redact(text))]

    @property
    def quoted_before(self) -> list[Piece]:
        """The first of the earlier messages that holds what the reason quotes."""
        if is_marked(with_quotes_marked(dict(self.shown).get("Answer", ""), self.why)):
            return []
        found = (with_quotes_marked(text, self.why) for text in self.said_before)
        return next(filter(is_marked, found), [])

    def brief(self) -> Texts:
        """Each text on one line, for the terminal and for Markdown."""
        first, *rest = (
            (name, on_one_line(self.marked(name, text), BRIEF))
            for name, text in self.shown
        )
        before = "Said before", on_one_line(self.quoted_before, BRIEF)
        texts = [first, *in_brief(self.calls), before, *rest]
        return [(name, text) for name, text in texts if text]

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
    reason: str = ""  # For the decision, in a few plain words.
    is_measured: bool = True

    @property
    def headline(self) -> str:
        """A gate's says whether the version may go ahead."""
        if self.exit_code is None:
            return self.conclusion or self.verdict
        why = self.reason or self.verdict
        return f"{DECISIONS[self.exit_code]}: {why[:1].lower()}{why[1:]}"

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
    if code == NOT_MEASURED:
        parts["reason"] = shorten(gate.doubts[0].problem, 160).removesuffix(".")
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
