"""Pass rates against an amount, such as cost. Only a web page can draw this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evals_lie.report.charts import Tone
from evals_lie.stats import Rate

_WIDEST_LINEAR = 20  # Beyond this ratio, the cheap runs would sit on top of each other.


class Dot(NamedTuple):
    number: int
    name: str
    amount: float
    rate: Rate
    tone: Tone


@dataclass(frozen=True)
class Plot:
    title: str
    axis: str
    spelt: str  # A tick's text, as in "${}".
    dots: Sequence[Dot]

    @cached_property
    def _ends(self) -> tuple[float, float]:
        amounts = [dot.amount for dot in self.dots]
        return min(amounts), max(amounts)

    @property
    def is_logarithmic(self) -> bool:
        least, most = self._ends
        return 0 < least < most / _WIDEST_LINEAR

    @cached_property
    def _ticks(self) -> list[float]:
        least, most = self._ends
        if self.is_logarithmic:
            low, high = math.floor(math.log10(least)), math.ceil(math.log10(most))
            return [10.0**power for power in range(low, high + 1)]
        most = most or 1
        unit = 10.0 ** math.floor(math.log10(most / 5))
        step = next(n * unit for n in (1, 2, 5, 10) if 5 * n * unit >= most)
        return [n * step for n in range(math.ceil(round(most / step, 6)) + 1)]

    def across(self, amount: float) -> float:
        """From 0 at the left to 1 at the right."""
        first, last = self._ticks[0], self._ticks[-1]
        if self.is_logarithmic:
            return math.log(amount / first) / math.log(last / first)
        return amount / last

    @property
    def ticks_across(self) -> list[tuple[float, str]]:
        texts = (f"{tick:,.9f}".rstrip("0").rstrip(".") for tick in self._ticks)
        places = map(self.across, self._ticks)
        return list(zip(places, map(self.spelt.format, texts), strict=True))

    @cached_property
    def _tenths(self) -> range:
        """Those of the pass rate that the intervals reach into."""
        low = min(dot.rate.low for dot in self.dots)
        high = max(dot.rate.high for dot in self.dots)
        return range(math.floor(10 * low), math.ceil(10 * high) + 1)

    def down(self, rate: float) -> float:
        """From 0 at the top to 1 at the bottom."""
        return (self._tenths[-1] - 10 * rate) / (len(self._tenths) - 1)

    @property
    def ticks_down(self) -> list[tuple[float, str]]:
        return [(self.down(tenth / 10), f"{10 * tenth}%") for tenth in self._tenths]

    @property
    def placed(self) -> list[tuple[Dot, float, int]]:
        """Each dot, its place across, and how many steps to the right its number is.

        In a crowd, the first number goes to the left, and the others queue up.
        """
        found: list[tuple[Dot, float, int]] = []
        for dot in sorted(self.dots, key=lambda dot: dot.amount):
            x, y = self.across(dot.amount), self.down(dot.rate.value or 0)
            crowd = sum(
                x - at < 0.06 and abs(y - self.down(other.rate.value or 0)) < 0.06
                for other, at, _ in found
            )
            found.append((dot, x, crowd or -1))
        return found
