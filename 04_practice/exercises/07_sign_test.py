"""Decide whether a change is real, and how many cases it would take.

You changed a prompt, and ran the same test cases before and after. A higher
score may be luck. Only the cases that changed can tell you: those that you
fixed (False to True), and those that you broke (True to False).

If your change did nothing, each of those is a coin toss. The sign test asks how
often coins would split at least so unevenly. Its answer is called p:

    n = fixed + broken
    p = 2 * (comb(n, 0) + comb(n, 1) + ... + comb(n, min(fixed, broken))) / 2**n

comb is math.comb. A change counts as real if p is below 0.05. With 4 fixed and
0 broken, p is 0.125, which could be luck.

1. verdict() gets each case's result, True for a pass, in the same order. It
   returns "better" or "worse" for a real change, and otherwise "cannot tell".

2. cases_needed() supposes that more cases would behave just like these. Try the
   dataset at 1, 2, 3... times its size, with fixed and broken growing in step.
   Return the first size at which the change is real, or None if it never is.
   For 4 fixed and 0 broken of 25, that is 50: 8 fixed gives p = 0.008.

Check it: python 04_practice 7
"""


def verdict(before: list[bool], after: list[bool]) -> str:
    # TODO: this believes any difference, however small.
    if sum(after) == sum(before):
        return "cannot tell"
    return "better" if sum(after) > sum(before) else "worse"


def cases_needed(fixed: int, broken: int, total: int) -> int | None:
    # TODO
    return total
