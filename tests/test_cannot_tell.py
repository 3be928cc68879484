"""A comparison's verdict agrees with its own figures."""

import itertools
import random
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from runs import graded
from scipy.stats import norm, permutation_test

from evals_lie import blame, check, compare
from evals_lie.analysis.comparison import compare_runs
from evals_lie.analysis.statistics import sign_flip_test
from evals_lie.report.pages import page_of
from evals_lie.run import Run

from support import cli, cli_json, write


def run_of(letters):
    """A letter a row, and a word a task."""
    cases = [
        graded(f"{task}-{n}", letter, task=task)
        for task, word in enumerate(letters.split())
        for n, letter in enumerate(word)
    ]
    return Run(cases)


def compared(old, new, **how):
    return compare_runs(run_of(old), run_of(new), **how)


def answers(letters, **more):
    return [
        {"id": n, "question": f"q{n}", "answer": letter, "must_contain": "p", **more}
        for n, letter in enumerate(letters)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_sign_flip_test_is_scipys(seed):
    nets = random.Random(seed).choices([-9, -4, -2, -1, 0, 1, 3], k=10)
    known = permutation_test([nets], np.sum, permutation_type="samples")
    assert sign_flip_test(nets) == pytest.approx(known.pvalue)


def test_many_groups_get_the_normal_tail():
    nets = [3, -2, -1] * 3000 + [-2] * 200
    expected = 2 * norm.cdf(sum(nets) / np.linalg.norm(nets))
    assert sign_flip_test(nets) == pytest.approx(expected, rel=0.03)


def test_a_groups_size_counts():
    old, new = "pppppppppp " * 10 + "f f f", "ffffffffff " * 10 + "p p p"
    report = compared(old, new, group="task")
    assert (len(report.whole.broken), len(report.whole.fixed), report.exit_code) == (
        100,
        3,
        1,
    )
    assert compared(new, old, group="task").to_dict()["conclusion"] == "better"


def test_more_groups_fixed_than_broken_can_still_be_a_regression():
    old, new = "pppppppppp " * 10 + "f " * 12, "ffffffffff " * 10 + "p " * 12
    report = compared(old, new, group="task")
    assert (len(report.whole.fixed), report.exit_code) == (12, 1)
    assert "significant regression" in str(page_of("compare", report))


def test_an_interval_below_zero_never_exits_0():
    report = compared("p" * 10, "p" * 5 + "f" * 5)
    assert report.whole.size[1][1] < 0 < report.whole.p_value - 0.05
    assert (
        report.exit_code
        == compared("p" * 10, "p" * 5 + "f" * 5, max_drop=1).exit_code
        == 2
    )
    assert "100% to 50%" in repr(report)


@pytest.mark.parametrize(("new", "code"), [("p" * 19 + "f", 0), ("p" * 17 + "fff", 2)])
def test_every_output_gives_the_decision_and_both_rates(new, code):
    check(answers("p" * 20), out="old.json")
    flags = [
        "--out",
        "new.json",
        "--junit",
        "j.xml",
        "--markdown",
        "m.md",
        "--html",
        "check.html",
    ]
    checked = cli(
        "check", write("a.csv", answers(new)), "--baseline", "old.json", *flags
    )
    done = cli("compare", "old.json", "new.json", "--html", "compare.html")
    report = compare("old.json", "new.json")
    assert checked.code == done.code == code
    files = [
        Path(n).read_text() for n in ("j.xml", "m.md", "check.html", "compare.html")
    ]
    for text in (checked.out, done.out, repr(report), *files):
        assert ("undecided" in text.lower()) == (code == 2)
        assert f"100% to {new.count('p') * 5}%" in text
    assert report.to_dict()["conclusion"] == "cannot tell"


def test_a_significant_gain_is_green():
    page = page_of("compare", compared("f" * 8 + "pp", "p" * 10))
    assert (page.verdict, page.tone) == ("The gate holds", "good")


@pytest.mark.parametrize(("fixed", "broken", "same"), [(4, 0, 21), (3, 8, 89)])
def test_the_rows_needed_find_the_change_four_times_in_five(fixed, broken, same):
    report = compared(
        "f" * fixed + "p" * (broken + same), "p" * fixed + "f" * broken + "p" * same
    )
    needed, rng = report.to_dict()["rows_needed"], random.Random(0)
    assert f"bout {needed} rows" in str(page_of("compare", report))
    draws = (
        rng.choices([1, -1, 0], [fixed, broken, same], k=needed) for _ in range(500)
    )
    assert 0.75 < fmean(sign_flip_test(nets) < 0.05 for nets in draws) < 0.87


@pytest.mark.parametrize(("old", "new"), [("pf", "fp"), ("p" * 9, "f" * 9)])
def test_no_rows_are_needed_for_no_difference_or_a_clear_one(old, new):
    assert compared(old, new).to_dict()["rows_needed"] is None


def test_a_failure_that_turns_into_an_error_never_looks_better():
    rng = random.Random(0)
    for _ in range(600):
        size, how = rng.randint(2, 12), rng.choice([{}, {"group": "task"}])
        cuts = rng.choices(["", " "], k=size)
        runs = [rng.choices("pfe", [rng.random(), 0.4, 0.05], k=size) for _ in "on"]
        old, new = ("".join(map(str.__add__, run, cuts)) for run in runs)
        before = compared(old, new, **how)
        lapses = rng.randint(1, 4)
        for pair in (
            (old, new.replace("f", "e", lapses)),
            (old.replace("f", "e", lapses), new),
        ):
            after = compared(*pair, **how)
            assert bool(after) <= bool(before), (old, new, pair)
            is_better = [r.to_dict()["conclusion"] == "better" for r in (after, before)]
            assert is_better != [True, False], (old, new, pair)


def flaky_bot():
    """Each question's third answer is wrong."""
    calls = {}

    def bot(question):
        return "f" if next(calls.setdefault(question, itertools.count())) == 2 else "p"

    return bot


def test_unequal_repeats_of_the_same_system_are_no_change():
    for name, repeats in (("one.json", 1), ("five.json", 5)):
        check(answers("p" * 20), system=flaky_bot(), repeats=repeats, out=name)
    for names in itertools.permutations(["one.json", "five.json"]):
        report = compare(*names)
        assert (report.exit_code, report.to_dict()["conclusion"]) == (2, "cannot tell")
        assert any("repeats" in caution for caution in report.cautions)


def test_unequal_repeats_do_not_excuse_a_real_regression():
    rows = answers("p" * 20)
    check(rows, system=lambda _: "p", out="old.json")
    assert (
        check(rows, system=lambda _: "f", repeats=3, baseline="old.json").exit_code == 1
    )
    check(rows, system=lambda _: "p", repeats=3, out="old.json")
    report = check(rows, system=flaky_bot(), repeats=3, baseline="old.json")
    assert (report.exit_code, report.cautions) == (1, [])


def test_a_change_of_checks_is_pointed_out():
    def cautions(rows, **how):
        return " ".join(check(rows, baseline="old.json", **how).cautions)

    rows = answers("p" * 8)
    check(rows, out="old.json")
    assert cautions(write("same.csv", rows)) == ""
    assert "checks changed" in cautions(rows, checks=[str.islower])
    assert "8 rows" in cautions(answers("p" * 8, must_not_contain="x"))


def test_two_runs_of_blame_show_recall_and_stage():
    def rows(found):
        return [
            {"id": n, "question": f"q{n}", "answer": "a", "evidence": "14 days"}
            | {"context": "14 days" if n < found else "never", "verdict": n < 2}
            for n in range(12)
        ]

    blame(rows(12), out="old.json")
    blame(rows(4), out="new.json")
    code, found = cli_json("compare", "old.json", "new.json")
    assert (code, found["change"]) == (0, 0)
    recall = {"old": 1, "new": 4 / 12, "paired": 12, "p_value": 2 / 2**8}
    assert found["recall"] == recall | {"conclusion": "worse"}
    assert found["stages"]["new"] == {"pass": 2, "generation": 2, "retrieval": 8}
    ids = list(map(str, range(4, 12)))
    assert found["stage_changes"] == [
        {"old": "generation", "new": "retrieval", "ids": ids}
    ]
    out = cli("compare", "old.json", "new.json").out
    assert "Recall fell" in out and "GENERATION to RETRIEVAL" in out
    assert "100% to 33%" in out


@pytest.mark.parametrize(
    ("tasks", "said"),
    [("pp " * 8, "Only 8 groups"), ("p" * 60 + " p" * 30, "uneven"), ("pp " * 30, "")],
    ids=["few", "uneven", "enough"],
)
def test_a_comparison_says_once_when_its_groups_make_it_too_sure(tasks, said):
    rows = [
        {"id": c.id, "question": c.id, "answer": "p", "must_contain": "p", **c.columns}
        for c in run_of(tasks).cases
    ]
    check(rows, out="old.json")
    gated = check(rows, baseline="old.json", group="task")
    for report in (gated, compare("old.json", "old.json", group="task")):
        found = [said in note for note in report.cautions if "too narrow" in note]
        assert found == [True] * bool(said)
