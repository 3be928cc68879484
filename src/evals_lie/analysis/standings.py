"""Which of several runs cannot be told from the best, allowing for having chosen it."""

from collections.abc import Callable, Sequence
from math import comb

from evals_lie.analysis.groups import Groups
from evals_lie.analysis.statistics import sign_flip_test
from evals_lie.outcome import Outcome
from evals_lie.stats import ALPHA

Outcomes = Sequence[Outcome | None]  # One for each row. None if the run lacks it.
Lead = Callable[[Outcome | None, Outcome | None], int]  # On one row: -1, 0 or 1.


def sure_lead(leader: Outcome | None, other: Outcome | None) -> int:
    """An error, or a row that only one of them has, is read against the leader."""
    if leader is None and other is None:
        return 0
    return (leader is Outcome.PASS) - (other is not Outcome.FAIL)


def plain_lead(leader: Outcome | None, other: Outcome | None) -> int:
    """As in the pass rate, where an error is no pass."""
    if leader is None or other is None:
        return 0
    return (leader is Outcome.PASS) - (other is Outcome.PASS)


def tied_with_best(
    runs: Sequence[Outcomes], leaders: Sequence[int], groups: Groups, lead: Lead
) -> set[int]:
    """The places of the runs that no leader is shown to beat.

    The leader was picked after seeing the rates, so any two runs might have been the
    ones compared, and each test gets its share of the 5%. Once some runs are out, the
    rest share it again. This is the elimination of Hansen's model confidence set.
    """

    def p_value(leader: Outcomes, other: Outcomes) -> float:
        nets = groups.nets(map(lead, leader, other))
        return sign_flip_test(nets) if sum(nets) > 0 else 1.0

    p_values = {
        place: min(p_value(runs[leader], run) for leader in leaders)
        for place, run in enumerate(runs)
        if place not in leaders
    }
    tied = set(range(len(runs)))
    for place in sorted(p_values, key=p_values.__getitem__):
        if p_values[place] >= ALPHA / comb(len(tied), 2):
            break
        tied.remove(place)
    return tied
