"""The loop's promises, on the recording that it names."""

import csv
import itertools
import re
import tomllib

import pytest

from evals_lie import LLM
from evals_lie.lesson.scenario import read_scenario

from support import ROOT, edit, load, run, write

STEP = "01_judge/08_the_loop.py"
GRANITE = ROOT / "recordings" / "granite.jsonl"
BOT = tomllib.loads((ROOT / "01_judge/loop/prompt.toml").read_text("utf-8"))
CHANGE = r"(\d+) -> (\d+) of (\d+) right: (\d+) fixed, (\d+) broken; p = (\S+): (.*)"


def replayed(*arguments):
    return run(ROOT / STEP, "--replay", GRANITE, "--details", *arguments)


def test_one_clause_helps_one_does_harm_and_the_gain_holds_on_test():
    done = replayed()
    helps, unsure, harms, on_test = re.findall(CHANGE, done.stdout)
    before, after, total, fixed, broken = map(int, on_test[:5])
    assert done.code == 0 and after - before == fixed - broken >= 0.2 * total
    assert all(float(change[5]) < 0.05 for change in (helps, harms, on_test))
    assert (helps[6], harms[6]) == ("a real gain", "a real regression")
    assert unsure[6] == "could be noise"
    assert "+28 points on questions never tuned on: a real gain." in done.out
    assert len(done.stdout.splitlines()) < 24


@pytest.mark.parametrize(
    "source", [["--mock"], ["--replay", ROOT / "recordings" / "smollm3.jsonl"]]
)
def test_another_source_says_that_granite_is_replayed(source):
    done = run(ROOT / STEP, *source)
    assert re.search(r"source: replay \(granite\), as .* cannot do this step", done.out)
    assert done.code == 0 and "+28 points" in done.out


def test_all_16_combinations_are_recorded_on_dev():
    step, llm, runs = load(STEP), LLM(replay=GRANITE), []
    for size in range(len(BOT["clauses"]) + 1):
        for clauses in itertools.combinations(BOT["clauses"], size):
            runs.append(step["ask_all"](llm, step["prompt_with"](clauses), "dev"))
    assert [len(replies) for replies in runs] == [80] * 16
    assert not any("(no reply)" in replies.values() for replies in runs)


def test_a_test_that_is_not_recorded_is_neither_offered_nor_scored():
    closed = replayed("--try", "examples", "expert")
    assert closed.code == 0 and "--open-test needs --local MODEL" in closed.out
    opened = replayed("--try", "examples", "expert", "--open-test")
    assert opened.code == 2 and "points" not in opened.out


def test_the_best_of_16_flatters_and_less_so_with_more_rows(course):
    def gap():
        done = run("01_judge/14_best_of_16.py", "--replay", GRANITE)
        assert done.code == 0 and "ERROR" not in done.out
        chosen_on, rest = re.search(r"Mean of 1,000 (\d+)% (\d+)%", done.out).groups()
        return int(chosen_on) - int(rest)

    few = gap()
    edit("01_judge/14_best_of_16.py", "FEW = 10", "FEW = 40")
    assert 0 < gap() < few / 2


def test_your_own_try_keeps_test_closed_until_you_open_it():
    closed = replayed("--try", "careful", "examples", "rules")
    assert closed.code == 0 and "Test," not in closed.out
    assert "Test, careful + examples + rules" in (
        replayed("--try", "careful", "examples", "rules", "--open-test").out
    )


def test_try_this():
    done = replayed("--try", "careful")
    [change] = re.findall(CHANGE, done.stdout)
    assert done.code == 0 and int(change[1]) - int(change[0]) == 3
    assert change[6] == "could be noise"


def test_a_reply_with_two_decisions_is_wrong():
    step = load(STEP)
    question = step["Question"]("q", "May I?", "YES")
    for reply, is_right in [("Yes.", True), ("YES or NO", False), ("YES\nNO", False)]:
        assert bool(step["right"]({question: reply})) == is_right


def test_a_live_model_is_really_asked(model):
    model.says("STAFF")
    done = run(ROOT / STEP, "--try", "careful")
    assert "source: live" in done.out and "0 fixed, 0 broken" in done.out


def test_each_try_adds_one_clause():
    tries = [[], *load(STEP)["TRIES"]]
    assert all(new[:-1] == old for old, new in itertools.pairwise(tries))


def test_your_own_prompt_is_sent_and_test_stays_closed(model):
    mine = write("mine.txt", "{policy}\nSay STAFF if unsure. {question}")
    model.by_prompt(lambda prompt: "STAFF" if "if unsure" in prompt else "Perhaps")
    done = run(ROOT / STEP, "--prompt", mine)
    assert done.code == 0 and "Best on dev: mine.txt" in done.out
    assert len(model.prompts) == 160
    assert any(
        p.endswith("cash.\nSay STAFF if unsure. Can I pay monthly?")
        for p in model.prompts
    )
    assert "Test, mine.txt" in run(ROOT / STEP, "--prompt", mine, "--open-test").out


@pytest.mark.parametrize(
    ("text", "remedy"),
    [("Be good. {question}", "--local MODEL"), ("Be good.", "Put {question} in")],
)
def test_a_prompt_that_cannot_be_tried_gets_no_score(text, remedy):
    done = run(ROOT / STEP, "--mock", "--prompt", write("mine.txt", text))
    assert done.code == 2 and remedy in done.err and "fixed" not in done.out


def test_what_was_not_recorded_is_not_measured(course):
    unknown = run(STEP, "--mock", "--try", "polite")
    assert unknown.code == 2 and "Choose from examples, rules" in unknown.err
    edit("01_judge/loop/prompt.toml", "Mistakes cost", "Errors cost")
    edited = run(STEP, "--mock")
    assert edited.code == 2 and "not in the recording" in edited.err


def test_one_added_question_is_named_and_the_others_are_still_shown(course):
    with (course / "01_judge/loop/questions.csv").open("a") as file:
        file.write("q999,dev,returns,YES,Can I return a hat after 2 days?\n")
    done = run("01_judge/08_the_loop.py", "--mock")
    assert done.code == 0 and "q999: this request is not in the recording" in done.out
    assert "a real gain" in done.out


def test_a_clause_that_is_no_text_is_named(course):
    edit("01_judge/loop/prompt.toml", "[clauses]", '[clauses]\nmine = ["a", "b"]')
    done = run("01_judge/08_the_loop.py", "--mock")
    assert done.code == 2 and "write mine as one" in done.err


def test_no_question_stands_twice_or_in_the_prompt_and_the_policy_is_the_shops():
    with (ROOT / "01_judge/loop/questions.csv").open(encoding="utf-8") as file:
        asked = [row["question"] for row in csv.DictReader(file)]
    assert len(set(asked)) == len(asked)
    assert not any(question in BOT["clauses"]["examples"] for question in asked)
    assert read_scenario(ROOT / "01_judge/scenario.toml").policy in BOT["prompt"]
