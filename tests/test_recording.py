from pathlib import Path

import pytest

from evals_lie.errors import EvalError
from evals_lie.judge import grade
from evals_lie.llm import LLM

from servers import completion, failure, verdict
from support import RECORDING, cli_json, write

FILE = Path("r.jsonl")


@pytest.fixture(autouse=True)
def passing(model):
    model.says(verdict("pass"))


def test_resume_pays_only_for_what_is_missing(model):
    grade(LLM(record=FILE), "one")
    llm = LLM(record=FILE)
    for prompt, repeat in [("one", 0), ("one", 1), ("two", 0)]:
        assert grade(llm, prompt, repeat).passed
    assert (llm.usage.reused, llm.usage.calls, len(model.requests)) == (1, 2, 3)


def test_another_model_reuses_nothing(model, monkeypatch):
    grade(LLM(record=FILE), "one")
    monkeypatch.setenv("JUDGE_MODEL", "other")
    model.says(verdict("fail"))
    assert grade(LLM(record=FILE), "one").failed

    monkeypatch.setenv("JUDGE_MODEL", "")
    assert LLM(replay=FILE).describe() == "replay (other)"
    monkeypatch.setenv("JUDGE_MODEL", "test-judge")
    assert grade(LLM(replay=FILE), "one").passed


@pytest.mark.parametrize("bad", [failure(403), "Hmm.", completion("{", "length")])
def test_a_failure_is_not_stored_and_is_asked_again(model, bad):
    model.script = [bad]
    assert grade(LLM(record=FILE), "one").outcome == "error"
    assert FILE.read_text() == ""
    assert grade(LLM(record=FILE), "one").passed


@pytest.mark.parametrize("kept", [1, 5, 60, -3])
def test_a_kill_in_mid_write_loses_only_that_line(model, kept):
    for prompt in ("one", "two"):
        grade(LLM(record=FILE), prompt)
    first, second = FILE.read_bytes().splitlines(keepends=True)
    FILE.write_bytes(first + second[:kept])

    llm = LLM(record=FILE)
    assert all(grade(llm, prompt).passed for prompt in ("one", "two"))
    assert (llm.usage.reused, llm.usage.calls) == (1, 1)
    assert all(grade(LLM(replay=FILE), prompt).passed for prompt in ("one", "two"))


def test_replay_needs_no_settings_and_never_falls_back(model, monkeypatch):
    grade(LLM(record=FILE), "one")
    monkeypatch.setenv("LLM_BASE_URL", "nonsense")
    monkeypatch.setenv("MOCK_MODE", "true")
    assert grade(LLM(replay=FILE), "one").passed
    assert "not in the recording" in grade(LLM(replay=FILE), "two").reason
    assert len(model.requests) == 1


def test_twin_requests_share_one_reply(model):
    llm = LLM(record=FILE)
    llm.map(lambda prompt: grade(llm, prompt), ["same"] * 8)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    "text", ["id,answer\n", '{"question": "?"}\n', "{\n}\n", '{"format": 2, "cases": [']
)
def test_recording_never_appends_to_some_other_file(text):
    write(FILE, text)
    with pytest.raises(EvalError, match="line 1 is not a recorded reply"):
        LLM(record=FILE).open()
    assert FILE.read_text() == text


def test_a_newer_format_is_refused():
    with pytest.raises(EvalError, match="Upgrade"):
        LLM(replay=write(FILE, [{"format": 2}])).open()


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("check examples/answers.csv --rubric @examples/rubric.txt", "errors"),
        ("blame examples/questions.csv --docs sample_docs", "unknown"),
        ("audit examples/pairs.csv", "failed_calls"),
    ],
)
def test_format_1_recordings_of_the_commands_still_replay(course, command, missing):
    _, found = cli_json(*command.split(), "--replay", RECORDING)
    assert (found["source"], found[missing]) == ("replay", 0)
