"""Closed-form statistics. Every interval is 95%."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, pvariance

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
Interval = tuple[float, float]
CELLS = (True, True), (True, False), (False, True), (False, False)  # tp, fn, fp, tn


def wilson(hits: float, total: float) -> Interval:
    """The Wilson score interval. With no data, the rate could be anything."""
    if total == 0:
        return 0.0, 1.0
    centre = (hits + Z**2 / 2) / (total + Z**2)
    half = Z * math.sqrt(hits * (total - hits) / total + Z**2 / 4) / (total + Z**2)
    return centre - half if hits else 0.0, centre + half if hits < total else 1.0


@dataclass(frozen=True)
class Rate:
    """A share that remembers its counts, and prints with its interval."""

    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> Interval | None:
        return (self.low, self.high) if self.total else None

    @property
    def low(self) -> float:
        return wilson(self.hits, self.total)[0]

    @property
    def high(self) -> float:
        return wilson(self.hits, self.total)[1]

    def __str__(self) -> str:
        if not self.total:
            return "undefined"
        low, high = percent(self.low), percent(self.high)
        return f"{percent(self.hits / self.total)} ({low} to {high})"


@dataclass(frozen=True)
class _GroupedRate(Rate):
    bounds: Interval

    @property
    def low(self) -> float:
        return self.bounds[0]

    @property
    def high(self) -> float:
        return self.bounds[1]


def grouped_rate(
    hits: Sequence[bool], groups: Sequence[Hashable], least_effect: float = 1.0
) -> Rate:
    """Wilson's interval, on as many independent rows as the groups are worth."""
    passed, total = sum(hits), len(hits)
    effect = max(least_effect, design_effect(hits, groups))
    low, high = wilson(passed / effect, total / effect)
    # A few stray failures say little about how alike a group's rows are, and must
    # not make us surer than if every group had passed.
    fewest = total / usual_size(groups)
    bounds = min(low, wilson(fewest, fewest)[0]), max(high, wilson(0, fewest)[1])
    return _GroupedRate(passed, total, bounds)


def design_effect(values: Sequence[float], groups: Sequence[Hashable]) -> float:
    """The cluster-robust variance of the mean, over that of independent rows."""
    mean = fmean(values)
    sums = _sums([value - mean for value in values], groups)
    spread = sum((value - mean) ** 2 for value in values)
    if len(sums) in (1, len(values)) or spread < 1e-12:
        return usual_size(groups)  # With nothing to go by, a group's rows are copies.
    between = sum(s**2 for s in sums) * len(sums) / (len(sums) - 1)
    return max(1.0, between / spread)


def usual_size(groups: Sequence[Hashable]) -> float:
    """The size of the group that the average row is in."""
    return sum(size**2 for size in Counter(groups).values()) / len(groups)


def _sums(values: Sequence[float], groups: Sequence[Hashable]) -> list[float]:
    sums: defaultdict[Hashable, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        sums[group] += value
    return list(sums.values())


def percent(share: float) -> str:
    """Whole points, but never rounded to a perfect 100% or 0%."""
    if 0.995 <= share < 1:
        return ">99%"
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def points(change: float, interval: Interval) -> str:
    """A change in a share, in signed percentage points."""
    holds_zero = interval[0] <= 0 <= interval[1]

    def signed(share: float) -> str:
        whole = round(100 * share)  # It must not round a loss or a gain away.
        return f"{whole:+}" if whole or holds_zero else f"{100 * share:+.1g}"

    return f"{signed(change)} ({signed(interval[0])} to {signed(interval[1])})"


def kappa(tp: float, fn: float, fp: float, tn: float) -> float | None:
    """Cohen's kappa: 0 is the agreement that chance gives, 1 is perfect."""
    room = (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)
    return 2 * (tp * tn - fn * fp) / room if room else None


def at_least(heads: int, tosses: int) -> float:
    """The chance of this many heads, or more, from a fair coin."""
    ways = tail = 1
    for tails in range(tosses - heads):
        ways = ways * (tosses - tails) // (tails + 1)
        tail += ways
    return tail / (1 << tosses)


def sign_test(up: int, down: int) -> float:
    """The exact two-sided p-value that changes up and down are equally likely."""
    return min(1.0, 2 * at_least(max(up, down), up + down))


def kappa_interval(tp: float, fn: float, fp: float, tn: float) -> Interval | None:
    """Large-sample (Fleiss, Cohen and Everitt). None where it would have no width.

    It is too narrow if a count is under four, so `calibrate` then widens it.
    """
    value, total = kappa(tp, fn, fp, tn), tp + fn + fp + tn
    if value is None:
        return None
    good, passed = (tp + fn) / total, (tp + fp) / total
    chance = good * passed + (1 - good) * (1 - passed)
    spread = (
        tp * (1 - (good + passed) * (1 - value)) ** 2
        + tn * (1 - (2 - good - passed) * (1 - value)) ** 2
        + (1 - value) ** 2
        * (fn * (1 + passed - good) ** 2 + fp * (1 + good - passed) ** 2)
    ) / total - (value - chance * (1 - value)) ** 2
    if spread < 1e-12:
        return None
    return _around(value, spread / total / (1 - chance) ** 2)


def grouped_kappa_interval(
    marks: Sequence[tuple[bool, bool]], groups: Sequence[Hashable]
) -> Interval | None:
    """From each row's label and verdict."""
    seen, effect = Counter(marks), kappa_effect(marks, groups) if marks else 1
    return kappa_interval(*(seen[cell] / effect for cell in CELLS))


def kappa_effect(
    marks: Sequence[tuple[bool, bool]], groups: Sequence[Hashable]
) -> float:
    seen = Counter(marks)
    room = 1 - (kappa(*(seen[cell] for cell in CELLS)) or 0)
    good, passed = map(fmean, zip(*marks, strict=True))
    labels, verdicts = {True: good, False: 1 - good}, {True: passed, False: 1 - passed}
    pulls = [(a == b) - room * (verdicts[a] + labels[b]) for a, b in marks]
    return design_effect(pulls, groups)


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which tests are significant, at a 5% chance of any false alarm among them."""
    significant = [False] * len(p_values)
    smallest_first = sorted(range(len(p_values)), key=p_values.__getitem__)
    for step, index in enumerate(smallest_first):
        if p_values[index] > ALPHA / (len(p_values) - step):
            break
        significant[index] = True
    return significant


def change_interval(changes: Sequence[float]) -> Interval:
    """For the mean of paired changes in [-1, 1] (Bonett and Price).

    One made-up change each way keeps "no change seen" from reading as certainty.
    """
    padded = [*changes, -1.0, 1.0]
    return _around(fmean(padded), pvariance(padded) / len(padded))


def grouped_change_interval(
    changes: Sequence[float], groups: Sequence[Hashable]
) -> Interval:
    """The same, cluster-robust: the made-up changes are each of a whole group."""
    size = len(changes) / len(set(groups))
    sums = [*_sums(changes, groups), -size, size]
    sizes = [*Counter(groups).values(), size, size]
    mean = sum(sums) / sum(sizes)
    spread = sum((s - mean * n) ** 2 for s, n in zip(sums, sizes, strict=True))
    return _around(mean, spread / sum(sizes) ** 2)


def gap_interval(high: Sequence[float], low: Sequence[float]) -> Interval:
    """For the gap between two groups' means of scores in [0, 1] (Agresti and Caffo)."""
    a, b = [*high, 0.0, 1.0], [*low, 0.0, 1.0]
    return _around(fmean(a) - fmean(b), pvariance(a) / len(a) + pvariance(b) / len(b))


def gap_test(high: Sequence[float], low: Sequence[float]) -> float:
    """The one-sided p-value that `high` is really no higher (pooled z-test)."""
    spread = pvariance([*high, *low]) * (1 / len(high) + 1 / len(low))
    if not spread:
        return 1.0
    return NormalDist().cdf((fmean(low) - fmean(high)) / math.sqrt(spread))


def stratified_rate(
    strata: Sequence[tuple[int, Rate]], effect: float = 1.0
) -> tuple[float, Interval]:
    """The true rate, from each stratum's size and the rate among its labelled rows.

    The Wilson intervals are combined by MOVER, plus the variance of the strata's
    shares. A stratum with no label could be all good or all bad. `effect` is the design
    effect, if the rows come in groups.
    """
    total = sum(size for size, _ in strata)
    known = [(size, r.hits / r.total, r) for size, r in strata if r.total]
    measured = sum(size for size, _, _ in known)
    value = sum(size * p for size, p, _ in known) / measured
    shares = Z**2 * sum(size * (p - value) ** 2 for size, p, _ in known) / measured**2
    down = up = shares * effect
    for size, p, rate in known:
        low, high = wilson(rate.hits / effect, rate.total / effect)
        low, high = min(low, rate.low), max(high, rate.high)
        down += (size / measured * (p - low)) ** 2
        up += (size / measured * (high - p)) ** 2
    share = measured / total
    low, high = max(0.0, value - math.sqrt(down)), min(1.0, value + math.sqrt(up))
    return value, (share * low, 1 - share * (1 - high))


def _around(centre: float, squared_error: float) -> Interval:
    half = Z * math.sqrt(squared_error)
    return max(-1.0, centre - half), min(1.0, centre + half)
