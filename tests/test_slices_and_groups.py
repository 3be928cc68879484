import random
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from runs import graded

from evals_lie import EvalError, calibrate, check, compare, stats
from evals_lie.analysis.comparison import compare_runs
from evals_lie.analysis.slices import column_values
from evals_lie.case import Case
from evals_lie.run import Run

from support import cli, cli_json, write


def run_of(**slices):
    """A letter a row: pass, fail, error, or - for a row that is missing."""
    cases = [
        graded(f"{kind}{n}", letter, kind=kind)
        for kind, letters in slices.items()
        for n, letter in enumerate(letters)
        if letter != "-"
    ]
    return Run(cases)


def answers(**slices):
    return [
        {
            "id": f"{k}{n}",
            "Kind": k,
            "question": f"{k}{n}?",
            "answer": a,
            "must_contain": "p",
        }
        for k, letters in slices.items()
        for n, a in enumerate(letters)
    ]


def test_a_column_is_found_as_the_reader_finds_it():
    columns = {"Task ID": 3.0, "meta": {"lang": "fr"}}
    cases = [Case("1", "why", columns=columns)]
    found = [column_values(cases, c) for c in ("task_id", "meta.lang", "query")]
    assert found == [["3"], ["fr"], ["why"]]


@pytest.mark.parametrize("command", [check, calibrate])
@pytest.mark.parametrize("option", ["by", "group"])
def test_an_unknown_column_costs_no_call(command, option):
    asked = []
    rows = [row | {"label": "pass"} for row in answers(chat="pp")]
    with pytest.raises(EvalError, match=r"topic.*Kind"):
        command(rows, judge=asked.append, **{option: "topic"})
    assert not asked


def test_every_report_names_the_slice_that_broke():
    check(answers(safety="p" * 8, chat="f" * 8), out="old.json")
    new = write("new.jsonl", answers(safety="f" * 8, chat="p" * 8))
    flags = "--by kind --baseline old.json --out new.json --junit j.xml --markdown m.md"
    done = cli("check", new, *flags.split())
    assert done.code == 1 and max(map(len, done.stdout.splitlines())) <= 80
    for text in (done.out, Path("j.xml").read_text(), Path("m.md").read_text()):
        assert "regression in kind = safety" in text.lower()
    code, report = cli_json("compare", "old.json", "new.json", "--by", "kind")
    assert code == 1
    assert [s["value"] for s in report["slices"] if s["regressed"]] == ["safety"]
    assert compare("old.json", "new.json").exit_code == 0


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("p" * 20, "e" * 8 + "p" * 12, 2),
        ("p" * 20, "-" * 8 + "p" * 12, 2),
        ("p" * 20, "f" * 4 + "e" * 4 + "p" * 12, 2),
        ("e" * 8 + "p" * 12, "f" * 8 + "p" * 12, 2),
        ("pp", "--", 2),
        ("pp", "ee", 2),
        ("p" * 20, "f" * 12 + "e" + "p" * 7, 1),
        ("p" * 20, "e" + "p" * 19, 0),
    ],
)
def test_errors_in_a_slice_give_no_false_green(before, after, code):
    old, new = run_of(a=before, b="f" * 30 + "p" * 30), run_of(a=after, b="p" * 60)
    assert compare_runs(old, new).exit_code == 0
    report = compare_runs(old, new, by="kind")
    assert report.exit_code == code and len(report.to_dict()["slices"]) == 2


def test_ten_slices_raise_few_false_alarms():
    rng = random.Random(0)

    def noisy():
        return run_of(**{k: rng.choices("pf", k=40) for k in "abcdefghij"})

    alarms = sum(compare_runs(noisy(), noisy(), by="kind").fails for _ in range(200))
    print("false alarms", alarms / 200)
    assert alarms <= 0.05 * 200


def test_a_group_counts_once_in_a_comparison():
    rest = {f"task{n}": "pp" for n in range(30)}
    old, new = run_of(a="p" * 12, **rest), run_of(a="f" * 12, **rest)
    assert compare_runs(old, new).exit_code == 1
    grouped = compare_runs(old, new, group="kind")
    assert (grouped.exit_code, grouped.whole.p_value) == (2, 1)
    assert grouped.whole.size[1][1] > 0
    assert grouped.to_dict()["groups"]["always_pass"] == 30


def test_groups_of_one_change_nothing():
    old, new = run_of(a="ppfpfppfpp"), run_of(a="pffpppfffp")
    plain, grouped = compare_runs(old, new), compare_runs(old, new, group="id")
    assert grouped.whole.p_value == plain.whole.p_value
    assert grouped.whole.size[1] == pytest.approx(plain.whole.size[1])
    hits = [True] * 7 + [False] * 3
    assert stats.grouped_rate(hits, range(10)).interval == stats.wilson(7, 10)
    marks = (
        [(True, True)] * 9 + [(True, False)] * 2 + [(False, False), (False, True)] * 4
    )
    assert stats.grouped_kappa_interval(marks, range(19)) == pytest.approx(
        stats.kappa_interval(9, 2, 4, 4)
    )


@pytest.mark.parametrize("seed", range(5))
def test_grouped_intervals_are_statsmodels(seed):
    rng = random.Random(seed)
    chances = [rng.betavariate(1, 1) for _ in range(80)]
    groups = [group for group in range(80) for _ in range(rng.randint(1, 8))]
    hits = [rng.random() < chances[group] for group in groups]
    fit = sm.OLS(np.array(hits, float), np.ones(len(hits))).fit(
        cov_type="cluster", cov_kwds={"groups": groups}
    )
    variance = np.var(hits) / len(hits) * stats.design_effect(hits, groups)
    assert variance == pytest.approx(fit.bse[0] ** 2)
    assert stats.grouped_rate(hits, groups).interval == pytest.approx(
        tuple(fit.conf_int()[0]), abs=0.01
    )


def test_passing_groups_are_worth_only_their_number():
    tasks = {f"t{n}-": "pppp" for n in range(25)}
    report = check(answers(**tasks), group="kind").to_dict()
    assert report["interval"] == pytest.approx(stats.wilson(25, 25))
    assert report["groups"] == {"column": "Kind", "total": 25, "always_pass": 25}
    lapse = check(answers(**tasks | {"t0-": "pppf"}), group="kind")
    assert lapse.rate.low <= report["interval"][0]
