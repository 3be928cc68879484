"""Cancel a judge's position bias.

A judge is a model that grades answers. This one reads two replies, and says
which is better:

    judge(first, second)  returns "1", "2" or "tie"

A judge has position bias if it favours a reply for coming first, or for coming
last. You cannot change the judge, but you can ask it more than once.

Write a wrapper that returns "A", "B" or "tie", so that:

    - a reply that the judge prefers wherever it stands wins
    - if the judge only follows the order, or sees no difference, it is a tie
    - calling your wrapper with the replies exchanged gives the same winner

If the judge prefers a reply in one order and says "tie" in the other, you may
return that reply or "tie". The hidden judges are simulated, and never waver:
the same call always gets the same verdict.

Check it: python 04_practice 3
"""

from collections.abc import Callable

Judge = Callable[[str, str], str]


def fair_pick(judge: Judge, reply_a: str, reply_b: str) -> str:
    # TODO: reply A always goes first.
    return {"1": "A", "2": "B", "tie": "tie"}[judge(reply_a, reply_b)]
