"""A user's function: its streams, its faults, its thread and its deadline."""

import asyncio
import itertools
import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evals_lie.calling import Stream, call, load
from evals_lie.errors import CaseError, EvalError
from evals_lie.threads import within

from servers import verdict
from support import cli, write


@pytest.fixture(params=["alarm", "no alarm", "worker"])
def ask(request, monkeypatch):
    if request.param == "no alarm":  # As on Windows.
        monkeypatch.delattr(signal, "setitimer", raising=False)

    def asked(work, seconds=30):
        if request.param == "worker":
            return within(60, lambda: call(work, "it", seconds))
        return call(work, "it", seconds)

    return asked


def pieces():
    yield from "ab"


async def async_pieces():
    for piece in "ab":
        yield await asyncio.sleep(0, piece)


@pytest.mark.parametrize("awaited", [False, True])
@pytest.mark.parametrize("work", [pieces, async_pieces, lambda: iter("ab")])
def test_a_stream_is_read_to_its_end(ask, work, awaited):
    value = ask((lambda: asyncio.sleep(0, work())) if awaited else work)
    assert isinstance(value, Stream) and value == ["a", "b"]


@pytest.mark.parametrize("value", ["ab", ["a"], ("a", ["b"]), {"a": 1}, None])
def test_any_other_value_comes_back_as_it_is(ask, value):
    assert ask(lambda: value) is value


class Skipped(BaseException):
    pass


def raisers(error):
    def plain():
        raise error

    def streaming():
        yield "a"
        plain()

    async def awaited():
        plain()

    async def both():
        yield "a"
        plain()

    return plain, streaming, awaited, both


@pytest.mark.parametrize("kind", [ValueError, TimeoutError, SystemExit, Skipped])
def test_any_fault_is_one_cases_error(ask, kind):
    for work in raisers(kind("no key")):
        with pytest.raises(CaseError, match=f"^it raised {kind.__name__}: no key$"):
            ask(work)


@pytest.mark.parametrize("kind", [EvalError, AssertionError, KeyboardInterrupt])
def test_what_the_caller_must_see_comes_through(ask, kind):
    for work in raisers(kind("stop")):
        with pytest.raises(kind):
            ask(work)


def drips():
    while True:
        yield time.sleep(0.01)


async def drips_async():
    while True:
        yield await asyncio.sleep(0.01)


@pytest.mark.parametrize("work", [drips, drips_async, lambda: time.sleep(60)])
def test_one_deadline_covers_the_whole_answer(ask, work):
    with pytest.raises(CaseError, match="timed out"):
        ask(work, 0.1)


def test_an_endless_stream_does_not_fill_the_memory():
    with pytest.raises(CaseError, match="1,000,000 pieces"):
        call(itertools.count, "it", 60)


def test_a_pool_that_waits_for_its_hung_worker_times_out():
    release = threading.Event()

    def work():
        with ThreadPoolExecutor() as pool:
            return pool.submit(release.wait, 600).result()

    with pytest.raises(CaseError, match="timed out"):
        call(work, "it", 0.1)
    release.set()


def test_without_an_alarm_a_database_handle_still_works(monkeypatch):
    monkeypatch.delattr(signal, "setitimer", raising=False)
    db = sqlite3.connect(":memory:")
    assert call(lambda: db.execute("select 1").fetchone(), "it", 30) == (1,)
    db.close()


def test_a_file_may_have_any_name(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("bots/01-my-bot.py", "class Bot:\n    ask = str.upper")
    assert load("bots/01-my-bot.py:Bot.ask", "--system")("a") == "A"
    with pytest.raises(EvalError, match="cannot be loaded"):
        load("bots/01-my-bot.py:missing", "--system")


@pytest.mark.parametrize(
    "code",
    [
        "async def s(q): await asyncio.to_thread(time.sleep, 999)",
        "def s(q): futures.ThreadPoolExecutor().submit(time.sleep, 999).result()",
        "def s(q): raise GeneratorExit",
    ],
)
def test_the_process_ends_after_a_fault(code):
    write("f.py", f"import asyncio, time\nfrom concurrent import futures\n{code}")
    rows = write("a.csv", "question,must_contain\nq,14 days\n")
    assert cli("check", rows, "--system", "f:s", env={"LLM_TIMEOUT": "0.2"}).code == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGHUP")
def test_closing_the_terminal_keeps_the_paid_replies(model):
    waiting = threading.Event()

    def hang(_):
        waiting.set()
        model.closing.wait()
        return ""

    model.script, model.rule = [verdict("pass")] * 2, hang
    rows = write("a.jsonl", [{"question": "q", "answer": f"a{n}"} for n in range(4)])
    flags = ["--rubric", "ok?", "--concurrency", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "evals_lie", "check", rows, *flags],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        assert waiting.wait(120)
        process.stderr.close()
        process.send_signal(signal.SIGHUP)
    saved = Path("resume-1.jsonl").read_text().splitlines()
    assert [json.loads(line)["reply"] for line in saved] == [verdict("pass")] * 2
    assert process.returncode != 0
