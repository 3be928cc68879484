"""Ordinary provider faults: a long run finishes, or stops and says why."""

import asyncio
import re
import shlex
import sqlite3
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from evals_lie import LLM, EvalError, check
from evals_lie.judge import grade
from evals_lie.llm import patience

from servers import Raw, completion, failure, verdict
from support import cli, write

PASS = verdict("pass")


def rows(count):
    return [{"question": f"q{n}", "answer": f"a{n}"} for n in range(count)]


@pytest.mark.parametrize("header", [None, "Retry-After", "X-RateLimit-Reset"])
def test_a_rate_limit_loses_no_case_and_gets_one_note(model, caplog, header):
    admitted, lock = [], threading.Lock()

    def twenty_a_second(body):
        with lock:
            now = time.time()
            if len(admitted) < 20 or now - admitted[-20] >= 1:
                admitted.append(now)
                return PASS
        value = "1" if header == "Retry-After" else f"{(admitted[-20] + 1) * 1000:.0f}"
        return failure(429, "slow down", **({header: value} if header else {}))

    model.rule = twenty_a_second
    assert check(rows(70), rubric="ok?").tally.passed == 70
    assert len(model.requests) < 140 and caplog.text.count("slow down") == 1


def test_the_reset_time_is_honoured(model):
    reset = time.time() + 3
    model.script = [failure(429, **{"X-RateLimit-Reset": f"{reset * 1000:.0f}"})]
    model.says(PASS)
    assert grade(LLM(), "?").passed and time.time() >= reset - 0.01


def test_a_short_outage_loses_no_case(model, monkeypatch):
    monkeypatch.setattr(patience, "OUTAGE_SECONDS", 45)
    model.script = [PASS] * 10 + [failure(503)] * 10
    model.says(PASS)
    assert check(rows(30), rubric="ok?").tally.passed == 30


def test_one_row_that_always_fails_is_one_error(model):
    model.by_prompt(lambda prompt: failure(500) if "q3\n" in prompt else PASS)
    tally = check(rows(30), rubric="ok?").tally
    assert (tally.passed, tally.errors) == (29, 1)


@pytest.mark.parametrize("fault", [failure(503), Raw("", drip=True)])
def test_a_server_that_is_gone_for_good_stops_the_run(model, monkeypatch, fault):
    monkeypatch.setenv("LLM_TIMEOUT", "2")
    model.script = [PASS] * 20
    model.says(fault)
    with pytest.raises(EvalError, match="stopped answering"):
        check(rows(1000), rubric="ok?")
    assert len(model.requests) < 100


def test_a_run_that_stops_saves_its_replies_and_says_how_to_resume(model):
    model.script = [PASS] * 5 + [failure(402, "no credit")]
    model.says(PASS)
    done = cli(
        "check", write("a.jsonl", rows(8)), "--rubric", "is it ok?", "--concurrency", 1
    )
    [command] = re.findall("^evals-lie (.*)", done.stderr, re.M)
    assert done.code == 2 and "Saved 5 replies" in done.err
    assert cli(*shlex.split(command)).code == 0
    assert len(model.requests) == 5 + 1 + 3
    cli("check", "a.jsonl", "--rubric", "is it ok?")
    assert len(model.requests) == 9 + 8 and len(list(Path().glob("resume*"))) == 1


@pytest.mark.parametrize(
    ("status", "error", "remedy"),
    [
        (429, {"message": "Over quota", "code": "insufficient_quota"}, "Add credit"),
        (400, {"message": "Your credit balance is too low"}, "Add credit"),
        (403, {"message": "Key limit exceeded"}, "Add credit"),
        (400, {"message": "API key not valid."}, "Check LLM_API_KEY"),
        (
            403,
            {"message": "No", "availability": {"code": "region_restricted"}},
            "region",
        ),
    ],
)
@pytest.mark.parametrize("wrap", [dict, lambda body: [body]])
def test_no_credit_or_a_bad_key_stops_at_once(
    model, monkeypatch, status, error, remedy, wrap
):
    monkeypatch.setenv("LLM_API_KEY", "sk-new")
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-old")
    model.says(Raw(wrap({"error": error}), status))
    with pytest.raises(EvalError, match=remedy):
        check(rows(50), rubric="ok?", llm=LLM(concurrency=1))
    assert (len(model.requests), model.authorization) == (1, "Bearer sk-new")


def test_one_404_in_a_healthy_run_is_one_error(model):
    model.script = [PASS, failure(404), PASS]
    report = check(rows(3), rubric="ok?", llm=LLM(concurrency=1))
    assert [case.outcome for case in report.cases] == ["pass", "error", "pass"]


def test_any_optional_parameter_that_a_400_names_is_left_out(model):
    refusal = failure(400, "`temperature` is deprecated for this model.")
    model.rule = lambda body: refusal if "temperature" in body else PASS
    assert check(rows(3), rubric="ok?", llm=LLM(concurrency=1))
    assert len(model.requests) == 4 and "response_format" in model.requests[-1]


def test_content_in_parts_is_read(model):
    draft = {
        "type": "thinking",
        "thinking": [{"type": "text", "text": verdict("fail")}],
    }
    model.says(completion([draft, {"type": "text", "text": PASS}]))
    assert grade(LLM(), "?").passed and len(model.requests) == 1


@pytest.mark.parametrize(
    ("prompt", "counted", "whole"),
    [
        ("word " * 6000, lambda n: min(n, 4096), False),
        ("word " * 4200, lambda n: min(n, 4096), False),
        ("word " * 6000, lambda n: min(n, 3333), False),
        ("word " * 4096, lambda n: n, True),
        ("word " * 3000, lambda n: 40, True),  # All but 40 were cached.
        ("слово " * 900, lambda n: 3 * n + 1, True),
    ],
    ids=range(6),
)
def test_a_prompt_that_lost_its_start_is_an_error(model, prompt, counted, whole):
    def ollama(body):
        reply = completion(PASS)
        words = len(body["messages"][0]["content"].split())
        reply.body["usage"]["prompt_tokens"] = counted(words)
        return reply

    model.rule = ollama
    result = grade(LLM(), prompt)
    assert result.passed == whole == ("OLLAMA_CONTEXT_LENGTH" not in result.reason)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks5://127.0.0.1:{}"),
        ("HTTP_PROXY", "http://127.0.0.1:{}"),
        ("SSL_CERT_FILE", "missing.pem"),
    ],
)
def test_a_bad_proxy_or_certificate_is_named(model, monkeypatch, dead_url, name, value):
    for old in ("no_proxy", "all_proxy", "http_proxy"):
        monkeypatch.delenv(old, raising=False)
        monkeypatch.delenv(old.upper(), raising=False)
    monkeypatch.setenv(name, value.format(dead_url.rpartition(":")[2]))
    with pytest.raises(EvalError, match=name):
        grade(LLM(), "?")


def test_openais_own_settings_go_to_no_other_provider(model, monkeypatch):
    for name in ("ORG_ID", "PROJECT_ID", "API_KEY", "ADMIN_KEY"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Team: private\nAuthorization: private"
    )
    model.says(PASS)
    assert grade(LLM(), "?").passed
    assert "private" not in str(model.headers) and model.authorization == "Bearer none"


CASES = [{"question": str(n), "must_contain": "ok"} for n in range(4)]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_an_async_system_is_awaited_on_one_loop(concurrency):
    limit, loops = asyncio.Semaphore(1), set()

    async def bot(question):
        async with limit:
            loops.add(asyncio.get_running_loop())
            return await asyncio.sleep(0.01, "ok")

    assert (
        check(CASES, system=bot, llm=LLM(concurrency=concurrency)) and len(loops) == 1
    )


async def exits_later():
    sys.exit(0)


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize(
    "fault", [lambda: time.sleep(60), sys.exit, lambda: asyncio.sleep(60), exits_later]
)
def test_a_system_that_hangs_or_exits_is_one_error(monkeypatch, fault, concurrency):
    monkeypatch.setenv("LLM_TIMEOUT", "1")

    def bot(question):
        return fault() if question == "0" else asyncio.sleep(0, "ok")

    report = check(CASES, system=bot, llm=LLM(concurrency=concurrency))
    assert [case.outcome for case in report.cases] == ["error"] + ["pass"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and alarms")
def test_with_one_worker_the_system_stays_on_its_own_thread():
    db = sqlite3.connect(":memory:")
    assert check(
        CASES,
        system=lambda _: db.execute("select 'ok'").fetchone()[0],
        llm=LLM(concurrency=1),
    )
    db.close()


@pytest.mark.skipif(sys.platform != "linux", reason="uses /dev/full and ulimit")
@pytest.mark.parametrize(
    ("shell", "count", "cause"),
    [("{} >/dev/full", 1, "No space"), ("ulimit -d 120000; {}", 400_000, "memory")],
)
def test_a_full_disk_or_no_memory_is_one_line(shell, count, cause):
    write("a.csv", "question,answer,must_contain\n" + "which?,this one,this\n" * count)
    command = shell.format(f"{sys.executable} -m evals_lie check a.csv")
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert done.returncode == 2 and cause in done.stderr
    assert len(done.stderr.splitlines()) == 1
