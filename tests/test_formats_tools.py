"""Other eval tools' results mean here what they mean there."""

import json
import re
import shlex

import pytest

from sheets import column, doubts, opened
from support import ROOT, write

EXPORTS = ROOT / "tests" / "exports"


def letters(path, metric=None, **flags):
    """Of pass, fail and error, with a dash for no verdict."""
    chosen = metric and f"metric:{metric}"
    sheet = opened(path, ["verdict"], chosen, **flags)
    assert not sheet.doubts
    return "".join(str(one or "-")[0] for one in column(sheet, chosen or "verdict"))


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("promptfoo.json", "pfpe"),
        ("promptfoo.jsonl", "pfpe"),
        ("deepeval.json", "pfef"),
        ("deepeval-latest.json", "pfef"),
        ("deepeval-flaky.json", "pfppe"),
        ("inspect.json", "ppfe"),
        ("ragas-one.csv", "1010"),
    ],
)
def test_a_real_export_is_read_as_it_is(name, verdicts):
    assert letters(EXPORTS / name) == verdicts


@pytest.mark.parametrize(
    ("name", "choices"),
    [("promptfoo-multi.json", 4), ("inspect-multi.json", 2), ("ragas.csv", 2)],
)
def test_several_runs_or_metrics_are_a_doubt_that_each_offered_flag_settles(
    name, choices
):
    said = doubts(opened(EXPORTS / name, ["verdict"]))
    results = []
    for flag, value in map(shlex.split, re.findall(r'--[a-z-]+ ".*"', said)):
        metric = value.removeprefix("verdict=")
        how = {"rows_at": value} if flag == "--rows-at" else {"verdict": metric}
        sheet = opened(EXPORTS / name, ["verdict"], **how)
        assert not sheet.doubts
        results.append(str(column(sheet, how.get("verdict", "verdict"))))
    assert len(results) == choices and len(set(results)) > 1


def test_metrics_are_no_doubt_where_no_verdict_is_read():
    for name in ("inspect-multi.json", "ragas.csv"):
        assert not opened(EXPORTS / name).doubts


def assertion(passed, metric, broke=False, score=None, **settings):
    result = {"pass": passed, "score": score, "metadata": {"graderError": broke}}
    return result | {"assertion": {"metric": metric, **settings}}


def promptfoo(*graded, tasks=()):
    rows = [
        {
            "promptIdx": 0,
            "testIdx": number,
            "repeatGroupId": tasks[number] if tasks else None,
            "success": all(one["pass"] for one in results),
            "gradingResult": (
                {"componentResults": results}
                if results
                else {"reason": "No assertions"}
            ),
        }
        for number, results in enumerate(graded)
    ]
    return write("promptfoo.json", json.dumps({"results": {"results": rows}}))


def test_a_promptfoo_grader_that_broke_caught_nothing():
    good, bad = assertion(True, "help"), assertion(False, "help")
    broke = assertion(False, "help", broke=True)
    path = promptfoo([good], [bad], [broke], [broke, assertion(False, "tone")])
    assert (letters(path, "help"), letters(path)) == ("pfee", "pfef")


@pytest.mark.parametrize("metric", ["facts", "Doesn't lie", 'The "tone"'])
def test_a_promptfoo_metric_holds_only_if_all_its_assertions_do(metric):
    good, bad = assertion(True, metric), assertion(False, metric)
    other = assertion(False, "other")
    path = promptfoo([good, bad], [good, good, other], [other])
    assert letters(path, metric) == "fp-"


def test_a_promptfoo_test_with_no_assertion_or_no_weight_has_not_passed():
    rude, kind, so_so = (
        assertion(True, "tone", score=s, weight=0) for s in (0, 1, 0.6)
    )
    enough = assertion(True, "tone", score=0.6, weight=0, threshold=0.5)
    path = promptfoo(
        [], [rude], [kind], [enough], [rude, assertion(True, "x")], [so_so]
    )
    assert (letters(path), letters(path, "tone")) == ("-fppp0", "-fppf0")
    assert column(opened(path), "verdict")[-1] == 0.6  # It takes a pass mark.


def test_a_promptfoo_set_of_assertions_is_a_metric():
    rows = []
    for part in (assertion(False, None), assertion(False, None, broke=True)):
        named = {"metadata": {"assertionSet": {"metric": "facts"}}}
        rows.append([{"pass": False, "componentResults": [part], **named}, part])
    assert letters(promptfoo(*rows), "facts") == letters(promptfoo(*rows)) == "fe"


def test_promptfoos_repeats_are_tries_of_one_task():
    graded = [[assertion(True, None)]] * 3
    sheet = opened(promptfoo(*graded, tasks="aba"))
    assert column(sheet, "tries_of") == list("aba")
    assert column(sheet, "id") == [0, 1, 2]
    assert "tries_of" not in opened(promptfoo(*graded, tasks="abc")).paths


@pytest.mark.parametrize("single", [0, 2])
def test_deepevals_conversations_are_cases_too(single):
    turns = [
        {"role": "user", "content": "Go."},
        {"role": "assistant", "content": "No."},
    ]
    talk = {"success": False, "metricsData": [], "turns": turns}
    one = {"input": "?", "actualOutput": "Yes.", "success": True}
    run = {"testCases": [one] * single, "conversationalTestCases": [talk]}
    path = write("a.json", json.dumps(run))
    assert letters(path) == "p" * single + "f"
    assert column(opened(path), "answer")[-1] == "No."


def inspect_log(*samples, **head):
    usual = {"epoch": 1, "input": "?", "scores": {"match": {"value": "C"}}}
    rows = [usual | {"id": n} | sample for n, sample in enumerate(samples)]
    log = {"status": "success", "eval": {"dataset": {"samples": 50}}, "samples": rows}
    return write("inspect.json", json.dumps(log | head))


def test_inspects_answer_is_what_was_submitted():
    said = {
        "choices": [{"message": {"role": "assistant", "content": "Let me submit."}}]
    }
    path = inspect_log({"output": said | {"completion": "14 days"}}, {"output": said})
    assert column(opened(path), "answer") == ["14 days", said["choices"][0]["message"]]


def test_every_epoch_is_a_try_and_the_first_keeps_its_id():
    wrong = {"id": 0, "epoch": 2, "scores": {"match": {"value": "I"}}}
    path = inspect_log({}, {}, wrong)
    assert letters(path) == "ppf"
    assert column(opened(path), "id") == [0, 1, "0#2"]
    assert column(opened(path), "tries_of") == [0, 1, 0]


@pytest.mark.parametrize(
    "head", [{"status": "cancelled"}, {"results": {"total_samples": 50}}]
)
def test_an_unfinished_inspect_log_is_measured_only_on_request(head):
    path = inspect_log({}, {}, **head)
    assert re.search("unfinished.*2 of 50.*--rows-at samples", doubts(opened(path)))
    sheet = opened(path, rows_at="samples")
    assert not sheet.doubts
    assert sheet.left_out == {("rows", "that Inspect never ran"): 48}


def test_inspects_errors_and_scores_of_several_parts():
    scores = {"scores": {"judge": {"value": {"facts": "C", "tone": "I"}}}}
    path = inspect_log(scores, scores | {"error": {"message": "timed out"}})
    assert (letters(path, "judge.facts"), letters(path, "judge.tone")) == ("pe", "fe")
    assert column(opened(path), "answer")[1] == {"error": "timed out"}
