"""What particular providers send, replayed from a loopback server."""

import pytest

from evals_lie import LLM
from evals_lie.errors import CaseError, EvalError
from evals_lie.judge import grade
from evals_lie.settings import Settings

from servers import Raw, completion, failure, verdict

PASS = verdict("pass")


def counting(tokens):
    reply = completion(PASS)
    reply.body["usage"]["prompt_tokens"] = tokens
    return reply


@pytest.mark.parametrize("prompt", ["word " * 9000, "字" * 9000], ids=["en", "zh"])
@pytest.mark.parametrize("kept", [1026, 1027, 2050, 4098, 5002])
def test_a_prompt_cut_to_half_the_context_is_an_error(model, prompt, kept):
    model.says(counting(kept))
    assert "OLLAMA_CONTEXT_LENGTH" in grade(LLM(), prompt).reason


@pytest.mark.parametrize("lowest", [3, 16, 100])
def test_a_floor_on_the_token_limit_costs_no_verdict(model, lowest):
    def provider(body):
        name = next((name for name in body if name.startswith("max_")), None)
        if name and body[name] < lowest:
            return failure(400, f"{name} must be at least {lowest}")
        return counting(len(body["messages"][0]["content"].split()))

    model.rule, llm = provider, LLM()
    assert grade(llm, "word " * 1024).passed
    assert grade(llm, "?").passed and model.requests[-1]["max_tokens"] == 2048


@pytest.mark.parametrize(("words", "outcome"), [(900, "pass"), (5000, "error")])
def test_if_the_second_count_fails_the_first_decides(model, words, outcome):
    model.script = [counting(1024), failure(403)]
    assert grade(LLM(), "word " * words).outcome == outcome


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ({"content": "", "reasoning_content": PASS}, "pass"),
        ({"content": None, "reasoning": f"\n{PASS}\n"}, "pass"),
        ({"content": verdict("fail"), "reasoning_content": PASS}, "fail"),
        ({"content": "", "reasoning_content": f"Perhaps {PASS}, but"}, "error"),
    ],
)
def test_json_that_was_filed_as_reasoning_is_read(model, message, outcome):
    model.says(Raw({"choices": [{"message": message, "finish_reason": "stop"}]}))
    assert grade(LLM(), "?").outcome == outcome


@pytest.mark.parametrize(
    ("finish", "problem"),
    [
        ("model_length", "cut off"),
        ("MAX_TOKENS", "cut off"),
        ("abort", "mid-reply"),
        ("aborted", "mid-reply"),
        ("insufficient_system_resource", "mid-reply"),
        ("content_filter: PROHIBITED_CONTENT", "refused"),
        ("content_filter: RECITATION", "refused"),
    ],
)
def test_an_unfinished_reply_is_no_answer(model, finish, problem):
    model.says(completion("Yes, you can", finish))
    with pytest.raises(CaseError, match=problem):
        LLM().answer("?")


@pytest.mark.parametrize("finish", [None, "eos", "end_turn", "STOP"])
def test_other_words_for_a_finished_reply_are_taken(model, finish):
    model.says(completion("Yes.", finish))
    assert LLM().answer("?") == "Yes."


def test_a_verdict_inside_a_thought_is_not_the_judges(model):
    model.says(f"<thought>{PASS}</thought>{verdict('fail')}")
    assert grade(LLM(), "?").failed


@pytest.mark.parametrize("coarse", [{}, {"Retry-After": "9999"}])
def test_a_wait_in_milliseconds_is_honoured(model, caplog, coarse):
    model.script = [failure(429, **{"retry-after-ms": "400"}, **coarse), PASS]
    assert grade(LLM(), "?").passed
    assert model.times[1] - model.times[0] >= 0.4 and "in 0.4 s" in caplog.text


@pytest.mark.parametrize(
    ("good_rows_before", "message"),
    [
        (0, "max_tokens is too large: the context length is 4096"),
        (0, "The prompt was flagged"),
        (1, "Bad request"),
        (1, "Invalid temperature for this input"),
    ],
)
def test_one_rows_400_leaves_the_other_rows_parameters(
    model, good_rows_before, message
):
    model.script = [PASS] * good_rows_before + [failure(400, message)]
    model.says(PASS)
    llm = LLM()
    assert all(grade(llm, "?") for _ in range(good_rows_before + 2))
    first, *_, retried, last = model.requests
    assert retried != first == last


def routing_error(status, **more):
    return Raw({"error": {"code": status, "message": "Provider error", **more}}, status)


def test_a_404_is_tried_again_only_if_the_router_says_so(model):
    model.script = [routing_error(404, availability={"retryable": True}), PASS]
    assert grade(LLM(), "?").passed
    model.says(routing_error(404, availability={"retryable": False}))
    with pytest.raises(EvalError, match="JUDGE_MODEL"):
        grade(LLM(), "?")


@pytest.mark.parametrize(
    "kind", ["context_length_exceeded", "string_too_long", "invalid_prompt", "refusal"]
)
def test_a_typed_error_of_one_row_leaves_the_parameters(model, kind):
    model.script = [routing_error(400, metadata={"error_type": kind}), PASS, PASS]
    llm = LLM()
    assert grade(llm, "?") and grade(llm, "?")
    assert model.requests[0] == model.requests[-1]


def test_empty_and_aborted_replies_are_in_the_cost(model):
    broken = completion("Half", "error", error={"code": 502, "message": "Gone"})
    model.script = [completion(""), broken, PASS]
    llm = LLM()
    assert grade(llm, "?").passed
    assert (llm.usage.calls, llm.usage.tokens_in) == (3, 30)
    assert llm.usage.cost == pytest.approx(0.003)


@pytest.mark.parametrize(("own_key", "cost"), [(True, 0.021), (False, 0.001)])
def test_with_your_own_provider_key_its_price_is_added(model, own_key, cost):
    reply = completion(PASS)
    details = {"upstream_inference_cost": 0.02}
    reply.body["usage"] |= {"is_byok": own_key, "cost_details": details}
    model.says(reply)
    llm = LLM()
    assert grade(llm, "?") and llm.usage.cost == pytest.approx(cost)


def test_a_reply_that_ollama_gave_up_on_is_no_answer(model):
    older = completion("Yes yes yes", None)
    older.body["system_fingerprint"] = "fp_ollama"
    newer = failure(500, "prediction aborted, token repeat limit reached")
    for reply in (older, newer):
        model.says(reply)
        with pytest.raises(CaseError, match=r"mid-reply|aborted"):
            LLM().answer("?")
    assert len(model.requests) == 6


def test_only_openrouter_is_told_not_to_cut_the_prompt(model, monkeypatch):
    model.says(PASS)
    grade(LLM(), "?")
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-old")
    grade(LLM(), "?")
    assert [body.get("plugins") for body in model.requests] == [
        None,
        [{"id": "context-compression", "enabled": False}],
    ]
    model.script = [failure(400, "Unrecognized request argument: plugins")]
    assert grade(LLM(), "?").passed and model.requests[-1] == model.requests[0]


def test_an_azure_deployments_address_is_given_the_one_that_works():
    old = "https://shop.example/openai/deployments/judge?api-version=2024-10-21"
    with pytest.raises(EvalError, match=r"https://shop\.example/openai/v1 instead"):
        Settings().replacing(LLM_BASE_URL=old).url("LLM_BASE_URL")


def test_a_chat_is_sent_whole_and_has_a_key_of_its_own(model):
    model.says("Yes.")
    ask = {"role": "user", "content": "?"}
    chat = [{"role": "system", "content": "Be brief."}, ask]
    llm = LLM(record="r.jsonl")
    assert not llm.was_opened
    for prompt in (chat, "?", [ask]):
        llm.answer(prompt)
    assert [body["messages"] for body in model.requests] == [chat, [ask]]
    assert llm.was_opened and LLM(replay="r.jsonl").answer(chat) == "Yes."
