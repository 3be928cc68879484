"""The chapter "Your first eval", followed from top to bottom."""

import csv
import re
import shlex
import shutil
from collections import Counter

import pytest

from evals_lie import LLM, calibrate, check
from evals_lie.stats import sign_test

from support import ROOT, cli, edit, load, run

EXAMPLES = ROOT / "examples"
PAGE = (ROOT / "docs" / "your-first-eval.md").read_text("utf-8")
PROSE = " ".join(PAGE.split())
NARROW = {
    "judge_prompt": EXAMPLES / "narrow-judge.txt",
    "verdict_pattern": "(YES|NO|STAFF)",
    "verdict_key": "key",
}


def granite():
    return LLM(replay=ROOT / "recordings" / "granite.jsonl")


def execute(command):
    program, *arguments = shlex.split(command)
    done = {"python": run, "evals-lie": cli}[program](*arguments)
    assert done.code == 0, done.stderr
    return done


@pytest.fixture
def replies(course):
    for command in re.findall(r"^python examples/shop_bot.py .*", PAGE, re.M):
        execute(command)
    shutil.copy(EXAMPLES / "shop-labels.csv", "my-labels.csv")


def test_each_command_prints_what_the_page_shows(replies):
    blocks = re.findall(r"^```console\n\$ (.*?)\n(.*?)^```", PAGE, re.M | re.S)
    assert len(blocks) == PAGE.count("```console") == 3
    for command, shown in blocks:
        parts = re.split(r"^\.\.\.\n", shown, flags=re.M)
        printed = execute(command).stdout
        assert re.fullmatch(".*".join(map(re.escape, parts)), printed, re.S), printed


def test_the_figures_in_the_prose(replies):
    given = {"labels": "my-labels.csv", "split": "test", "llm": granite()}
    broad = calibrate(
        "before.csv",
        judge_prompt=EXAMPLES / "broad-judge.txt",
        verdict_pattern="(PASS|FAIL)",
        out="broad.json",
        **given,
    ).to_dict()
    assert f"has a kappa of {broad['kappa']:.2f}" in PROSE
    narrow = calibrate("before.csv", against="broad.json", **NARROW, **given).to_dict()
    assert narrow["kappa"] > 0.7 and narrow["kappa_interval"][0] > 0
    assert f"passes only {narrow['tp'] + narrow['fp']} of these 36" in PROSE
    assert f"apart (p = {narrow['against']['p_value']:.2f})" in PROSE

    labels = EXAMPLES / "shop-labels-v2.csv"
    new = calibrate("after.csv", labels=labels, llm=granite(), **NARROW).to_dict()
    assert f"agrees with {new['tp'] + new['tn']} of those 36" in PROSE
    assert check("after.csv", min_pass=0.9, llm=granite(), **NARROW).exit_code == 1


def test_your_own_labels_are_used_and_dev_replays(replies):
    def on_dev():
        given = {"labels": "my-labels.csv", "split": "dev", "llm": granite()}
        return calibrate("before.csv", **NARROW, **given).to_dict()

    ours = on_dev()
    edit("my-labels.csv", "s02,fail", "s02,pass")
    assert (on_dev()["fn"], ours["unjudged"]) == (ours["fn"] + 1, 0)


def test_the_broad_judges_best_prompt_on_dev_fails_on_test():
    def measured(version, split):
        return calibrate(
            EXAMPLES / "traces.jsonl",
            labels=EXAMPLES / "invents-labels.csv",
            split=split,
            judge_prompt=EXAMPLES / f"invents-v{version}.txt",
            verdict_pattern="(PASS|FAIL)",
            llm=LLM(replay=ROOT / "recordings" / "smollm3.jsonl"),
        ).to_dict()

    on_dev = [measured(version, "dev") for version in (1, 2, 3, 4)]
    assert not any(found["unjudged"] for found in on_dev)
    assert max(on_dev, key=lambda found: found["agreement"]) is on_dev[-1]
    assert f"The best agreed with {on_dev[-1]['agreement']:.0%}" in PROSE
    on_test = measured(4, "test")
    assert f"Kappa is {on_test['kappa']:.2f}" in PROSE
    assert on_test["kappa_interval"][0] < 0


def test_the_failure_modes_are_those_of_the_labels():
    with (EXAMPLES / "traces-labels.csv").open(encoding="utf-8") as file:
        cells = [row["failure_modes"] for row in csv.DictReader(file)]
    modes = Counter(mode for cell in cells if cell for mode in cell.split("; "))
    assert len(modes) == 4
    assert all(f"| {mode.capitalize()} | {n} |" in PAGE for mode, n in modes.items())


def test_the_first_test_of_step_12_is_as_told():
    step = load("01_judge/08_the_loop.py")
    first = step["prompt_with"](["examples"])

    def right_with(prompt):
        right = step["right"](step["ask_all"](granite(), prompt, "dev"))
        return {question for question in right if question.id > "q030"}

    before, after = right_with(step["prompt_with"]([])), right_with(first)
    p = sign_test(len(after - before), len(before - after))
    assert f"{len(before)} to {len(after)} right of 50, with p = {p:.3f}" in PROSE
