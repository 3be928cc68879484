"""An OpenTelemetry export gives one case for each trace, or says why it cannot."""

import json
from itertools import count

import pytest
from chat_shapes import called, genai, openinference, said, user
from green import copy, measure
from test_tool_calls import READS, tau_runs

from evals_lie import EvalError, check

from support import ROOT, write

CLOCK = count(1_700_000_000)
SAYS_YES = {"must_contain": "'Yes'"}


def span(id, parent="root", trace="t", **attributes):
    return {
        "name": id,
        "context": {"trace_id": trace, "span_id": id},
        "parent_id": None if id == "root" else parent,
        "attributes": {k.replace("__", "."): v for k, v in attributes.items()},
    }


def genai_span(id, asked, reply, **where):
    sides = {"input": asked, "output": reply}
    both = {f"gen_ai.{k}.messages": json.dumps([*genai(v)]) for k, v in sides.items()}
    return span(id, **where, **both, gen_ai__operation__name="chat")


def openinference_span(id, asked, reply, **where):
    flat = {
        f"llm.{side}_messages.{n}.{key}": value
        for side, chat in {"input": asked, "output": reply}.items()
        for n, message in enumerate(openinference(chat))
        for key, value in message.items()
    }
    return span(id, **where, **flat, openinference__span__kind="LLM")


def as_otlp(spans):
    def converted(one):
        pairs = one["attributes"].items()
        return {
            "traceId": one["context"]["trace_id"],
            "spanId": one["context"]["span_id"],
            "parentSpanId": one["parent_id"] or "",
            "startTimeUnixNano": f"{next(CLOCK)}000000000",
            "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in pairs],
        }

    return {"resourceSpans": [{"scopeSpans": [{"spans": list(map(converted, spans))}]}]}


each_convention = pytest.mark.parametrize("llm", [genai_span, openinference_span])


def seen_by_a_judge(rows):
    seen = []
    check(rows, judge=lambda row: not seen.append(row))
    return seen


def test_an_agents_span_gives_the_question_and_the_answer():
    [row] = seen_by_a_judge(copy("otel-nested-spans.jsonl", kind="traces"))
    assert (row["question"], row["answer"]) == ("Refund A1.", "It is guaranteed.")
    assert 'refund({"order":"A1"})\ntool: done' in row["conversation"]
    assert "policy text" in str(row["context"])


def test_a_real_otlp_export():
    def is_whole(answer, calls, seconds):
        return calls[0]["arguments"] == {"order": "A1"} and 0 < seconds < 60

    export = ROOT / "tests" / "exports" / "otlp.json"
    columns = {"must_not_call": "'refund'"}
    assert measure(check, export, columns=columns).outcomes == ["fail", "pass"]
    assert check(export, checks=[is_whole]).tally.passed == 2


def test_langchains_real_spans_and_a_failure_that_they_wrap():
    text = (ROOT / "tests" / "exports" / "langchain-spans.jsonl").read_text("utf-8")
    asks = {"expected_tool_calls": "'refund'", "must_contain": "'It is'"}
    assert check(write("a.jsonl", text), columns=asks, tool_match="same")
    for old, new in [('"refunded', '"Error: too late'), ('"success', '"error')]:
        [case] = check(write("a.jsonl", text.replace(old, new)), columns=asks).cases
        assert case.reason.startswith("failed call")


@each_convention
def test_a_trace_may_be_spread_over_batches_and_sent_twice(llm):
    reply = as_otlp([llm("a", [user("Well?")], [said("Yes.")])])
    file = write("a.jsonl", [reply, as_otlp([span("root")]), reply])
    assert measure(check, file, columns=SAYS_YES).by_id == {"t": "pass"}


GOOD = genai_span("root", [user("Well?")], [said("Yes.")], trace="good")
YES = genai_span("a", [user("Well?")], [said("Yes.")])
NO = genai_span("b", [user("Well?")], [said("No.")])
CUT = YES["attributes"] | {"gen_ai.output.messages": '[{"role": "assistant", "par'}
LONG = openinference_span(
    "a", [user("Hi."), said("Hi."), user("Well?")], [said("Yes.")]
)
del LONG["attributes"]["llm.input_messages.0.message.role"]


@pytest.mark.parametrize(
    ("spans", "why"),
    [
        ([YES], "orphan"),
        ([span("root"), YES, span("x", parent="gone")], "orphan"),
        ([span("root"), YES, span("x", parent=None)], "2 root spans"),
        ([span("root"), YES, span("x", "y"), span("y", "x")], "own ancestors"),
        ([span("root"), YES, span("a")], "two different spans"),
        ([span("root"), NO, YES], "two candidates"),
        ([genai_span("root", [user("?")], [said("Yes."), said("No.")])], "two candid"),
        ([span("root")], "no span has a user's message"),
        ([span("root", input__value="Well?")], "no span has a reply"),
        ([span("root"), YES | {"attributes": CUT}], "cut short"),
        ([span("root"), LONG], "lost attributes"),
        ([span("root", input__value="?", output__value="__REDACTED__")], "capture"),
        ([span("root") | {"status": {"status_code": "ERROR"}}, YES], "run failed"),
    ],
)
def test_a_broken_trace_is_that_rows_error_and_says_why(spans, why):
    broken, good = check([*spans, GOOD], columns=SAYS_YES, out="run.json").cases
    assert (broken.outcome, good.outcome) == ("error", "pass") and why in broken.reason
    assert measure(check, "run.json").outcomes == ["error", "pass"]


def test_a_line_that_is_no_span_stops_the_run():
    with pytest.raises(EvalError, match="line 2"):
        check(write("a.jsonl", [GOOD, {"question": "?"}]), columns=SAYS_YES)


@each_convention
def test_the_root_says_what_was_asked_and_answered_amid_the_programs_prompts(llm):
    spans = [
        span("root", input__value="Well?", output__value="Yes."),
        llm("a", [user("From these pages, answer: Well?")], [said("Yes.")]),
        llm("b", [user("Is this safe? Yes.")], [said("safe")]),
    ]
    [row] = seen_by_a_judge(spans)
    assert (row["question"], row["answer"]) == ("Well?", "Yes.")
    assert "From these pages" in row["conversation"]


def test_a_question_that_the_root_repeats_is_no_part_of_the_answer():
    both = json.dumps({"input": "Is it 14 days?", "output": "No."})
    root = span("root", input__value='{"input": "Is it 14 days?"}', output__value=both)
    spans = [root, genai_span("a", [user("Is it 14 days?")], [said("No.")])]
    [row] = seen_by_a_judge(spans)
    assert (row["question"], row["answer"]) == ("Is it 14 days?", "No.")


def test_a_request_that_two_instrumentors_traced_counts_once():
    sides = [user("Go.")], called("refund")[:1]
    spans = [genai_span("root", *sides), openinference_span("a", *sides)]
    assert check(spans, columns={"expected_tool_calls": "'refund'"}, tool_match="same")


def test_a_trace_that_stops_at_a_result_needs_closing_turn_to_pass_on_its_words():
    call = called("refund")[0] | {"content": "Yes, at once."}
    tool = span("b", gen_ai__tool__name="refund", gen_ai__tool__call__result="ok")
    spans = [span("root"), genai_span("a", [user("Go.")], [call]), tool]
    assert measure(check, spans, columns=SAYS_YES).outcomes == ["error"]
    assert check(spans, columns=SAYS_YES, closing_turn=True)


def test_attributes_are_columns_and_a_check_may_be_on_any_span():
    inner = YES | {"attributes": YES["attributes"] | {"eval.must_not_contain": "Yes"}}
    root = span("root", tier="gold", user__id="u7")
    assert measure(check, [root, inner]).outcomes == ["fail"]

    def is_known(answer, tier, who):
        return (tier, who) == ("gold", "u7")

    assert check(
        [root, YES], checks=[is_known], columns={"who": 'attributes."user.id"'}
    )


def test_spans_may_nest_deeper_than_pythons_calls():
    chain = [span(str(n), parent=str(n - 1) if n else "root") for n in range(3000)]
    assert check([span("root"), *chain, YES | {"parent_id": "2999"}], columns=SAYS_YES)


def tau_spans(llm):
    """A span for each request to the model, and one for each run of a tool."""
    for number, run in enumerate(tau_runs()):
        chat, trace = run["traj"][1:], str(number)
        expected = json.dumps(run["info"]["task"]["actions"])
        yield span("root", trace=trace, expected_tool_calls=expected)
        for n, message in enumerate(chat):
            if message["role"] == "assistant":
                yield llm(str(n), chat[:n], [message], trace=trace)
            elif message["role"] == "tool":
                tool = {
                    "tool.name": message["name"],
                    "output.value": message["content"],
                }
                yield span(
                    str(n), trace=trace, openinference__span__kind="TOOL", **tool
                )


@each_convention
def test_the_tau_bench_figures_hold_in_spans(llm):
    check(tau_spans(llm), out="run.json")
    writes = {"tool_match": "same", "ignore_tool": READS}
    ways = [{"tool_match": "ordered"}, {}, writes, writes | {"tool_error": "^Error"}]
    assert [check("run.json", **way).tally.passed for way in ways] == [12, 50, 77, 87]


def test_traces_with_new_ids_pair_with_their_baseline():
    def export(run, reply):
        return [
            genai_span("root", [user(f"Q{n}?")], [said(reply)], trace=f"{run}{n}")
            for n in range(8)
        ]

    check(export("a", "Yes"), columns=SAYS_YES, out="old.json")
    for reply, code in (("Yes", 0), ("No", 1)):
        report = check(export("b", reply), columns=SAYS_YES, baseline="old.json")
        assert report.exit_code == code
