"""`evals-lie compare`: can the change between two runs be told from noise?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from evals_lie.commands.cases import Case
from evals_lie.commands.gates import Gate, listed
from evals_lie.commands.groups import Groups
from evals_lie.commands.runs import Run, load_run
from evals_lie.commands.slices import column_values, slice_name, sliced
from evals_lie.errors import EvalError
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.stats import (
    ALPHA,
    Interval,
    change_interval,
    grouped_change_interval,
    holm,
    points,
    sign_test,
)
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
    groups: Groups = field(default_factory=Groups)  # Of the pairs, then the missing.
    by: str | None = None
    slices: dict[str, "Comparison"] = field(default_factory=dict)
    judges: tuple[dict[str, str], ...] = ()  # As the old run names it, and the new.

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
        return sign_test(*self.up_and_down)

    @cached_property
    def up_and_down(self) -> tuple[int, int]:
        """What the test counts: the rows fixed and broken, or else the groups."""
        return self._up_and_down(old_errors=ERROR, new_errors=ERROR)

    @cached_property
    def regressed_slices(self) -> list[str]:
        return self._slices_regressed(old_errors=FAIL, new_errors=PASS)

    @cached_property
    def undecided_slices(self) -> list[str]:
        """Those in which errors or missing rows could hide a regression."""
        at_worst = self._slices_regressed(old_errors=PASS, new_errors=FAIL)
        return [
            value
            for value, part in self.slices.items()
            if value not in self.regressed_slices
            and (value in at_worst or part._mostly_unseen or part._wholly_unseen)
        ]

    def _slices_regressed(self, old_errors: Outcome, new_errors: Outcome) -> list[str]:
        # A two-sided test spends only 2.5% on regressions. So the slices together
        # and the whole run raise a false alarm at most 5% of the time.
        tests = [s._regression_p(old_errors, new_errors) for s in self.slices.values()]
        return [v for v, sure in zip(self.slices, holm(tests), strict=True) if sure]

    @cached_property
    def change(self) -> tuple[float, Interval]:
        """In the pass rate of the paired rows. As ever, an error is not a pass."""
        moves = [(b.outcome is PASS) - (a.outcome is PASS) for a, b in self.pairs]
        if not moves:  # A slice whose rows have all gone.
            return 0.0, (-1.0, 1.0)
        if self.groups:
            low, high = grouped_change_interval(moves, self.groups.keys[: len(moves)])
        else:
            low, high = change_interval(moves)
        return (mean := fmean(moves)), (min(low, mean), max(high, mean))

    @property
    def loses_ground(self) -> bool:
        """As the next baseline, this run would hide what it lost from the one after."""
        parts = [self, *self.slices.values()]
        return any(len(p.broken) + p._unseen > len(p.fixed) for p in parts)

    @cached_property
    def exit_code(self) -> int:
        if len(self.errors) == len(self.pairs):
            return NOT_MEASURED
        if self._regressed(old_errors=FAIL, new_errors=PASS) or self.regressed_slices:
            return FAILS
        worse = len(self.broken) > len(self.fixed)
        hidden = self._could_hide_a_regression or self.undecided_slices
        if hidden or (worse and self._too_small):
            return NOT_MEASURED
        return HOLDS

    @property
    def verdict(self) -> str:
        if self.exit_code == NOT_MEASURED and (self.missing or not self.errors):
            return "The gate is undecided"
        return super().verdict

    @cached_property
    def _moves(self) -> list[tuple[Outcome, Outcome]]:
        """A passing row that has gone missing counts as an error does."""
        moves = [(old.outcome, new.outcome) for old, new in self.pairs]
        return moves + [(PASS, ERROR)] * len(self.missing)

    @property
    def _unseen(self) -> int:
        return self._moves.count((PASS, ERROR))

    @property
    def _could_break(self) -> int:
        places = (n for n, (old, _) in enumerate(self.pairs) if old.outcome is not FAIL)
        return len(set(map(self.groups.key, places)))

    @property
    def _too_small(self) -> bool:
        return self._could_break < _FEWEST_SIGNIFICANT

    @property
    def _mostly_unseen(self) -> bool:
        # Too few to be significant can still be most of a small run.
        half = sum(old is not FAIL for old, _ in self._moves) / 2
        return self._unseen > max(_A_COUPLE, half)

    @property
    def _wholly_unseen(self) -> bool:
        at_risk = [move for move in self._moves if move[0] is not FAIL]
        return bool(at_risk) and all(new is ERROR for _, new in at_risk)

    @property
    def _could_hide_a_regression(self) -> bool:
        return self._mostly_unseen or self._regressed(old_errors=PASS, new_errors=FAIL)

    def _regressed(self, old_errors: Outcome, new_errors: Outcome) -> bool:
        return self._regression_p(old_errors, new_errors) < ALPHA

    def _regression_p(self, old_errors: Outcome, new_errors: Outcome) -> float:
        up, down = self._up_and_down(old_errors, new_errors)
        return sign_test(up, down) if down > up else 1.0

    def _up_and_down(self, old_errors: Outcome, new_errors: Outcome) -> tuple[int, int]:
        steps = {(FAIL, PASS): 1, (PASS, FAIL): -1}
        moves = (
            (old_errors if old is ERROR else old, new_errors if new is ERROR else new)
            for old, new in self._moves
        )
        return self.groups.up_and_down(steps.get(move, 0) for move in moves)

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
        notes = self._slice_cautions()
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
                f"Too few {'groups' if self.groups else 'rows'}: only "
                f"{self._could_break} could break, and a test needs "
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

    def _slice_cautions(self) -> list[str]:
        def named(values: list[str]) -> str:
            return f"{self.by} = {listed([slice_name(v) for v in values], 5)}"

        notes = [
            f"A significant regression in {named([v])}: {self.slices[v].summary()}."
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

    def summary(self) -> str:
        errors = f", {len(self.errors)} with an error" if self.errors else ""
        up, down = self.up_and_down
        over = f" over groups ({up} better, {down} worse)" if self.groups else ""
        return (
            f"{len(self.fixed)} fixed, {len(self.broken)} broken{errors} of "
            f"{len(self.pairs)} paired; p = {self.p_value:.3g} by the sign test{over}"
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
            "change": self.change[0] if self.pairs else None,
            "change_interval": self.change[1] if self.pairs else None,
            "fixed_ids": [case.id for case in self.fixed],
            "broken_ids": [case.id for case in self.broken],
            "only_old": self.only_old,
            "only_new": self.only_new,
            "judge_changed": self.judge_changed,
            "cautions": self.cautions,
            **self.groups.to_dict([new for _, new in self.pairs]),
            **({"slices": self._slice_dicts()} if self.by else {}),
        }

    def _slice_dicts(self) -> list[dict[str, Any]]:
        return [
            {
                "value": value,
                **part.to_dict(),
                "regressed": value in self.regressed_slices,
                "undecided": value in self.undecided_slices,
            }
            for value, part in self.slices.items()
        ]


def _rows(cases: list[Case]) -> str:
    return f"{count(len(cases), 'row')} ({listed([case.id for case in cases], 5)})"


def compare(
    old: str | Path, new: str | Path, *, by: str | None = None, group: str | None = None
) -> Comparison:
    """Pair two saved runs, and test whether the new one is a regression.

    Each value of the column `by` is tested too. Rows that share a `group` count once.
    """
    return compare_runs(load_run(Path(old)), load_run(Path(new)), by=by, group=group)


def compare_runs(
    old: Run, new: Run, *, by: str | None = None, group: str | None = None
) -> Comparison:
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
    whole = Comparison(
        pairs,
        [case.id for case in gone],
        [case.id for case in added],
        old.judge | {"source": ""} != new.judge | {"source": ""},
        [case for case in gone if case.outcome is PASS],
        [case for case in added if case.outcome is not PASS],
        judges=(old.judge, new.judge),
    )
    if group is not None:
        paired, lost, _ = _values(group, pairs, whole.missing, added)
        whole = replace(whole, groups=Groups.of(group, paired + lost))
    if by is None:
        return whole
    return replace(whole, by=by, slices=_slices(whole, by, gone, added))


def _values(
    column: str,
    pairs: Sequence[tuple[Case, Case]],
    gone: list[Case],
    added: list[Case],
) -> tuple[list[str], list[str], list[str]]:
    """A pair goes by its new row, or by the old one if only that has the column."""
    cases = [case for pair in pairs for case in pair] + gone + added
    values = iter(column_values(cases, column))
    both = [(next(values), next(values)) for _ in pairs]
    return [new or old for old, new in both], [next(values) for _ in gone], list(values)


def _slices(
    whole: Comparison, by: str, gone: list[Case], added: list[Case]
) -> dict[str, Comparison]:
    paired, of_gone, of_added = _values(by, whole.pairs, gone, added)
    lost = [v for v, case in zip(of_gone, gone, strict=True) if case.outcome is PASS]
    left, came = sliced(gone, of_gone), sliced(added, of_added)
    return {
        value: Comparison(
            [whole.pairs[place] for place in places if place < len(paired)],
            [case.id for case in left.get(value, [])],
            [case.id for case in came.get(value, [])],
            whole.judge_changed,
            [case for case in left.get(value, []) if case.outcome is PASS],
            [case for case in came.get(value, []) if case.outcome is not PASS],
            whole.groups.at(places),
        )
        for value, places in sliced(range(len(paired + lost)), paired + lost).items()
    }


def _keyed(run: Run, by_question: bool) -> dict[tuple[str, int], Case]:
    seen: Counter[str] = Counter()
    keyed = {}
    for case in run.cases:
        name = case.question if by_question else case.id
        seen[name] += 1
        keyed[name, seen[name]] = case
    return keyed
