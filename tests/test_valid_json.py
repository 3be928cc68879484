"""The lesson on extraction, whose JSON is valid and whose values are not."""

import re

import pytest

from evals_lie import LLM, check
from evals_lie.lesson import fill

from support import ROOT, edit, load, run

STEP = "01_judge/15_valid_json.py"
FILES = ROOT / "01_judge" / "extraction"
GRANITE = ROOT / "recordings" / "granite.jsonl"


def counts(done):
    """How many replies are JSON, fit the schema, and are right."""
    return [int(found) for found in re.findall(r"(\d+) of 30", done.out)]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [("examples.txt", [30, 29, 24]), ("plain.txt", [30, 17, 11])],
)
def test_the_lesson_and_the_toolbox_count_alike(prompt, expected):
    done = run(ROOT / STEP, "--replay", GRANITE, "--prompt", FILES / prompt)
    assert (done.code, counts(done)) == (0, expected)

    def extract(question, llm):
        return llm.answer(fill((FILES / prompt).read_text("utf-8"), message=question))

    found = check(
        FILES / "messages.jsonl",
        system=extract,
        schema=load(STEP)["Ticket"],
        llm=LLM(replay=GRANITE),
    ).to_dict()
    passed = {one["name"]: one["passed"] for one in found["criteria"]}
    assert [passed["schema"], found["passed"]] == expected[1:]


@pytest.mark.parametrize(
    "source", [["--mock"], ["--replay", ROOT / "recordings" / "smollm3.jsonl"]]
)
def test_a_source_that_cannot_extract_gives_way_to_the_recording(source):
    done = run(ROOT / STEP, *source)
    assert "replay (granite)" in done.out and counts(done) == [30, 29, 24]


def test_an_edit_is_used_or_declined(course):
    edit("01_judge/extraction/messages.jsonl", '"paid": 39', '"paid": 93')
    assert counts(run(STEP, "--mock")) == [30, 29, 23]
    edit("01_judge/extraction/examples.txt", "Read a", "Study a")
    assert run(STEP, "--mock").code == 2


def test_a_reply_that_is_not_json_counts_against_every_score(model):
    model.says("Sure! Here is your ticket.")
    done = run(ROOT / STEP)
    assert (done.code, counts(done)) == (0, [0, 0, 0])
