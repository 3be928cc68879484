"""The judge that reads one sentence at a time."""

import csv
import re

from support import ROOT, edit, run

STEP = "01_judge/13_invented_facts.py"


def caught(done):
    return int(re.search(r"Inventions caught (\d+)", done.out)[1])


def test_it_beats_chance_on_test_and_shows_no_test_row():
    done = run(ROOT / STEP, "--mock", "--open-test")
    assert done.code == 0 and "replay (granite8b)" in done.out
    assert "50 of 50 judged" in done.out and not re.search(r"n\d\d:", done.out)
    kappa = re.search(r"Kappa (\S+ \((\S+) to \S+\))", done.out)
    assert float(kappa[2]) > 0
    assert kappa[1] in (ROOT / "docs" / "evidence.md").read_text("utf-8")


def test_the_first_sentence_alone_catches_fewer_on_dev_and_the_same_on_test(course):
    dev, test = run(STEP, "--mock"), run(STEP, "--mock", "--open-test")
    assert len(dev.stdout.splitlines()) <= 24
    edit(STEP, "None = None", "None = 1")
    assert caught(run(STEP, "--mock")) < caught(dev)
    assert caught(run(STEP, "--mock", "--open-test")) == caught(test)


def test_an_edited_prompt_is_declined_offline_and_sent_to_a_model(course, model):
    edit("01_judge/prompts/sentence.txt", "Sort one", "Classify one")
    offline = run(STEP, "--mock")
    assert offline.code == 2 and "--local MODEL" in offline.out
    model.says("NEW")
    live = run(STEP)
    assert "Classify one" in model.prompts[0]
    assert "Good replies passed 0 of" in live.out and "not shown to beat" in live.out


def test_an_unclear_word_is_no_pass(model):
    model.says("POLICY or NEW")
    done = run(ROOT / STEP)
    assert done.code == 2 and "Kappa" not in done.out


def test_the_test_replies_are_fresh():
    def answers(split):
        with (ROOT / f"01_judge/invented/{split}.csv").open(encoding="utf-8") as file:
            return {row["answer"] for row in csv.DictReader(file)}

    prompt = (ROOT / "01_judge/prompts/sentence.txt").read_text("utf-8")
    assert not any(answer in prompt for answer in answers("test"))
    assert answers("test") & answers("dev") <= {
        "Sorry, gift cards cannot be exchanged for cash."  # It quotes the policy.
    }
