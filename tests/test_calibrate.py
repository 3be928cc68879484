import csv
import json
import random
from statistics import fmean

import pytest
from runs import marked

from evals_lie import EvalError, calibrate
from evals_lie.analysis.calibration import Calibration
from evals_lie.stats import wilson

from servers import failure, verdict
from support import cli, cli_json, public_data, write


def nq301(judge):
    folder = public_data("nq301")
    lines = (folder / "answers.jsonl").read_text("utf-8").splitlines()
    labels = {row["id"]: row["label"] for row in map(json.loads, lines)}
    with (folder / "verdicts.csv").open(encoding="utf-8", newline="") as file:
        return [
            {"id": row["id"], "label": labels[row["id"]], "verdict": row["verdict"]}
            for row in csv.DictReader(file)
            if row["judge"] == judge
        ]


def table(*counts):
    return [{"label": a, "verdict": b} for a, b, n in counts for _ in range(n)]


@pytest.mark.parametrize("judge", ["gpt-4", "text-davinci-003", "bem", "exact-match"])
def test_it_reproduces_nq301(judge):
    known = json.loads((public_data("nq301") / "expected.json").read_text())
    expected = known["computed_vs_human"][judge]
    code, found = cli_json("calibrate", write("a.jsonl", nq301(judge)))
    assert (code, found["unjudged"]) == (0, 1489 - expected.pop("n"))
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)


def test_with_100_random_labels_the_interval_is_honest_and_narrower():
    rows = calibrate(nq301("gpt-4")).rows
    blind = [marked(row.id, None, row.verdict) for row in rows]
    truth = fmean(row.label for row in rows)
    covered, widths, plain_widths = [], [], []
    for seed in range(400):
        drawn, sample = list(blind), random.Random(seed).sample(range(len(rows)), 100)
        for index in sample:
            drawn[index] = rows[index]
        if not (corrected := Calibration(drawn).corrected):  # They look picked.
            covered.append(False)
            continue
        _, (low, high) = corrected
        covered.append(low <= truth <= high)
        widths.append(high - low)
        low, high = wilson(sum(rows[index].label for index in sample), 100)
        plain_widths.append(high - low)
    print(f"covered {fmean(covered):.1%}; width {fmean(widths):.1%}", end=" ")
    print(f"against {fmean(plain_widths):.1%} from the labels alone")
    assert fmean(covered) >= 0.94
    assert fmean(widths) < fmean(plain_widths)


def test_a_lenient_judges_rate_is_corrected():
    rows = table(
        ("yes", 1, 30), ("NO", "true", 10), (0, "fail", 10), ("", 1, 120), ("", 0, 30)
    )
    found = calibrate(rows).to_dict()
    assert (found["raw_rate"], found["corrected_rate"]) == pytest.approx((0.8, 0.6))
    assert "random sample" in cli("calibrate", write("a.jsonl", rows)).out


def test_labels_of_one_class_leave_a_rate_undefined_and_say_why():
    write("a.jsonl", table(("pass", "pass", 5), ("", "fail", 5)))
    code, found = cli_json("calibrate", "a.jsonl")
    assert (code, found["tnr"], found["kappa"], found["corrected_rate"]) == (
        0,
        None,
        None,
        None,
    )
    done = cli("calibrate", "a.jsonl")
    assert 'TNR is undefined: no judged row is labelled "fail"' in done.out
    assert "Too few labels to tell" in done.out


def test_with_a_rubric_the_judge_is_asked_blind_and_errors_are_unjudged(model):
    model.by_prompt(lambda p: failure(403) if "odd" in p else verdict("pass"))
    pairs = [("one", "yes"), ("two", "no"), ("odd", "no")]
    rows = [{"answer": answer, "label": label} for answer, label in pairs]
    found = calibrate(rows, rubric="ok?").to_dict()
    assert [found[key] for key in ("tp", "fp", "tn", "unjudged")] == [1, 1, 0, 1]
    assert not any("yes" in prompt for prompt in model.prompts)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"label": "pass"}, "give --rubric"),
        ({"label": "", "verdict": "pass"}, "No row has a label"),
        ({"label": "pass", "verdict": ""}, "No labelled row has a verdict"),
    ],
)
def test_nothing_to_measure(row, message):
    with pytest.raises(EvalError, match=message):
        calibrate([row])
