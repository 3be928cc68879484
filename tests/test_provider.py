import _thread
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from evals_lie.errors import CaseError, EvalError
from evals_lie.judge import grade
from evals_lie.llm import LLM
from evals_lie.threads import run_all, within

from servers import Raw, completion, failure, verdict
from support import ROOT, run

STEP = ROOT / "01_judge" / "02_swap.py"
KEY = "sk-or-v1-very-secret-key"
BAD_200S = [
    (Raw({"error": {"code": 502, "message": "upstream down"}}), "upstream down"),
    (Raw({"choices": []}), "empty reply"),
    (completion(None), "empty reply"),
    (completion(verdict("pass"), "error"), "mid-reply"),
    (completion("x", "error", error={"code": 503, "message": "busy"}), "busy"),
    (Raw("  \n "), "did not send JSON"),
    (Raw('{"choices": [{"mess'), "did not send JSON"),
]


@pytest.mark.parametrize(("reply", "message"), BAD_200S)
def test_a_failure_inside_http_200_is_retried_then_an_error(model, reply, message):
    model.says(reply)
    result = grade(LLM(), "?")
    assert (result.outcome, len(model.requests)) == ("error", 3)
    assert message in result.reason

    model.script = [reply, verdict("pass")]
    assert grade(LLM(), "?").passed


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            Raw("<html>Sign in</html>", 200, {"Content-Type": "text/html"}),
            "not send JSON",
        ),
        (Raw({"error": {"code": 403, "message": "flagged"}}), "flagged"),
        (completion(verdict("pass"), "length"), "token limit"),
        (completion(None, "length"), "token limit"),
        (completion("", "content_filter"), "refused"),
        (failure(429, **{"Retry-After": "7200"}), "wait of 7200 s"),
    ],
)
def test_what_a_retry_cannot_mend_is_an_error_at_once(model, reply, message):
    model.says(reply)
    result = grade(LLM(), "?")
    assert (result.outcome, len(model.requests)) == ("error", 1)
    assert message in result.reason


@pytest.mark.parametrize("status", [429, 402])
def test_retry_after_is_honoured_and_visible(model, caplog, status):
    model.script = [
        failure(status, "slow down", **{"Retry-After": "1"}),
        verdict("pass"),
    ]
    assert grade(LLM(), "?").passed
    assert model.times[1] - model.times[0] >= 1
    assert "slow down; trying again in 1.0 s" in caplog.text


@pytest.mark.parametrize(
    ("status", "variable"),
    [(401, "OPENROUTER_API_KEY"), (402, "OPENROUTER_API_KEY"), (404, "JUDGE_MODEL")],
)
def test_what_would_fail_every_case_stops_the_run(model, status, variable):
    model.says(failure(status, f"bad key {KEY}"))
    done = run(STEP, "--concurrency", 2, env={"OPENROUTER_API_KEY": KEY})
    assert done.code == 2
    assert variable in done.err
    assert len(model.requests) <= 2
    assert model.authorization == f"Bearer {KEY}"
    assert KEY not in done.stdout + done.stderr


def test_a_deadline_ends_a_call_that_drips_for_ever(model, monkeypatch):
    monkeypatch.setenv("LLM_TIMEOUT", "0.4")
    model.says(Raw("", drip=True))
    assert "LLM_TIMEOUT" in grade(LLM(), "?").reason


def test_an_endpoint_that_rejects_response_format_still_works(model):
    model.rule = lambda body: (
        failure(400) if "response_format" in body else verdict("pass")
    )
    llm = LLM()
    assert grade(llm, "one").passed
    assert grade(llm, "two").passed
    assert ["response_format" in body for body in model.requests] == [
        True,
        False,
        False,
    ]


def test_one_bad_request_does_not_switch_the_schema_off(model):
    model.script = [failure(400, "too long")] * 2 + [verdict("pass")]
    llm = LLM()
    assert "too long" in grade(llm, "one").reason
    assert grade(llm, "two").passed
    assert "response_format" in model.requests[-1]


def test_a_refused_token_limit_is_sent_under_its_newer_name(model):
    model.script = [
        failure(400, "Unsupported parameter: 'max_tokens'"),
        verdict("pass"),
    ]
    assert grade(LLM(), "?").passed
    assert model.requests[1]["max_completion_tokens"] == 2048


def test_the_system_under_test_is_not_graded_on_its_reasoning(model, monkeypatch):
    monkeypatch.setenv("SYSTEM_MODEL", "bot")
    model.script = ["<think>30 days?</think>14 days", "<think>30 days?</think>"]
    assert LLM().answer("?") == "14 days"
    assert model.requests[0]["model"] == "bot"
    with pytest.raises(CaseError, match="no answer"):
        LLM().answer("?")


def test_a_dead_endpoint_gives_the_remedy():
    with pytest.raises(EvalError, match="Start the server, or check LLM_BASE_URL"):
        grade(LLM(), "?")


@pytest.mark.parametrize(
    ("env", "flags", "words"),
    [
        ({"LLM_BASE_URL": ""}, [], ["OPENROUTER_API_KEY", "--mock", "--replay"]),
        ({"LLM_BASE_URL": "localhost:1/v1"}, [], ["LLM_BASE_URL is not"]),
        ({"LLM_TIMEOUT": "soon"}, [], ["LLM_TIMEOUT"]),
        ({"MOCK_MODE": "maybe"}, [], ["MOCK_MODE", "true or false"]),
        ({"OPENROUTER_API_KEY": "sk\u2026"}, [], ["Paste the key again"]),
        ({}, ["--mock", "--record", "r"], ["only one of"]),
        ({}, ["--mock", "--replay", "r"], ["only one of"]),
        ({}, ["--replay", "missing.jsonl"], ["missing.jsonl"]),
        ({}, ["--concurrency", "0"], ["--concurrency"]),
    ],
)
def test_a_bad_setting_exits_2_with_the_remedy(env, flags, words):
    done = run(STEP, *flags, env=env)
    assert done.code == 2
    assert all(word in done.err for word in words)


def test_a_live_step_names_its_source_tokens_and_cost_and_records_no_key(model):
    model.says(f'{{"reason": "{KEY}", "winner": "1"}}')
    env = {"OPENROUTER_API_KEY": KEY, "MOCK_MODE": "true"}
    done = run(STEP, "--record", "r.jsonl", "--show-prompts", env=env)
    assert "source: live (test-judge)" in done.out
    assert "6 calls, 60 tokens in, 30 out, $0.0060" in done.out
    assert KEY not in done.stdout + Path("r.jsonl").read_text()
    assert "6 replies reused" in run(STEP, "--record", "r.jsonl").out


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_exits_130_while_calls_hang(model):
    called = threading.Event()
    model.rule = lambda body: called.set() or Raw("", drip=True)
    with subprocess.Popen(
        [sys.executable, STEP],
        # A shell's background jobs are born ignoring SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as step:
        assert called.wait(60)
        step.send_signal(signal.SIGINT)
        assert step.wait(60) == 130


@pytest.mark.parametrize(
    "wait_for",
    [lambda call: run_all(call, [0], 2), lambda call: within(60, call)],
    ids=["a run", "one call"],
)
def test_a_ctrl_c_that_wakes_no_thread_is_still_noticed(wait_for):
    release, ended = threading.Event(), threading.Event()

    def hang(*_):
        time.sleep(0.2)  # Let the main thread fall asleep.
        _thread.interrupt_main()  # Marks the signal, and interrupts no wait.
        release.wait(20)
        ended.set()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            wait_for(hang)
        assert not ended.is_set()
    finally:
        signal.signal(signal.SIGINT, before)
        release.set()
