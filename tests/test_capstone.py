"""The capstone, followed as its README says, and its exam against bad evals."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from evals_lie import LLM, check

from support import ROOT, cli, edit, load, run

FOLDER = ROOT / "06_capstone"
PAGE = (FOLDER / "README.md").read_text("utf-8")
BROAD, NARROW = re.findall(r"^```toml\n(.*?)^```", PAGE, re.M | re.S)
[HANDS_OVER] = re.findall(r"^```py\n(.*?)^```", PAGE, re.M | re.S)
# The plain bot's good replies on dev, as a model labelled them.
GOOD = {5, 7, 8, 9, 11, 13, 14, 15, 20, 25, 27, 30, 34, 35, 37, 38, 39}


@pytest.fixture(autouse=True)
def in_the_folder(course, monkeypatch):
    monkeypatch.chdir(course / "06_capstone")


def append(file, text):
    with Path(file).open("a", encoding="utf-8") as opened:
        opened.write(f"\n{text}\n")


def add_check(code):
    append("checks.py", code)
    name = re.search(r"def (\w+)", code)[1]
    edit("eval.toml", '"checks:is_short"', f'"checks:is_short", "checks:{name}"')


def use_bot(name):
    edit("bot.py", '"bots/plain.txt"', f'"bots/{name}"')


def rows_of(file):
    with (FOLDER / file).open(encoding="utf-8") as opened:
        return list(csv.DictReader(opened))


def failed(done, kind):
    return int(re.search(rf"{kind} (\d+) of", done.out)[1])


def test_the_readme_from_top_to_bottom():
    commands = iter(re.findall(r"^(?:\$ )?((?:evals-lie|python) .*)", PAGE, re.M))

    def next_command(stdin=""):
        program, *arguments = shlex.split(next(commands))
        return {"python": run, "evals-lie": cli}[program](*arguments, stdin=stdin)

    first = next_command()
    assert first.code == 0
    assert first.stdout.endswith(re.search(r"(?ms)^\.\.\.\n(.*?)^```", PAGE)[1])

    assert next_command("f invents policy\n").code == 0
    assert "invents policy" in Path("before.labels.csv").read_text("utf-8")
    marks = (f"d{n:02},{'pass' if n in GOOD else 'fail'}\n" for n in range(1, 41))
    Path("before.labels.csv").write_text("id,label\n" + "".join(marks), "utf-8")

    add_check(HANDS_OVER)
    append("eval.toml", NARROW)
    assert next_command().code == 1
    assert "agrees with 36 of 40" in next_command().out

    use_bot("examples.txt")
    gate = next_command()
    assert gate.code == 0 and "14 fixed, 1 broken" in gate.out

    exam = next_command()
    assert (exam.code, failed(exam, "Bad"), failed(exam, "Good")) == (0, 37, 3)
    assert "17 fixed, 9 broken" in exam.out
    assert next(commands, None) is None


@pytest.mark.parametrize(
    ("verdict", "bad", "good"), [(True, 0, 0), (False, 43, 53)], ids=["all", "none"]
)
def test_an_eval_that_passes_all_or_none_fails_the_exam(verdict, bad, good):
    add_check(f"def lazy(answer): return {verdict}")
    use_bot("examples.txt")
    done = run("exam.py")
    assert (done.code, failed(done, "Bad"), failed(done, "Good")) == (1, bad, good)
    assert "fixed" not in done.out


def test_the_broad_judge_fails_too_many_good_replies():
    append("eval.toml", BROAD)
    done = run("exam.py")
    assert (done.code, failed(done, "Bad"), failed(done, "Good")) == (1, 33, 33)


@pytest.mark.parametrize(
    "code",
    [
        "def crashes(answer): return 1 / 0",
        "def peeks(answer, failure): return not failure",
    ],
)
def test_an_eval_that_gives_no_verdict_gets_no_score(code):
    add_check(code)
    done = run("exam.py")
    assert done.code == 2 and " of 43" not in done.out


def test_the_exam_ignores_the_dev_runs_keys_and_files():
    keys = 'out = "run.json"\nbaseline = "old.json"\nhtml = "run.html"\nmax_drop = 0.1'
    append("eval.toml", f'{NARROW}{keys}\nfloor = ["id:d01=1.0"]\nmin_pass = 0.9')
    before = set(Path().glob("*.*"))
    assert run("exam.py").code == 0 and set(Path().glob("*.*")) == before


@pytest.mark.parametrize("bot", sorted(path.name for path in FOLDER.glob("bots/*")))
@pytest.mark.parametrize("judge", [BROAD, NARROW], ids=["broad", "narrow"])
def test_every_offline_choice_is_recorded(bot, judge):
    append("eval.toml", judge)
    edit("eval.toml", 'check = ["checks:is_short"]', "")
    answer = load("06_capstone/bot.py")["answer"]

    def system(question, llm):
        return answer(question, llm, f"bots/{bot}")

    for rows in ("dev.csv", "sealed/test.csv"):
        found = check(rows, eval="eval.toml", system=system).to_dict()
        assert found["errors"] == 0 and 0 < found["passed"] < found["total"]


@pytest.mark.parametrize("file", ["bots/plain.txt", "judges/narrow.txt"])
def test_an_edited_prompt_is_declined_offline(file):
    append("eval.toml", NARROW)
    append(file, "Be brief.")
    done = cli("check", "eval.toml")
    assert done.code == 2 and "--local" in done.out + done.err


def test_the_exam_holds_real_replies_to_questions_that_dev_lacks():
    answer, llm = load("06_capstone/bot.py")["answer"], LLM(replay="recording.jsonl")
    test = {row["id"]: row for row in rows_of("sealed/test.csv")}
    for row in rows_of("sealed/replies.csv"):
        name, bot = row["id"].split("-")
        assert row["answer"] == answer(test[name]["question"], llm, f"bots/{bot}.txt")
        assert all(row[key] == test[name][key] for key in ("question", "reference"))
    seen = {row["question"] for row in rows_of("dev.csv")}
    assert seen.isdisjoint(row["question"] for row in test.values())
