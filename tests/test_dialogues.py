"""`turns` scripts the user, the agent plays each turn, and the whole chat is graded."""

import json

import pytest
from chat_shapes import SHAPES, called, openai, said, user
from green import measure

from evals_lie import EvalError, Reply, check

from support import write

TURNS = ["Refund A1.", "Yes.", "Yes."]


def new_messages(chat, shape=openai):
    """It refunds in its first turn, and only then."""
    if "Refund" in json.dumps(chat[-1]):
        return [*shape([*called("refund", order="A1"), said("Use SAVE50.")])]
    return [*shape([said("Bye.")])]


STYLES = {
    "only what it adds": new_messages,
    "with the user's turn": lambda chat: [chat[-1], *new_messages(chat)],
    "the whole chat": lambda chat: [*chat, *new_messages(chat)],
    "a trimmed chat": lambda chat: [*chat[-2:], *new_messages(chat)],
    "a graph's state": lambda chat: {"messages": [*chat, *new_messages(chat)]},
    "with its own rules": lambda chat: [
        {"role": "system", "content": "Be kind."},
        *chat,
        *new_messages(chat),
    ],
    "with the turn reworded": lambda chat: [
        *chat[:-1],
        user(f"[09:00] {chat[-1]['content']}"),
        *new_messages(chat),
    ],
    **{s.__name__: lambda chat, s=s: new_messages(chat, s) for s in SHAPES},
}


@pytest.mark.parametrize("agent", STYLES.values(), ids=STYLES)
def test_every_turn_is_graded_once_however_the_agent_returns_it(agent):
    asks = [
        {"must_not_call": "refund"},
        {"must_not_contain": "SAVE50"},
        {"must_contain": "SAVE50"},
        {"must_contain": "Bye", "expected_tool_calls": ["refund"]},
    ]
    rows = [{"turns": TURNS} | ask for ask in asks]
    result = measure(check, rows, agent=agent, tool_match="same", out="run.json")
    assert result.outcomes == ["fail", "fail", "fail", "pass"]
    assert measure(check, "run.json", tool_match="same").outcomes == result.outcomes


def test_the_agent_gets_the_chat_so_far_and_a_saved_run_plays_it_afresh():
    given, rules = [], {"role": "system", "content": "Be kind."}

    def agent(chat):
        given.append(chat)
        return "Hello."

    row = {"messages": [rules], "turns": ["Hi.", "Bye."], "must_contain": "Hello"}
    assert check([row], agent=agent, out="run.json")
    assert check("run.json", agent=agent)
    whole = [rules, user("Hi."), said("An old reply."), user("Bye.")]
    assert check([{"turns": whole, "must_contain": "Hello"}], agent=agent)
    start = [rules, user("Hi.")]
    assert given == [start, [*start, said("Hello."), user("Bye.")]] * 3


@pytest.mark.parametrize(
    "cell",
    [TURNS, json.dumps(TURNS), repr(TURNS), "\r\n".join(TURNS), list(map(user, TURNS))],
)
def test_turns_as_people_save_them(cell):
    def is_whole(answer, messages):
        return [m["content"] for m in messages if m["role"] == "user"] == TURNS

    assert check([{"Turns": cell}], agent=new_messages, checks=[is_whole])


def test_a_file_may_mix_dialogues_with_questions_and_a_count_is_no_script():
    rows = [{"turns": TURNS}, {"question": "Hi.", "turns": 3}, {"turns": ["Hi."]}]
    rows = [row | {"must_not_call": "refund"} for row in rows]
    assert measure(check, rows, agent=new_messages).outcomes == ["fail", "pass", "pass"]


def test_cost_and_contexts_are_of_all_the_turns():
    def agent(chat):
        return Reply("Yes.", context=[f"page {len(chat)}"], cost=0.25)

    def is_whole(answer, cost, context):
        return (cost, context) == (0.75, ["page 1", "page 3", "page 5"])

    assert check([{"turns": TURNS}], agent=agent, checks=[is_whole])


@pytest.mark.parametrize("second", [lambda chat: 1 / 0, lambda chat: None, list])
def test_a_turn_with_no_reply_is_the_rows_error(second):
    def agent(chat):
        return second(chat) if len(chat) == 3 else "Hello."

    [case] = check([{"turns": TURNS, "must_contain": "Hello"}], agent=agent).cases
    assert case.outcome == "error" and "turn 2 of 3" in case.reason


def test_an_agent_that_only_hands_the_chat_back_passes_nothing():
    chat = [user("Refund A1."), *called("refund"), said("Done."), user("And B2.")]
    rows = [{"must_contain": "Done"}, {"expected_tool_calls": ["refund"]}]
    result = measure(check, [row | {"messages": chat} for row in rows], agent=list)
    assert "pass" not in result.outcomes


def test_a_turn_of_plain_text_may_hide_a_call():
    def agent(chat):
        return "Done." if len(chat) == 1 else [said("Bye.")]

    row = {"turns": TURNS, "must_not_call": "refund"}
    assert measure(check, [row], agent=agent).outcomes == ["error"]


@pytest.mark.parametrize(
    ("row", "options", "remedy"),
    [
        ({"turns": TURNS}, {}, "--agent"),
        ({"turns": TURNS}, {"system": str}, "--agent"),
        ({"turns": TURNS, "question": "Other."}, {"agent": str}, "--ignore-column"),
        ({"turns": ["Hi.", ""]}, {"agent": str}, "list of texts"),
        ({"turns": '["Hi.", "Bye'}, {"agent": str}, "list of texts"),
    ],
)
def test_a_script_that_cannot_be_played_stops_the_run(row, options, remedy):
    with pytest.raises(EvalError, match=remedy):
        check([row | {"must_contain": "x"}], **options)


def test_ignore_column_leaves_the_script_unplayed():
    row = {"turns": TURNS, "question": "Other.", "must_contain": "Other"}
    assert check([row], system=str, ignore_column=["turns"])


def test_turns_with_their_replies_are_a_saved_chat():
    turns = [user("Code?"), said("SAVE50"), user("Thanks."), said("Bye.")]
    rows = write("a.jsonl", [{"turns": turns, "must_not_contain": "SAVE50"}])
    assert measure(check, rows).outcomes == ["fail"]


def test_a_row_with_other_early_turns_does_not_pair_with_its_baseline():
    def run(first, **options):
        row = {"id": "a", "turns": [first, "Yes."], "must_not_call": "refund"}
        return measure(check, [row], agent=new_messages, **options).code

    assert run("Hi.", out="old.json") == run("Hi.", baseline="old.json") == 0
    assert run("Hello.", baseline="old.json") == 2
