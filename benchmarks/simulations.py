"""How often each test raises a false alarm or finds a change, and each interval covers.

    python benchmarks/simulations.py [DRAWS]

It is seeded, so its figures do not depend on the machine. It takes a few minutes.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import product
from statistics import fmean

import numpy as np

from evals_lie import stats
from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.comparison import compare_runs
from evals_lie.analysis.correction import Correction
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.standings import sure_lead, tied_with_best
from evals_lie.analysis.statistics import kappa_interval, sign_flip_test
from evals_lie.case import Case
from evals_lie.outcome import Outcome, Result
from evals_lie.run import Graded, Run

DRAWS = int(sys.argv[1]) if sys.argv[1:] else 1000
UNEVEN = [20] * 8 + [1] * 32
rng = np.random.default_rng(0)
RESULTS = {True: Result(Outcome.PASS), False: Result(Outcome.FAIL)}
Draw = dict[str, bool | None]  # None where a figure does not apply to the draw.


def report(name: str, draw: Callable[[], Draw], draws: int = DRAWS) -> None:
    seen = [draw() for _ in range(draws)]
    columns = {
        key: [bool(s[key]) for s in seen if s[key] is not None] for key in seen[0]
    }
    shares = (f"{key} {fmean(hits):.1%}" for key, hits in columns.items() if hits)
    print(f"  {name}: {', '.join(shares)}", flush=True)


def covers(interval: stats.Interval | None, truth: float) -> bool | None:
    return None if interval is None else interval[0] <= truth <= interval[1]


def keys_of(sizes: list[int]) -> list[int]:
    return [key for key, size in enumerate(sizes) for _ in range(size)]


def coins(chance: float | list[float], sizes: list[int]) -> list[bool]:
    """A coin for each group, which four in five of its rows follow."""
    shared = np.repeat(rng.random(len(sizes)), sizes)
    draws = np.where(rng.random(len(shared)) < 0.8, shared, rng.random(len(shared)))
    chances = np.repeat(np.broadcast_to(chance, len(sizes)), sizes)
    return list(map(bool, draws < chances))


def run_of(passed: Iterable[bool], keys: Iterable[int]) -> Run:
    rows = [
        Graded(Case(str(n), columns={"key": str(key)}), RESULTS[hit])
        for n, (hit, key) in enumerate(zip(passed, keys, strict=True))
    ]
    return Run(rows)


def marked(number: int, label: bool | None, verdict: bool) -> Graded:
    return Graded(Case(str(number), label=label), RESULTS[verdict])


def gate(rows: int, waver: float, loss: float = 0.0) -> None:
    """Half of the rows that waver get fixed, and half break. A tenth always fail."""

    def draw() -> Draw:
        chances = [waver / 2 + loss, waver / 2, 0.1, 0.9 - waver - loss]
        kinds = rng.choice(["broken", "fixed", "fails", "passes"], rows, p=chances)
        old, new = (
            run_of(np.isin(kinds, [kind, "passes"]), range(rows))
            for kind in ("broken", "fixed")
        )
        found = compare_runs(old, new)
        codes: Draw = {f"exit {code}": found.exit_code == code for code in (0, 2, 1)}
        return codes | {"green by the sign test alone": not found.fails}

    report(f"{rows} rows, {waver:.0%} waver", draw)


def ranking(rows: int, rates: list[float]) -> None:
    """Half of the time, a row is as hard for a candidate as it is for the others."""
    truly_best = {place for place, rate in enumerate(rates) if rate == max(rates)}

    def draw() -> Draw:
        own, is_shared = rng.random((2, len(rates), rows))
        hardness = np.where(is_shared < 0.5, rng.random(rows), own)
        passed = hardness < np.array(rates)[:, None]
        runs = [[RESULTS[hit].outcome for hit in run] for run in passed.tolist()]
        hits = passed.sum(axis=1)
        leaders = np.flatnonzero(hits == hits.max()).tolist()
        tied = tied_with_best(runs, leaders, Groups(), sure_lead)
        by_hand = map(sure_lead, runs[hits.argmax()], runs[hits.argmin()])
        return {
            "a winner": len(tied) == 1,
            "a best one called behind": not truly_best <= tied,
            "best against worst, p < 0.05": sign_flip_test(list(by_hand)) < stats.ALPHA,
        }

    report(f"{len(rates)} candidates on {rows} rows", draw)


def comparison(
    name: str, sizes: list[int], old: float, new: float | list[float]
) -> None:
    truth = float(np.average(np.broadcast_to(new, len(sizes)), weights=sizes)) - old
    group = "key" if max(sizes) > 1 else None

    def draw() -> Draw:
        before, after = (run_of(coins(p, sizes), keys_of(sizes)) for p in (old, new))
        found = compare_runs(before, after, group=group)
        return {
            "p < 0.05": found.whole.p_value < stats.ALPHA,
            "exit 1": found.exit_code == 1,
            "covers": covers(found.whole.size[1], truth),
        }

    report(name, draw)


def slices(name: str, broken: float) -> None:
    keys = keys_of([20] * 10)

    def draw() -> Draw:
        old, new = rng.random((2, 200)) < [[0.8] * 200, [broken] * 20 + [0.8] * 180]
        found = compare_runs(run_of(old, keys), run_of(new, keys), by="key")
        return {f"exit {code}": found.exit_code == code for code in (1, 2)}

    report(name, draw, DRAWS // 2)


def rows_needed(name: str, nets: list[int], size: int = 1) -> None:
    """Each net is of one group of `size` rows."""
    keys = keys_of([size] * len(nets))
    old, new = (
        run_of((row < way * net for net in nets for row in range(size)), keys)
        for way in (-1, 1)
    )
    rows = compare_runs(old, new, group="key").to_dict()["rows_needed"]

    def draw() -> Draw:
        again = rng.choice(nets, rows // size).tolist()
        return {"found": sign_flip_test(again) < stats.ALPHA}

    report(f"{name}, so {rows} rows", draw)


def judged(
    sizes: list[int], good: float, tpr: float, tnr: float
) -> list[tuple[bool, bool]]:
    rows = zip(coins(good, sizes), coins(tpr, sizes), coins(tnr, sizes), strict=True)
    return [(label, right if label else not caught) for label, right, caught in rows]


def agreement(name: str, sizes: list[int], good: float, tpr: float, tnr: float) -> None:
    bad = 1 - good
    truth = stats.kappa(good * tpr, good * (1 - tpr), bad * (1 - tnr), bad * tnr) or 0
    keys = keys_of(sizes)
    groups = Groups("key", keys) if max(sizes) > 1 else Groups()

    def draw() -> Draw:
        marks = judged(sizes, good, tpr, tnr)
        ours = kappa_interval(marks, groups.keys)
        caught = groups.rate([None if label else not passed for label, passed in marks])
        return {
            "rate": covers(groups.rate([label for label, _ in marks]).interval, good),
            "TNR": covers(caught.interval, tnr),
            "kappa": covers(ours, truth),
            "no kappa interval": ours is None,
            "kappa unwidened": covers(stats.grouped_kappa_interval(marks, keys), truth),
        }

    report(name, draw)


def correction(
    name: str, chosen_by: str | None, labels: int, good: float = 0.9
) -> None:
    def draw() -> Draw:
        marks = judged([1] * 600, good, 0.9, 0.8)
        picked = set(range(labels))
        if chosen_by:
            side = ["label", "verdict"].index(chosen_by)
            kinds = (
                [n for n, m in enumerate(marks) if m[side] is k] for k in (True, False)
            )
            picked = {n for kind in kinds for n in kind[: labels // 2]}
        rows = [
            marked(n, label if n in picked else None, verdict)
            for n, (label, verdict) in enumerate(marks)
        ]
        told, untold = (
            Calibration(rows, chosen_by=chosen_by),
            Calibration(rows),
        )
        return {
            "covers": covers(told.corrected and told.corrected[1], good),
            "none given": told.corrected is None,
            "called picked": untold.looks_picked,
        }

    report(name, draw, DRAWS // 2)


def later_logs(labels: int, logs: int, good: float, tpr: float, tnr: float) -> None:
    """70% of the labelled rows are good, and `good` of the logs."""

    def draw() -> Draw:
        then = enumerate(judged([1] * labels, 0.7, tpr, tnr))
        now = enumerate(judged([1] * logs, good, tpr, tnr))
        found = Correction(
            Calibration([marked(n, None, verdict) for n, (_, verdict) in now]),
            Calibration([marked(n, *marks) for n, marks in then]),
        ).corrected
        # To give no figure counts as a miss.
        return {"covers": bool(found and covers(found[1], good)), "none": not found}

    name = f"{labels} labels, {logs} logs {good:.0%} good, TPR {tpr:.0%}, TNR {tnr:.0%}"
    report(name, draw)


def chance(labels: int, good: float, tpr: float, tnr: float) -> None:
    def draw() -> Draw:
        marks = enumerate(judged([1] * labels, good, tpr, tnr))
        found = Calibration([marked(n, *two) for n, two in marks])
        return {"shown to beat chance": found.beats_chance}

    report(f"{labels} labels, {good:.0%} good, TPR {tpr:.0%}, TNR {tnr:.0%}", draw)


def two_judges(name: str, sizes: list[int], right: float) -> None:
    groups = Groups("key", keys_of(sizes)) if max(sizes) > 1 else Groups()

    def draw() -> Draw:
        ours, theirs = (enumerate(coins(chance, sizes)) for chance in (right, 0.8))
        rows = [marked(n, True, hit) for n, hit in ours]
        other = {str(n): hit for n, hit in theirs}
        against = Calibration(rows, groups=groups, other=other).against
        return {"p < 0.05": against is not None and against.p_value < stats.ALPHA}

    report(name, draw)


if __name__ == "__main__":
    print("compare, with no real change")
    comparison("10 rows at 70%", [1] * 10, 0.7, 0.7)
    comparison("30 rows at 70%", [1] * 30, 0.7, 0.7)
    comparison("100 rows at 70%", [1] * 100, 0.7, 0.7)
    comparison("100 rows at 97%", [1] * 100, 0.97, 0.97)
    comparison("25 groups of 4", [4] * 25, 0.7, 0.7)
    comparison("8 groups of 20 and 32 of 1", UNEVEN, 0.7, 0.7)
    slices("10 slices of 20", 0.8)
    print("compare, with a real fall")
    comparison("30 rows, 90% to 70%", [1] * 30, 0.9, 0.7)
    comparison("100 rows, 90% to 70%", [1] * 100, 0.9, 0.7)
    comparison("the 8 large groups, 90% to 10%", UNEVEN, 0.9, [0.1] * 8 + [0.9] * 32)
    slices("one slice of 10, 80% to 20%", 0.2)
    print("the baseline gate, on an unchanged system")
    for waver, rows in product((0.04, 0.1), (20, 40, 100, 400)):
        gate(rows, waver)
    print("the baseline gate, on a system that is 15 points worse")
    for rows in (20, 40, 100, 400):
        gate(rows, 0.04, 0.15)
    print("a ranking of equal systems at 70%")
    for rows, candidates in product((40, 200), (3, 4, 8, 16)):
        ranking(rows, [0.7] * candidates)
    print("a ranking of two equal systems at 85%, and the rest at 40%")
    for candidates in (3, 16):
        ranking(200, [0.85] * 2 + [0.4] * (candidates - 2))
    print("a ranking in which one leads by 15 points, 85% to 70%")
    for rows, candidates in product((50, 100, 200, 400), (3, 4, 16)):
        ranking(rows, [0.85] + [0.7] * (candidates - 1))
    print("rows_needed")
    rows_needed("4 of 25 fixed", [1] * 4 + [0] * 21)
    rows_needed("8 of 100 broken and 3 fixed", [-1] * 8 + [1] * 3 + [0] * 89)
    rows_needed("16 of 50 broken and 10 fixed", [-1] * 16 + [1] * 10 + [0] * 24)
    rows_needed("12 groups of 4", [-4, -3, -1, -1, 1, 2] + [0] * 6, 4)
    print("calibrate: how often each interval covers")
    agreement("30 labels, 10% bad", [1] * 30, 0.9, 0.95, 0.5)
    agreement("50 labels, 5% bad", [1] * 50, 0.95, 0.98, 0.5)
    agreement("200 labels, 2% bad", [1] * 200, 0.98, 0.98, 0.8)
    agreement("40 labels, a near-perfect judge", [1] * 40, 0.5, 0.97, 0.97)
    agreement("100 labels, 40% bad", [1] * 100, 0.6, 0.8, 0.7)
    agreement("25 groups of 4, 10% bad", [4] * 25, 0.9, 0.9, 0.7)
    agreement("30 groups of 8, 10% bad", [8] * 30, 0.9, 0.9, 0.7)
    agreement("8 groups of 20 and 32 of 1", UNEVEN, 0.7, 0.9, 0.7)
    print("calibrate: the corrected rate of 600 rows, 90% of them good")
    correction("30 random labels", None, 30)
    correction("80 random labels", None, 80)
    correction("40 good and 40 bad", "label", 80)
    correction("15 good and 15 bad", "label", 30)
    correction("40 that the judge passed and 40 that it failed", "verdict", 80)
    print("calibrate --calibration, with 70% of the labelled rows good")
    later_logs(100, 500, 0.2, 0.9, 0.8)
    later_logs(40, 500, 0.2, 0.9, 0.8)
    later_logs(400, 50, 0.2, 0.9, 0.8)
    later_logs(100, 500, 0.05, 0.95, 0.95)
    later_logs(100, 500, 0.98, 0.9, 0.8)
    later_logs(100, 500, 0.3, 0.8, 0.6)
    print("calibrate: judges that guess, and one that does not")
    chance(20, 0.5, 0.5, 0.5)
    chance(50, 0.9, 0.9, 0.1)
    chance(200, 0.7, 0.7, 0.3)
    chance(50, 0.7, 0.9, 0.8)
    print("calibrate --against a judge that is right 80% of the time")
    two_judges("100 labels, as good", [1] * 100, 0.8)
    two_judges("uneven groups, as good", UNEVEN, 0.8)
    two_judges("100 labels, right 95% of the time", [1] * 100, 0.95)
