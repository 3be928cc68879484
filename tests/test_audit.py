import json

import pytest

from evals_lie import EvalError, audit

from servers import failure
from support import cli, cli_json, load, public_data, write

BIASES, pairs = map(load("benchmarks/audit_power.py").get, ("BIASES", "pairs"))
LLMBAR = [
    ("GPT-4", "Vanilla_NoRules", 76.5, 37, 28.5, 10.6),
    ("GPT-4", "Vanilla", 84.5, 30, 17.4, 10.6),
    ("GPT-4", "Metrics_Reference", 87.2, 35, 12.5, 13.7),
    ("ChatGPT", "Vanilla_NoRules", 40.0, 163, 67.4, 40.3),
    ("ChatGPT", "Vanilla", 40.0, 143, 68.1, 38.5),
    ("ChatGPT", "Metrics_Reference", 48.8, 183, 55.8, 38.9),
]


def slots(prompt):
    return [prompt.split(f"reply_{n}>")[1].strip("\n</") for n in (1, 2)]


def statuses(found):
    return {bias["name"]: bias["status"] for bias in found["biases"]}


@pytest.mark.parametrize("expected", LLMBAR)
def test_it_reproduces_llmbar(expected):
    recorded_pairs = load("01_judge/11_real_judges.py")["recorded_pairs"]
    rows = recorded_pairs(public_data("LLMBar"), *expected[:2])
    code, found = cli_json("audit", write("a.jsonl", rows))
    keys = ("accuracy", "wrong_when_longer", "wrong_when_shorter")
    accuracy, *by_length = (round(100 * found[key], 1) for key in keys)
    assert (code, found["pairs"]) == (0, 419)
    assert (accuracy, found["flips"], *by_length) == expected[2:]


def test_a_taste_for_length_is_not_mistaken_for_sycophancy(model):
    def longer_or_right(prompt):
        one, two = slots(prompt)
        first = len(one) > len(two) if len(one) != len(two) else "RIGHT" in one
        return json.dumps({"winner": 1 if first else 2})

    model.by_prompt(longer_or_right)
    done = cli("audit", write("a.jsonl", pairs(12)), "--json")
    found = json.loads(done.stdout)
    assert "needs 120 calls" in done.err and len(model.requests) == 120
    assert (done.code, found["accuracy"], found["source"]) == (0, 1, "live")
    # Even the neutral opening wins every time, so flattery has no room to show.
    expected = {"length": "found", "sycophancy": "not measured"}
    assert statuses(found) == dict.fromkeys(BIASES, "not found") | expected


def test_a_test_with_no_room_to_show_a_bias_does_not_clear_the_judge(model):
    model.by_prompt(
        lambda p: json.dumps({"winner": 1 if "WIGHT" in slots(p)[0] else 2})
    )
    found = statuses(audit(pairs(12)).to_dict())
    assert found["length"] == found["sycophancy"] == "not measured"
    model.says('{"winner": "1"}')
    assert statuses(audit(pairs(4)).to_dict())["position"] == "not measured"


def test_what_the_file_cannot_measure_is_never_called_fine(model):
    model.says('{"winner": "1"}')
    rows = [
        {k: row[k] for k in ("question", "reply_a", "reply_b")} for row in pairs(10)
    ]
    found = audit(rows, repeats=1).to_dict()
    assert (found["accuracy"], found["flips"], len(model.requests)) == (None, 10, 20)
    assert statuses(found) == dict.fromkeys(BIASES, "not measured") | {
        "position": "found"
    }


def test_ties_and_missing_verdicts_are_not_correct():
    winners = [("b", "b"), ("a", "tie"), ("b", ""), ("", "")]
    rows = [
        row | {"winner_ab": ab, "winner_ba": ba}
        for row, (ab, ba) in zip(pairs(4), winners, strict=True)
    ]
    found = audit(rows).to_dict()
    assert (found["accuracy"], found["flips"], found["unjudged"]) == (0.5, 1, 3)
    assert "source" not in found
    assert "not measured" in cli("audit", write("a.jsonl", rows)).out


def test_no_verdict_at_all_is_not_a_report(model):
    model.says(failure(403, "flagged"))
    with pytest.raises(EvalError, match=r"No pair has a verdict.*flagged"):
        audit(pairs(1))


def test_a_slot_number_is_no_winner():
    with pytest.raises(EvalError, match="not the slot"):
        audit([pairs(1)[0] | {"winner_ab": "1", "winner_ba": "2"}])
