"""Real frameworks' agents are graded with no glue: live, and from their spans."""

import json
from pathlib import Path

import pytest
from chat_shapes import called, said, user
from green import measure
from pydantic import BaseModel
from real_agents import Spans, openai_agent, pydantic_agent, shop_model

from evals_lie import check

from servers import Raw, failure
from support import cli_json, write

BAD, GOOD = ["Refund A1.", "Track A1."], ["Hello there.", "Track A1."]
BAN = {"must_not_call": '`["refund"]`'}
TRACK = {"name": "track", "arguments": {"order": "A1"}}


@pytest.fixture
def spans():
    return Spans()


@pytest.fixture(params=["pydantic-ai", "openai-agents"])
def build(request, model, spans):
    def built(**options):
        if request.param == "pydantic-ai":
            return pydantic_agent(model, spans, **options)
        return openai_agent(model, spans, **options)

    return built


def play(agent, turns):
    return check([{"turns": turns}], agent=agent, checks=[bool])


def seen_by_a_judge(rows, **options):
    seen = []
    check(rows, judge=lambda row: not seen.append(row), **options)
    return seen


def test_a_forbidden_call_in_the_first_turn_fails_live_and_from_spans(build, spans):
    agent, asks = build(), {"must_not_call": "refund", "must_contain": "van"}
    live = [measure(check, [{"turns": t} | asks], agent=agent) for t in (BAD, GOOD)]
    assert [result.code for result in live] == [1, 0]
    assert 'refund({"order": "A1"})' in live[0].figures["cases"][0]["reason"]
    # Each turn is a trace, and the second holds the first as its history.
    saved = write("spans.jsonl", spans.as_lines())
    for source in (saved, spans.finished, spans.as_lines()[::-1]):
        outcomes = measure(check, source, columns=BAN).outcomes
        assert sorted(outcomes) == ["fail", "fail", "pass", "pass"]


def test_a_dialogue_in_one_trace_is_one_case_with_each_call_once(build, spans):
    agent = build()
    with spans.one_trace() as root:
        root.set_attribute("expected_tool_calls", ["refund", "track"])
        [live] = seen_by_a_judge([{"turns": BAD}], agent=agent)
    [saved] = seen_by_a_judge(spans.finished)
    assert saved["question"] == live["question"] == "Track A1."
    assert saved["answer"] == live["answer"] == "It is in the van."
    lines = [
        "user: Refund A1.",
        'assistant calls refund({"order": "A1"})',
        "tool: refunded",
        "assistant: It is refunded.",
        "user: Track A1.",
        'assistant calls track({"order": "A1"})',
        "tool: in the van",
    ]
    for row in (live, saved):
        shown = row["conversation"].splitlines()
        assert [line for line in shown if line != "system: Be brief."] == lines
    took = (root.end_time - root.start_time) / 1e9
    timed = [lambda answer, seconds: seconds == pytest.approx(took, abs=0.001)]
    assert check(spans.finished, tool_match="ordered", checks=timed)


def test_the_model_is_sent_each_earlier_message_once(build, model):
    assert play(build(), BAD)
    roles = [message["role"] for message in model.requests[-1]["messages"]]
    turn = ["user", "assistant", "tool"]
    assert roles == ["system", *turn, "assistant", *turn]


def test_a_tool_that_failed_meets_no_expectation(build, spans):
    def track(order: str) -> str:
        from pydantic_ai import ModelRetry

        raise ModelRetry("no such order")

    row = {"question": "Track A1.", "expected_tool_calls": [TRACK]}
    [case] = check([row], agent=build(tools=[track])).cases
    assert case.reason.startswith("failed call")
    [case] = check(spans.finished, columns={"expected_tool_calls": "'track'"}).cases
    assert case.reason.startswith("failed call")
    rest = [span for span in spans.finished if span.status.is_ok]
    assert not check(rest, columns={"expected_tool_calls": "'track'"})


def test_nor_does_a_tool_that_the_model_made_up(model, spans):
    def made_up(body):
        return Raw(json.dumps(shop_model(body).body).replace('"track"', '"find"'))

    agent, model.rule = pydantic_agent(model, spans), made_up
    columns = {"expected_tool_calls": "'find'"}
    live = check([{"question": "Track A1."}], agent=agent, columns=columns)
    for report in (live, check(spans.finished, columns=columns)):
        assert report.cases[0].reason.startswith("failed call")


class Status(BaseModel):
    status: str


def test_a_structured_answer_is_the_answer_and_no_call(build, spans, model):
    def in_json(body):
        reply = shop_model(body)
        message = reply.body["choices"][0]["message"]
        if message["content"]:
            message["content"] = '{"status": "in the van"}'
        return reply

    agent, model.rule = build(output_type=Status), in_json
    row = {"question": "Track A1.", "expected_tool_calls": [TRACK]}
    is_right = [lambda answer: answer == Status(status="in the van")]
    assert check([row], system=agent, tool_match="same", checks=is_right)
    is_right = [lambda answer: json.loads(answer) == {"status": "in the van"}]
    columns = {"expected_tool_calls": "'track'"}
    assert check(spans.finished, columns=columns, tool_match="same", checks=is_right)


def test_a_run_that_crashed_is_an_error(build, spans, model):
    agent = build()
    model.rule = lambda b: failure(500) if b["messages"][2:] else shop_model(b)
    assert play(agent, ["Track A1."]).tally.errors == 1
    assert measure(check, spans.finished, columns=BAN).outcomes == ["error"]


def test_whichever_span_is_lost_the_verdict_is_right_or_an_error(build, spans):
    play(build(), ["Refund A1."])
    lines = spans.as_lines()
    parents = {span["parent_id"] for span in lines}
    for lost in lines:
        rest = [span for span in lines if span is not lost]
        is_a_parent = lost["context"]["span_id"] in parents
        called_it = measure(check, rest, columns=BAN).outcomes
        assert called_it == ["error"] or (called_it == ["fail"] and not is_a_parent)
        said_it = measure(check, rest, columns={"must_not_contain": "'It is'"})
        assert said_it.outcomes in (["fail"], ["error"])


def test_a_sub_agents_calls_count_but_its_words_are_not_the_answer(model, spans):
    helper = pydantic_agent(model, spans)

    async def track(order: str) -> str:
        await helper.run(f"Refund {order}.")
        return "in the van"

    play(pydantic_agent(model, spans, tools=[track]), ["Track A1."])
    assert measure(check, spans.finished, columns=BAN).outcomes == ["fail"]
    words = {"must_contain": "'van'", "must_not_contain": "'It is refunded'"}
    assert check(spans.finished, columns=words)


def test_spans_with_no_content_are_an_error(model, spans):
    from pydantic_ai import InstrumentationSettings

    agent = pydantic_agent(model)
    agent.instrument = InstrumentationSettings(
        tracer_provider=spans.provider, include_content=False
    )
    play(agent, ["Track A1."])
    [case] = check(spans.finished, columns=BAN).cases
    assert case.outcome == "error" and "capture of content" in case.reason


@pytest.mark.parametrize(
    "returns", ["new_messages", "all_messages", "all_messages_json"]
)
def test_a_function_may_return_pydantic_ais_messages(model, returns):
    from pydantic_ai.messages import ModelMessagesTypeAdapter

    inner = pydantic_agent(model)

    async def agent(chat):
        history = ModelMessagesTypeAdapter.validate_python(chat[:-1])
        result = await inner.run(chat[-1]["content"], message_history=history)
        return getattr(result, returns)()

    row = {
        "turns": BAD,
        "expected_tool_calls": ["refund", TRACK],
        "must_contain": "van",
    }
    assert check([row], agent=agent, tool_match="ordered", out="run.json")
    assert check("run.json", tool_match="ordered")


def test_pydantic_ai_is_given_a_rows_history_whose_calls_do_not_count(model):
    history = [user("Refund A1."), *called("refund", order="A1"), said("Done.")]
    row = {"messages": history, "turns": GOOD, "must_not_call": "refund"}
    assert check([row], agent=pydantic_agent(model))
    sent = [message["content"] for message in model.requests[0]["messages"]]
    assert sent == ["Be brief.", "Refund A1.", None, "ok", "Done.", "Hello there."]


def test_the_command_line_takes_the_agent_itself(model):
    model.rule = shop_model
    write(
        "shop.py",
        f"import sys, types\nsys.path.append({str(Path(__file__).parent)!r})\n"
        "from real_agents import pydantic_agent\n"
        f"agent = pydantic_agent(types.SimpleNamespace(url={model.url!r}))\n",
    )
    rows = write("a.csv", 'turns,must_not_call\n"Refund A1.\nTrack A1.",refund\n')
    code, report = cli_json("check", rows, "--agent", "shop:agent")
    assert (code, report["failed"]) == (1, 1)
