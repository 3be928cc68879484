"""A judge's prompt that is a chat, and a list of references."""

import json

import pytest

from evals_lie import LLM, EvalError, audit, blame, check

from servers import verdict
from support import write

SAID = 'The page says "14 days".\n{question} \\'
ROW = {"question": "How long?", "answer": SAID}
CHAT = [
    {"role": "system", "content": "Say PASS or FAIL."},
    {"role": "user", "content": "Q: {{question}}\nA: {answer}"},
]
IN_PARTS = [m | {"content": [{"type": "text", "text": m["content"]}]} for m in CHAT]
YAML = """\
- role: system
  content: Say PASS or FAIL.
- role: user
  content: |-
    Q: {{question}}
    A: {answer}
"""
PAY = {"question": "Name one way to pay.", "answer": "By card."}
WAYS = ["by card", "by bank transfer"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.json", json.dumps(CHAT, indent=1)),
        ("p.txt", "\ufeff" + json.dumps({"messages": CHAT})),
        ("p.json", json.dumps(IN_PARTS)),
        ("p.yaml", YAML),
    ],
)
def test_a_chat_is_sent_as_its_messages_and_replays(model, name, text):
    model.says("PASS")
    assert check([ROW], judge_prompt=write(name, text), llm=LLM(record="r.jsonl"))
    filled = {"role": "user", "content": f"Q: How long?\nA: {SAID}"}
    assert [body["messages"] for body in model.requests] == [[CHAT[0], filled]]
    assert check([ROW], judge_prompt=name, llm=LLM(replay="r.jsonl"))


def test_other_json_is_still_a_prompt_of_text(model):
    model.says("PASS")
    check([PAY], judge_prompt=write("p.json", '{"grade": "{answer}"}'))
    assert model.prompts == ['{"grade": "By card."}']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"role": "user", "content": {{answer}} }]', "not valid JSON"),
        ('[{"role": "human", "content": "{answer}"}]', "message 1"),
        ('[{"role": "user", "content": "{answer}"}, {"role": "user"}]', "message 2"),
        ('[{"role": "user", "content": "{answer} {{ question | trim }}"}]', "unfilled"),
        ('[{"role": "user", "content": "{question}"}]', "never shows"),
        (json.dumps({"model": "big", "messages": CHAT}), "would not be sent"),
    ],
)
def test_a_faulty_chat_costs_no_call(model, text, message):
    with pytest.raises(EvalError, match=message):
        check([ROW], judge_prompt=write("p.json", text))
    assert not model.requests


@pytest.mark.parametrize("reference", [WAYS, json.dumps(WAYS), str(WAYS)])
def test_every_judge_is_told_that_any_one_reference_will_do(model, reference):
    model.says(verdict("pass"))
    row = PAY | {"reference": reference}
    check([row], rubric="Is it right?")
    check([row], judge_prompt=write("p.txt", "{answer} / {reference}"))
    blame([row | {"context": ["We take cards."]}])
    assert len(model.prompts) == 4
    for prompt in model.prompts:
        assert "Any one" in prompt and "- by card\n- by bank transfer" in prompt


@pytest.mark.parametrize(
    ("reference", "shown"),
    [(["by card"], "by card"), ("[1, 2]", "[1, 2]"), ("a\n\nb", "a\n\nb")],
)
def test_one_reference_is_shown_as_it_is(model, reference, shown):
    model.says(verdict("pass"))
    check([PAY | {"reference": reference}], rubric="Is it right?")
    assert f"<reference>\n{shown}\n</reference>" in model.prompts[0]


def test_audit_plants_no_accepted_answer_as_a_wrong_one():
    def other_answers_tried(reference):
        rows = [
            PAY | {"reference": reference},
            {"question": "How do firms pay?", "answer": "By bank transfer, monthly."},
        ]
        planted = audit(rows, judge=lambda row: True).to_dict()["planted"]
        return sum(one["tried"] for one in planted if "other" in one["name"])

    assert other_answers_tried(WAYS) == other_answers_tried("by card") - 1


def test_the_part_of_a_gold_passage_with_any_one_answer_will_do():
    gold = [
        "You can pay by card.",
        "Firms are billed by bank transfer.",
        "We open at 9.",
    ]
    row = PAY | {"reference": WAYS, "reference_contexts": [" ".join(gold)]}
    report = blame([row | {"context": [part]} for part in gold], retrieval_only=True)
    assert [finding.retrieved for finding in report.findings] == [True, True, False]
