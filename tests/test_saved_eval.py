"""A TOML file stands for a command's rows and flags."""

from pathlib import Path

import pytest
import yaml

from evals_lie import EvalError, audit, blame, calibrate, check, compare, label

from servers import verdict
from support import cli, cli_json, edit, run, write

ROWS = "id,question,must_contain\na,Legs?,8\nb,Eyes?,8\nc,Wings?,0\n"
BOT = "def answer(question):\n    return {!r}\n"
START = 'rows = "cases.csv"\nsystem = "bot:answer"\n'


def an_eval(keys="", folder="evals", says="8", start=START):
    write(f"{folder}/cases.csv", ROWS)
    write(f"{folder}/bot.py", BOT.format(says))
    return write(f"{folder}/eval.toml", start + keys)


def test_paths_and_modules_lie_beside_the_file(model):
    model.says(verdict("pass"))
    write("bot.py", BOT.format("the wrong bot"))
    write("evals/polite.txt", "Is it polite?")
    file = an_eval('rubric = ["@polite.txt"]\nmin-pass = 0.6\nout = "runs/a.json"')
    code, found = cli_json("check", file)
    assert (code, found["passed"]) == (0, 2) and Path("evals/runs/a.json").exists()
    assert [c["name"] for c in found["criteria"]] == ["must_contain", "polite.txt"]
    assert check(file).to_dict()["cases"] == found["cases"]


def test_two_evals_each_get_their_own_bot_and_its_own_helpers():
    for folder, says in (("one", "8"), ("two", "0")):
        an_eval(folder=folder)
        write(f"{folder}/words.py", f"SAYS = {says!r}")
        write(f"{folder}/bot.py", "import words\nanswer = lambda _: words.SAYS")
    passed = [check(f"{name}/eval.toml").tally.passed for name in ("one", "two", "one")]
    assert passed == [2, 1, 2]


def test_a_flag_wins_even_if_it_is_the_default():
    file = an_eval("min_pass = 0.5\nrepeats = 3")
    assert cli("check", file, "--min-pass", 1, "--repeats", 1, "--out", "r").code == 1
    assert '"repeats": "1"' in Path("r").read_text()
    assert check(file) and not check(file, min_pass=1.0)
    assert not check(file, without=["min_pass"]) and not check(file, min_pass=None)


def test_the_models_keys_work_from_python_and_give_way_to_a_flag(model):
    model.says(verdict("pass"))
    file = an_eval('rubric = "Is it ok?"\nreplay = "said.jsonl"')
    assert cli_json("check", file, "--record", "evals/said.jsonl")[1]["passed"] == 2
    found = check(file).to_dict()
    assert (found["source"], found["passed"], len(model.requests)) == ("replay", 2, 2)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("min_pas = 0.5", "Did you mean min_pass"),
        ('min_pass = "0.5"', "a number"),
        ("repeats = true", "whole number"),
        ("check = [1]", "text in quotes"),
        ("[gate]\nmin_pass = 0.5", '"gate"'),
        ("min_pass = 1\nmin-pass = 0", "two ways"),
        ("min_pass = ", "line 3|end of document"),
        ('baseline = "old.json"', "--without baseline"),
    ],
)
def test_a_bad_file_stops_before_any_call_and_leaves_no_green_report(keys, said):
    assert check(an_eval("min_pass = 0.5"), junit="j.xml")
    with pytest.raises(EvalError, match=said):
        check(an_eval(keys), system=lambda _: pytest.fail("called"), junit="j.xml")
    assert 'errors="1"' in Path("j.xml").read_text()


def test_it_needs_its_rows():
    code, found = cli_json("check", an_eval(start=""))
    assert code == 2 and "rows = " in found["error"]


def test_each_command_takes_its_own_keys_and_skips_the_rest():
    row = {"q": "Legs?", "answer": "8", "context": "8 legs"}
    write("e/a.jsonl", [row | {"id": n, "gold": "8"} for n in "abc"])
    write("e/mine.py", "def judge(row):\n    return '8' in row['answer']")
    keys = 'column = { question = "q", must_equal = "gold", evidence = "gold" }\n'
    keys += 'judge = "mine:judge"\nsample = 2\nport = 1'
    file = write("e/eval.toml", f'rows = "a.jsonl"\n{keys}')
    assert check(file) and blame(file) and audit(file).tally.total == 2
    assert label(file, ask=lambda row: True) == 2
    assert cli("label", file, stdin="f\n").code == 0
    assert calibrate(file).matrix == (2, 0, 1, 0)


def test_a_baseline_is_saved_and_then_gates():
    file = an_eval('baseline = "old.json"\nout = "new.json"\nmax_drop = 0.4')
    cli("check", file, "--without", "baseline", "--out", "evals/old.json")
    assert check(file, system=lambda question: "0")
    assert compare(file, file).to_dict()["broken"] == 2
    assert compare("evals/old.json", "evals/new.json", eval=file)
    assert not compare("evals/old.json", "evals/new.json")


def test_another_command_never_replaces_the_baseline():
    write("a.jsonl", [{"question": "?", "answer": "8", "label": 1, "verdict": 1}])
    before = write("old.json", '{"ids_are_row_numbers": true}').read_text()
    keys = 'rows = "a.jsonl"\nbaseline = "old.json"\nout = "old.json"'
    calibrate(write("eval.toml", keys))
    assert Path("old.json").read_text() == before


def test_a_saved_run_is_graded_again_with_no_call_to_the_bot():
    file = an_eval('out = "run.json"\ncolumn = ["must_contain=must_contain"]')
    check(file)
    write("evals/bot.py", "raise SystemExit")
    code, found = cli_json("check", "evals/run.json", "--eval", file)
    assert (code, found["passed"], found["failed"]) == (1, 2, 1)


def test_it_runs_on_other_rows_with_or_without_its_system():
    file, rows = an_eval(), [{"question": "?", "answer": "6", "must_contain": "8"}]
    assert check(rows, eval=file) and not check(rows, eval=file, system=None)


@pytest.mark.parametrize(("is_a_repository", "top"), [(True, "."), (False, "my evals")])
def test_the_starter_passes_as_written_and_can_fail(is_a_repository, top):
    if is_a_repository:
        Path(".git").mkdir()
    assert cli("init", "--eval", "my evals").code == 0
    [workflow] = Path(top).glob(".github/workflows/*.yml")
    step = yaml.safe_load(workflow.read_text())["jobs"]["eval"]["steps"][-1]
    file = Path(top, step["working-directory"], step["run"].split()[2])
    report = check(file)
    assert report.tally.passed == 5 and not report.unused
    edit("my evals/bot.py", "14 days", "two weeks")
    cli("init", "--eval", "my evals")
    assert "Below the floor" in run("-m", "pytest", "my evals").out
