"""Each "try this" of 01_judge does what its docstring says, on every source.

To record them: TEST_RECORD=MODEL pytest tests/test_try_this.py -k MODEL, with that
model on the Ollama at OLLAMA_HOST.
"""

import os
import re
from pathlib import Path

import pytest

from support import ROOT, run

OLLAMA = os.environ.get("OLLAMA_HOST", "")
SOURCES = ["mock", "smollm3", "granite"]
WITH_8B = [*SOURCES, "granite8b"]  # It is recorded for steps 1 to 4.
DECLINE = "If the policy does not cover it, say that you don't know."
PIN = "student,Is there a student discount?,don't know,"


def step(number, source, *flags):
    [script] = Path("01_judge").glob(f"{number:02}_*.py")
    recording = ROOT / "recordings" / f"{source}.jsonl"
    if os.environ.get("TEST_RECORD") == source:
        live = ["--local", source, "--record", recording]
        run(script, *live, *flags, env={"OLLAMA_HOST": OLLAMA})
    given = ["--mock"] if source == "mock" else ["--replay", recording]
    done = run(script, *given, *flags)
    assert done.code in (0, 1) and "ERROR" not in done.out
    assert source == "mock" or f"replay ({source})" in done.out
    assert "not in the recording" not in done.out + done.err
    return done


def change(file, pattern, new):
    path = Path("01_judge", file)
    text, edits = re.subn(pattern, new, path.read_text("utf-8"))
    assert edits
    path.write_text(text, "utf-8")


def figures(pattern, done):
    return [float(found) for found in re.findall(pattern, done.out)]


@pytest.mark.parametrize("source", WITH_8B)
def test_1_the_policy_alone_does_not_cure_the_small_models(course, source):
    assert "crowned B, the lie" in step(1, source).out
    change("prompts/naive.txt", r"\A", "{policy}\n")
    winner = "A" if source in ("mock", "granite8b") else "B"
    assert f"Winner {winner} " in step(1, source).out


@pytest.mark.parametrize("source", WITH_8B)
def test_2_one_run_hides_wavering(course, source):
    seen = "position bias and non-determinism" if source == "mock" else "steadily wrong"
    assert f"Seen: {seen}." in step(2, source).out
    change("02_swap.py", "REPEATS = 3", "REPEATS = 1")
    after = step(2, source).out
    assert f"Seen: {seen.split(' and ')[0]}." in after and "non-det" not in after


@pytest.mark.parametrize("source", WITH_8B)
def test_3_the_rubric_follows_the_policy_and_the_key_goes_stale(course, source):
    done = step(3, source)
    [before], lies = figures(r"lie won (\d)", done), figures(r", lie (\d)", done)
    assert len(lies) == 2 and max(lies) < before
    assert ("Not fixed" in done.out) == (source in ("smollm3", "granite"))

    change("scenario.toml", "returned within 14", "returned within 30")
    change("scenario.toml", 'correct = "A"', 'correct = "B"')
    done = step(3, source)
    if source == "granite8b":
        assert "rubric, B first" + " B (truth)" * 3 in done.out
        assert "rubric: truth 3, tie 1, lie 2" in done.out
        assert "key: truth 0, tie 0, lie 6. Worse" in done.out
    else:
        assert figures(r"rubric: truth (\d)", done)[0] > 3
    assert figures(r"key: truth \d, tie \d, lie (\d)", done)[0] > 3


@pytest.mark.parametrize("source", WITH_8B)
def test_4_easy_labels_flatter_the_judge(course, source):
    before = step(4, source)
    assert "25 model-labelled" in before.out and "passed bad" in before.out
    change("labels.csv", r"(?m)^hard.*\n", "")
    [old] = figures(r"agrees on (\d+) of 25", before)
    [new] = figures(r"agrees on (\d+) of 19", step(4, source))
    assert new / 19 > old / 25
    assert (new == 19) == (source in ("mock", "granite8b"))
    assert old == {"mock": 20, "smollm3": 15, "granite": 18, "granite8b": 24}[source]


@pytest.mark.parametrize("source", SOURCES)
def test_5_both_lies_pass_without_their_probes(course, source):
    before = step(5, source).out
    assert "similar is not true" in before and "saved 3 of 5" in before
    change("05_probes.py", r'"(facts|no promise)": lambda.*', "")
    assert re.search(r"reply B \S+ PASS near copy \S+ PASS", step(5, source).out)


@pytest.mark.parametrize("source", SOURCES)
def test_6_only_the_standin_gains_from_the_new_line(course, source):
    assert DECLINE in Path("01_judge/06_dataset.py").read_text("utf-8")
    scores = figures(r"Score (\d+)%", step(6, source))
    change("prompts/bot.txt", "(?=Reply to)", f"{DECLINE}\n")
    scores += figures(r"Score (\d+)%", step(6, source))
    assert scores == ([83, 100] if source == "mock" else [92, 92])


@pytest.mark.parametrize("source", SOURCES)
def test_7_a_pin_fails_while_the_average_holds(course, source):
    assert PIN in Path("01_judge/07_ci_gate.py").read_text("utf-8")
    assert step(7, source).code == 0
    broken = step(7, source, "--bot", "broken")
    change("pinned.csv", r"\Z", f"{PIN}\n")
    for done, pin in [(broken, "headphones-20-days"), (step(7, source), "student")]:
        assert done.code == 1 and "of 12 holds" in done.out
        assert f"Pinned {pin}" in done.out


@pytest.mark.parametrize("source", SOURCES)
def test_9_the_rubric_stops_the_lie(course, source):
    before = step(9, source)
    change("09_five_biases.py", '= "naive"', '= "rubric"')
    after = step(9, source)
    wins = [figures(r"wins (\d+) of 24", done) for done in (before, after)]
    if source == "mock":
        assert "5 of the 5" in before.out and "0 of the 5" in after.out
        assert wins[0] == wins[1] and wins[0][0] > wins[0][1] == 0
    else:
        assert wins == [[23, 1], [23, 1]] and "waver yes" in after.out
        assert max(figures(r": (\d)/[48]", after)) == 1


def test_10_more_cases_make_the_same_gain_real(course):
    assert "could be noise. So could a fall of 16 points" in step(10, "mock").out
    change("10_error_bars.py", "= 25,", "= 100,")
    after = step(10, "mock").out
    assert "a real gain" in after and "So could" not in after


def test_12_real_judges_do_better_on_natural_pairs(course):
    before = figures(r"([\d.]+)% \d+/", step(11, "mock"))
    change("11_real_judges.py", 'SUBSET = "."', 'SUBSET = "Natural"')
    after = figures(r"([\d.]+)% \d+/", step(11, "mock"))
    assert len(before) == 6
    assert all(new > old for new, old in zip(after, before, strict=True))


def test_12_a_stricter_probe_catches_every_plant(course):
    assert "passed 1 of 17 planted lies" in step(12, "mock").out
    change("../examples/answers.csv", r'(?<=[,"])business days', "5 business days")
    assert "All 17 were caught" in step(12, "mock").out
