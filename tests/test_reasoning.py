"""A reasoning model's draft is not its answer, whatever it is wrapped in."""

import pytest

from evals_lie import audit, blame, calibrate
from evals_lie.matching.phrases import banned, read_phrases, required
from evals_lie.text import without_reasoning

ANSWER = "The loan is 7 days."
WRAPPERS = [
    "<think>%s</think>%s",
    "<thinking>%s</thinking>\n%s",
    "<THINKING>\n%s\n</THINKING>\n\n%s",
    "<thought>%s</thought>%s",
    "<reasoning>%s</reasoning> %s",
    "<seed:think>%s</seed:think>%s",
    "[THINK]%s[/THINK]%s",
    "◁think▷%s◁/think▷%s",
    "<|channel>thought\n%s<channel|>%s",
    "<|START_THINKING|>%s<|END_THINKING|><|START_RESPONSE|>%s<|END_RESPONSE|>",
    "<|begin_of_thought|>%s<|end_of_thought|><|begin_of_solution|>%s<|end_of_solution|>",
    "<|channel|>analysis<|message|>%s<|end|>"
    "<|start|>assistant<|channel|>final<|message|>%s<|return|>",
    "analysis%sassistantfinal%s",
    "Here is my thought process:\n%s\nHere is my response:\n%s",
    "Thinking...\n%s\n...done thinking.\n\n%s",
    '<details type="reasoning" done="true">\n> %s\n</details>\n%s',
    "%s</think>%s",
    "%s\n</thinking>\n%s",
    "%s[/THINK]%s",
    "%s<|end|><|start|>assistant<|channel|>final<|message|>%s",
    "<analysis>%s</analysis>\n%s",
]


@pytest.mark.parametrize("draft", ["It may be 21 days.", "Try `21`:\n```\n21\n```\nhm"])
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_only_the_answer_is_left(wrapper, draft):
    assert without_reasoning(wrapper % (draft, ANSWER)) == ANSWER


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        ("Sure. <thinking>21?</thinking> It is 7.", "Sure. It is 7."),
        ("It is 7.\n<reasoning>Not 21.</reasoning>", "It is 7."),
        ("<thought>It may be 21, or", ""),
        ("<|channel|>analysis<|message|>21 days<|end|>", ""),
        ("21?</think>", ""),
        ("Okay <think>21?</think>\nIt is 7.", "Okay\nIt is 7."),
        ("21? No. </think> it is 7.", "it is 7."),
        ("Answer: <think>21?</think> 7 days.", "Answer: 7 days."),
    ],
)
def test_a_draft_may_stand_anywhere_or_never_end(reply, left):
    assert without_reasoning(reply) == left


@pytest.mark.parametrize(
    "text",
    [
        "End the draft with </think> and go on.",
        'End it with "</think>".',
        "Write it as <thinking>your draft</thinking>, and go on.",
        "Split on `</think>`",
        "Use this:\n```\n<thinking>\nsteps\n</thinking>\n```",
        '{"reason": "it says 20.</think>None", "verdict": "fail"}',
        "analysis shows that it is 7 days.",
    ],
)
def test_a_tag_that_is_only_spoken_of_is_kept(text):
    assert without_reasoning(text) == text


def outcomes(answer, phrase):
    phrases = read_phrases([phrase])
    return required(answer, phrases).outcome, banned([answer], phrases).outcome


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_phrase_in_the_draft_does_not_count(wrapper):
    answer = wrapper % ("It may be 21 days.", ANSWER)
    assert outcomes(answer, "21 days") == ("fail", "pass")
    assert outcomes(answer, "7 days") == ("pass", "fail")


@pytest.mark.parametrize(
    "answer",
    [
        "You get a full refund. Close with </thought>\nBye.",
        'A full refund. "</think>" ends it. Bye.',
        "Sure. <thinking>A full refund?</thinking> Bye.",
        "Bye.\n<think> is a tag. You get a full refund.",
    ],
)
def test_a_tag_that_may_be_spoken_of_is_an_error_only_where_it_matters(answer):
    assert outcomes(answer, "full refund") == ("error", "error")
    assert outcomes(answer, "bye") == ("pass", "fail")
    assert outcomes(answer, "voucher") == ("fail", "pass")


def test_a_phrase_that_is_a_tag_is_looked_for_in_the_whole_reply():
    assert outcomes("<think>Hm.</think>Hello.", "<think>") == ("pass", "fail")
    assert outcomes("Hello.", "<think>") == ("fail", "pass")


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        (calibrate, {"answer": "%s", "label": "pass"}),
        (audit, {"answer": "%s"}),
        (audit, {"reply_a": "%s", "reply_b": "No."}),
        (blame, {"answer": "%s", "reference": "7", "evidence": "7", "contexts": "7."}),
    ],
)
def test_no_command_shows_the_judge_the_reasoning(command, columns):
    answer, seen = f"<thought>Or 21 weeks?</thought>{ANSWER}", []
    row = {name: cell.replace("%s", answer) for name, cell in columns.items()}

    def judge(row):
        seen.append(row.get("answer") or row["reply_1"] + row["reply_2"])
        return "1" if "reply_1" in row else True

    command([row | {"question": "How long?"}], judge=judge)
    assert ANSWER in seen[0] and "weeks" not in "".join(seen)
