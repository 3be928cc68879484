"""The lessons on agents: what each step and each "try this" promises."""

import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from support import ROOT, edit, load, run

GRANITE = ["--replay", str(ROOT / "recordings" / "granite.jsonl")]
both_sources = pytest.mark.parametrize(
    "source", [["--mock"], GRANITE], ids=["mock", "granite"]
)


@pytest.fixture
def step(course, monkeypatch, capsys):
    """Runs a step of the copy in this process, and gives its words."""

    def play(number, source):
        [script] = Path("05_agent").resolve().glob(f"{number:02}_*.py")
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr(sys, "argv", [str(script), *source])
            patch.setattr(sys, "dont_write_bytecode", True)
            patch.syspath_prepend(script.parent)
            try:
                runpy.run_path(str(script), run_name="__main__")
            finally:
                for sibling in script.parent.glob("[a-z]*.py"):
                    sys.modules.pop(sibling.stem, None)
        out = capsys.readouterr().out
        assert ended.value.code == 0 and len(out.splitlines()) <= 24
        return " ".join(out.split())

    return play


def numbers(pattern, text):
    return tuple(map(int, re.search(pattern, text).groups()))


@both_sources
def test_the_folder_runs_whole_and_names_its_source(source):
    done = run(ROOT / "05_agent", *source)
    assert done.code == 0 and "ERROR" not in done.out
    label = "No model chose them" if source == ["--mock"] else "replay (granite)"
    assert done.out.count(label) == 5


def test_words_pass_where_calls_fail_and_stricter_words_do_not_help(step):
    lie = "reply: I have refunded order A1."
    assert lie in step(1, ["--mock"])
    edit("05_agent/tasks.toml", 'must_say = "refund"', 'must_say = "refunded"')
    out = step(1, ["--mock"])
    assert lie in out and "The words passed 3 of 20 runs that lack a call" in out


def test_granite_did_what_the_readme_says(step):
    out = " ".join(step(number, GRANITE) for number in range(1, 6))
    for figure in (
        "right calls 20 of 20 Every needed call was made",
        "fails 16 of the 24 good runs",
        "too-late 0",
        "1 75% 75%",
        "4 88% 50%",
        '8 of 32 runs failed, 7 on "tool choice"',
    ):
        assert figure in out
    lesson = load("05_agent/04_every_time.py")
    runs = lesson["all_runs"](lesson["LLM"](replay=GRANITE[1]))
    [lie] = [run for run in runs if "The address has been updated" in str(run.reply)]
    assert lie.results[-1].startswith("Error") and lesson["passes"](lie)


@both_sources
def test_the_path_fails_good_runs_and_fewer_once_look_ups_are_ignored(step, source):
    rejected = r"fails (\d+) of the (\d+) good"
    before, good = numbers(rejected, step(2, source))
    edit(
        "05_agent/02_path_or_outcome.py", "list[str] = []", 'list[str] = ["get_order"]'
    )
    after, still_good = numbers(rejected, step(2, source))
    assert after < before and good == still_good


@both_sources
def test_doing_nothing_passes_and_so_does_a_list_of_words(step, source):
    free = r"passes (\d) of 8 tasks on the outcome alone, and (\d)"
    assert numbers(free, step(3, source)) == (3, 0)
    edit(
        "05_agent/03_do_nothing.py",
        "Thank you for your message.",
        "Shipped. Friday. 14 days.",
    )
    assert numbers(free, step(3, source)) == (3, 3)


@both_sources
def test_the_two_figures_part_as_k_grows_and_one_trial_hides_it(step, source):
    def figures():
        rows = re.findall(r" \d (\d+)% (\d+)%", step(4, source))
        return [tuple(map(int, row)) for row in rows]

    first, *_, last = figures()
    assert last[1] < first[1] == first[0] < last[0]
    edit("05_agent/system.py", "TRIALS = 4", "TRIALS = 1")
    [(any_try, every_try)] = figures()
    assert any_try == every_try


@both_sources
def test_every_failure_is_blamed_and_the_step_limit_is_one(step, source):
    out = step(5, source)
    kinds = "tool choice|arguments|ignored error|final reply|step limit"
    blamed = sum(map(int, re.findall(rf"(?:{kinds}) (\d+) [A-Z]", out)))
    assert (blamed,) == numbers(r"(\d+) of 32 runs failed", out)
    edit("05_agent/system.py", "MAX_STEPS = 5", "MAX_STEPS = 1")
    [limit] = numbers(r'32 of 32 runs failed, (\d+) on "step limit"', step(5, source))
    assert limit > 16


@pytest.mark.parametrize(
    ("task", "trial", "blame"),
    [
        ("refund", 2, (2, "tool choice")),
        ("too-late", 1, (1, "tool choice")),
        ("address", 1, (1, "arguments")),
        ("shipped", 2, (2, "ignored error")),
        ("where", 2, (2, "final reply")),
        ("not-wanted", 2, (6, "step limit")),
    ],
)
def test_each_scripted_fault_is_blamed_on_its_own_step(task, trial, blame):
    lesson = load("05_agent/05_first_wrong_step.py")
    runs = lesson["all_runs"](lesson["LLM"](mock=True))
    [found] = [r for r in runs if (r.task.id, r.trial) == (task, trial)]
    assert not lesson["passes"](found) and lesson["first_wrong_step"](found) == blame


@both_sources
def test_a_new_task_is_an_error_offline_and_the_others_still_run(step, source):
    with Path("05_agent/tasks.toml").open("a") as file:
        file.write('[[tasks]]\nid = "new"\nrequest = "Hi"\ncalls = []\n')
        file.write('changes = {}\nmust_say = ""\n')
    out = step(4, source)
    assert "ERROR x4" in out and "new 0" in out and "Of 9 tasks" in out


def test_a_live_model_gets_each_result_and_a_bad_call_is_no_crash(model):
    bad = {"name": "refund", "arguments": {"id": "A1"}}
    model.script = [json.dumps(bad), "Sorry."]
    lesson = load("05_agent/system.py")
    found = lesson["run_agent"](lesson["LLM"](), lesson["tasks"]()[0], 0)
    assert (found.calls, found.reply) == ([bad], "Sorry.")
    assert "Result: Error: wrong arguments" in model.prompts[1]


def test_step_1_does_not_say_that_every_call_was_made_when_some_were_not(course):
    edit("05_agent/checker.py", "run.task.must_say.lower() in", '"no such words" in')
    said = run("05_agent/01_said_or_did.py", "--mock").out
    assert "Some runs lack a needed call" in said and "Every needed" not in said


def test_step_1_does_not_blame_the_agent_for_runs_that_were_not_recorded(course):
    edit("05_agent/system.py", "TRIALS = 4", "TRIALS = 8")
    said = run("05_agent/01_said_or_did.py", "--replay", "recordings/granite.jsonl").out
    assert "no fault of the agent" in said and "Some runs lack" not in said


@pytest.mark.parametrize(
    "fields", ["must_say = 14\nchanges = {}", 'must_say = ""\nchanges = {Z9 = {}}']
)
def test_a_task_that_cannot_be_checked_is_named(course, fields):
    with (course / "05_agent/tasks.toml").open("a") as file:
        file.write(f'\n[[tasks]]\nid = "new"\nrequest = "?"\ncalls = []\n{fields}\n')
    done = run("05_agent/02_path_or_outcome.py", "--mock")
    assert done.code == 2 and "In tasks.toml" in done.stderr


@both_sources
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("agent.txt", "Your actions:", "Look an order up first. Your actions:"),
        ("action.json", '"title": "', '"title": "My'),
    ],
)
def test_an_edited_prompt_is_declined_offline(course, source, file, old, new):
    edit(f"05_agent/prompts/{file}", old, new)
    done = run("05_agent/04_every_time.py", *source)
    assert done.code == 2 and "--local MODEL" in done.err and "%" not in done.out


@both_sources
def test_a_reworded_request_does_not_get_the_old_runs(step, source):
    edit("05_agent/tasks.toml", "Please refund order A1.", "Do not refund order A1.")
    out = step(4, source)
    assert "ERROR x4" in out and "refund 0" in out
