"""`evals-lie compare`: can the change between two runs be told from noise?"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from evals_lie.commands.cases import Case
from evals_lie.commands.gates import Gate, listed
from evals_lie.commands.runs import Run, load_run
from evals_lie.errors import EvalError
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.stats import ALPHA, Interval, change_interval, points, sign_test
from evals_lie.text import count, normalise

PASS, FAIL, ERROR = Outcome.PASS, Outcome.FAIL, Outcome.ERROR
_FEWEST_SIGNIFICANT = 6  # Five broken and none fixed still gives p = 0.06.
_A_COUPLE = 2
_NEW_BASELINE = (
    "If that is meant, save a new baseline: run check with --out and no --baseline."
)


@dataclass(frozen=True, repr=False)
class Comparison(Gate):
    pairs: list[tuple[Case, Case]]
    only_old: list[str]
    only_new: list[str]
    judge_changed: bool
    missing: list[Case] = field(default_factory=list)  # Passed, and are now gone.
    new_failures: list[Case] = field(default_factory=list)

    @cached_property
    def fixed(self) -> list[Case]:
        return [b for a, b in self.pairs if (a.outcome, b.outcome) == (FAIL, PASS)]

    @cached_property
    def broken(self) -> list[Case]:
        return [b for a, b in self.pairs if (a.outcome, b.outcome) == (PASS, FAIL)]

    @cached_property
    def errors(self) -> list[Case]:
        return [b for a, b in self.pairs if ERROR in (a.outcome, b.outcome)]

    @property
    def p_value(self) -> float:
        return sign_test(len(self.fixed), len(self.broken))

    @cached_property
    def change(self) -> tuple[float, Interval]:
        """In the pass rate of the paired rows. As ever, an error is not a pass."""
        moves = [(b.outcome is PASS) - (a.outcome is PASS) for a, b in self.pairs]
        low, high = change_interval(moves)
        return (mean := fmean(moves)), (min(low, mean), max(high, mean))

    @property
    def loses_ground(self) -> bool:
        """As the next baseline, this run would hide what it lost from the one after."""
        return len(self.broken) + self._unseen > len(self.fixed)

    @cached_property
    def exit_code(self) -> int:
        if len(self.errors) == len(self.pairs):
            return NOT_MEASURED
        if self._regressed(old_errors=FAIL, new_errors=PASS):
            return FAILS
        worse = len(self.broken) > len(self.fixed)
        if self._could_hide_a_regression or (worse and self._too_small):
            return NOT_MEASURED
        return HOLDS

    @property
    def verdict(self) -> str:
        if self.exit_code == NOT_MEASURED and (self.missing or not self.errors):
            return "The gate is undecided"
        return super().verdict

    @cached_property
    def _moves(self) -> Counter[tuple[Outcome, Outcome]]:
        """A passing row that has gone missing counts as an error does."""
        moves = Counter((old.outcome, new.outcome) for old, new in self.pairs)
        moves[PASS, ERROR] += len(self.missing)
        return moves

    @property
    def _unseen(self) -> int:
        return self._moves[PASS, ERROR]

    @property
    def _could_break(self) -> int:
        return sum(old.outcome is not FAIL for old, _ in self.pairs)

    @property
    def _too_small(self) -> bool:
        return self._could_break < _FEWEST_SIGNIFICANT

    @property
    def _could_hide_a_regression(self) -> bool:
        # Too few to be significant can still be most of a small run.
        half = (self._could_break + len(self.missing)) / 2
        mostly_unseen = self._unseen > max(_A_COUPLE, half)
        return mostly_unseen or self._regressed(old_errors=PASS, new_errors=FAIL)

    def _regressed(self, old_errors: Outcome, new_errors: Outcome) -> bool:
        seen: Counter[tuple[Outcome, Outcome]] = Counter()
        for (old, new), rows in self._moves.items():
            before = old_errors if old is ERROR else old
            seen[before, new_errors if new is ERROR else new] += rows
        fixed, broken = seen[FAIL, PASS], seen[PASS, FAIL]
        return broken > fixed and sign_test(fixed, broken) < ALPHA

    @property
    def _reworded(self) -> list[Case]:
        return [
            new
            for old, new in self.pairs
            if old.question != new.question
            and normalise(old.question) != normalise(new.question)
        ]

    @property
    def cautions(self) -> list[str]:
        notes = []
        if self.missing:
            hiding = f" They could hide a regression. {_NEW_BASELINE}"
            notes.append(
                f"Passed before, and now missing: {_rows(self.missing)}."
                + hiding * self._could_hide_a_regression
            )
        if self.new_failures:
            notes.append(
                f"New, and not passing: {_rows(self.new_failures)}. A new row has "
                "nothing to be compared with, so only --min-pass can gate it."
            )
        if self._too_small:
            notes.append(
                f"Too few rows: only {self._could_break} could break, and a test needs "
                f"{_FEWEST_SIGNIFICANT}, so no change could be significant as a "
                "regression. Add cases, or gate on --min-pass alone."
            )
        elif len(self.broken) > len(self.fixed) and self.exit_code == HOLDS:
            notes.append(
                "More rows broke than were fixed, but too few to tell from noise. "
                "Read them."
            )
        if self.judge_changed:
            notes.append(
                "The judge or its rubric changed too, which may explain the change."
            )
        if self._reworded:
            notes.append(f"The question changed in {_rows(self._reworded)}.")
        return notes

    def summary(self) -> str:
        errors = f", {len(self.errors)} with an error" if self.errors else ""
        return (
            f"{len(self.fixed)} fixed, {len(self.broken)} broken{errors} of "
            f"{len(self.pairs)} paired; p = {self.p_value:.3g} by the sign test"
        )

    def describe_change(self) -> str:
        return f"{points(*self.change)} points, over the paired rows"

    def problems(self) -> list[str]:
        return [f"BROKEN {case.id}: {case.reason}" for case in self.broken]

    def to_dict(self) -> dict[str, Any]:
        return {
            "paired": len(self.pairs),
            "fixed": len(self.fixed),
            "broken": len(self.broken),
            "errors": len(self.errors),
            "p_value": self.p_value,
            "change": self.change[0],
            "change_interval": self.change[1],
            "fixed_ids": [case.id for case in self.fixed],
            "broken_ids": [case.id for case in self.broken],
            "only_old": self.only_old,
            "only_new": self.only_new,
            "judge_changed": self.judge_changed,
            "cautions": self.cautions,
        }


def _rows(cases: list[Case]) -> str:
    return f"{count(len(cases), 'row')} ({listed([case.id for case in cases], 5)})"


def compare(old: str | Path, new: str | Path) -> Comparison:
    """Pair two saved runs, and test whether the new one is a regression."""
    return compare_runs(load_run(Path(old)), load_run(Path(new)))


def compare_runs(old: Run, new: Run) -> Comparison:
    # Row numbers shift when a row is added, so such runs are paired by question.
    by_question = old.ids_are_row_numbers or new.ids_are_row_numbers
    before, after = _keyed(old, by_question), _keyed(new, by_question)
    pairs = [(before[key], case) for key, case in after.items() if key in before]
    if not pairs:
        raise EvalError(
            f"The two runs share no {'question' if by_question else 'id'}. "
            "Give each case the same id in both."
        )
    gone = [case for key, case in before.items() if key not in after]
    added = [case for key, case in after.items() if key not in before]
    return Comparison(
        pairs,
        [case.id for case in gone],
        [case.id for case in added],
        old.judge | {"source": ""} != new.judge | {"source": ""},
        [case for case in gone if case.outcome is PASS],
        [case for case in added if case.outcome is not PASS],
    )


def _keyed(run: Run, by_question: bool) -> dict[tuple[str, int], Case]:
    seen: Counter[str] = Counter()
    keyed = {}
    for case in run.cases:
        name = case.question if by_question else case.id
        seen[name] += 1
        keyed[name, seen[name]] = case
    return keyed
