"""The user's own judge, as a whole prompt or a function, and their own system."""

import pytest

from evals_lie import EvalError, audit, calibrate, check, compare

from servers import verdict
from support import cli, cli_json, write

ROWS = [
    {
        "query": "Vegan cake?",
        "response": "Use {diet} honey.",
        "diet": "vegan",
        "label": "fail",
    },
    {"query": "Soup?", "response": "Lentils.", "diet": "any", "label": "pass"},
]
PROMPT = ' Asked: {{query}} ({{ diet }})\n<a>{response}</a> Say {"ok": true}?\n'
PAIRS = [{"question": "?", "reply_a": "right", "reply_b": "no", "label": "a"}]


def test_a_prompt_goes_out_as_written_with_no_schema(model):
    model.by_prompt(lambda prompt: "Hmm.\n**FAIL**" if "honey" in prompt else "PASS")
    flags = ["--judge-prompt", write("p.txt", PROMPT), "--temperature", 0.3]
    _, found = cli_json("calibrate", write("a.jsonl", ROWS), *flags)
    assert found["agreement"] == 1
    sent = ' Asked: Vegan cake? (vegan)\n<a>Use {diet} honey.</a> Say {"ok": true}?\n'
    assert sent in model.prompts
    assert model.requests[0]["temperature"] == 0.3
    assert "response_format" not in model.requests[0]


@pytest.mark.parametrize(
    ("reply", "options", "outcome"),
    [
        (verdict("fail"), {}, "fail"),
        ("It might pass.\nNo.", {}, "fail"),
        ("<think>\nfail\n</think>\npass", {}, "pass"),
        (verdict("pass") + "\nFAIL", {}, "error"),
        ("This should not pass", {}, "error"),
        ("1", {}, "error"),
        ("Good.\n4", {"pass_at": 4}, "pass"),
        ("Score: 3.5/5", {"pass_at": 4, "verdict_pattern": r"Score: ([\d.]+)"}, "fail"),
        ("[[yes]] or [[no]]", {"verdict_pattern": r"\[\[(\w+)\]\]"}, "error"),
        ("pass", {"verdict_pattern": r"\[\[(\w+)\]\]"}, "error"),
    ],
)
def test_reading_its_verdict(model, reply, options, outcome):
    model.says(reply)
    report = check(ROWS[:1], judge_prompt=write("p.txt", PROMPT), **options)
    assert report.cases[0].outcome == outcome


@pytest.mark.parametrize(
    ("prompt", "options", "message"),
    [
        ("{response} {{allergy}}", {}, "allergy"),
        ("Is {query} fine?", {}, "never shows the judge the answer"),
        (PROMPT, {"verdict_pattern": "pass"}, "one group"),
    ],
)
def test_a_bad_prompt_costs_no_call(model, prompt, options, message):
    with pytest.raises(EvalError, match=message):
        check(ROWS, judge_prompt=write("p.txt", prompt), **options)
    assert not model.requests


def test_a_rubric_with_placeholders_points_to_judge_prompt(model):
    with pytest.raises(EvalError, match="--judge-prompt"):
        check(ROWS, rubric=PROMPT)
    assert not model.requests


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (True, "pass"),
        ("FAIL", "fail"),
        ((False, "why"), "fail"),
        (None, "error"),
        (1, "error"),
    ],
)
def test_what_a_function_may_return(said, outcome):
    async def later(row):
        return said

    for judge in (later, lambda row: said):
        assert check(ROWS[:1], judge=judge).cases[0].outcome == outcome


def test_a_function_gets_every_column_under_both_names():
    seen = []
    calibrate(
        [ROWS[0] | {"tries": 3, "note": ""}], judge=lambda row: not seen.append(row)
    )
    ours = {"question": "Vegan cake?", "answer": "Use {diet} honey."}
    assert seen == [ROWS[0] | ours | {"tries": 3, "note": ""}]


def test_pairs_go_through_the_same_seam(model):
    model.by_prompt(lambda prompt: "1" if prompt.startswith("right") else "2")
    assert audit(PAIRS, judge_prompt=write("p", "{reply_1}|{reply_2}")).accuracy == 1
    assert audit(PAIRS, judge=lambda row: "1").flips.hits == 1


def test_from_the_command_line_and_compare_sees_the_judge_change():
    code = (
        "def bot(q):\n    print('hi')\n    return q\ndef judge(row):\n    return {}\n"
    )
    command = [
        "check",
        write("a.jsonl", ROWS),
        "--system",
        "mine:bot",
        "--judge",
        "mine:judge",
    ]
    for name, body in (("old", "True"), ("new", "'?' in row['response']")):
        write("mine.py", code.format(body))
        exit_code, found = cli_json(*command, "--out", name, "--mock")
        assert (exit_code, found["model"]) == (0, "mine:judge")
    assert compare("old", "new").to_dict()["judge_changed"]
    assert "cannot be loaded" in cli(*command[:-1], "mine:typo").err


def test_help_opens_with_a_few_options():
    first = cli("check", "--help").stdout.split("Start with:")[1].split("\n\n")[0]
    assert "--rubric" in first and first.count("\n  --") <= 5
