"""Every provider's chat is read alike, and a judge sees each call with its result."""

import csv
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from chat_shapes import SHAPES, anthropic, called, openai, said, user

from evals_lie import EvalError, calibrate, check
from evals_lie.marks import digest
from evals_lie.read.cases import read_table

from support import write

every_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda s: s.__name__)
REFUSED = [user("Book table 5."), *called("book", "REFUSED: taken", table=5)]
SEEN = 'user: Book table 5.\nassistant calls book({"table": 5})\ntool: REFUSED: taken'


def graded(rows, **options):
    """The cases, as a saved run has them."""
    check(rows, out="run.json", **options)
    cases = json.loads(Path("run.json").read_bytes())["cases"]
    return [SimpleNamespace(**case) for case in cases]


def judged(row, **options):
    """The row as a judge gets it, and the case."""
    seen = []
    [case] = graded(
        write("a.jsonl", [row]), judge=lambda r: not seen.append(r), **options
    )
    return seen[0], case


def final_text(answer):
    return read_table([{"answer": answer}], ["answer"]).cases[0].text


def joins(row, question, answer):
    """Whether the row gets a label that a release gave to these two texts."""
    mark = "x" + digest(question, answer)[:8]
    labels = write("l.jsonl", [{"id": "a", "label": "pass", "fingerprint": mark}])
    table = read_table([row | {"id": "a"}], ["label"], how={"labels": labels})
    return bool(table.cases[0].label)


@every_shape
@pytest.mark.parametrize("column", ["messages", "answer", "as text", "in a state"])
def test_the_judge_sees_the_call_and_its_refusal(shape, column):
    chat = list(shape([*REFUSED, said("Table 5 is booked.")]))
    row = {
        "messages": {"messages": chat},
        "answer": {"question": "Book table 5.", "answer": chat[1:]},
        "as text": {"messages": json.dumps(chat)},
        "in a state": {"input": {"messages": chat[:1]}, "output": {"messages": chat}},
    }[column]
    seen, case = judged(row)
    assert (case.question, case.answer) == ("Book table 5.", "Table 5 is booked.")
    assert seen["conversation"] == SEEN


@every_shape
def test_a_trace_that_ends_in_a_call_is_graded(shape):
    row = {"messages": list(shape(REFUSED)), "label": "pass"}
    seen, case = judged(row)
    assert case.outcome == "pass" and seen["conversation"] == SEEN
    assert 'book({"table": 5})' in seen["answer"]
    assert calibrate([row], judge=lambda _: True).matrix[0] == 1


@every_shape
def test_the_judge_sees_a_result_that_came_after_the_last_words(shape):
    asked, call, result = REFUSED
    chat = list(shape([asked, call | {"content": "Booked."}, result]))
    assert judged({"messages": chat})[0]["conversation"].endswith(
        "tool: REFUSED: taken"
    )


def test_and_one_whose_call_is_not_there():
    chat = [user("Book it."), said("Booked."), REFUSED[2]]
    assert judged({"messages": chat})[0]["conversation"].endswith(
        "tool: REFUSED: taken"
    )


def test_a_call_is_not_something_that_the_customer_was_told():
    assert not check([{"messages": REFUSED, "must_contain": "book"}])
    assert check([{"messages": REFUSED, "must_not_contain": "table"}])


def test_a_call_with_no_words_is_graded_though_the_user_spoke_last():
    assert judged({"messages": [*REFUSED, user("Bye.")]})[1].outcome == "pass"


def test_silence_after_an_earlier_turns_call_is_still_empty():
    chat = [*REFUSED, said("It is taken."), user("And 6?"), said("")]
    [case] = check([{"messages": chat, "must_not_contain": "x"}]).cases
    assert case.reason == "the answer is empty"


def in_parallel(order):
    first, second = called("cancel", "one", "a", n=1), called("cancel", "two", "b", n=2)
    both = said(None) | {"tool_calls": first[0]["tool_calls"] + second[0]["tool_calls"]}
    return [user("Both."), both, *[first[1], second[1]][::order], said("Done.")]


@pytest.mark.parametrize(("shape", "order"), [(openai, -1), (anthropic, 1)])
def test_each_result_follows_its_own_call(shape, order):
    seen, _ = judged({"messages": list(shape(in_parallel(order)))})
    assert seen["conversation"].splitlines()[1:] == [
        'assistant calls cancel({"n": 1})',
        "tool: one",
        'assistant calls cancel({"n": 2})',
        "tool: two",
    ]


def test_an_openai_chat_in_order_keeps_the_prompt_that_recordings_hold():
    seen, _ = judged({"messages": in_parallel(1)})
    assert seen["conversation"] == (
        'user: Both.\nassistant calls cancel({"n": 1})\n'
        'assistant calls cancel({"n": 2})\ntool: one\ntool: two'
    )


def test_a_fresh_replys_prompt_has_the_line_ends_of_a_saved_ones():
    chat, reply = [user("Two\r\nlines.")], [*called("look"), said("Yes.")]
    fresh, _ = judged({"messages": chat}, agent=lambda _: reply)
    assert (
        fresh["conversation"] == judged({"messages": chat + reply})[0]["conversation"]
    )


def test_a_reused_id_answers_the_latest_call():
    chat = [user("Go."), called("a")[0], *called("b", "from b"), said("Done.")]
    seen, _ = judged({"messages": chat})
    assert seen["conversation"].endswith("a({})\nassistant calls b({})\ntool: from b")


def test_a_result_that_is_flagged_as_an_error_says_so():
    chat = list(anthropic([*REFUSED, said("Done.")]))
    chat[2]["content"][0]["is_error"] = True
    assert judged({"messages": chat})[0]["conversation"].endswith(
        "Error: REFUSED: taken"
    )


HISTORY = [user("Where is parcel 11?"), said("In the van."), user("And parcel 42?")]


def test_beside_an_answer_the_question_is_the_last_user_turn():
    seen, case = judged({"messages": HISTORY, "response": "At the depot."})
    assert (case.question, case.answer) == ("And parcel 42?", "At the depot.")
    assert "In the van." in seen["conversation"]
    [case] = graded([{"messages": HISTORY}], system=str, judge=lambda _: True)
    assert case.question == case.answer == "And parcel 42?"


def test_a_label_that_was_tied_to_the_earlier_question_still_joins():
    read = HISTORY[0]["content"], "At the depot."
    assert joins({"messages": HISTORY, "answer": "At the depot."}, *read)
    assert not joins({"messages": HISTORY, "answer": "Lost."}, *read)


@pytest.mark.parametrize("column", ["messages", "question"])
def test_what_no_check_reads_is_listed(column):
    picture = [
        {"type": "text", "text": "This?"},
        {"type": "image_url", "image_url": {}},
    ]
    chat = [user(picture), *called("look")]
    row = {column: chat, "answer": "A cat.", "must_contain": "cat"}
    assert [u["name"] for u in check([row]).to_dict()["unused"]] == [
        "image",
        "tool call",
    ]
    unused = check([row | {"expected_tools": ["look"]}]).to_dict()["unused"]
    assert [u["name"] for u in unused] == ["image"]


@pytest.mark.parametrize("key", ["images", "experimental_attachments"])
def test_what_is_attached_to_a_message_is_listed(key):
    chat = [user("This?") | {key: ["cat.png"]}, said("A cat.")]
    [left] = check([{"messages": chat, "must_contain": "cat"}]).to_dict()["unused"]
    assert left["name"] == "attachment"


def test_a_last_turn_with_no_reply_is_an_error_unless_it_closes_the_chat():
    row = {"messages": HISTORY, "must_not_contain": "cannot"}
    [case] = graded([row])
    assert case.outcome == "error" and "--closing-turn" in case.reason
    assert check([row], closing_turn=True)
    assert check([row | {"answer": "At the depot."}])
    assert graded([row | {"must_not_contain": "van"}])[0].outcome == "fail"


@pytest.mark.parametrize("save", [json.dumps, lambda calls: calls[0], tuple])
def test_calls_are_found_however_their_list_was_saved(save):
    chat = [REFUSED[0], said(None) | {"tool_calls": save(REFUSED[1]["tool_calls"])}]
    assert not check([{"messages": chat, "forbidden_tools": "book"}])
    assert check([{"messages": chat, "forbidden_tools": "cancel"}])


@pytest.mark.parametrize("odd", [said([{"type": "hologram"}]), {"type": "reference"}])
def test_a_reply_of_nothing_but_an_unknown_part_is_its_rows_error(odd):
    [case] = graded([{"messages": [user("Hi."), odd], "must_not_contain": "x"}])
    assert case.outcome == "error"


def test_the_role_agent_is_the_assistant():
    chat = [user("Any soup?"), {"role": "agent", "content": "Yes, lentil soup."}]
    assert check([{"messages": chat, "must_contain": "lentil"}])


@pytest.mark.parametrize("save", [json.dumps, repr])
def test_the_users_own_words_do_not_pass_a_probe(save):
    asked = {"type": "human", "content": "Is the limit 14 days?"}
    state = {"messages": [asked, {"type": "ai", "content": "No, you have 30 days."}]}
    with Path("a.csv").open("w", newline="") as file:
        cells = [save({"messages": [asked]}), save(state), "14 days"]
        csv.writer(file).writerows([["input", "output", "must_contain"], cells])
    [case] = graded("a.csv")
    assert (case.question, case.outcome) == ("Is the limit 14 days?", "fail")


@pytest.mark.parametrize(
    "text", ['{"role": "agent", "name": "Ada"}', '[{"type": "ai"}]', "[1] See below."]
)
def test_json_that_is_no_chat_stays_text(text):
    assert final_text(text) == text


def test_a_sentence_cut_by_a_citation_is_one_sentence():
    def blocks(*texts):
        return [{"type": "text", "text": text} for text in texts]

    cited = blocks("Within ", "30 days", ", with a receipt.")
    assert final_text(said(cited)) == "Within 30 days, with a receipt."
    mid_word = blocks("Non-", "refundable")
    mid_word[1]["citations"] = [{"cited_text": "refundable"}]
    assert final_text(said(mid_word)) == "Non-refundable"
    assert final_text(said(blocks("One.", "Two."))) == "One.\n\nTwo."


@pytest.mark.parametrize(
    ("trace", "parent"),
    [("traceId", "parentObservationId"), ("context.trace_id", "parent_id")],
)
def test_spans_are_not_graded_as_if_each_were_an_answer(trace, parent):
    root = {trace: "t", parent: None, "input": "Cancel it.", "output": "Cancelled."}
    tool = root | {parent: "s", "input": "Z7", "output": "ok"}
    with pytest.raises(EvalError, match="one row for each trace"):
        check(write("a.jsonl", [root, tool]), checks=[bool])
    roots = write("b.jsonl", [root, root | {trace: "u"}])
    assert check(roots, checks=[bool]).tally.passed == 2


CITED = [
    {"type": "text", "text": "It takes 14 days", "citations": [{"n": 1}]},
    {"type": "text", "text": ", at most."},
]
STATE = {"messages": [user("When?")]}


@pytest.mark.parametrize(
    ("row", "question", "answer"),
    [
        (
            {"messages": [user("When?"), said(CITED)]},
            "When?",
            "It takes 14 days\n\n, at most.",
        ),
        ({"question": STATE, "answer": "Soon."}, json.dumps(STATE), "Soon."),
    ],
)
def test_a_label_joins_a_chat_that_was_once_read_as_other_text(row, question, answer):
    assert joins(row, question, answer)


@pytest.mark.parametrize("answer", ["", None, "Later."])
def test_a_label_for_a_chats_reply_does_not_join_another_answer(answer):
    row = {"messages": [user("When?"), said("Soon.")]}
    assert joins(row, "When?", "Soon.")
    assert not joins(row | {"question": "When?", "answer": answer}, "When?", "Soon.")


@pytest.mark.parametrize(
    ("flag", "outcome"),
    [
        ({"function_called": True}, "error"),
        ({"tool_calls": 2}, "error"),
        ({"tools_called": "none"}, "pass"),
        ({"tool_calls": 0}, "pass"),
    ],
)
def test_a_call_with_no_name_may_be_any(flag, outcome):
    row = {"messages": [user("Hi"), said("Hello.") | flag]}
    rows = [row | {"must_not_call": "refund"}, row | {"expected_tools": []}]
    assert [c.outcome for c in graded(rows, tool_match="same")] == [outcome] * 2
    assert check([row | {"must_contain": "Hello"}])


def test_a_chat_of_nothing_but_an_approval_is_no_crash():
    bare = [{"role": "tool", "content": [{"type": "tool-approval-response"}]}]
    row = {"question": "When?", "must_contain": "Soon"}
    assert check([row | {"messages": bare, "answer": "Soon."}])
    chat = [user("Hi"), said("Hello.")]
    [case] = graded([row | {"messages": chat, "answer": bare}])
    assert case.outcome == "error" and "no assistant turn" in case.reason
