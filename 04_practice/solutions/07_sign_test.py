"""Why: the same gain can be real or luck, and the two scores cannot say which.

Six fixed and none broken is real. Sixteen fixed and ten broken is the same
gain, and could be luck. Take cases_needed() as a rough guide: new cases will
not behave just like the old, so a dataset of that size can easily still miss
the change.
"""

from math import comb


def is_real(fixed: int, broken: int) -> bool:
    n = fixed + broken
    ways = sum(comb(n, k) for k in range(min(fixed, broken) + 1))
    return 2 * ways / (1 << n) < 0.05  # 1 << n is 2**n.


def verdict(before: list[bool], after: list[bool]) -> str:
    changes = list(zip(before, after, strict=True))
    fixed, broken = changes.count((False, True)), changes.count((True, False))
    if not is_real(fixed, broken):
        return "cannot tell"
    return "better" if fixed > broken else "worse"


def cases_needed(fixed: int, broken: int, total: int) -> int | None:
    if fixed == broken:
        return None  # An even split stays even, at any size.
    times = 1
    while not is_real(fixed * times, broken * times):
        times += 1
    return total * times
