"""Two runs side by side: the change, the gate on it, and the cautions."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from evals_lie import stats
from evals_lie.commands._frame import Accounted
from evals_lie.commands._moves import (
    AT_BEST,
    AT_WORST,
    SEEN,
    Move,
    Moves,
    Unlike,
    stage_changes,
)
from evals_lie.commands._statistics import sign_flip_test, units_needed
from evals_lie.commands.cases import Case
from evals_lie.commands.gates import _CANNOT_TELL, _UNDECIDED, Gate, _rows_named, listed
from evals_lie.commands.groups import Groups
from evals_lie.commands.slices import slice_name
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.stats import ALPHA, Interval, Rate, holm, percent, points
from evals_lie.text import count

PASS, FAIL, ERROR = Outcome.PASS, Outcome.FAIL, Outcome.ERROR
_FEWEST_SIGNIFICANT = 6  # Five broken and none fixed still gives p = 0.06.
_NEW_BASELINE = (
    "If that is meant, save a new baseline: run check with --out and no --baseline."
)


@dataclass(frozen=True, repr=False)
class Comparison(Gate, Accounted):
    pairs: list[tuple[Case, Case]]
    only_old: list[str]
    only_new: list[str]
    judge_changed: bool
    missing: list[Case] = field(default_factory=list)  # Passed, and are now gone.
    new_failures: list[Case] = field(default_factory=list)
    groups: Groups = field(default_factory=Groups)  # Of the pairs, then the missing.
    by: str | None = None
    slices: dict[str, "Comparison"] = field(default_factory=dict)
    judges: tuple[dict[str, str], ...] = ()  # As the old run names it, and the new.
    _unlike: Unlike = field(default_factory=Unlike)

    @cached_property
    def fixed(self) -> list[Case]:
        return [b for a, b in self.pairs if (a.outcome, b.outcome) == (FAIL, PASS)]

    @cached_property
    def broken(self) -> list[Case]:
        return [b for a, b in self.pairs if (a.outcome, b.outcome) == (PASS, FAIL)]

    @cached_property
    def errors(self) -> list[Case]:
        return [b for a, b in self.pairs if ERROR in (a.outcome, b.outcome)]

    @cached_property
    def _steps(self) -> list[int]:
        return [SEEN.get((old.outcome, new.outcome), 0) for old, new in self.pairs]

    @cached_property
    def p_value(self) -> float:
        return sign_flip_test(self.groups._nets(self._steps))

    @property
    def up_and_down(self) -> tuple[int, int]:
        """How many rows got better and worse, or else how many groups."""
        return self.groups.up_and_down(self._steps)

    @cached_property
    def _rates(self) -> list[Rate]:
        """Of the paired rows, in the old run and in the new."""
        passed = ([pair[run].outcome is PASS for pair in self.pairs] for run in (0, 1))
        return [Rate(sum(hits), len(hits)) for hits in passed]

    @cached_property
    def _stages(self) -> dict[str, Any]:
        return stage_changes(self.pairs, self.groups)

    @cached_property
    def _direction(self) -> int:
        """1 or -1 if all rows together gained or fell, whatever the errors hide."""
        gained = self._moves.p_value(AT_WORST, 1) < ALPHA
        return gained - (self._moves.p_value(AT_BEST, -1) < ALPHA)

    @property
    def _rows_needed(self) -> int | None:
        if self.p_value < ALPHA or self.exit_code == FAILS or not sum(self._steps):
            return None
        nets = self.groups._nets(self._steps)
        return math.ceil(units_needed(nets) * len(self.pairs) / len(nets))

    @cached_property
    def regressed_slices(self) -> list[str]:
        return self._slices_regressed(AT_BEST)

    @cached_property
    def undecided_slices(self) -> list[str]:
        """Those in which errors or missing rows could hide a regression."""
        worst = self._slices_regressed(AT_WORST)
        return [
            value
            for value, part in self.slices.items()
            if value not in self.regressed_slices
            if value in worst or part._moves.mostly_unseen or part._moves.wholly_unseen
        ]

    def _slices_regressed(self, reading: dict[Move, int]) -> list[str]:
        # A two-sided test spends only 2.5% on regressions. So the slices together
        # and the whole run raise a false alarm at most 5% of the time.
        tests = [s._moves.p_value(reading, -1) for s in self.slices.values()]
        return [v for v, sure in zip(self.slices, holm(tests), strict=True) if sure]

    @cached_property
    def change(self) -> tuple[float, Interval]:
        """In the pass rate of the paired rows. As ever, an error is not a pass."""
        moves = [(b.outcome is PASS) - (a.outcome is PASS) for a, b in self.pairs]
        if not moves:  # A slice whose rows have all gone.
            return 0.0, (-1.0, 1.0)
        if keys := self.groups.keys[: len(moves)]:
            low, high = stats.grouped_change_interval(moves, keys)
        else:
            low, high = stats.change_interval(moves)
        return (mean := fmean(moves)), (min(low, mean), max(high, mean))

    @property
    def loses_ground(self) -> bool:
        """As the next baseline, this run would hide what it lost from the one after."""
        parts = [self, *self.slices.values()]
        return any(len(p.broken) + p._moves.unseen > len(p.fixed) for p in parts)

    @cached_property
    def exit_code(self) -> int:
        if len(self.errors) == len(self.pairs):
            return NOT_MEASURED
        if self._direction < 0 or self.regressed_slices:
            return FAILS
        # An error counts as a loss here, or it would look better than a failure.
        worse = self._rates[1].hits < self._rates[0].hits
        hidden = self._could_hide_a_regression or self.undecided_slices
        too_small = self._could_break < _FEWEST_SIGNIFICANT
        if hidden or (worse and too_small) or self.change[1][1] < 0:
            return NOT_MEASURED
        return HOLDS

    @property
    def verdict(self) -> str:
        if self.exit_code == NOT_MEASURED and (self.missing or not self.errors):
            return _UNDECIDED
        if self and not self._direction:
            return _CANNOT_TELL
        return super().verdict

    @cached_property
    def _moves(self) -> Moves:
        """A passing row that has gone missing counts as an error does."""
        moves = [self._unlike.outcomes(old, new) for old, new in self.pairs]
        return Moves(moves + [(PASS, ERROR)] * len(self.missing), self.groups)

    @property
    def _could_break(self) -> int:
        places = (n for n, (old, _) in enumerate(self.pairs) if old.outcome is PASS)
        return len(set(map(self.groups.key, places)))

    @property
    def _could_hide_a_regression(self) -> bool:
        return self._moves.mostly_unseen or self._moves.p_value(AT_WORST, -1) < ALPHA

    @property
    def cautions(self) -> list[str]:
        notes = self._slice_cautions() + self.groups._too_few()
        if self.missing:
            hiding = f" They could hide a regression. {_NEW_BASELINE}"
            notes.append(
                f"Passed before, and now missing: {_rows_named(self.missing)}."
                + hiding * self._could_hide_a_regression
            )
        if self.new_failures:
            notes.append(
                f"New, and not passing: {_rows_named(self.new_failures)}. A new row "
                "has nothing to be compared with, so only --min-pass can gate it."
            )
        if self._could_break < _FEWEST_SIGNIFICANT:
            notes.append(
                f"Too few {'groups' if self.groups else 'rows'}: only "
                f"{self._could_break} could break, and a test needs "
                f"{_FEWEST_SIGNIFICANT}, so no change could be significant as a "
                "regression. Add cases, or gate on --min-pass alone."
            )
        elif self.change[1][1] < 0 and self.p_value >= ALPHA:
            notes.append(
                "The whole interval of the change is below zero, though the test alone "
                "cannot confirm a regression. Read the rows that no longer pass."
            )
        elif len(self.broken) > len(self.fixed) and self.exit_code == HOLDS:
            notes.append(
                "More rows broke than were fixed, but too few to tell from noise. "
                "Read them."
            )
        if self._stages and self._stages["recall"]["conclusion"] == "worse":
            notes.append("Recall fell significantly. Only the pass rate is gated.")
        return notes + self._unlike.cautions(self.judge_changed, self.pairs)

    def _slice_cautions(self) -> list[str]:
        def named(values: list[str]) -> str:
            return f"{self.by} = {listed([slice_name(v) for v in values], 5)}"

        notes = [
            f"A significant regression in {named([v])}: {self.slices[v]._tested}."
            for v in self.regressed_slices
        ]
        if self.undecided_slices:
            notes.append(
                "Errors or missing rows could hide a regression in "
                f"{named(self.undecided_slices)}."
            )
        if worse := [
            value
            for value, part in self.slices.items()
            if len(part.broken) > len(part.fixed) and value not in self.regressed_slices
        ]:
            notes.append(
                f"More rows broke than were fixed in {named(worse)}, but too few to "
                f"tell from noise among {count(len(self.slices), 'slice')}."
            )
        return notes

    @property
    def _from_and_to(self) -> str:
        return " to ".join(percent(rate.value or 0) for rate in self._rates)

    def summary(self) -> str:
        rates = f"; the pass rate went from {self._from_and_to}"
        doubt = "; cannot tell if it got worse" * (self.exit_code == NOT_MEASURED)
        return self._tested + rates * bool(self.pairs) + doubt

    @property
    def _tested(self) -> str:
        errors = f", {len(self.errors)} with an error" if self.errors else ""
        over = " ({} better, {} worse)".format(*self.up_and_down) if self.groups else ""
        return (
            f"{len(self.fixed)} fixed, {len(self.broken)} broken{errors} of "
            f"{len(self.pairs)} paired; p = {self.p_value:.3g} by {self.groups._test}"
        ) + over

    def describe_change(self) -> str:
        return f"{points(*self.change)} points, over the paired rows"

    def problems(self) -> list[str]:
        return [f"BROKEN {case.id}: {case.reason}" for case in self.broken]

    def to_dict(self) -> dict[str, Any]:
        slices = [
            {"value": value, **part._figures()}
            | {"regressed": value in self.regressed_slices}
            | {"undecided": value in self.undecided_slices}
            for value, part in self.slices.items()
        ]
        conclusion = "better" if self and self._direction else "cannot tell"
        return {
            "conclusion": "worse" if self.exit_code == FAILS else conclusion,
            "rows_needed": self._rows_needed,
            "unused": list(self._unused),
            **self._figures(),
            **({"slices": slices} if self.by else {}),
        }

    def _figures(self) -> dict[str, Any]:
        return {
            "paired": len(self.pairs),
            "fixed": len(self.fixed),
            "broken": len(self.broken),
            "errors": len(self.errors),
            "p_value": self.p_value,
            "old_rate": self._rates[0].value,
            "new_rate": self._rates[1].value,
            "change": self.change[0] if self.pairs else None,
            "change_interval": self.change[1] if self.pairs else None,
            "fixed_ids": [case.id for case in self.fixed],
            "broken_ids": [case.id for case in self.broken],
            "only_old": self.only_old,
            "only_new": self.only_new,
            "judge_changed": self.judge_changed,
            "cautions": self.cautions,
            **self._stages,
            **self.groups.to_dict([new for _, new in self.pairs]),
        }
