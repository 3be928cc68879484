"""How some rows moved between two runs: all of them, a slice, or one check's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from evals_lie import stats
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.statistics import sign_flip_test, units_needed
from evals_lie.outcome import Outcome
from evals_lie.stats import Interval, Rate, percent

PASS, FAIL, ERROR = Outcome.PASS, Outcome.FAIL, Outcome.ERROR


class Move(NamedTuple):
    """One row's outcome in each run. Each property reads it as -1, 0 or 1."""

    id: str
    old: Outcome | None  # None if the row is new,
    new: Outcome | None  # or if it is gone.
    is_alike: bool  # Both runs checked it, and in the same way.

    @property
    def seen(self) -> int:
        return (self[1:3] == (FAIL, PASS)) - (self[1:3] == (PASS, FAIL))

    @property
    def at_best(self) -> int:
        """With an old error taken for a failure, and a new one for a pass."""
        return (self.new is not FAIL) - (self.old is PASS) if self.is_alike else 0

    @property
    def as_gated(self) -> int:
        """With each row that cannot be compared taken for broken."""
        if self.is_alike:
            return -1 if self[1:3] == (PASS, ERROR) else self.seen
        return -1 if self.old is PASS or self.new in (FAIL, ERROR) else 0

    @property
    def at_worst(self) -> int:
        """The same, and with an old error taken for a pass."""
        if self.is_alike and self.old is ERROR and self.new is not PASS:
            return -1
        return self.as_gated


@dataclass(frozen=True)
class Change:
    moves: Sequence[Move]
    groups: Groups  # Of the moves.

    @cached_property
    def _places(self) -> list[int]:
        """Of the rows that are in both runs."""
        return [n for n, move in enumerate(self.moves) if move.old and move.new]

    @cached_property
    def paired(self) -> list[Move]:
        return [self.moves[place] for place in self._places]

    @cached_property
    def _steps(self) -> list[int]:
        return [move.seen for move in self.moves]

    @property
    def fixed(self) -> list[str]:
        return [
            m.id for m, step in zip(self.moves, self._steps, strict=True) if step > 0
        ]

    @property
    def broken(self) -> list[str]:
        return [
            m.id for m, step in zip(self.moves, self._steps, strict=True) if step < 0
        ]

    @property
    def errors(self) -> list[str]:
        return [move.id for move in self.paired if ERROR in (move.old, move.new)]

    @cached_property
    def rates(self) -> tuple[Rate, Rate]:
        """Of the paired rows, in the old run and in the new."""
        old = sum(move.old is PASS for move in self.paired)
        new = sum(move.new is PASS for move in self.paired)
        return Rate(old, len(self.paired)), Rate(new, len(self.paired))

    @cached_property
    def p_value(self) -> float:
        return sign_flip_test(self.groups.nets(self._steps))

    def _p_of(self, way: int, steps: list[int]) -> float:
        nets = self.groups.nets(steps)
        return sign_flip_test(nets) if way * sum(nets) > 0 else 1.0

    @cached_property
    def p_of_a_sure_gain(self) -> float:
        return self._p_of(1, [move.at_worst for move in self.moves])

    @cached_property
    def p_of_a_sure_loss(self) -> float:
        return self._p_of(-1, [move.at_best for move in self.moves])

    @cached_property
    def p_of_a_hidden_loss(self) -> float:
        return self._p_of(-1, [move.at_worst for move in self.moves])

    @cached_property
    def net_loss(self) -> int:
        return -sum(move.as_gated for move in self.moves)

    @cached_property
    def size(self) -> tuple[float, Interval]:
        """In the pass rate of the paired rows. As ever, an error is not a pass."""
        steps = [(move.new is PASS) - (move.old is PASS) for move in self.paired]
        return _mean_of(steps, self.groups.at(self._places))

    @property
    def is_out_of_sight(self) -> bool:
        """Some of it passed, and now no row of it has a verdict."""
        has_verdict = any(move.new in (PASS, FAIL) for move in self.moves)
        return not has_verdict and any(move.old is PASS for move in self.moves)

    @property
    def may_lie_below_zero(self) -> bool:
        """Whether its whole interval does, as seen or at worst."""
        if self.net_loss <= 0 and self.size[0] >= 0:
            return False
        gated = _mean_of([move.as_gated for move in self.moves], self.groups)
        return min(self.size[1][1], gated[1][1]) < 0

    @property
    def rows_needed(self) -> int | None:
        if self.p_value < stats.ALPHA or not sum(self._steps):
            return None
        nets = self.groups.at(self._places).nets(move.seen for move in self.paired)
        return math.ceil(units_needed(nets) * len(self.paired) / len(nets))

    @property
    def from_and_to(self) -> str:
        return " to ".join(percent(rate.value or 0) for rate in self.rates)

    def __str__(self) -> str:
        errors = f", {len(self.errors)} with an error" if self.errors else ""
        said = (
            f"{len(self.fixed)} fixed, {len(self.broken)} broken{errors} of "
            f"{len(self.paired)} paired; p = {self.p_value:.3g} by {self.groups.test}"
        )
        if self.groups:
            said += " ({} better, {} worse)".format(
                *self.groups.up_and_down(self._steps)
            )
        return said

    def to_dict(self) -> dict[str, Any]:
        return {
            "paired": len(self.paired),
            "fixed": len(self.fixed),
            "broken": len(self.broken),
            "errors": len(self.errors),
            "p_value": self.p_value,
            "old_rate": self.rates[0].value,
            "new_rate": self.rates[1].value,
            "change": self.size[0] if self.paired else None,
            "change_interval": self.size[1] if self.paired else None,
            "fixed_ids": self.fixed,
            "broken_ids": self.broken,
            "only_old": [move.id for move in self.moves if not move.new],
            "only_new": [move.id for move in self.moves if not move.old],
        }


def _mean_of(steps: list[int], groups: Groups) -> tuple[float, Interval]:
    if not steps:  # A slice whose rows have all gone.
        return 0.0, (-1.0, 1.0)
    if groups:
        low, high = stats.grouped_change_interval(steps, groups.keys)
    else:
        low, high = stats.change_interval(steps)
    return (mean := fmean(steps)), (min(low, mean), max(high, mean))
