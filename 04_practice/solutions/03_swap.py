"""Why: ask in both orders, and believe only a winner that survives the swap.

Shuffling the order would hide the bias in an average, and leave each verdict a
coin toss. A tie says honestly that this judge cannot separate the two. A winner
that survives can still be wrong: the swap does nothing about other biases.
"""

from collections.abc import Callable

Judge = Callable[[str, str], str]


def fair_pick(judge: Judge, reply_a: str, reply_b: str) -> str:
    a_first = {"1": "A", "2": "B", "tie": "tie"}[judge(reply_a, reply_b)]
    b_first = {"1": "B", "2": "A", "tie": "tie"}[judge(reply_b, reply_a)]
    return a_first if a_first == b_first else "tie"
