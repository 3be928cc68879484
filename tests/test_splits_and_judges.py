import random

import pytest
from runs import marked

from evals_lie import EvalError, calibrate, stats
from evals_lie.analysis.corrected import corrected_rate
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.splits import places_in, splits_of

from support import cli, write


def rows_of(labels, verdicts, **columns):
    word = {"p": "pass", "f": "fail", "e": "error", "-": ""}
    return [
        {
            "id": f"r{n}",
            "answer": f"a{n}",
            "label": word[label],
            "verdict": word[verdict],
        }
        | {name: values[n] for name, values in columns.items()}
        for n, (label, verdict) in enumerate(zip(labels, verdicts, strict=True))
    ]


def test_the_test_split_covers_the_truth_when_the_judge_was_tuned():
    rng, truth = random.Random(0), 0.22
    blank = [marked(str(n), True if n < 200 else None, None).case for n in range(600)]
    splits, places = splits_of(blank), places_in("test", blank, None)
    covered = {"test": 0, "all": 0}
    for _ in range(1000):
        rows = []
        for n, split in enumerate(splits):
            good = rng.random() < truth
            tuned = n < 200 and split == "dev"
            verdict = good if tuned else rng.random() < (0.9 if good else 0.3)
            rows.append(marked(str(n), good if n < 200 else None, verdict))
        for name, some in (("test", [rows[p] for p in places]), ("all", rows)):
            low, high = corrected_rate(some, Groups())[1]
            covered[name] += low <= truth <= high
    print("covered", covered)
    assert covered["test"] >= 930 > covered["all"]


def test_the_corrected_interval_allows_for_groups():
    rng, covered = random.Random(0), 0
    groups = Groups.of("task", [str(n // 5) for n in range(400)])
    for _ in range(300):
        rows = []
        for task in range(80):
            good, fooled = rng.random() < 0.6, rng.random() < 0.3
            for _ in range(5):
                verdict = good != (fooled and rng.random() < 0.6)
                rows.append(marked("", good if task < 40 else None, verdict))
        low, high = corrected_rate(rows, groups)[1]
        covered += low <= 0.6 <= high
    print("grouped", covered / 300)
    assert covered >= 0.93 * 300


def test_dev_asks_only_about_its_labelled_rows_and_test_about_the_rest():
    rows, asked = rows_of("pf" * 20 + "-" * 20, "p" * 60), []

    def judge(row):
        asked.append(row["id"])
        return int(row["id"][1:]) % 3 > 0

    dev = calibrate(rows, judge=judge, split="dev")
    assert dev.corrected is None and dev.disagreements
    assert 10 < len(asked) == len(dev.rows) < 30 and not dev.unlabelled
    test = calibrate(rows, judge=judge, split="test", out="run.json")
    assert sorted(asked) == sorted(row["id"] for row in rows)
    assert test.corrected and test.to_dict()["disagreements"] == []
    assert test.tuning_caution is None
    assert calibrate("run.json", split="test").matrix == test.matrix
    assert "Disagreement" not in cli("calibrate", "run.json", "--split", "test").out
    assert "Disagreement" not in cli("calibrate", "run.json").out  # It is still test.
    assert "Tuning" in calibrate(rows, judge=judge, out="all.json").tuning_caution
    assert "Tuning" in cli("calibrate", "all.json").out


def test_the_split_column_decides_and_a_group_stays_whole():
    split = ["Dev", "", "test", "test", "train", ""]
    rows = rows_of("p-pfp-", "pppfpp", split=split, task="aabbcd")
    kept = calibrate(rows, split="test", group="task").rows
    assert [row.id for row in kept] == ["r2", "r3", "r5"]
    with pytest.raises(EvalError, match="in both dev and test"):
        calibrate(rows, split="test", group="verdict")
    with pytest.raises(EvalError, match="Use dev, test"):
        calibrate(rows_of("p", "p", split=["tset"]), split="test")
    rows = calibrate(rows_of("p" * 40, "p" * 40, task="abcdefghij" * 4)).rows
    cases = [row.case for row in rows]
    assert splits_of(cases, "task") == splits_of(cases[:10], "task") * 4


@pytest.mark.parametrize("unlabelled", [0, 100])
@pytest.mark.parametrize(("needed", "code"), [(0.6, 0), (0.8, 2), (0.95, 1), (None, 0)])
def test_the_gate_goes_by_the_whole_interval(unlabelled, needed, code):
    marks = "ppppf" * 20
    rows = rows_of(marks + "-" * unlabelled, marks + marks[:unlabelled])
    report = calibrate(rows, min_pass=needed)
    assert (report.exit_code, bool(report)) == (code, code == 0)
    if code:
        with pytest.raises(AssertionError, match="needed"):
            report.assert_holds()


def test_the_gate_is_undecided_with_no_corrected_rate():
    file = write("a.jsonl", rows_of("pp--", "ppff"))
    assert cli("calibrate", file, "--min-pass", "0.1").code == 2
    with pytest.raises(EvalError, match="--split test"):
        calibrate(file, split="dev", min_pass=0.5)


def test_two_judges_are_compared_on_who_is_right():
    mine = rows_of("p" * 12, "p" * 10 + "ep", task="aaaaaaaabcde")
    other = write("other.jsonl", rows_of("p" * 12, "f" * 8 + "eppp"))
    calibrate(other, out="other.json")
    for source in (other, "other.json"):
        found = calibrate(mine, against=source).against
        assert (found.better, found.worse) == (9, 1)
        assert found.p_value == stats.sign_test(9, 1)
    assert calibrate(mine, against=other, group="task").against.p_value == 0.75


def test_another_judge_must_have_seen_the_same_answers():
    mine = rows_of("pf", "pf")
    with pytest.raises(EvalError, match="none of the labelled"):
        calibrate(mine, against=[{"id": "x", "verdict": "pass"}])
    with pytest.raises(EvalError, match="same answers"):
        calibrate(mine, against=[mine[0] | {"answer": "new"}])
    assert "lacks 1 labelled row" in str(calibrate(mine, against=mine[:1]).cautions)


def test_a_pass_mark_does_not_spoil_the_other_judges_ones():
    mine = [{"id": "a", "label": "pass", "verdict": 5}]
    found = calibrate(mine, pass_at=4, against=[{"id": "a", "verdict": 1}]).against
    assert found.better == 0


def test_a_slice_may_have_no_label():
    rows = rows_of("pf--", "pfpf", kind="aabb")
    file = write("a.jsonl", rows)
    done = cli("calibrate", file, "--by", "kind", "--group", "id")
    assert done.code == 0 and "too few labels" in done.out
    slices = calibrate(rows, by="kind", group="id").to_dict()["slices"]
    assert [(s["value"], s["agreement"]) for s in slices] == [("a", 1), ("b", None)]


def test_tiny_slices_do_not_give_the_test_disagreements_away():
    topics = ["big"] * 5 + ["lone"]
    rows = rows_of("ppfffp", "ppffff", split=["test"] * 6, topic=topics)
    report = calibrate(rows, split="test", by="topic")
    assert [part["value"] for part in report.to_dict()["slices"]] == ["big"]
    assert any("Left out: 1 slice" in caution for caution in report.cautions)
    assert list(calibrate(rows, by="topic").slices) == ["big", "lone"]
