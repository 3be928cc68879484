"""--local and --model, against a loopback server that answers as Ollama does."""

import threading
import time

import pytest

from evals_lie import LLM, EvalError, check
from evals_lie.judge import grade

from servers import Raw, verdict
from support import RECORDING, ROOT, cli, run, write

STEP = ROOT / "01_judge" / "06_dataset.py"
ROWS = [{"question": f"q{n}", "answer": "a"} for n in range(6)]


@pytest.fixture
def ollama(model, monkeypatch, dead_url):
    monkeypatch.setenv("OLLAMA_HOST", model.url.removeprefix("http://"))
    monkeypatch.setenv("LLM_BASE_URL", dead_url)
    return model


def test_local_wins_over_the_settings_and_sends_no_key(ollama):
    env = {"MOCK_MODE": "true", "OPENROUTER_API_KEY": "sk-mine", "SYSTEM_MODEL": "x"}
    done = run(STEP, "--local", "tiny:1b", env=env)
    assert done.code == 0 and "source: live (tiny:1b)" in done.out
    assert {body["model"] for body in ollama.requests} == {"tiny:1b"}
    assert "sk-mine" not in ollama.authorization


def test_local_makes_one_call_at_a_time(ollama):
    busy, overlapped = threading.Lock(), []

    def slow(body):
        overlapped.append(busy.locked())
        with busy:
            time.sleep(0.02)
        return verdict("pass")

    ollama.rule = slow
    assert check(ROWS, rubric="ok?", llm=LLM(local="tiny"))
    assert overlapped == [False] * 6


@pytest.mark.parametrize("form", [":{}", "0.0.0.0:{}", "http://127.0.0.1:{}/"])
def test_ollama_host_is_read_as_ollama_reads_it(ollama, monkeypatch, form):
    monkeypatch.setenv("OLLAMA_HOST", form.format(ollama.server_port))
    ollama.says(verdict("pass"))
    assert grade(LLM(local="tiny"), "?").passed


def test_what_is_missing_comes_with_the_command_that_gets_it(ollama, dead_url):
    ollama.says(Raw({"error": {"message": 'model "tiny" not found'}}, 404))
    command = ["check", write("a.jsonl", ROWS), "--rubric", "ok?", "--local", "tiny"]
    done = cli(*command)
    assert done.code == 2 and "ollama pull tiny" in done.err
    done = cli(*command, env={"OLLAMA_HOST": dead_url})
    assert done.code == 2 and "ollama serve" in done.err


def test_model_swaps_the_judge_and_not_the_bot(model):
    assert "judge other, system test-judge" in run(STEP, "--model", "other").out
    used = {("response_format" in body, body["model"]) for body in model.requests}
    assert used == {(True, "other"), (False, "test-judge")}


@pytest.mark.parametrize(
    "options",
    [
        {"mock": True, "local": "tiny"},
        {"replay": RECORDING, "local": "tiny"},
        {"mock": True, "model": "other"},
        {"replay": RECORDING, "model": "other"},
        {"local": ""},
    ],
)
def test_a_choice_of_model_is_never_ignored(options):
    with pytest.raises(EvalError, match=r"--local|--model"):
        LLM(**options).describe()
