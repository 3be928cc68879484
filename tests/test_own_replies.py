"""Every verdict in a reply must agree, and a score must be on its scale."""

import re

import numpy as np
import pytest

from evals_lie.errors import CaseError
from evals_lie.judge.own_replies import read_pick, read_verdict, verdict_in
from evals_lie.scores import PassMark

FOUR = PassMark(4)


@pytest.mark.parametrize(
    ("reply", "mark", "outcome", "score"),
    [
        ("5", FOUR, "pass", 5),
        ("1. It is polite.\n2. It is right.\n**4**", FOUR, "pass", 4),
        ('{"reason": "ok", "score": 5, "verdict": "pass"}', FOUR, "pass", 5),
        ('```json\n{"Score": "2", "reason": "no"}\n```', FOUR, "fail", 2),
        ('{"score": 2, "verdict": "pass"}', None, "pass", None),
        ("Score: 5\nPASS", FOUR, "pass", None),
        ("Tone: PASS\nFacts: FAIL\nFAIL", None, "fail", None),
        ("Is anything invented?\nNo\nPASS", None, "pass", None),
        ("0", PassMark(1), "fail", 0),
        ("1", PassMark(1), "pass", 1),
        ("10", PassMark(10), "pass", 10),
        ("9", PassMark(10), "fail", 9),
        ("20", PassMark(4, scale="0-20"), "pass", 20),
        ("0.1", PassMark(0.2, lower_is_better=True), "pass", 0.1),
    ],
)
def test_a_clear_reply_is_read(reply, mark, outcome, score):
    result = read_verdict(reply, "", None, mark)
    assert (result.outcome, result.score) == (outcome, score)


@pytest.mark.parametrize(
    ("reply", "mark", "cause"),
    [
        ('{"reason": "ok", "score": 2, "verdict": "pass"}', FOUR, "conflicting"),
        ('{"score": 5, "verdict": "fail"}', FOUR, "conflicting"),
        ('{"score": 2}\n5', FOUR, "conflicting"),
        ("Score: 2\nPASS", FOUR, "conflicting"),
        ("Score: 2/5\nPASS", FOUR, "conflicting"),
        ("2\nOn reflection:\n5", FOUR, "conflicting"),
        ("FAIL. It ends in a tag. </think>\nPASS", None, "conflicting"),
        ("20", FOUR, "--scale"),
        ("-1", FOUR, "--scale"),
        ('{"score": 80, "verdict": "pass"}', FOUR, "--scale"),
        ("7", PassMark(4, scale="1-5"), "--scale"),
        ("85", PassMark(0.5), "--scale"),
        ("1", None, "--pass-at"),
        ('{"score": 4}', None, "--pass-at"),
        ("nan", FOUR, "no verdict"),
        ('{"score": null}', FOUR, "no verdict"),
    ],
)
def test_any_other_is_an_error_that_names_its_cause(reply, mark, cause):
    with pytest.raises(CaseError, match=cause) as error:
        read_verdict(reply, "", None, mark)
    assert error.value.raw == reply


def test_a_pattern_reads_a_score_on_the_same_scale():
    pattern = re.compile(r"\[\[(\w+)\]\]")
    assert read_verdict("Rating: [[3]], sadly", "", pattern, FOUR).failed
    for reply in ("[[30]]", "[[3]] or [[5]]"):
        with pytest.raises(CaseError):
            read_verdict(reply, "", pattern, FOUR)


def test_a_pick_must_agree_with_itself():
    assert read_pick("1. Is rude.\n2. Is kind.\n2", "", None).slot == "2"
    assert read_pick('{"winner": "Tie"}', "", None).slot == "tie"
    for reply in ("Winner: 1\nThe worse is:\n2", "12", "pass"):
        with pytest.raises(CaseError):
            read_pick(reply, "", None)


def test_a_functions_score_has_no_scale():
    assert verdict_in(20, FOUR).score == 20
    assert verdict_in(np.False_, FOUR).failed
    assert verdict_in(1, None) is None
    assert verdict_in(float("nan"), FOUR) is None
