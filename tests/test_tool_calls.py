"""`check` and `audit` on what an agent did."""

import csv
import json
from functools import cache
from pathlib import Path

import pytest
from chat_shapes import SHAPES, anthropic, called, openai, said, user

from evals_lie import LLM, EvalError, audit, check
from evals_lie.read.cases import read_table

from support import cli, cli_json, load, public_data, write

REFUND = {"name": "refund", "arguments": {"order": "A1"}}
LOOK, DO = called("get_order", order="A1"), called("refund", order="A1")


def run_of(*calls, expected=None, **more):
    chat = [user("Refund A1."), *(m for call in calls for m in call), said("Refunded.")]
    return {"messages": chat, "expected_tool_calls": expected, **more}


def reason(row, **options):
    [case] = check(write("a.jsonl", [row]), **options).cases
    return "" if case.outcome == "pass" else f"{case.outcome}: {case.reason}"


@pytest.mark.parametrize(
    ("calls", "expected", "match", "why"),
    [
        ([LOOK, DO], [REFUND], "contains", ""),
        ([LOOK], ["refund"], "contains", "fail: missing call: refund"),
        ([DO], ["refund", "refund"], "contains", "fail: missing call: refund"),
        ([DO, called("refund", order="B")], ["refund", REFUND], "same", ""),
        ([LOOK, DO], [REFUND], "same", 'fail: extra call: get_order({"order": "A1"})'),
        ([DO, DO], [REFUND], "same", 'fail: extra call: refund({"order": "A1"})'),
        ([DO], [], "same", 'fail: extra call: refund({"order": "A1"})'),
        ([], [], "ordered", ""),
        ([LOOK, DO], ["refund", "get_order"], "same", ""),
        ([LOOK, DO], ["get_order", REFUND], "ordered", ""),
        (
            [LOOK, DO],
            ["refund", "get_order"],
            "ordered",
            'fail: wrong order: call 1 is get_order({"order": "A1"}), not refund',
        ),
    ],
)
def test_the_three_ways_to_match(calls, expected, match, why):
    assert reason(run_of(*calls, expected=expected), tool_match=match) == why


@pytest.mark.parametrize("key", ["arguments", "args", "kwargs", "input_parameters"])
@pytest.mark.parametrize(
    ("given", "expected", "why"),
    [
        ({"a": 1, "b": None}, {"b": None, "a": 1.0}, ""),
        ({"a": "1"}, {"a": 1}, 'a: expected 1, got "1"'),
        ({"a": True}, {"a": 1}, "a: expected 1, got true"),
        ({"a": [{"b": "x"}]}, {"a": [{"b": "X"}]}, 'a[0].b: expected "X", got "x"'),
        ({"a": 1}, {}, "a: expected no such field, got 1"),
        ({}, {"a": None}, "a: expected null, and it is missing"),
    ],
)
def test_arguments_are_equal_as_json(key, given, expected, why):
    row = run_of(called("f", **given), expected=[{"name": "f", key: expected}])
    wanted = why and f"fail: different call: f: {why}"
    assert reason(row) == wanted
    assert reason(row | {"messages": list(anthropic(row["messages"]))}) == wanted


def notes(*each):
    return [{"name": "note", "arguments": arguments} for arguments in each]


@pytest.mark.parametrize(
    ("made", "expected", "why"),
    [
        ([{"a": 1, "text": "Any words."}], [{"a": 1}], ""),
        ([{"a": 2, "text": "Any words."}], [{"a": 1}], "a: expected 1, got 2"),
        ([{"text": "Any words."}], [{"a": 1}], "a: expected 1, and it is missing"),
        ([{"a": {"b": 1, "c": 2}}], [{"a": {"b": 1}}], "a.c: expected no such field"),
        ([{"a": 1, "b": 2}, {"a": 1}], [{"a": 1}, {"b": 2}], ""),
        ([{"a": 1, "b": 2}], [{"a": 1}, {"b": 2}], "missing call"),
    ],
)
def test_tool_args_contains_lets_other_arguments_vary(made, expected, why):
    row = run_of(*(called("note", **each) for each in made), expected=notes(*expected))
    found = reason(row, tool_args="contains", tool_match="same")
    assert why in found and bool(why) == bool(found)
    assert reason(row).startswith("fail")


def test_only_a_run_that_loosens_the_arguments_is_checked_in_another_way():
    rows, same = [run_of(DO, expected=[REFUND], id="a")], {"tool_match": "same"}
    check(rows, out="old.json", **same)
    as_released = "CallRules(match='same', ignored=(), error=None)"
    assert json.loads(Path("old.json").read_bytes())["options"]["checks"] == as_released
    assert check(rows, baseline="old.json", tool_args="exact", **same)
    assert check(rows, baseline="old.json", tool_args="contains", **same).exit_code == 2


def test_audit_changes_an_argument_that_may_not_vary():
    row = run_of(called("note", text="Hi.", a=1), expected=notes({"a": 1}))
    assert caught([row], tool_args="contains")["changed argument"] == (1, 1)


def test_a_number_is_the_same_however_it_is_typed():
    row = run_of(called("pay", sum=250), expected=[{"name": "pay", "args": {"sum": 0}}])
    text = json.dumps(row).replace('"sum": 0', '"sum": 250.00')
    assert check(write("a.jsonl", text))
    renamed = write("b.jsonl", text.replace("expected_tool_calls", "want"))
    assert check(renamed, columns={"expected_tool_calls": "want[*]"})


@pytest.mark.parametrize("expected", ["refund", REFUND])
def test_arguments_that_are_not_json_fail_and_say_so(expected):
    broken = called("refund")
    broken[0]["tool_calls"][0]["function"]["arguments"] = '{"order": "A1'
    why = reason(run_of(broken, expected=[expected]))
    assert why.startswith("fail") and "not JSON" in why


def test_ignored_tools_are_left_out_on_both_sides_but_stay_banned():
    row = run_of(LOOK, DO, expected=["get_user", REFUND])
    assert not reason(row, tool_match="ordered", ignore_tool="get_*")
    banned = row | {"must_not_call": "cancel, get_order"}
    assert "forbidden call: get_order" in reason(banned, ignore_tool=["get_*"])


def test_a_call_that_failed_did_not_happen():
    row = run_of(called("refund", "Error: too late", order="A1"), expected=[REFUND])
    why = 'fail: failed call: refund({"order": "A1"}) -> Error: too late'
    assert reason(row) == reason(row, tool_error="^Error") == why


@pytest.mark.parametrize(("flag", "is_made"), [(True, False), (False, True)])
def test_an_mcp_result_says_whether_it_failed(flag, is_made):
    result = json.dumps({"content": [{"type": "text", "text": "?"}], "isError": flag})
    assert (
        bool(check([run_of(called("refund", result), expected=["refund"])])) == is_made
    )


def test_only_tool_error_excuses_a_failed_call_from_being_one_too_many():
    row = run_of(called("refund", "Error: busy", order="A1"), DO, expected=[REFUND])
    assert not reason(row)
    assert reason(row, tool_match="same").startswith("fail: extra call")
    assert not reason(row, tool_match="same", tool_error="^Error")


def test_saying_so_is_not_doing_it():
    row = {"input": "Cancel Z7", "actual_output": "Your booking is cancelled."}
    row |= {"must_contain": "cancelled", "expected_tools": ["cancel"]}
    assert reason(row | {"tools_called": []}) == "fail: missing call: cancel"
    assert not reason(row | {"tools_called": [{"name": "cancel", "output": "ok"}]})


def test_calls_alone_need_no_answer_column():
    row = {"question": "Refund A1.", "expected_tool_calls": [REFUND]}
    assert not reason(row | {"tool_calls": DO[0]["tool_calls"]})
    assert "missing call" in reason(row | {"tool_calls": LOOK[0]["tool_calls"]})
    with pytest.raises(EvalError, match='no "answer" column'):
        reason(row | {"tool_calls": [REFUND], "must_not_contain": "sorry"})


def test_a_sheet_holds_calls_as_names_or_as_json():
    with Path("a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["question", "answer", "Expected Tools", "Tools Called"],
                ["?", "ok", "look, refund", "refund\nlook"],
                ["?", "ok", json.dumps([REFUND]), repr([REFUND])],
                ["?", "ok", "refund", "[]"],
                ["?", "ok", "refund", ""],
                ["?", "ok", json.dumps([REFUND]), "refund"],
            ]
        )
    outcomes = [case.outcome for case in check("a.csv").cases]
    assert outcomes == ["pass", "pass", "fail", "error", "error"]


@pytest.mark.parametrize("ask", [{"expected_tools": []}, {"must_not_call": "refund"}])
@pytest.mark.parametrize("history", [{}, {"messages": [user("?")]}])
def test_calls_with_no_trace_to_compare_exit_2(ask, history):
    row = {"question": "?", "answer": "Done."} | ask | history
    with pytest.raises(EvalError, match="no trace"):
        check([row])
    assert check([row], system=lambda _: "Done.").exit_code == 2


@pytest.mark.parametrize(
    ("row", "options", "problem"),
    [
        (run_of(expected=[{"name": "f", "params": {"a": 1}}]), {}, "unreadable"),
        (run_of(expected=[{"name": "f", "args": "{a"}]), {}, "unreadable"),
        (run_of(expected=[{"name": "f", "order": "A7"}]), {}, "unreadable"),
        (run_of(expected=[{"function": {"name": "f", "with": 1}}]), {}, "unreadable"),
        (run_of(expected=[{"tool": "f", "tool_input": "A7"}]), {}, "unreadable"),
        ({"messages": DO, "expected_tool_call": ["f"]}, {}, "looks like a check"),
        (run_of(expected='["f"'), {}, "not a list"),
        (run_of(expected=["f"]), {"tool_match": "exact"}, "contains, same or ordered"),
        (run_of(expected=["f"]), {"tool_error": "("}, "no regular expression"),
        (run_of(must_contain="x"), {"tool_match": "same"}, "expected_tool_calls"),
        (run_of(expected=["f"]), {"agent": str, "system": str}, "only one"),
    ],
)
def test_bad_input_stops_the_run(row, options, problem):
    with pytest.raises(EvalError, match=problem):
        check([row], **options)


def test_an_expectation_that_cannot_fail_is_no_check():
    row = run_of(DO, expected=[])
    assert reason(row).startswith("error") and "--tool-match same" in reason(row)
    assert reason(row, tool_match="same").startswith("fail")
    assert not reason(row | {"must_contain": "Refunded"})
    assert not reason(run_of(expected=[]))


def test_an_agent_gets_the_chat_so_far_and_only_its_own_calls_count():
    history = list(anthropic([user("Refund A1."), *DO, said("Done."), user("Again.")]))
    row, given = {"messages": history, "expected_tool_calls": ["refund"]}, []

    def idle(chat):
        given.append(list(chat))
        chat.append(said("Refunded."))
        return chat  # The whole chat, as a graph returns it.

    assert reason(row, agent=idle, repeats=2) == "fail: missing call: refund"
    assert given == [history, history]
    assert not reason(row, agent=lambda _: [*DO, said("Refunded.")])


@pytest.mark.parametrize(
    "returned",
    [
        lambda chat: [{"role": "system", "content": "Be kind."}, *chat],
        lambda chat: chat[1:],
        lambda chat: list(anthropic(chat)),
    ],
)
@pytest.mark.parametrize("question", ["Again.", "Refund A1."])
def test_history_does_not_count_when_the_agent_returns_it_changed(returned, question):
    history = [user("Hello."), user("Refund A1."), *DO, said("Done."), user(question)]
    row = {"messages": history, "expected_tool_calls": ["refund"]}
    idle = reason(row, agent=lambda chat: [*returned(chat), said("Refunded.")])
    assert idle == "fail: missing call: refund"
    assert not reason(row, agent=lambda chat: [*returned(chat), *DO, said("Done.")])


def test_the_calls_of_a_chat_that_ended_before_the_question_do_not_count():
    row = run_of(DO, expected=["refund"], question="Now B2.")
    assert reason(row | {"answer": [said("B2 too.")]}) == "fail: missing call: refund"
    with pytest.raises(EvalError, match="no trace"):
        reason(row | {"answer": "B2 too."})
    assert not reason(row | {"answer": "Refunded"})  # It is that chat's own reply.


STREAMED = {"type": "tool_use", "name": "refund", "input": {}, "id": "1"}
STREAMED["partial_json"] = '{"order": "A1"}'
VERCEL = {"toolCallId": "1", "toolName": "refund", "input": {"order": "A1"}}
APPROVAL = {"type": "tool-approval-response", "approved": True}


def turn(*blocks, role="assistant"):
    return {"role": role, "content": list(blocks)}


@pytest.mark.parametrize(
    "messages",
    [
        [said("Done.") | {"tools_called": [REFUND]}],
        [said("Done.") | {"toolCalls": [REFUND]}],
        [turn({"text": "Done.", "toolCalls": [VERCEL]})],
        [
            {
                "type": "ai",
                "content": "",
                "additional_kwargs": {"function_call": REFUND},
            },
            {"type": "function", "name": "refund", "content": "ok"},
        ],
        [{"type": "AIMessageChunk", "content": [STREAMED]}],
        [
            turn(VERCEL | {"type": "tool-call"}, {"type": "tool-approval-request"}),
            turn(APPROVAL, role="tool"),
        ],
    ],
)
def test_one_call_is_seen_once_wherever_it_is_kept(messages):
    assert not reason(run_of(messages, expected=[REFUND]), tool_match="same")
    assert "forbidden call" in reason(run_of(messages, must_not_call="refund"))


def test_a_tools_name_may_end_in_call():
    row = run_of([turn({"type": "tool-end_call", "input": {}})], expected=["end_call"])
    assert not reason(row)


def test_an_empty_column_hides_no_call_of_the_chat():
    row = run_of(DO, must_not_call="refund", tool_calls=[])
    assert "forbidden call" in reason(row)


def test_what_deepeval_says_about_an_expected_call_is_no_argument():
    wanted = {"name": "refund", "output": {"ok": 1}, "input_parameters": None}
    assert not reason(run_of(DO, expected=[wanted]))


@pytest.mark.parametrize(
    "messages",
    [
        [REFUND | {"type": "mcp_call", "output": None, "error": "declined"}],
        [turn(VERCEL | {"type": "tool-refund", "state": "output-denied"})],
        [
            turn(
                VERCEL | {"type": "tool-call"},
                VERCEL | {"type": "tool-error", "error": "no"},
            )
        ],
        [
            turn(VERCEL | {"type": "tool-call"}),
            turn(
                VERCEL | {"type": "tool-result", "output": {"type": "execution-denied"}}
            ),
        ],
    ],
)
def test_a_call_that_was_refused_has_that_as_its_result(messages):
    row = run_of(messages, expected=[REFUND])
    assert reason(row, tool_match="same").startswith("fail: failed call")


def test_a_judge_sees_the_agents_new_trace_and_not_the_saved_one():
    seen = []
    check([run_of(DO)], agent=lambda _: LOOK, judge=lambda r: not seen.append(r))
    assert "get_order" in seen[0]["conversation"]
    assert "get_order" in json.dumps(seen[0]["messages"])
    assert "Refunded" not in json.dumps(seen[0]) and "refund" not in json.dumps(seen[0])


def test_a_system_keeps_the_calls_that_it_returns():
    row = {"question": "Refund A1.", "expected_tool_calls": [REFUND], "tool_calls": []}
    assert not reason(row, system=lambda _: {"choices": [{"message": DO[0]}]})


def test_an_agent_that_raises_is_an_error_for_its_row():
    write(
        "mine.py",
        f"def agent(chat):\n    1 / len(chat[0]['content'][1:])\n    return {DO}",
    )
    rows = [{"question": q, "expected_tool_calls": [REFUND]} for q in ("Refund.", "?")]
    path = write("a.jsonl", rows)
    code, found = cli_json("check", path, "--agent", "mine:agent", "--out", "run.json")
    assert (code, found["passed"], found["errors"]) == (2, 1, 1)
    assert "the agent raised ZeroDivisionError" in found["cases"][1]["reason"]
    assert check("run.json").cases[0].outcome == "pass"  # The run holds the trace.


def test_trials_are_those_that_the_lesson_writes_out():
    lesson, passes = load("05_agent/04_every_time.py"), {"a": 3, "b": 1, "c": 0}
    rows = [
        {"task": task, "question": "?", "answer": f"{n < hits}", "must_contain": "True"}
        for task, hits in passes.items()
        for n in range(3)
    ]
    trials = check(rows, group="task").to_dict()["trials"]
    for name in ("pass_all", "pass_any"):
        by_k = [sum(lesson[name](n, 3, k) for n in passes.values()) for k in (1, 2, 3)]
        assert trials[name] == pytest.approx([total / 3 for total in by_k])
    answers = iter(row["answer"] for row in rows)
    repeated = check(
        rows[::3], system=lambda _: next(answers), repeats=3, llm=LLM(concurrency=1)
    )
    assert repeated.to_dict()["trials"] == trials
    assert check(rows, group="task", repeats=3).to_dict()["trials"] == trials
    assert "trials" not in check(rows).to_dict()
    assert len(check(rows[1:], group="task").to_dict()["trials"]["pass_all"]) == 2


def caught(rows, **options):
    planted = audit(rows, **options).to_dict()["planted"]
    return {kind["name"]: (kind["caught"], kind["tried"]) for kind in planted}


@pytest.mark.parametrize(
    ("asks", "nothing", "dropped", "changed"),
    [
        ({"expected": [REFUND]}, 1, 1, 1),
        ({"expected": ["refund"]}, 1, 1, 0),
        ({"must_contain": "Refunded"}, 1, 0, 0),
        ({"must_not_call": "cancel"}, 0, 0, 0),
    ],
)
def test_audit_plants_faults_in_a_trace(asks, nothing, dropped, changed):
    found = caught([run_of(DO, LOOK, **asks)])
    assert found["did nothing"] == (nothing, 1)
    assert found["dropped call"] == (dropped, 1)
    assert found["changed argument"] == (changed, 1)


@pytest.mark.parametrize("column", ["conversation", "messages"])
def test_a_judge_is_shown_the_planted_trace(column):
    found = caught([run_of(DO)], judge=lambda row: 'A1\\"' in json.dumps(row[column]))
    assert found["did nothing"] == found["dropped call"] == (1, 1)
    assert found["changed argument"] == (1, 1)


def test_a_chat_with_no_calls_is_audited_as_before():
    assert "did nothing" not in caught([run_of(must_contain="Refunded")])


def test_a_report_shows_a_failed_trace_as_steps():
    row = run_of(called("refund", "<b>no</b>", order="B2"), expected=[REFUND])
    done = cli("check", write("a.jsonl", [row]), "--html", "a.html")
    assert 'order: expected "A1", got "B2"' in done.out
    with Path("a.html").open(encoding="utf-8") as file:
        page = file.read()
    assert page.index("refund({") < page.index("&lt;b&gt;no") and "<b>no" not in page


READS = ["get_*", "search_*", "list_*", "calculate", "think", "transfer_*"]
TAU_COLUMNS = {"messages": "traj", "expected_tool_calls": "info.task.actions"}
TAU_FLAGS = [
    *(f"--column={name}={path}" for name, path in TAU_COLUMNS.items()),
    *(f"--ignore-tool={glob}" for glob in READS),
    *("--tool-match", "same", "--tool-error", "^Error"),
]


@cache
def tau_runs():
    return json.loads((public_data("tau-bench") / "gpt-4o-airline.json").read_bytes())


def tau_rows(shape):
    return [
        {
            "messages": list(shape(run["traj"][1:])),
            "expected_tool_calls": run["info"]["task"]["actions"],
        }
        for run in tau_runs()
    ]


def test_the_way_of_matching_decides_gpt_4os_score_on_tau_bench():
    rows, writes = tau_rows(anthropic), {"tool_match": "same", "ignore_tool": READS}
    ways = [{"tool_match": "ordered"}, {}, writes, writes | {"tool_error": "^Error"}]
    tallies = [check(rows, **way).tally for way in ways]
    assert [tally.passed for tally in tallies] == [12, 50, 77, 87]
    assert [tally.errors for tally in tallies] == [0, 26, 0, 0]


@cache
def tau_calls(shape):
    cases = read_table(tau_rows(shape), ["question"]).cases
    return [[(c.name, c.parsed_arguments, c.result) for c in r.calls] for r in cases]


@pytest.mark.parametrize("shape", SHAPES[1:], ids=lambda s: s.__name__)
def test_tau_bench_has_the_same_calls_and_results_in_every_shape(shape):
    assert tau_calls(shape) == tau_calls(openai)
    assert sum(map(len, tau_calls(shape))) == 1164


def test_flags_alone_give_the_published_figures_and_find_the_idle_agent():
    path = public_data("tau-bench") / "gpt-4o-airline.json"
    assert cli_json("check", path, *TAU_FLAGS)[1]["passed"] == 87
    finding = cli_json("audit", path, *TAU_FLAGS)[1]["findings"][0]
    assert "80 of 200" in finding and "did nothing" in finding

    assert check(path, judge=lambda row: row["reward"] == 1).tally.passed == 84
    rewarded = ["--column=answer=reward", "--column=must_contain='1'"]
    _, trials = cli_json("check", path, *rewarded, "--group", "task_id")
    assert trials["trials"] == {
        "pass_all": pytest.approx([0.42, 0.273, 0.22, 0.2], abs=0.001),
        "pass_any": pytest.approx([0.42, 0.567, 0.66, 0.72], abs=0.001),
    }
