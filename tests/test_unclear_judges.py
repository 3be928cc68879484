"""A judge that is unclear, or is given too little, never passes a row."""

import numpy as np
import pytest

from evals_lie import LLM, EvalError, audit, calibrate, check
from evals_lie.outcome import Result

from servers import completion, failure, verdict
from support import write

PROMPT = "{question} {answer}"


def rows(count):
    return [{"question": f"q{n}", "answer": "a", "label": True} for n in range(count)]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("FAIL\n\nDoes it contradict the policy?\nYes", "error"),
        ("**Pass**: it is polite.\nIs anything invented?\nNo.", "error"),
        ("Let me see.\nVerdict: fail\nAm I sure?\nTrue", "error"),
        ("No\nDoes it invent a fee?\nYes", "error"),
        ("Verdict: FAIL - it is wrong.\nIs it polite?\nYes", "error"),
        ("Result: FAIL\nIs it polite?\nYes", "error"),
        ("Incorrect. It says 30.\nIs it polite?\nYes", "error"),
        ("Facts:\nFAIL\nTone:\nPASS", "error"),
        ("Style:\nFAIL\nFacts:\nPASS\nOverall:\nPASS", "pass"),
        ("FAIL\nIt invents a fee.\nFAIL", "fail"),
        ("No.\nIt invents nothing.\nPASS", "pass"),
        ("Pass rates are not the point.\nFAIL", "fail"),
        ("Tone:\nPASS\nFacts:\nFAIL\nOverall:\nFAIL", "fail"),
        ("FAIL\nIt invents a fee.", "error"),
        ("Correct: the price.\nWrong: the date.\nFAIL", "fail"),
        ("Incorrect: none\nPASS", "pass"),
        ("Overall correct, but it invents a fee.\nFAIL", "fail"),
        ("Overall: no, it invents nothing.\nPASS", "pass"),
        ("Overall: FAIL\nIs it polite?\nYes", "error"),
        ("Incorrect, it says 30.\nIs it polite?\nYes", "error"),
        ("**Incorrect** - it says 30.\nIs it polite?\nTrue", "error"),
        ("No, it says 30.\nIs it polite?\nYes", "error"),
        ("Overall: no, it says 30.\nIs it polite?\nYes", "error"),
        ("It says 30.\nOverall: incorrect\nIs it polite?\nYes", "error"),
        ("Correct, it says 14.\nIs it right?\nYes", "pass"),
    ],
)
def test_the_last_line_must_agree_with_an_earlier_verdict(model, reply, outcome):
    model.says(reply)
    [case] = check(rows(1), judge_prompt=write("p.txt", PROMPT)).cases
    assert case.outcome == outcome


def test_a_reason_that_the_prompt_asked_for_in_a_tag_is_kept(model):
    model.says("<reasoning>It might pass, but invents a fee.</reasoning>\nFAIL")
    [case] = check(rows(1), judge_prompt=write("p.txt", PROMPT)).cases
    assert case.outcome == "fail" and "invents a fee" in case.reason


@pytest.mark.parametrize("column", ["reference", "policy"])
def test_a_blank_that_the_prompt_needs_is_an_error_with_no_call(model, caplog, column):
    noted = []
    model.by_prompt(lambda prompt: noted.append(caplog.text) or "pass")
    table = write(
        "a.csv", f"question,answer,{column}\nPeru?,Lima,Lima\nChile?,Quito, \n"
    )
    prompt = write("p.txt", f'Does "{{answer}}" agree with "{{{column}}}"?')
    good, blank = check(table, judge_prompt=prompt).cases
    assert (good.outcome, blank.outcome) == ("pass", "error") and column in blank.reason
    [before_the_call] = noted
    assert "empty in 1 row" in before_the_call


def test_an_empty_list_is_no_blank(model):
    model.says("fail")
    table = [rows(1)[0] | {"context": []}]
    report = check(table, judge_prompt=write("p.txt", "{context} {answer}"))
    assert report.tally.failed == 1


def test_a_rubric_that_needs_a_blank_reference_is_an_error(model):
    model.says(verdict("pass"))
    table = [rows(1)[0] | {"id": r or "x", "reference": r} for r in ("a", "")]
    report = check(table, rubric="It agrees with the reference.")
    assert [case.outcome for case in report.cases] == ["pass", "error"]


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ((True, False), "error"),
        ([True, True], "error"),
        ((np.True_, np.False_), "error"),
        (("pass", "fail"), "error"),
        ((True, Result.of(False)), "error"),
        ((0.9, 0.1), "error"),
        ((True, "correct"), "pass"),
        ((True, None), "pass"),
        ((False, 0.9), "fail"),
        ((0.9, "good"), "pass"),
    ],
)
def test_a_function_that_returns_two_verdicts_is_an_error(said, outcome):
    [case] = check(rows(1), judge=lambda row: said, pass_at=0.5).cases
    assert case.outcome == outcome
    assert ("two verdicts" in case.reason) == (outcome == "error")


@pytest.mark.parametrize("command", [check, calibrate, audit])
@pytest.mark.parametrize("judge", [{"judge_prompt": "p.txt"}, {"rubric": "Is it ok?"}])
def test_ten_unreadable_replies_stop_the_run(model, command, judge):
    write("p.txt", PROMPT)
    model.says("Rating: [[good]]")
    with pytest.raises(EvalError, match=r"(?s)\[\[good\]\].*--verdict-pattern"):
        command(rows(40), llm=LLM(concurrency=1), **judge)
    assert len(model.requests) == 10


def test_side_by_side_calls_stop_too_and_a_cut_reply_has_its_own_remedy(model):
    model.says(completion("Let me think about", "length"))
    with pytest.raises(EvalError, match="Raise LLM_MAX_TOKENS"):
        check(rows(200), rubric="Is it ok?")
    assert len(model.requests) < 30


@pytest.mark.parametrize("start", [["?"] * 9, [failure(403)] * 12])
def test_one_readable_reply_lets_the_run_go_on(model, start):
    model.script = [*start, "pass"]
    model.says("?")
    prompt = write("p.txt", PROMPT)
    tally = check(rows(30), judge_prompt=prompt, llm=LLM(concurrency=1)).tally
    assert (tally.passed, tally.errors) == (1, 29)
