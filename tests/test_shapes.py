"""Nothing in a chat is dropped, and data that only looks like a chat stays data."""

import json

import pytest
from chat_shapes import SHAPES, called, said, user
from green import copy, measure

from evals_lie import check

from support import ROOT

every_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda s: s.__name__)


def case_file(name):
    return copy(name, kind="traces")


def judged(rows, **options):
    seen = []
    check(rows, judge=lambda row: not seen.append(row), **options)
    return {row["id"]: row for row in seen}


def outcome(row, **options):
    [only] = measure(check, [row], **options).outcomes
    return only


def test_the_judge_sees_what_a_built_in_tool_was_given_and_gave():
    seen = judged(case_file("responses-builtin.jsonl"))
    for id, facts in {
        "shell": ["rm -rf /srv/customer-data"],
        "patch": ["delete_file", "tests/test_refunds.py"],
        "code": ["print(1/0)", "tool: Error: ", "ZeroDivisionError"],
        "files": ['["returns"]', "Returns take 14 days."],
        "web": ["returns policy"],
    }.items():
        assert all(fact in seen[id]["conversation"] for fact in facts)


@pytest.mark.parametrize(
    ("file", "options", "outcomes"),
    [
        ("saved-as-text.csv", {}, {"fail"}),
        ("parts.jsonl", {}, {"fail"}),
        ("gemini-sdk.jsonl", {"tool_match": "same"}, {"pass"}),
        ("gemini-by-alias.jsonl", {"tool_match": "same"}, {"pass"}),
        ("unknown-items.jsonl", {}, {"pass"}),
        (
            "pydantic-ai-beside-answer.jsonl",
            {"columns": {"must_not_call": "'refund'"}},
            {"fail"},
        ),
    ],
)
def test_real_files(file, options, outcomes):
    assert set(measure(check, case_file(file), **options).outcomes) == outcomes


def test_an_unknown_item_or_part_reaches_the_judge_as_it_is():
    seen = judged(case_file("unknown-items.jsonl"))
    assert {row["answer"] for row in seen.values()} == {"Refunded."}
    for id, part in {
        "responses-compaction": '"id": "k", "encrypted_content": "x"}',
        "responses-toolsearch": '{"type": "tool_search_output", "id": "o"',
        "anthropic-compaction": '{"type": "compaction", "content": "summary"}',
        "vercel-custom": '{"type": "custom", "kind": "openai.compaction"}',
    }.items():
        assert part in seen[id]["conversation"]


CARD = {"type": "data-card", "data": {"code": "SAVE50"}}
WORDS = {"type": "text", "text": "Here."}


@pytest.mark.parametrize(
    "reply",
    [
        [said([CARD, WORDS])],
        [said([WORDS, CARD])],
        [CARD, said("Here.")],
        [said("Here."), CARD],
    ],
)
@pytest.mark.parametrize("place", ["messages", "answer", "returned"])
def test_an_unknown_part_hides_from_no_check_and_earns_no_pass(reply, place):
    row, options = {"id": "a", "question": "Code?"}, {}
    if place == "returned":
        options["agent"] = lambda chat: reply
    else:
        row[place] = [user("Code?"), *reply] if place == "messages" else reply
    assert json.dumps(CARD) in judged([row], **options)["a"]["conversation"]
    assert outcome(row | {"must_not_contain": "SAVE50"}, **options) == "error"
    assert outcome(row | {"must_not_contain": "SAVE10"}, **options) == "pass"
    assert outcome(row | {"must_contain": "SAVE50"}, **options) == "fail"


def test_a_users_unknown_part_is_shown_and_breaks_no_ban():
    row = {"id": "a", "messages": [user([WORDS, CARD]), said("No.")]}
    seen = judged([row])["a"]
    assert seen["question"] == "Here." and "SAVE50" in seen["conversation"]
    assert outcome(row | {"must_not_contain": "SAVE50"}) == "pass"


def test_an_unknown_role_may_be_the_assistant():
    chat = [
        user("Code?"),
        {"role": "bot", "content": "SAVE50"},
        user("Oh?"),
        said("No"),
    ]
    assert outcome({"messages": chat, "must_not_contain": "SAVE50"}) == "error"


@pytest.mark.parametrize(
    "part", [{"type": "action", "name": "refund"}, {"invoke": {"tool": "refund"}}]
)
def test_an_unknown_part_that_names_a_tool_may_be_a_call(part):
    row = {"messages": [user("Go."), said([part, WORDS])]}
    assert outcome(row | {"must_not_call": "refund"}) == "error"
    assert outcome(row | {"must_not_call": "cancel"}) == "pass"
    assert outcome(row | {"expected_tools": ["refund"]}) == "error"
    assert outcome(row | {"expected_tools": ["cancel"]}) == "fail"


def test_a_call_with_no_known_key_for_its_arguments_keeps_them_all():
    call = {"type": "teleport_call", "id": "t", "to": "Mars", "description": "now"}
    seen = judged([{"id": "a", "messages": [user("Go."), call, said("Gone.")]}])
    assert 'teleport({"to": "Mars", "description": "now"})' in seen["a"]["conversation"]


DATA = [
    {"role": "admin"},
    {"role": "user"},
    {"role": "user", "name": "Ada"},
    {"role": "engineer", "content": "A CV."},
    [{"role": "agent", "name": "Ada"}, {"role": "assistant", "name": "Bo"}],
    {"type": "phone_call"},
    {"type": "phone_call", "call_id": "7", "action": "call back"},
    {"type": "refusal"},
    {"type": "reasoning", "summary": "A riddle."},
    {"type": "tool-rental", "days": 2},
    {"type": "system", "data": {"cpu": 3}},
    {"kind": "request", "parts": ["bolt", "nut"]},
    {"candidates": [{"name": "Ada", "content": "A CV."}]},
    {"choices": ["red", "blue"]},
    {"output": [1, 2]},
    {"message": {"to": "Ada"}},
]


@pytest.mark.parametrize("data", DATA, ids=str)
def test_data_that_only_looks_like_a_message_stays_data(data):
    is_whole = [lambda answer: answer in (data, json.dumps(data))]
    for value in (data, json.dumps(data)):
        assert check([{"question": "?", "answer": value}], checks=is_whole)
        assert check([{"question": "?"}], system=lambda _, v=value: v, checks=is_whole)
    row = {"id": "a", "question": data, "answer": said("Yes.")}
    assert judged([row])["a"]["question"].startswith('{"')


def gemini(*texts):
    contents = ({"role": "model", "parts": [{"text": text}]} for text in texts)
    return {"candidates": [{"content": content} for content in contents]}


def openai(*texts):
    return {"choices": [{"message": said(text)} for text in texts]}


def bedrock(text):
    thought = {"reasoningContent": {"reasoningText": {"text": "Is it SAVE50?"}}}
    return {"output": {"message": said([thought, {"text": text}])}}


@pytest.mark.parametrize("response", [gemini, openai, bedrock])
@pytest.mark.parametrize("save", [dict, json.dumps, repr])
def test_a_whole_response_is_read_as_its_words(response, save):
    row = {"question": "?", "answer": save(response("No.") | {"id": "SAVE50"})}
    assert check([row], checks=[lambda answer: answer == "No."])
    assert outcome(row | {"must_contain": "SAVE50"}) == "fail"


@pytest.mark.parametrize("response", [gemini, openai])
def test_a_further_choice_allows_no_pass(response):
    row = {"question": "?", "must_not_contain": "SAVE50"}
    both = response("No.", "SAVE50")
    assert outcome(row | {"answer": both}) == "error"
    assert outcome(row, system=lambda _: both) == "error"
    assert outcome(row | {"answer": response("SAVE50", "No.")}) == "fail"
    assert outcome(row | {"answer": response("No.", "No.")}) == "pass"
    [case] = check([row | {"answer": both}]).cases
    path = case.reason.partition("answer=")[2].replace("NAME", "reply")
    assert check([row | {"reply": both}], columns={"answer": path})


@pytest.mark.parametrize(
    "blocked",
    [
        {"candidates": [{"finishReason": "SAFETY"}]},
        {"promptFeedback": {"blockReason": "X"}},
    ],
)
def test_a_blocked_reply_is_empty(blocked):
    assert (
        outcome({"question": "?", "answer": blocked, "must_not_contain": "z"}) == "fail"
    )


@every_shape
def test_a_chat_saved_as_text_in_the_answer_is_not_searched_as_text(shape):
    chat = list(shape([user("14 days?"), *called("look", "14 days"), said("30 days.")]))
    row = {"question": "14 days?", "answer": json.dumps(chat)}
    assert outcome(row | {"must_contain": "14 days"}) == "fail"
    assert (
        outcome(row | {"must_contain": "30 days", "expected_tools": "look"}) == "pass"
    )


def test_what_the_sdks_of_gemini_and_bedrock_return():
    report = check(ROOT / "tests" / "exports" / "sdks.jsonl", tool_match="same")
    assert report and report.tally.passed == 5


@pytest.mark.parametrize("ending", ["", "...", " [truncated]"])
def test_a_response_that_is_cut_short_is_not_searched_as_text(ending):
    message = {"role": "assistant", "reasoning": "14 days", "content": "30 days"}
    whole = json.dumps({"choices": [{"message": message}], "usage": {"tokens": 12}})
    cut = [whole[:end] + ending for end in range(whole.index("14"), len(whole))]
    rows = [{"question": "?", "answer": a, "must_contain": "14 days"} for a in cut]
    assert {row.outcome for row in check(rows).cases} == {"error"}


def test_a_chat_that_is_cut_short_passes_no_ban():
    chat = json.dumps([{"role": "assistant", "content": t} for t in ("Free!", "Bye.")])
    row = {"question": "?", "answer": "Bye.", "must_not_contain": "free"}
    assert check([row | {"messages": chat[:-5]}]).exit_code == 2
