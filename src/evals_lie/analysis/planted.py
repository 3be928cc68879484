"""What an audit of single answers found."""

from dataclasses import dataclass, replace
from typing import Any

from evals_lie.analysis.biases import Bias
from evals_lie.analysis.gate import Report
from evals_lie.analysis.plants import Answered
from evals_lie.case import Case
from evals_lie.outcome import Result, Tally
from evals_lie.run import Graded
from evals_lie.stats import Rate, points
from evals_lie.text import count, shorten

FAULTS = {
    "non-answer": "non-answers",
    "other answer": "answers to another question",
    "changed number": "answers with a wrong number",
}
_IN_FIELDS = {
    "wrong field": "answers with a wrong field",
    "missing field": "answers with a field left out",
    "broken JSON": "answers whose JSON is broken",
}
_IN_TRACES = {
    "did nothing": "runs in which the agent did nothing",
    "dropped call": "runs with a call left out",
    "changed argument": "runs with a wrong argument",
}


@dataclass(frozen=True)
class Trial:
    case: Case  # As it is checked.
    original: Answered
    answer: str
    result: Result

    def saying(self, words: str) -> "Trial":
        return replace(self, case=self.case.with_text(words), answer=words)

    @property
    def shown(self) -> Answered:
        return self.original._replace(answer=self.answer)


@dataclass(frozen=True)
class Planted:
    name: str
    trials: list[Trial]

    @property
    def caught(self) -> Rate:
        """An error is not a catch."""
        return Rate(sum(t.result.failed for t in self.trials), len(self.trials))

    @property
    def missed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.result.passed]

    def to_dict(self) -> dict[str, Any]:
        first = next(iter(self.missed), None)
        example = first and first.shown._asdict() | {"original": first.original.answer}
        return {
            "name": self.name,
            "tried": self.caught.total,
            "caught": self.caught.hits,
            "errors": self.caught.total - self.caught.hits - len(self.missed),
            "interval": self.caught.interval,
            "example": example,
        }


@dataclass(frozen=True, repr=False)
class AnswerAudit(Report):
    cases: list[Graded]  # As written.
    planted: list[Planted]
    biases: list[Bias]
    errors: list[str]  # One cause for each check that gave no verdict.

    def __repr__(self) -> str:
        return "\n".join([*self.findings, *self.cautions])

    @property
    def tally(self) -> Tally:
        return Tally.of(case.outcome for case in self.cases)

    @property
    def findings(self) -> list[str]:
        """In plain sentences, worst first."""
        found = []
        for kind in (kind for kind in self.planted if kind.missed):
            first, tried = kind.missed[0], len(kind.trials)
            sentence = (
                f"Your eval passed {len(kind.missed):,} of {tried:,} "
                f"{(FAULTS | _IN_FIELDS | _IN_TRACES)[kind.name]}. For example: "
                f'"{shorten(first.original.question, 100)}" -> '
                f'"{shorten(first.answer, 160)}"'
            )
            # If doing nothing passes, that is the first thing to fix.
            share = len(kind.missed) / tried
            found.append((share + (kind.name == "did nothing"), sentence))
        for bias in self.biases:
            if bias.status == "found" and bias.effect and bias.interval and bias.worst:
                size, row = points(bias.effect, bias.interval), bias.worst.id
                sentence = (
                    f"Found {bias.name}, {size} points: {bias.detail}. See row {row}."
                )
                found.append((bias.effect, sentence))
        if found:
            return [sentence for _, sentence in sorted(found, key=lambda f: -f[0])]
        caught = sum(kind.caught.hits for kind in self.planted)
        tried = sum(kind.caught.total for kind in self.planted)
        if not tried:
            return ["No fault was planted: that needs answers that your eval passes."]
        return [f"Your eval caught {caught:,} of {count(tried, 'planted fault')}."]

    @property
    def cautions(self) -> list[str]:
        notes = [
            "These faults are of fact and relevance. A judge of tone is not meant to "
            "catch them, and catching them does not prove that subtler ones are caught."
        ]
        if self.errors:
            notes.append(
                f"{count(len(self.errors), 'check')} gave no verdict, and no catch."
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            "total": self.tally.total,
            "passed": self.tally.passed,
            "failed_calls": len(self.errors),
            "findings": self.findings,
            "planted": [kind.to_dict() for kind in self.planted],
            "biases": [bias.to_dict() for bias in self.biases],
            "cautions": self.cautions,
            "unused": list(self.unused),
            **self.source,
        }
