"""Take-home: the score went from 0.72 to 0.88. Did you help?

Run:      python 01_judge/10_error_bars.py
You see:  on 25 cases, that jump cannot be told from noise, and nor can the same
          fall. Then a lenient judge's pass rate, corrected with a few labels.
Try this: set CASES to 100. The same two scores can now be a real gain.

These numbers are worked examples: no model or judge produced them.
"""

import random
from math import comb

from evals_lie.lesson import Rate, run_step, show, stratified_rate

CASES, BEFORE, AFTER = 25, 0.72, 0.88
MAX_DROP = 0.05  # The largest net loss that a gate lets through.
ANSWERS, LABELS = 1000, 100
TRUE_RATE, TPR, TNR = 0.70, 0.97, 0.40  # The judge lets 60% of bad answers through.
Row = tuple[bool, bool]  # (really good, passed by the judge)


def sign_test(fixed: int, broken: int) -> float:
    """If each changed row were a coin toss, how often is the split this uneven?"""
    changed = fixed + broken
    as_uneven = sum(comb(changed, n) for n in range(min(fixed, broken) + 1))
    all_splits: int = 2**changed
    return min(1.0, 2 * as_uneven / all_splits)  # Twice: uneven in either direction.


def by_verdict(verdicts: list[bool], labelled: list[Row]) -> list[tuple[int, Rate]]:
    """For passed rows, then failed ones: how many, and how many are really good."""
    groups = []
    for verdict in (True, False):
        labels = [good for good, passed in labelled if passed == verdict]
        groups.append((verdicts.count(verdict), Rate(sum(labels), len(labels))))
    return groups


def corrected_rate(groups: list[tuple[int, Rate]]) -> float:
    """Believe the labels within each group, and the judge only about its size."""
    known = [(size, rate.hits / rate.total) for size, rate in groups if rate.total]
    return sum(size * good for size, good in known) / sum(size for size, _ in known)


def main() -> int:
    before, after = round(BEFORE * CASES), round(AFTER * CASES)
    # The best case for a real change: every row that changed went the same way.
    fixed, broken = max(0, after - before), max(0, before - after)
    p = sign_test(fixed, broken)
    show.fields(
        ("Before", f"{before} of {CASES}: {Rate(before, CASES)}"),
        ("After", f"{after} of {CASES}: {Rate(after, CASES)}"),
        (
            "Best case",
            f"{fixed} fixed, {broken} broken; p = {p:.3g} by the sign test",
        ),
    )
    change = f"If the rows moved like that, it is a real {'gain' if fixed else 'loss'}."
    show.conclude("That could be noise." if p >= 0.05 else change)

    # The test is as blind to a fall. So a gate must also limit the size of the loss.
    drop = abs(after - before) / CASES
    if p >= 0.05 and drop > MAX_DROP:
        show.say(
            f"So could a fall of {100 * drop:.0f} points: not significant does not "
            "mean safe. That is why a gate also stops any net loss above "
            f"{100 * MAX_DROP:.0f} points, which --max-drop sets."
        )

    # Simulate answers whose truth we know, and a lenient judge's verdict on each.
    dice = random.Random(1)
    truth = [dice.random() < TRUE_RATE for _ in range(ANSWERS)]
    rows = [(good, dice.random() < (TPR if good else 1 - TNR)) for good in truth]
    verdicts = [passed for _, passed in rows]

    # Label a few. The sample must be random: picking the odd-looking rows breaks it.
    groups = by_verdict(verdicts, dice.sample(rows, LABELS))
    real, corrected = sum(truth) / ANSWERS, corrected_rate(groups)
    _, (low, high) = stratified_rate(groups)

    show.say(f"\nA simulated lenient judge, on {ANSWERS:,} answers:")
    show.fields(
        ("The judge says", str(Rate(sum(verdicts), ANSWERS))),
        (f"With {LABELS} labels", f"{corrected:.0%} ({low:.0%} to {high:.0%})"),
        ("The truth", f"{real:.0%}"),
    )
    off = abs(sum(verdicts) / ANSWERS - real) * 100
    covers = "covers" if low <= real <= high else "misses"
    show.conclude(
        f"The judge is {off:.0f} points off. The correction {covers} the truth."
    )
    return 0


if __name__ == "__main__":
    run_step(main)
