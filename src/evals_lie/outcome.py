"""Pass, fail or error, and how they add up to an exit code."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from evals_lie.errors import EvalError
from evals_lie.stats import Rate

HOLDS, FAILS, NOT_MEASURED = 0, 1, 2


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"


class BlamedCall(NamedTuple):
    number: int | None  # Among the case's calls, from 1. None if it was never made.
    fault: str
    name: str = ""  # Of the call that was expected, if one was.
    arguments: Any = None


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    reason: str = ""
    # What a judge was asked and said, if this is a judge's result.
    prompt: str = field(default="", compare=False, repr=False)
    raw: str = field(default="", compare=False, repr=False)
    score: float | None = field(default=None, compare=False, repr=False)
    blamed: tuple[BlamedCall, ...] = field(default=(), compare=False, repr=False)

    @classmethod
    def of(cls, passed: bool, reason: str = "") -> "Result":
        return cls(Outcome.PASS if passed else Outcome.FAIL, reason)

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PASS

    @property
    def failed(self) -> bool:
        return self.outcome is Outcome.FAIL

    def __bool__(self) -> bool:
        return self.passed

    def negated(self) -> "Result":
        """Swap pass and fail. An error stays one: `not result` would make it a pass."""
        if self.outcome is Outcome.ERROR:
            return self
        return replace(self, outcome=Outcome.FAIL if self.passed else Outcome.PASS)


def all_of(results: Sequence[Result]) -> Result:
    """Several checks of one case. One sure failure decides it, even beside an error."""
    if not results:
        return Result(Outcome.ERROR, "no check applies to this case")
    for outcome in (Outcome.FAIL, Outcome.ERROR):
        if reasons := [r.reason for r in results if r.outcome is outcome]:
            blamed = tuple(call for result in results for call in result.blamed)
            return Result(outcome, "; ".join(dict.fromkeys(reasons)), blamed=blamed)
    return results[-1]


def require_share(min_pass: float) -> float:
    if not 0 <= min_pass <= 1:
        raise EvalError(
            f"--min-pass is {min_pass:g}. Give a share from 0 to 1, such as 0.9."
        )
    return min_pass


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int
    errors: int

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Tally":
        seen = Counter(outcomes)
        return cls(seen[Outcome.PASS], seen[Outcome.FAIL], seen[Outcome.ERROR])

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.errors

    @property
    def rate(self) -> Rate:
        return Rate(self.passed, self.total)

    def gate(self, min_pass: float) -> int:
        """The exit code. It is 0 or 1 only if the errors could not change it."""
        require_share(min_pass)
        if self.errors == self.total:
            return NOT_MEASURED
        if self.passed / self.total >= min_pass:
            return HOLDS
        if (self.passed + self.errors) / self.total < min_pass:
            return FAILS
        return NOT_MEASURED

    def __str__(self) -> str:
        errors = f"{self.errors} error{'' if self.errors == 1 else 's'}"
        return f"{self.passed} passed, {self.failed} failed, {errors} of {self.total}"
