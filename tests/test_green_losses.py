"""Nothing is lost: no file, no paid reply, and no build that waits for ever."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from green import as_told, copy, measure, rows

from evals_lie import LLM, check, compare

from servers import failure, verdict
from support import cli, write

COMMAND = [sys.executable, "-m", "evals_lie"]
HUNG_SECONDS = 60
USERS_FILES = {
    "labels.csv": "id,label,label_note\nr0,pass,An hour of reading\n",
    "data.csv": "question,answer\nReturns?,14 days\n",
    "cases.json": '{"cases": [{"question": "Returns?", "answer": "14 days"}]}',
    "bot.py": "def answer(question):\n    return '14 days'\n",
}


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--out", "labels.csv"),
        ("--out", "recording.jsonl"),
        ("--out", "cases.json"),
        ("--html", "data.csv"),
        ("--html", "run.json"),
        ("--junit", "bot.py"),
        ("--markdown", "labels.csv"),
    ],
)
def test_an_output_does_not_replace_a_file_of_another_kind(model, flag, name):
    model.rule = as_told
    for file, text in USERS_FILES.items():
        write(file, text)
    table = write("rows.jsonl", rows(2))
    check(table, rubric="x", out="run.json", llm=LLM(record="recording.jsonl"))
    before, paid = Path(name).read_bytes(), len(model.requests)

    done = cli("check", table, "--rubric", "x", flag, name)
    assert Path(name).read_bytes() == before
    assert (done.code, len(model.requests)) == (2, paid)


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--out", "r.json"),
        ("--html", "r.html"),
        ("--junit", "r.xml"),
        ("--markdown", "r.md"),
    ],
)
def test_it_replaces_an_empty_file_and_one_of_its_own_kind(flag, name):
    output = write(name, "")
    for word in ("earlier-reply", "later-reply"):
        table = write("rows.jsonl", rows(2, answer=word, question=word))
        assert cli("check", table, flag, output).code == 1
    text = output.read_text("utf-8").replace("\\", "")
    assert "later-reply" in text and "earlier-reply" not in text


def test_the_step_summary_is_appended_to(monkeypatch, tmp_path):
    summary = write(tmp_path / "step_summary_1", "## Lint\n\nAll clean.\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    for path in (summary, summary.name):
        before = summary.read_text("utf-8")
        assert cli("check", write("rows.jsonl", rows(2)), "--markdown", path).code == 0
        after = summary.read_text("utf-8")
        assert after.startswith(before) and len(after) > len(before)


def down(question):
    raise ConnectionError("down")


def test_a_run_of_errors_does_not_leave_the_last_run_to_pass_for_it():
    for name in ("old.json", "new.json"):
        check(rows(10), out=name)
    assert measure(compare, "old.json", "new.json").code == 0
    assert measure(check, rows(10), system=down, out="new.json").code == 2
    assert measure(compare, "old.json", "new.json").code == 2


def test_nor_does_a_run_that_had_to_stop(model):
    model.rule = as_told
    for name in ("old.json", "new.json"):
        check(rows(10), rubric="x", out=name)
    model.says(failure(401))
    table = write("rows.jsonl", rows(10))
    assert cli("check", table, "--rubric", "x", "--out", "new.json").code == 2
    assert measure(compare, "old.json", "new.json").code == 2


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("command", "name"),
    [("check", "SIGHUP"), ("calibrate", "SIGHUP"), ("check", "SIGTERM")],
)
def test_a_closed_terminal_keeps_the_paid_replies(model, command, name):
    waiting = threading.Event()

    def hang(body):
        waiting.set()
        model.closing.wait(HUNG_SECONDS)
        return verdict("pass")

    model.script, model.rule = [verdict("pass")] * 3, hang
    words = command, write("rows.jsonl", rows(6, label="pass")), "--rubric", "x"
    with subprocess.Popen(
        [*COMMAND, *words, "--concurrency", "1"],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # Undo nohup.
    ) as process:
        try:
            assert waiting.wait(HUNG_SECONDS)
            process.send_signal(getattr(signal, name))
            assert process.wait(HUNG_SECONDS) != 0
        finally:
            process.kill()

    [kept] = set(Path().glob("*.jsonl")) - {Path("rows.jsonl")}
    model.rule, model.requests = as_told, []
    assert cli(*words, "--record", kept).code == 0
    assert len(model.requests) == 3


def assert_ends_undecided():
    done = subprocess.run(
        [*COMMAND, "check", "a.csv", "--system", "f:s"],
        env=os.environ | {"LLM_TIMEOUT": "1"},
        capture_output=True,
        text=True,
        timeout=HUNG_SECONDS,
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr


@pytest.mark.parametrize("case", ["timeout-never-exits", "base-exception"])
def test_the_process_ends_with_exit_2(case):
    copy(case)
    assert_ends_undecided()


SYSTEMS = {
    "a pool of its own": """
import time
from concurrent.futures import ThreadPoolExecutor

def s(question):
    return ThreadPoolExecutor().submit(time.sleep, 999).result()
""",
    "a stream that never ends": """
import time

def s(question):
    while True:
        yield "14 days. "
        time.sleep(0.1)
""",
    "pytest's skip": """
import pytest

def s(question):
    pytest.skip("no key")
""",
    "a clean exit": """
import sys

def s(question):
    sys.exit(0)
""",
}


@pytest.mark.parametrize("source", SYSTEMS.values(), ids=SYSTEMS)
def test_whatever_the_system_does(source):
    copy("base-exception")
    write("f.py", source)
    assert_ends_undecided()
