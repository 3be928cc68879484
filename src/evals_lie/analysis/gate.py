"""What every report holds, and how results and doubts become an exit code."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from evals_lie.errors import Doubt
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Tally
from evals_lie.redaction import redact
from evals_lie.text import count

ROWS_SHOWN = 20
DECISIONS = {HOLDS: "Go ahead", FAILS: "Do not go ahead", NOT_MEASURED: "Undecided"}
VERDICTS = {
    HOLDS: "The gate holds",
    FAILS: "The gate fails",
    NOT_MEASURED: "The gate is undecided",
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Report:
    unused: list[dict[str, Any]] = field(default_factory=list)  # It had no bearing.
    reads: Collection[str] = ()  # The columns that had. A page shows no others.
    judge: Mapping[str, str] = field(default_factory=dict)  # In full.
    source: Mapping[str, str] = field(default_factory=dict)  # If a model was asked.


@dataclass(frozen=True, repr=False, kw_only=True)
class Gate(Report, ABC):
    """A report that can stop a build, or fail a test."""

    input_doubts: Sequence[Doubt] = ()  # Those that came up on the way here.

    @property
    @abstractmethod
    def fails(self) -> bool:
        """Whether it does on every reading, with each error taken for a pass."""

    @abstractmethod
    def own_doubts(self) -> Iterable[Doubt]: ...

    @property
    @abstractmethod
    def rule(self) -> str:
        """It ends the sentence "Go ahead if ..."."""

    @abstractmethod
    def summary(self) -> str: ...

    @abstractmethod
    def problems(self) -> list[str]:
        """A line for each row that did not pass."""

    def notes(self) -> Iterable[str]:
        """Only for what cannot turn a pass into a fail. The rest are doubts."""
        return ()

    @cached_property
    def doubts(self) -> list[Doubt]:
        return list(dict.fromkeys([*self.input_doubts, *self.own_doubts()]))

    @property
    def exit_code(self) -> int:
        """Green is earned: it takes no sure failure, and no doubt."""
        if self.fails:
            return FAILS
        return NOT_MEASURED if self.doubts else HOLDS

    @cached_property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys([*map(str, self.doubts), *self.notes()]))

    @property
    def verdict(self) -> str:
        return VERDICTS[self.exit_code]

    def gate_keys(self) -> dict[str, Any]:
        """What every gate's JSON has."""
        return {
            "decision": DECISIONS[self.exit_code].lower(),
            "rule": self.rule,
            "doubts": [doubt._asdict() for doubt in self.doubts],
            "cautions": self.cautions,
            "unused": list(self.unused),
        }

    def assert_holds(self) -> None:
        """Raise AssertionError, with the failing rows, unless the gate holds."""
        __tracebackhide__ = True
        if not self:
            raise AssertionError(repr(self))

    def __bool__(self) -> bool:
        """Without this, `assert check(...)` would be a test that cannot fail."""
        return self.exit_code == HOLDS

    def __repr__(self) -> str:
        problems = self.problems()
        if more := problems[ROWS_SHOWN:]:
            problems[ROWS_SHOWN:] = [f"and {len(more):,} more"]
        heading = self.summary()
        if self.rule:  # With no bar to clear, nothing was decided.
            heading = f"{DECISIONS[self.exit_code]}. {self.verdict}: {heading}"
        return redact("\n".join([heading, *self.cautions, *problems]))


def share(rate: float) -> str:
    return f"{rate * 100:g}%"


def share_rule(min_pass: float) -> str:
    if min_pass == 1:
        return "every row passes"
    return f"at least {share(min_pass)} of the rows pass"


def errors_doubt(tally: Tally, min_pass: float, ids: Iterable[str]) -> list[Doubt]:
    """If the rows with an error could put the rate on either side of the bar."""
    if tally.gate(min_pass) != NOT_MEASURED:
        return []
    problem = f"With {count(tally.errors, 'error')}, the rate may or may not be enough."
    return [Doubt(problem, "Mend their cause, and run again.", tuple(ids))]


def listed(names: Sequence[str], most: int = ROWS_SHOWN) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def rows_named(ids: Sequence[str]) -> str:
    return f"{count(len(ids), 'row')} ({listed(ids, 5)})"
