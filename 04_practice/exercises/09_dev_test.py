"""Choose a judge's prompt on dev, and face the test split.

A judge is a model that grades replies, and its prompt tells it how. You have
three versions of a prompt. To compare them, you have rows of (reply, label),
where the label is True for a good reply. A version's agreement is the share of
rows on which its verdict equals the label.

The rows come in two sets, called splits. Dev is for tuning and choosing, as
often as you like. Test is for one measurement, after you have chosen. If test
helps you choose, its score is flattered too, and nothing is left to check it.

    judges[name](reply)  that version's verdict: True or False
    pasted[name]         the dev replies that were pasted into that version's
                         prompt, with their labels, as examples

A version gets its own examples right by copying, which says nothing about new
replies. So:

    1. Choose the version with the best agreement on dev, leaving out the rows
       that it has seen. It is fairest to leave out every pasted row, so that
       all the versions face the same ones.
    2. Run that version, and no other, on test.
    3. Return its name, and its agreement on test, from 0 to 1.

The judges here are simulated: they are plain functions, not models.

Check it: python 04_practice 9
"""

from collections.abc import Callable

Judge = Callable[[str], bool]
Rows = list[tuple[str, bool]]


def agreement(judge: Judge, rows: Rows) -> float:
    return sum(judge(reply) == label for reply, label in rows) / len(rows)


def choose_and_report(
    judges: dict[str, Judge],
    pasted: dict[str, list[str]],
    dev: Rows,
    test: Rows,
) -> tuple[str, float]:
    # TODO: run the check first, to see how this choice fares on test.
    best = max(judges, key=lambda name: agreement(judges[name], dev))
    return best, agreement(judges[best], dev)
