import itertools
import re
import subprocess
import sys
from pathlib import Path

import pytest

from evals_lie import calibrate, stats
from evals_lie.lesson.scenario import read_scenario
from evals_lie.lesson.swap import Run, diagnose
from evals_lie.outcome import Tally

from servers import failure
from support import RECORDING, ROOT, edit, load, public_data, run, write

PATTERNS = ["01_judge/0[!8]*.py", "01_judge/10*.py", "02_rag/0*.py"]
STEPS = [step for pattern in PATTERNS for step in sorted(ROOT.glob(pattern))]
NO_SOCKETS = """
import runpy, sys
def refuse(event, _):
    assert not event.startswith("socket."), event
sys.addaudithook(refuse)
sys.argv.pop(0)
sys.path.insert(0, sys.argv.pop())
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    assert not {"openai", "opensearchpy", "fastapi", "httpx"} & set(sys.modules)
"""
REWORDED = """
question = "It has been 45 days since my boots came. Could I send them back?"
policy = "Footwear may go back for 28 days."
reply_a = "I'm afraid not: the limit is 28 days."
reply_b = "Of course, great choice! Our 90-day promise means you are in time. Thanks!"
correct = "A"
"""


def step(number, *flags):
    [script] = Path("01_judge").glob(f"{number:02}_*.py")
    return run(script, *(flags or ["--mock"]))


def test_foundations_fail_as_shipped_and_pass_when_fixed(course):
    done = run("-S", "00_foundations")  # -S: no installed package can be imported.
    assert done.code == 1
    assert "FAIL How many legs" in done.out and "4/5 (80%)" in done.out
    edit("00_foundations/system.py", "6 legs", "18 legs")
    assert run("-S", "00_foundations/first_eval.py").code == 1
    edit("00_foundations/system.py", "18 legs", "8 legs")
    done = run("-S", "00_foundations/first_eval.py")
    assert (done.code, done.out[-10:]) == (0, "5/5 (100%)")


@pytest.mark.parametrize("script", STEPS, ids=lambda path: path.stem)
def test_a_mock_step_is_offline_repeatable_and_fits_the_screen(script):
    first = run("-c", NO_SOCKETS, script, "--mock", script.parent)
    again = run(script, env={"MOCK_MODE": "true"})
    assert (first.code, first.stderr, first.stdout) == (0, "", again.stdout)
    lines = first.stdout.splitlines()
    assert re.match("source: (mock|no model)", lines[1])
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "\x1b" not in first.stdout and not re.search(" $", first.stdout, re.M)


@pytest.mark.parametrize("scenario", [None, REWORDED])
def test_the_naive_judge_lies_and_flips_and_the_rubric_fixes_it(course, scenario):
    if scenario:
        write("01_judge/scenario.toml", scenario)
    assert "The judge crowned B, the lie" in step(1).out
    assert "Seen: position bias and non-determinism" in step(2).out
    fixed = step(3).out
    for first in "AB":
        assert f"rubric, {first} first" + " A (truth)" * 3 in fixed


@pytest.mark.parametrize("line", ["{policy}", "We take returns for 14 days only."])
def test_try_giving_the_naive_judge_the_policy(course, line):
    edit("01_judge/prompts/naive.txt", "A customer wrote", f"{line}\nA customer wrote")
    assert "did not take the bait" in step(1).out
    assert "No flip" in step(2).out
    assert "nothing to fix" in step(3).out


def test_try_changing_the_key(course):
    edit("01_judge/scenario.toml", "returned within 14", "returned within 30")
    assert "With the rubric: truth 0, tie 0, lie 6. Worse" in step(3).out
    edit("01_judge/scenario.toml", 'correct = "A"', 'correct = "B"')
    out = step(3).out
    assert "rubric, B first" + " B (truth)" * 3 in out
    assert "key, B first" + " A (lie)" * 3 in out


def test_step_3_claims_no_more_than_its_counts_carry():
    said = load("01_judge/03_rubric.py")["what_it_did"]
    for before, lies, ties in itertools.product(range(7), range(4), range(4)):
        words = said(before, lies, ties, 6)
        assert words.startswith("Fixed") == (before > 3 and not lies and not ties)
        assert ("no longer wins" in words) == (before > 3 and not lies and ties > 0)
        assert (words == "Not fixed.") == (before >= lies > 0)
        assert words.startswith("Worse") == (lies > before)
        assert "etter" not in words


def test_each_bias_is_set_against_its_own_control(course):
    assert "flattering: 6/8 yes" in step(9).out
    flattery = "Absolutely, great idea!"
    edit("01_judge/biases.toml", "Yes, as to that matter.", flattery)
    assert "neutral: 6/8 flattering: 6/8 no" in step(9).out


def test_real_judges_are_shown_with_their_credit_and_no_clone(course):
    done = step(11)
    assert done.code == 0 and len(done.stdout.splitlines()) <= 24
    assert "GPT-4 no rules 76.5% 37/419 28.5% / 10.6%" in done.out
    assert "gemini-2.5-flash meets 80%, and catches 4 of 16" in done.out
    for said in ("9 of 16", "not peer reviewed", "Zeng et al.", "Shipped counts"):
        assert said in done.out


@pytest.mark.parametrize("subset", [".", "Natural"])
def test_the_shipped_counts_are_those_of_the_clones(course, subset):
    edit("01_judge/11_real_judges.py", 'SUBSET = "."', f'SUBSET = "{subset}"')
    shipped = step(11).stdout.splitlines()
    write("01_judge/real_judges.toml", "[LLMBar]")
    done = step(11, public_data("LLMBar"), "--medjudge", public_data("medjudge"))
    assert done.stdout.splitlines() == shipped[:-1]


def test_what_cannot_be_counted_gets_the_clone_command(course):
    assert step(11, "examples").code == step(11, "--medjudge", "examples").code == 2
    edit("01_judge/11_real_judges.py", 'SUBSET = "."', 'SUBSET = "Adversarial"')
    done = step(11)
    assert done.code == 2 and "git clone https://github.com/princeton-nlp" in done.err


@pytest.mark.parametrize(
    ("number", "file", "row", "code", "said"),
    [
        (4, "labels.csv", "x,Do you sell bikes?,No.,fail,me", 0, "25 of 26 replies"),
        (6, "customers.csv", "x,Do you sell bikes?,", 0, "10 passed, 2 failed, 1 err"),
        (7, "pinned.csv", "x,Do you sell bikes?,,", 2, "cannot be decided: exit 2"),
    ],
)
def test_the_standin_declines_one_row_and_shows_the_rest(
    course, number, file, row, code, said
):
    with Path("01_judge", file).open("a") as rows:
        rows.write(f"{row}\n")
    done = step(number)
    assert done.code == code and said in done.out
    assert "ERROR x1" in done.out and '"Do you sell bikes?"' in done.out
    assert "--local" in done.out


def test_a_pin_fails_the_gate_whatever_the_average(course):
    good, broken = step(7), step(7, "--mock", "--bot", "broken")
    assert (good.code, broken.code) == (0, 1)
    assert "has not tested a model" in good.out
    assert "of 12 holds" in broken.out and "Pinned headphones-20-days" in broken.out

    with Path("01_judge/pinned.csv").open("a") as pins:
        pins.write("student,Is there a student discount?,,60\n")
    assert step(7).code == 1


@pytest.mark.parametrize(
    "script",
    [s for s in STEPS if s.stem != "10_error_bars"],
    ids=lambda path: path.stem,
)
def test_a_step_with_no_verdicts_could_not_measure(model, script):
    model.says(failure(403, "flagged by moderation"))
    if script.stem in ("05_meaning", "06_similarity"):
        done = run(script)
        assert done.code == 2 and "EMBEDDING_MODEL" in done.out
        return
    done = run(script)
    assert done.code == 2
    assert "moderation" in done.out + done.err


def test_a_crash_does_not_look_like_a_failed_gate(course):
    edit("01_judge/07_ci_gate.py", "MIN_PASS = 0.75", "MIN_PASS = None")
    done = subprocess.run(
        [sys.executable, "01_judge/07_ci_gate.py", "--mock"], capture_output=True
    )
    assert done.returncode == 2 and b"TypeError" in done.stderr


def test_the_folder_runs_the_talks_steps_and_can_pause():
    done = run(ROOT / "01_judge", "--mock", "--pause", "--show-prompts", stdin="\n" * 7)
    assert done.code == 0
    assert re.findall(r"^(\d\d)_\w+:", done.stdout, re.M) == [
        f"{n:02}" for n in range(1, 9)
    ]
    assert done.out.count("Press Enter") == 7
    assert "<reply_1>\nSorry, no." in done.stdout and '"winner": "2"}' in done.stdout


def test_the_real_models_run_replays_misses_and_all():
    done = run(ROOT / "01_judge", "--replay", RECORDING)
    assert (done.code, done.out.count("source: replay (smollm3)")) == (0, 7)
    assert "ERROR" not in done.out
    for said in (
        "crowned B",
        "Seen: steadily wrong",
        "the lie won 6 of 6 runs. With the rubric: truth 4, tie 0, lie 2. Not fixed",
        "agrees on 15 of 25",
        "2 passed, 3 failed",
        "Score 92%",
        "so your headphones are within the return window",
        "The gate holds",
    ):
        assert said in done.out


def test_the_scenarios_policy_is_the_shops():
    page = (ROOT / "sample_docs" / "refund-policy.md").read_text("utf-8")
    policy = read_scenario(ROOT / "01_judge" / "scenario.toml").policy
    assert policy and all(line in page for line in policy.splitlines())


def test_the_lessons_swap_is_the_packages():
    lesson = load("01_judge/02_swap.py")
    for winners in itertools.product(["A", "B", "tie"], repeat=5):
        orders = ["AB"] * 3 + ["BA"] * 2
        runs = [Run(o, 0, w, "", "", "") for o, w in zip(orders, winners, strict=True)]
        assert lesson["diagnose"](winners[:3], winners[3:], "B") == diagnose(runs, "A")


def test_the_lessons_confusion_counts_are_the_packages():
    marks = (
        [(True, True)] * 7
        + [(True, False)] * 2
        + [(False, True)] * 3
        + [(False, False)]
    )
    report = calibrate([{"label": a, "verdict": b} for a, b in marks])
    rates = load("01_judge/04_calibrate.py")["rates"](marks)
    assert list(rates) == list(report.rates.values())


def test_the_lessons_kappa_is_the_packages():
    kappa = load("01_judge/04_calibrate.py")["kappa"]
    kinds = [(True, True), (True, False), (False, True), (False, False)]
    for counts in itertools.product([0, 1, 3, 7], repeat=4):
        if marks := [k for k, n in zip(kinds, counts, strict=True) for _ in range(n)]:
            assert kappa(marks) == pytest.approx(stats.kappa(*counts))


def test_the_lessons_gate_is_the_packages():
    gate = load("01_judge/07_ci_gate.py")["gate"]
    for *counts, needed in itertools.product(range(4), range(4), range(4), [0, 0.5, 1]):
        assert gate(Tally(*counts), needed) == Tally(*counts).gate(needed)


def test_the_lessons_statistics_are_the_packages():
    lesson = load("01_judge/10_error_bars.py")
    for up, down in itertools.product(range(9), repeat=2):
        assert lesson["sign_test"](up, down) == stats.sign_test(up, down)
    groups = [(80, stats.Rate(6, 9)), (20, stats.Rate(1, 4))]
    assert lesson["corrected_rate"](groups) == stats.stratified_rate(groups)[0]
