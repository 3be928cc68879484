"""The true pass rate, from a judge's verdicts on all rows and labels on some."""

from collections import Counter
from collections.abc import Sequence

from evals_lie import stats
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.statistics import rogan_gladen
from evals_lie.run import Graded
from evals_lie.stats import Interval


def corrected_rate(
    rows: Sequence[Graded], groups: Groups
) -> tuple[float, Interval] | None:
    """None if one of the two verdicts has rows, and no label on any of them."""
    verdicts = [row.verdict for row in rows]
    sizes, marks = Counter(verdicts), list(zip(verdicts, rows, strict=True))
    good = {
        verdict: groups.rate([row.label if v is verdict else None for v, row in marks])
        for verdict in (True, False, None)
    }
    if not any(rate.total for rate in good.values()) or any(
        sizes[verdict] and not good[verdict].total for verdict in (True, False)
    ):
        return None
    strata = [(sizes[verdict], rate) for verdict, rate in good.items()]
    value, interval = stats.stratified_rate(strata)
    if not groups:
        return value, interval

    # How far each row pulls the estimate. A group's rows may all pull one way.
    pulls = []
    for verdict, row in marks:
        share = good[verdict].value
        pull = 0.0 if share is None else share - value
        if share is not None and row.label is not None:
            pull += (row.label - share) * sizes[verdict] / good[verdict].total
        pulls.append(pull)
    effect = stats.design_effect(pulls, groups.keys)
    least = groups.effect_at_least(groups.keys)
    return stats.stratified_rate(strata, max(effect, least))


def corrected_by_label(
    rows: Sequence[Graded], groups: Groups
) -> tuple[float, Interval] | None:
    """Labels that were picked for being good or bad still give a fair TPR and TNR."""
    good, bad = (
        groups.rate([bool(r.verdict) if r.label is label else None for r in rows])
        for label in (True, False)
    )
    found = rogan_gladen(groups.rate([bool(row.verdict) for row in rows]), good, bad)
    if found is None:
        return None
    value, (low, high) = found
    value = min(max(value, good.total / len(rows)), 1 - bad.total / len(rows))
    return value, (min(low, value), max(high, value))
