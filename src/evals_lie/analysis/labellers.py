"""How far several labellers agree with each other."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from evals_lie import stats
from evals_lie.case import Case
from evals_lie.read.labellers import Votes


def among_labellers(votes: Votes, cases: Sequence[Case]) -> dict[str, Any]:
    """Over each pair of marks on one row. Empty unless there are several labellers."""
    rows = [(case, votes[case.number]) for case in cases if votes.get(case.number)]
    if (count := len({name for _, marks in rows for name in marks})) < 2:
        return {}
    pairs = Counter(
        (marks[a], marks[b])
        for _, marks in rows
        for a, b in combinations(sorted(marks), 2)
    )
    tp, fn, fp, tn = (pairs[cell] for cell in stats.CELLS)
    # Cohen's kappa is for two. With more, neither of a pair is the first (Fleiss).
    cells = (tp, fn, fp, tn) if count == 2 else (2 * tp, fn + fp, fn + fp, 2 * tn)
    return {
        "count": count,
        "agreement": stats.Rate(tp + tn, pairs.total()).value,
        "kappa": stats.kappa(*cells),
        "pairs": pairs.total(),
        "ties": [case.id for case, _ in rows if case.label is None],
    }
