"""A judge that gives a score: how well it ranks, and what each pass mark would do."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from evals_lie.case import Case
from evals_lie.read.options import Reading
from evals_lie.stats import Rate

_MARKS_SHOWN = 6


@dataclass(frozen=True)
class Scores:
    good: list[float]  # Sorted, and times `sign`, so that higher is better.
    bad: list[float]
    sign: int
    mark: float | None
    is_hidden: bool = False  # A mark chosen on the test split would be tuned on it.

    @classmethod
    def of(
        cls,
        cases: Sequence[Case],
        scores: Sequence[float | None],
        reading: Reading,
        is_hidden: bool,
    ) -> Self | None:
        """None unless good and bad rows have scores. 1 and 0 alone are verdicts."""
        if set(scores) <= {0, 1, None}:
            return None
        sign, mark = -1 if reading.get("lower_is_better") else 1, reading.get("pass_at")
        known = [(r, s) for r, s in zip(cases, scores, strict=True) if s is not None]
        good, bad = (
            sorted(sign * score for case, score in known if case.label is side)
            for side in (True, False)
        )
        return cls(good, bad, sign, mark, is_hidden) if good and bad else None

    @cached_property
    def auc(self) -> float:
        """How often a good row scores better than a bad one. A tie counts as half."""
        below = (
            bisect_left(self.bad, s) + bisect_right(self.bad, s) for s in self.good
        )
        return sum(below) / 2 / (len(self.good) * len(self.bad))

    @cached_property
    def thresholds(self) -> dict[float, tuple[Rate, Rate]]:
        """TPR and TNR at a spread of marks, at the best one, and at the one given."""
        if self.is_hidden:
            return {}
        marks = sorted({*self.good, *self.bad})
        best = max(marks, key=lambda m: sum(r.hits / r.total for r in self._rates(m)))
        step = math.ceil(len(marks) / _MARKS_SHOWN)
        shown = {best, *marks[step::step]}
        shown |= set() if self.mark is None else {self.sign * self.mark}
        return {self.sign * mark: self._rates(mark) for mark in sorted(shown)}

    def _rates(self, mark: float) -> tuple[Rate, Rate]:
        passed = len(self.good) - bisect_left(self.good, mark)
        caught = bisect_left(self.bad, mark)
        return Rate(passed, len(self.good)), Rate(caught, len(self.bad))

    @property
    def cautions(self) -> list[str]:
        if self.auc >= 0.5:
            return []
        way, remedy = ("lower", "give") if self.sign > 0 else ("higher", "leave out")
        return [
            f"The good rows tend to score {way} than the bad ones. If {way} is "
            f"better, {remedy} --lower-is-better."
        ]
