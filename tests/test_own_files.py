"""Users' files as they really are: other encodings, shapes, names and tools."""

import json
import logging
from pathlib import Path

import numpy
import pandas
import pytest

from evals_lie import EvalError, calibrate, check
from evals_lie.read.cases import read_table

from servers import verdict
from sheets import WINDOWS_TEXTS
from support import cli, cli_json, public_data, write

BAN = {"question": "Cost?", "answer": "Delivery is free.", "must_not_contain": "free"}


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO, "evals_lie")


def outcomes(rows, **options):
    return [case.outcome for case in check(rows, **options).cases]


@pytest.mark.parametrize(("encoding", "answer", "banned"), WINDOWS_TEXTS)
def test_a_windows_file_is_read_and_its_encoding_named(
    caplog, encoding, answer, banned
):
    text = f'question,answer,must_not_contain\n?,"{answer}",{banned}\n'
    [case] = check(write("a.csv", text.encode(encoding))).cases
    assert (case.case.text, case.outcome) == (answer, "fail")
    assert encoding in caplog.text


def test_frames_arrays_and_columns_go_in_as_they_are():
    rows = [BAN | {"must_not_contain": numpy.array(["gratis", "free"])}]
    rows.append(BAN | {"must_not_contain": pandas.NA, "must_contain": "Delivery"})
    frame = pandas.DataFrame(rows)
    frame.to_csv("a.csv")
    for source in (rows, frame, frame.to_dict("list"), frame.to_records(), "a.csv"):
        assert outcomes(source) == ["fail", "pass"]


@pytest.mark.parametrize(
    "cell",
    [
        "gratis\nfree",
        "gratis\r\n\r\nfree",
        "['gratis' 'free']",
        "[\"it's\"\n 'free']",
        "[np.str_('gratis'), np.str_('free')]",
        "array(['gratis', 'free'], dtype=object)",
        "('gratis', 'free')",
        "{'gratis', 'free'}",
        {"gratis", "free"},
    ],
)
def test_every_way_of_writing_a_list_bans_each_item(cell):
    assert outcomes([BAN | {"must_not_contain": cell}]) == ["fail"]


def test_no_column_that_looks_like_a_check_is_ignored_in_silence():
    row = {"question": "?", "answer": "It is free.", "must_contain": "is"}
    assert outcomes([row | {"Must not include": "free"}]) == ["fail"]
    with pytest.raises(EvalError, match=r"must_never_say.*--column"):
        check([row | {"must_never_say": "free"}])
    with pytest.raises(EvalError, match=r"blocklist.*--ignore-column"):
        check([row | {"blocklist": "free"}])
    chosen = {"must_not_contain": "blocklist"}
    assert outcomes([row | {"blocklist": "free"}], columns=chosen) == ["fail"]


def test_only_pairing_needs_unique_ids():
    rows = [BAN | {"id": 7}, BAN | {"id": 7, "answer": "$5"}]
    assert outcomes(rows, out="r") == ["fail", "pass"]
    with pytest.raises(EvalError, match='"7" is repeated'):
        check(rows, baseline="r")


def test_the_user_is_told_what_the_judge_sees(model):
    model.says(verdict("pass"))
    row = {"query": "Cake?", "truth": "No honey.", "diet": "vegan", "response": "Yes."}
    command = ["check", write("a.jsonl", [row]), "--rubric", "ok?"]
    said = cli(*command).err
    assert "sees query (as question), truth (as reference)" in said
    assert "does not see diet" in said and "vegan" not in model.prompts[0]
    assert "does not see" not in cli(*command, "--column", "context=diet").err
    assert "vegan" in model.prompts[1] and "No honey." in model.prompts[1]


@pytest.mark.parametrize("empty", [[], [""], "[]", "['']"])
def test_the_judge_is_told_that_nothing_was_retrieved(model, empty):
    model.says(verdict("pass"))
    check([{"question": "?", "answer": "a", "contexts": empty}], rubric="ok?")
    assert "nothing was retrieved" in model.prompts[0]


def test_the_messages_lead_to_the_flags_that_read_any_json():
    row = {"q": "?", "out": {"text": "It is free."}, "must_not_contain": "free"}
    write("a.json", json.dumps({"run": {"items": [row, row]}, "v": 1}))
    assert "--rows-at with one of: run.items" in cli("check", "a.json").err
    flags = ["--rows-at", "run.items", "--column", "question=q"]
    said = cli("check", "a.json", *flags).err
    assert "--column answer=" in said and "out.text" in said
    assert "nothing at" in cli("check", "a.json", *flags, "--column", "answer=no").err
    code, found = cli_json("check", "a.json", *flags, "--column", "answer=out.text")
    assert (code, found["failed"]) == (1, 2)


def test_scores_need_a_pass_mark():
    rows = [{"label": a, "verdict": b} for a, b in ((9, 5), (2, 1), (7, 4.0))]
    with pytest.raises(EvalError, match="--label-pass-at"):
        calibrate(rows, pass_at=4)
    assert calibrate(rows, pass_at=4, label_pass_at=7).matrix == (2, 0, 0, 1)


def said(content, role="assistant"):
    return {"role": role, "content": content}


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (said("Yes.\nSure."), "Yes.\nSure."),
        (said(None), ""),
        ([said("Is it free?", "user"), said("No idea.")], "No idea."),
        ([{"type": "thinking", "thinking": "a"}, {"type": "text", "text": "b"}], "b"),
        ({"choices": [{"message": said("b")}]}, "b"),
        (json.dumps([said("a", "user"), said("b")]), "b"),
        (repr(said("b")), "b"),
        ('{"total": 5}', '{"total": 5}'),
        ({"error": "rate limited"}, None),
        ({"total": 5}, '{"total": 5}'),
        ([said("a", "user")], None),
    ],
)
def test_only_the_assistants_final_text_is_the_answer(answer, text):
    row = {"question": "?", "must_not_contain": "x"}
    from_file = check(write("a.jsonl", [row | {"answer": answer}]))
    for [case] in (from_file.cases, check([row], system=lambda _: answer).cases):
        assert (case.case.text, case.outcome == "error") == (text or "", text is None)


def test_reasoning_is_left_out_with_a_note(caplog):
    assert check([BAN | {"answer": "<think>free?</think>\n$5"}])
    assert "block was left out of 1 answer" in caplog.text


def test_a_chat_gives_the_question_the_answer_and_the_conversation(model):
    model.says(verdict("pass"))
    call = {"function": {"name": "look_up", "arguments": '{"order": 5}'}}
    chat = [said("Hi", "user"), said("Hello"), said("Where is it?", "user")]
    chat += [said(None) | {"tool_calls": [call]}, said("Leeds", "tool")]
    chat += [said("In Leeds."), said("Thanks", "user")]
    [case] = check(write("a.jsonl", [{"messages": chat}]), rubric="ok?").cases
    assert (case.case.question, case.case.text) == ("Where is it?", "In Leeds.")
    assert 'calls look_up({"order": 5})\ntool: Leeds\n</conv' in model.prompts[0]


def test_an_agents_real_traces_are_read():
    path = Path(public_data("tau-bench"), "traces.jsonl")
    rows = read_table(path, ["question", "answer"]).cases
    assert len(rows) == 12
    assert all("user: " in row.conversation for row in rows)
    assert not any(row.text.startswith(("{", "[")) for row in rows)
