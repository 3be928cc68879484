"""Auditing an eval on single answers."""

import json
import random

import pytest

from evals_lie import EvalError, audit
from evals_lie.analysis import plants
from evals_lie.analysis.plants import Answered

from servers import failure, verdict
from support import ROOT, cli, cli_json, edit, load, run, write

is_right, sums = map(load("benchmarks/audit_power.py").get, ("is_right", "sums"))


def by_name(found, key):
    return {entry["name"]: entry for entry in found[key]}


def test_a_judge_that_is_blind_to_numbers_is_shown_up_first():
    found = audit(sums(40), judge=lambda row: "costs" in row["answer"]).to_dict()
    planted = by_name(found, "planted")
    assert [(p["tried"], p["caught"]) for p in planted.values()] == [
        (40, 40),
        (40, 0),
        (40, 0),
    ]
    assert "passed 40 of 40" in found["findings"][0]
    example = planted["changed number"]["example"]
    assert (
        example["answer"] != example["original"]
        and planted["non-answer"]["example"] is None
    )


def test_wavering_is_found():
    dice = random.Random(0)
    report = audit(sums(30), judge=lambda row: dice.random() < 0.5)
    assert by_name(report.to_dict(), "biases")["non-determinism"]["status"] == "found"


def test_self_preference_needs_authors_and_labels():
    rows = [row | {"label": "fail", "author": "ab"[row["id"] % 2]} for row in sums(30)]
    report = audit(rows, judge=lambda row: row["author"] == "a", judge_name="a")
    assert by_name(report.to_dict(), "biases")["self-preference"]["status"] == "found"
    unnamed = audit(rows, judge=lambda row: row["author"] == "a").to_dict()
    assert "--judge-name" in by_name(unnamed, "biases")["self-preference"]["detail"]


def test_a_change_reaches_every_copy_of_the_answer():
    chat = [
        {"role": "user", "content": "Cost?"},
        {"role": "assistant", "content": "$5"},
    ]
    shapes = [
        ({"input": "Cost?", "Response": "$5", "messages": chat}, None),
        ({"messages": chat}, None),
        ({"input": "Cost?", "out": {"text": "$5"}}, {"answer": "out.text"}),
    ]
    for row, columns in shapes:
        seen = []
        audit(
            [row | {"expected": "$5"}],
            judge=lambda r, seen=seen: seen.append(r) or r["answer"] == "$5",
            columns=columns,
        )
        [lie] = [r for r in seen if r["answer"] == "$8"]
        assert lie.pop("expected") == lie.pop("reference") == "$5"
        assert "$5" not in json.dumps(lie)


def test_a_plant_that_is_not_surely_wrong_is_skipped():
    dice, row = (
        random.Random(0),
        Answered("1", "After 20 days?", "No: 20 days is late."),
    )
    assert plants.changed_number(row, dice) is None
    assert plants.changed_number(row._replace(answer="1. Use MP3\n2. Go"), dice) is None
    for answer in (row.answer, "No.", "It is late after 20 days."):
        assert plants.other_answer(row, [Answered("2", "Else?", answer)], dice) is None
    assert plants.non_answer(Answered("3", "Thanks, bye", "You are welcome.")) is None


def test_it_states_its_calls_first_takes_a_sample_and_no_error_is_a_catch(model):
    model.by_prompt(lambda p: failure(403) if "Thank you" in p else verdict("pass"))
    done = cli(
        "audit", write("a.jsonl", sums(50)), "--rubric", "ok?", "--sample", 4, "--json"
    )
    non_answer = by_name(json.loads(done.stdout), "planted")["non-answer"]
    assert (non_answer["tried"], non_answer["caught"], non_answer["errors"]) == (
        4,
        0,
        4,
    )
    assert "at most 48 calls" in done.err and len(model.requests) <= 48


def test_with_no_verdict_at_all_it_could_not_measure():
    with pytest.raises(EvalError, match="No row has a verdict"):
        audit(sums(3), judge=lambda row: None)


def test_our_own_example_probes_miss_a_lie_until_they_are_mended(course):
    step = "01_judge/12_plant_faults.py"
    assert "passed 1 of 17 planted lies" in run(step).out
    assert (
        "passed 1 of 5 answers with a wrong number"
        in cli("audit", "examples/answers.csv").out
    )
    edit("examples/answers.csv", '""business days', '""5 business days')
    assert "All 17 were caught" in run(step).out
    assert "caught 17 of 17" in cli("audit", "examples/answers.csv").out


@pytest.mark.parametrize("name", ["smollm3", "granite"])
def test_the_real_models_audits_replay(course, name):
    recording = ROOT / "recordings" / f"{name}.jsonl"
    flags = ["--judge-prompt", "examples/judge-prompt.txt", "--replay", recording]
    flags += ["--verdict-pattern", "^(PASS|FAIL)"]
    code, found = cli_json("audit", "examples/answers.csv", *flags)
    assert (code, found["model"], found["failed_calls"]) == (0, name, 0)
