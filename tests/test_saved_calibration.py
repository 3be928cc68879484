"""calibrate LOGS --calibration RUN, and a calibration's opening conclusion."""

import pytest

from evals_lie import EvalError, calibrate, check

from servers import verdict
from support import cli, cli_json, write


def table(*counts, **columns):
    marks = [(label, said) for label, said, times in counts for _ in range(times)]
    return [
        {"id": n, "question": f"q{n}", "answer": f"{said} {n}", "verdict": said}
        | ({"label": label} if label else {})
        | columns
        for n, (label, said) in enumerate(marks)
    ]


def judge(row):
    return row["answer"].startswith("pass")


# Half are good. The judge passes 90% of those, and 20% of the bad.
LABELLED = table(
    ("pass", "pass", 90),
    ("pass", "fail", 10),
    ("fail", "pass", 20),
    ("fail", "fail", 80),
)
LOGS = table(("", "pass", 340), ("", "fail", 660))  # So 20% of these are good.


def test_logs_get_their_own_rate_and_not_that_of_the_labelled_rows():
    calibrate(LABELLED, out="judge.json")
    command = "calibrate", write("logs.csv", LOGS), "--calibration", "judge.json"
    code, found = cli_json(*command)
    low, high = found["corrected_interval"]
    assert (code, found["raw_rate"], found["tpr"], found["tnr"]) == (0, 0.34, 0.9, 0.8)
    assert 0 < low < found["corrected_rate"] == pytest.approx(0.2) and high < 0.35
    assert "that is 20%" in cli(*command, "--html", "a.html").out
    codes = [
        calibrate(LOGS, calibration="judge.json", min_pass=x) for x in (0.02, 0.2, 0.5)
    ]
    assert [report.exit_code for report in codes] == [0, 2, 1]
    assert "Go ahead" not in str(calibrate(LOGS, calibration="judge.json"))


def test_the_interval_allows_for_both_samples_and_for_errors():
    def width(labelled, logs):
        calibrate(labelled, out="judge.json")
        low, high = calibrate(logs, calibration="judge.json").corrected[1]
        return high - low

    errors = table(("", "pass", 340), ("", "fail", 660), ("", "error", 200))
    others = (
        width(LABELLED[::5], LOGS),
        width(LABELLED, LOGS[::20]),
        width(LABELLED, errors),
    )
    assert min(others) > width(LABELLED, LOGS) + 0.05


def test_logs_that_no_rate_explains_get_no_figure():
    calibrate(LABELLED, out="judge.json")
    report = calibrate(table(("", "fail", 500)), calibration="judge.json")
    assert (report.exit_code, report.to_dict()["corrected_rate"]) == (2, None)


def test_copies_do_not_clear_the_bar():
    calibrate(LABELLED, out="judge.json")
    logs = table(("", "pass", 170), ("", "fail", 30))
    copies = [row | {"question": "q", "answer": row["verdict"]} for row in logs]
    how = {"calibration": "judge.json", "min_pass": 0.7}
    assert [calibrate(rows, **how).exit_code for rows in (logs, copies)] == [0, 2]


def test_labels_of_rows_that_were_searched_for_are_left_out():
    found = table(("fail", "pass", 10), label_random="no")
    calibrate(
        LABELLED + found + table(("", "pass", 110), ("", "fail", 90)), out="judge.json"
    )
    assert calibrate(LOGS, calibration="judge.json").to_dict()["tnr"] == 0.8


def test_each_slice_is_corrected():
    calibrate(LABELLED, out="judge.json")
    logs = [row | {"day": "mon"} for row in LOGS]
    logs += table(("", "pass", 76), ("", "fail", 24), day="tue")
    found = calibrate(logs, calibration="judge.json", by="day").to_dict()["slices"]
    assert [part["corrected_rate"] for part in found] == pytest.approx([0.2, 0.8])


def test_the_judge_may_be_asked_now_or_have_been_asked_by_check():
    calibrate(LABELLED, judge=judge, out="judge.json")
    check(LOGS, judge=judge, out="logs.json")
    check(LABELLED, judge=judge, out="labelled.json")
    calibrate("labelled.json", out="by-check.json")
    for saved in ("judge.json", "by-check.json"):
        for logs, how in ((LOGS, {"judge": judge}), ("logs.json", {})):
            found = calibrate(logs, calibration=saved, **how)
            assert found.corrected[0] == pytest.approx(0.2)


def test_verdicts_that_other_checks_had_a_part_in_are_not_the_judges():
    calibrate(LABELLED, judge=judge, out="judge.json")
    check([row | {"must_contain": "7"} for row in LOGS], judge=judge, out="logs.json")
    with pytest.raises(EvalError, match="beside the judge"):
        calibrate("logs.json", calibration="judge.json")


def test_another_judge_costs_no_call(model):
    model.by_prompt(lambda prompt: verdict("pass" if "\npass " in prompt else "fail"))
    calibrate(LABELLED[::10], rubric="Is it right?", out="judge.json")
    paid = len(model.requests)
    for how in ({"rubric": "Is it kind?"}, {"judge": judge}, {}):
        with pytest.raises(EvalError, match="another judge"):
            calibrate(LOGS, calibration="judge.json", **how)
    assert len(model.requests) == paid
    assert calibrate(LOGS[::50], calibration="judge.json", rubric="Is it right?")


def test_another_pass_mark_is_another_judge():
    def scored(rows):
        return [row | {"verdict": 4 if judge(row) else 2} for row in rows]

    calibrate(scored(LABELLED), pass_at=3, out="judge.json")
    assert calibrate(scored(LOGS), pass_at=3, calibration="judge.json")
    with pytest.raises(EvalError, match="pass_at"):
        calibrate(scored(LOGS), pass_at=2, calibration="judge.json")


@pytest.mark.parametrize(
    ("rows", "how", "message"),
    [
        (LABELLED, {"split": "dev"}, "--split test"),
        (LABELLED, {"labels_chosen_by": "verdict"}, "picked"),
        (LABELLED + table(("", "pass", 500)), {}, "picked"),
        (LABELLED[:100], {}, "good and bad"),
    ],
)
def test_a_run_that_gives_no_fair_tpr_and_tnr_is_refused(rows, how, message):
    calibrate(rows, out="judge.json", **how)
    with pytest.raises(EvalError, match=message):
        calibrate(LOGS, calibration="judge.json")


def test_the_calibration_is_never_written_over():
    calibrate(LABELLED, split="test", out="judge.json")
    with pytest.raises(EvalError):
        calibrate(LOGS, calibration="judge.json", out="judge.json")
    assert calibrate(LOGS, calibration="judge.json")


@pytest.mark.parametrize(
    ("counts", "conclusion", "advice"),
    [
        ((90, 10, 20, 80), "is shown to beat", "20% of bad"),
        ((9, 1, 1, 9), "is shown to beat", "Label more"),
        ((2, 0, 0, 2), "not shown", "Label more"),
        ((95, 0, 5, 0), "not shown", "bad answers"),
        ((20, 0, 0, 0), "not shown", "bad answers"),
        ((60, 40, 58, 42), "not shown", "narrower"),
        ((10, 90, 80, 20), "worse than chance", "means a good"),
    ],
)
def test_a_calibration_says_whether_the_judge_beats_chance(counts, conclusion, advice):
    cells = [(a, b) for a in ("pass", "fail") for b in ("pass", "fail")]
    found = calibrate(
        table(*((*c, n) for c, n in zip(cells, counts, strict=True)))
    ).to_dict()
    assert conclusion in found["conclusion"] and advice in found["next_step"]
    assert found["beats_chance"] == (conclusion == "is shown to beat")


def test_the_report_opens_with_it_and_copies_do_not_earn_it():
    out = cli("calibrate", write("a.csv", LABELLED)).stdout
    assert out.startswith("This judge is shown to beat chance.")
    two = table(("pass", "pass", 1), ("fail", "fail", 1))
    assert not calibrate([row | {"id": ""} for row in two * 20]).beats_chance
