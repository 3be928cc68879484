"""The arithmetic of compare and calibrate, beyond what the lessons use in `stats`."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import NormalDist, fmean

from evals_lie import stats
from evals_lie.stats import Interval, Rate, Z

_Z_POWER = NormalDist().inv_cdf(0.8)
_MOST_STEPS = 200_000  # Of exact counting, to keep a large run quick.
_FEWEST_IN_A_CELL = 4
FEWEST_GROUPS = 20


def sign_flip_test(nets: Sequence[int]) -> float:
    """The two-sided chance of so large a total, if a coin gave each net its sign."""
    sizes, seen = sorted(abs(net) for net in nets if net), abs(sum(nets))
    if len(set(sizes)) <= 1:
        return stats.sign_test(sum(n > 0 for n in nets), sum(n < 0 for n in nets))
    chances, steps = {0: 1.0}, 0
    while sizes and (steps := steps + len(chances)) < _MOST_STEPS:
        size, before, chances = sizes.pop(), chances, defaultdict(float)
        for total, chance in before.items():
            chances[total + size] += chance / 2
            chances[total - size] += chance / 2
    # Any that are left are small beside those counted, so their sum is near normal.
    rest = NormalDist(0, math.hypot(*sizes) or 1e-9)
    return min(1.0, 2 * sum(c * rest.cdf(t - seen + 1) for t, c in chances.items()))


def units_needed(nets: Sequence[int]) -> int:
    """How many rows or groups like these would show their change 80% of the time."""
    sign = 1 if sum(nets) > 0 else -1
    mean, square, cube, fourth = (
        fmean((sign * net) ** power for net in nets) for power in (1, 2, 3, 4)
    )
    step = min(abs(net) for net in nets if net)  # An exact test moves in whole steps.

    def is_enough(units: int) -> bool:
        # The total has to clear a bar, which itself rises with the squares of the nets.
        bar = Z * math.sqrt(units * square)
        rise = bar / (2 * units * square)
        spread = (
            square - 2 * rise * cube + rise**2 * fourth - (mean - rise * square) ** 2
        )
        return units * mean - bar - step >= _Z_POWER * math.sqrt(units * abs(spread))

    return bisect_left(range(10**12), True, lo=len(nets) + 1, key=is_enough)


def kappa_interval(
    marks: Sequence[tuple[bool, bool]], groups: Sequence[Hashable]
) -> Interval | None:
    """From each row's label and verdict. None unless both labels occur."""
    if len({label for label, _ in marks}) < 2:
        return None
    seen, effect = Counter(marks), stats.kappa_effect(marks, groups) if groups else 1
    if groups:  # A label that few groups have cannot show how alike their rows are.
        for side in (True, False):
            ours = [key for (a, _), key in zip(marks, groups, strict=True) if a is side]
            if len(ours) / (size := stats.usual_size(ours)) < FEWEST_GROUPS:
                effect = max(effect, size)
    tp, fn, fp, tn = (seen[cell] / effect for cell in stats.CELLS)
    tables = [(tp, fn, fp, tn)]
    if min(tp, fn, fp, tn) < _FEWEST_IN_A_CELL:
        # The formula takes a rare cell at its word, so allow for one more row in it.
        tables += [(tp + 1, fn, fp, tn + 1), (tp, fn + 1, fp + 1, tn)]
    ends = [end for table in tables for end in stats.kappa_interval(*table) or ()]
    ends.append(stats.kappa(tp, fn, fp, tn) or 0.0)
    return min(ends), max(ends)


def rate_is_above(one: Rate, other: Rate) -> bool:
    """Whether the whole interval of their difference is above zero (Newcombe's)."""
    first, second = one.value or 0, other.value or 0
    return first - second > math.hypot(first - one.low, other.high - second)


def rogan_gladen(raw: Rate, good: Rate, bad: Rate) -> tuple[float, Interval] | None:
    """The true rate, from how often the judge passes any row, a good one and a bad one.

    The interval holds each true rate that fits all three, within their Wilson intervals
    as MOVER joins them. None if the judge does not favour good rows, or no rate fits.
    """
    if raw.value is None or good.value is None or bad.value is None:
        return None
    r, g, b = raw.value, good.value, bad.value

    def fits(true: float) -> bool:
        down = math.hypot(
            r - raw.low, true * (good.high - g), (1 - true) * (bad.high - b)
        )
        up = math.hypot(raw.high - r, true * (g - good.low), (1 - true) * (b - bad.low))
        return -up <= r - true * g - (1 - true) * b <= down

    fitting = [step / 1000 for step in range(1001) if fits(step / 1000)]
    if g <= b or not fitting:
        return None
    return min(1.0, max(0.0, (r - b) / (g - b))), (fitting[0], fitting[-1])


def independence_test(
    marks: Sequence[tuple[bool, bool]], groups: Sequence[Hashable]
) -> float:
    """The p-value that two facts about each row are unrelated (the G-test)."""
    seen, total = Counter(marks), len(marks)
    firsts, seconds = Counter(a for a, _ in marks), Counter(b for _, b in marks)
    g = 2 * sum(
        n * math.log(n * total / (firsts[a] * seconds[b])) for (a, b), n in seen.items()
    )
    if groups:
        first, second = firsts[True] / total, seconds[True] / total
        g /= stats.design_effect([(a - first) * (b - second) for a, b in marks], groups)
    return math.erfc(math.sqrt(max(g, 0) / 2))
