"""Checks of labels, fields, patterns and schemas."""

import csv
import json
import random
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum

import pytest
from pydantic import BaseModel, Field
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from evals_lie import EvalError, audit, check

from support import cli_json, write

ORDER = {"id": "A1", "total": 20, "to": {"city": "Oslo"}, "items": ["pen"]}
SCHEMA = {
    "type": "object",
    "required": ["id", "total"],
    "properties": {"total": {"type": "number"}, "day": {"format": "date"}},
}


def graded(answer, options=None, **columns):
    [row] = check(
        [{"question": "?", "answer": answer, **columns}], **options or {}
    ).cases
    return row


def never(question):
    raise EvalError("the system was called")


@pytest.mark.parametrize(
    ("expected", "answer", "tolerance", "outcome"),
    [
        ("card_not_working", " Card_Not_Working\n", None, "pass"),
        ("card_not_working", "virtual_card_not_working", None, "fail"),
        ("refund", "refund.", None, "fail"),
        ("refund", "<think>cancel?</think>refund", None, "pass"),
        ("café", "cafe\u0301", None, "pass"),
        ("None", "none", None, "pass"),
        ("[none]", "[None]", None, "pass"),
        (0, "0", None, "pass"),
        (False, "False", None, "pass"),
        ("007", "7", None, "fail"),
        ("12.5", "12.50", 0, "pass"),
        ("20", "19.99", 0.01, "pass"),
        ("20", "19.98", 0.01, "fail"),
        (["a", "b"], '["a", "b"]', None, "pass"),
        ('["a", "b"]', ["b", "a"], None, "fail"),
    ],
)
def test_a_label(expected, answer, tolerance, outcome):
    assert (
        graded(answer, {"tolerance": tolerance}, must_equal=expected).outcome == outcome
    )


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"extra": 1, "total": 20.0}, None),
        ({"total": 19.99}, None),
        ({"total": 19.98}, "total: expected 20, got 19.98"),
        ({"total": "20"}, 'total: expected 20, got "20"'),
        ({"id": "a1"}, 'id: expected "A1", got "a1"'),
        ({"to": {"city": "Rome"}}, 'to.city: expected "Oslo", got "Rome"'),
        ({"to": {}}, 'to.city: expected "Oslo", and it is missing'),
        ({"to": {"city": "Oslo", "zip": 1}}, "to.zip: expected no such field, got 1"),
        ({"items": ["ink"]}, 'items[0]: expected "pen", got "ink"'),
        ({"items": []}, 'items: expected ["pen"], got []'),
    ],
)
def test_a_failure_names_the_field_and_both_values(form, change, reason):
    row = graded(form(ORDER | change), {"tolerance": 0.01}, must_equal=form(ORDER))
    assert (row.reason if row.verdict is False else None) == reason
    assert row.outcome != "error"


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ({"a": 1}, '{"a": true}'),
        ({"a": [0]}, '{"a": [false]}'),
        ({"a": None}, "{}"),
        ({"a": 1}, '{"a": 2, "a": 1}'),
        ({"a": 1}, '{"a": 1, "b": NaN}'),
        ({"a": 1}, '{"a": 1e999}'),
        ({"a": 1}, "{'a': 1}"),
        ({"a": 1}, '```json\n{"a": 1}\n```'),
        ({"a": 1}, '[{"a": 1}]'),
        ({"a": 1}, "[" * 100_000),
    ],
    ids=range(10),
)
def test_what_only_looks_equal_fails(expected, answer):
    assert graded(answer, must_equal=expected).outcome == "fail"


def test_each_field_is_a_criterion_of_the_rows_that_name_it():
    wanted = {
        "ok": {"a": 1, "b": 2},
        "bad": {"a": 2},
        "down": {"b": 2},
        "prose": {"a": 1},
    }
    said = {"ok": {"a": 1, "b": 2}, "bad": {"a": 1}, "prose": "Sorry."}
    rows = [{"question": q, "must_equal": fields} for q, fields in wanted.items()]
    assert check(rows, system=said.__getitem__).to_dict()["criteria"] == [
        {"name": "must_equal: a", "passed": 1, "failed": 2, "errors": 0},
        {"name": "must_equal: b", "passed": 1, "failed": 0, "errors": 1},
    ]


class Size(Enum):
    BIG = "big"


class Parcel(BaseModel):
    day: date
    size: Size
    price: Decimal = Field(gt=0)


@dataclass
class Box:
    day: date
    size: Size
    price: Decimal


PARCEL = {"day": "2025-01-31", "size": "big", "price": 1.5}


@pytest.mark.parametrize("kind", [Parcel, Box, dict])
def test_a_model_is_compared_as_its_json_and_again_once_saved(kind):
    made = kind(day=date(2025, 1, 31), size=Size.BIG, price=Decimal("1.50"))
    rows = [{"question": "?", "must_equal": PARCEL}]
    assert check(rows, system=lambda _: made, schema=Parcel, out="run.json")
    assert check("run.json", schema=Parcel, baseline="run.json")


def test_a_table_gives_the_same_as_json_lines():
    rows = [
        {"question": "?", "answer": ORDER | {"total": n}, "must_equal": ORDER}
        for n in (20, 21)
    ]
    with open("a.csv", "w", newline="") as file:  # noqa: PTH123
        lines = [[row["question"], json.dumps(row["answer"]), ORDER] for row in rows]
        csv.writer(file).writerows([["Question", "Answer", "Must Equal"], *lines])
    assert check("a.csv").to_dict() == check(write("a.jsonl", rows)).to_dict()


def test_a_wider_tolerance_is_not_the_baselines_check():
    rows = [{"question": "?", "answer": ORDER, "must_equal": ORDER}]
    check(rows, out="old.json")
    assert check(rows, tolerance=5, baseline="old.json").exit_code == 2


@pytest.mark.parametrize("seed", range(5))
def test_the_classes_match_scikit_learn(seed):
    dice, names = random.Random(seed), list("abcde")
    truth = dice.choices(names, [8, 4, 2, 2, 2], k=120)
    said = [
        t if t != "e" and dice.random() < 0.7 else dice.choice("abcz") for t in truth
    ]
    rows = [
        {"question": "?", "answer": dice.choice([s, s.upper()]), "must_equal": t}
        for s, t in zip(said, truth, strict=True)
    ]
    found = check(rows).to_dict()
    ours = sorted(found["classes"], key=lambda one: one["name"])
    precision, recall, _, support = precision_recall_fscore_support(
        truth, said, labels=names, zero_division=0
    )
    assert [c["precision"] for c in ours] == pytest.approx([*precision[:4], None])
    assert [c["recall"] for c in ours] == pytest.approx(recall)
    assert [c["support"] for c in ours] == list(support)
    every = [*names, "z"]
    matrix = confusion_matrix(truth, said, labels=every)
    assert {
        (c["expected"], c["got"].lower()): c["rows"] for c in found["confusions"]
    } == {
        (a, b): matrix[i, j]
        for i, a in enumerate(every)
        for j, b in enumerate(every)
        if a != b and matrix[i, j]
    }
    assert found["commonest_class"]["rate"] == max(support) / 120


def test_an_error_lowers_recall_and_is_no_confusion():
    rows = [{"question": q, "must_equal": "a"} for q in ("a", "down")]
    found = check(rows, system={"a": "a"}.__getitem__, html="p.html").to_dict()
    assert found["classes"] == [
        {"name": "a", "support": 2, "precision": 1, "recall": 0.5}
    ]
    assert found["confusions"] == []


@pytest.mark.parametrize(
    ("pattern", "answer", "required", "banned"),
    [
        (r"ORD-\d{4}\b", "It is ORD-1234.", "pass", "fail"),
        (r"ORD-\d{4}\b", "It is ord-1234.", "fail", "pass"),
        (r"^[ab],\d{1,2}$", "a,12", "pass", "fail"),
        (["a+", "z"], "aa", "fail", "fail"),
        ('["a+", "b"]', "ab", "pass", "fail"),
        ("refund", "<think>refund?</think>No.", "fail", "pass"),
        ("cat\ndog", "A dog.", "fail", "error"),
        ("/dog/i", "A Dog.", "error", "error"),
        ("/api/", "See /api/v1", "pass", "fail"),
        ("(a|aa)+$", "a" * 60 + "b", "error", "error"),
    ],
)
def test_patterns(pattern, answer, required, banned):
    assert graded(answer, must_match=pattern).outcome == required
    assert graded(answer, must_not_match=pattern).outcome == banned


def test_a_banned_pattern_sees_earlier_messages_and_inside_json():
    turns = [
        ("user", "Hi"),
        ("assistant", "Card 4111"),
        ("user", "?"),
        ("assistant", "No"),
    ]
    chat = [{"role": role, "content": text} for role, text in turns]
    assert check([{"messages": chat, "must_not_match": r"\d{4}"}]).exit_code == 1
    assert graded({"a": "So\nfree"}, must_not_match=r"\bfree").outcome == "fail"


def test_a_runaway_pattern_is_only_its_rows_error_among_threads_too():
    rows = [{"question": q, "must_match": "^(b|bb)+$"} for q in ("bb", "b" * 70 + "!")]
    report = check(rows * 6, system=lambda question: question)
    assert [row.outcome for row in report.cases] == ["pass", "error"] * 6
    schema = {"type": "string", "pattern": "^(b|bb)+$"}
    assert graded(f'"{rows[1]["question"]}"', {"schema": schema}).outcome == "error"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (json.dumps(ORDER), "fits"),
        ({"id": 1}, "'total' is a required"),
        ({"id": 1, "total": "9"}, "total: '9' is not of type 'number'"),
        ({"id": 1, "total": 9, "day": "31/01"}, "day: '31/01' is not a 'date'"),
        ("Sure! {}", "not JSON"),
    ],
)
def test_a_json_schema(answer, reason):
    row = graded(answer, {"schema": write("s.json", json.dumps(SCHEMA))})
    assert reason in row.reason and row.verdict == (reason == "fits")


def test_a_model_beside_a_saved_eval_is_a_schema():
    write("e/shapes.py", "import pydantic\nclass A(pydantic.BaseModel):\n    n: int")
    write("e/a.jsonl", [{"question": "?", "answer": {"n": n}} for n in (1, "one")])
    file = write("e/eval.toml", 'rows = "a.jsonl"\nschema = "shapes:A"')
    code, found = cli_json("check", file)
    assert (code, found["passed"]) == (1, 1)
    assert found["cases"][1]["reason"].startswith("n: ")


def test_a_reference_inside_the_schema_is_followed():
    schema = {
        "$ref": "#/$defs/n",
        "$defs": {"n": {"items": {"$ref": "#"}, "type": "array"}},
    }
    verdicts = [graded(a, {"schema": schema}).verdict for a in ("[[]]", "[[1]]")]
    assert verdicts == [True, False]


def test_no_reference_is_fetched(model):
    with pytest.raises(EvalError, match="Nothing is fetched"):
        graded("{}", {"schema": {"properties": {"a": {"$ref": f"{model.url}/s.json"}}}})
    assert not model.requests


@pytest.mark.parametrize(
    ("columns", "options", "said"),
    [
        ({"must_match": "(a"}, {}, "no regular expression"),
        ({"must_not_match": "\bfree\b"}, {}, "backspace"),
        ({"must_equal": '{"a": 1'}, {}, "broken JSON"),
        ({"must_equal": {}}, {}, "names no field"),
        ({"must_equal": "1"}, {"tolerance": -1}, "0 or more"),
        ({"must_equal": "1"}, {"tolerance": float("nan")}, "0 or more"),
        ({"must_contain": "1"}, {"tolerance": 1}, "no row fills"),
        ({}, {"schema": {"type": "objekt"}}, "wrong at type"),
        ({}, {"schema": {"name": "a", "schema": SCHEMA}}, "asks for nothing"),
        ({}, {"schema": {"items": {"requird": ["a"]}}}, 'mean "required"'),
        ({}, {"schema": SCHEMA | {"dependencies": {"a": ["b"]}}}, "right draft"),
        ({}, {"schema": {"pattern": "("}}, "wrong at pattern"),
        ({}, {"schema": "none.json"}, "Cannot read"),
        ({}, {"schema": "json:loads"}, "cannot check"),
    ],
)
def test_bad_input_stops_before_any_call(columns, options, said):
    with pytest.raises(EvalError, match=said):
        check([{"question": "?", **columns}], system=never, **options)


def caught(report):
    return {p["name"]: (p["caught"], p["tried"]) for p in report.to_dict()["planted"]}


@pytest.mark.parametrize("form", [dict, json.dumps])
def test_an_audit_shows_that_a_schema_alone_misses_a_wrong_field(form):
    orders = [ORDER | {"id": f"A{n}", "total": n} for n in range(10)]
    rows = [{"question": f"Order {o['id']}", "answer": form(o)} for o in orders]
    found = caught(audit(rows, schema=SCHEMA | {"required": list(ORDER)}))
    kinds = "wrong field", "missing field", "broken JSON"
    assert [found[kind] for kind in kinds] == [(0, 10), (10, 10), (10, 10)]
    rows = [row | {"must_equal": o} for row, o in zip(rows, orders, strict=True)]
    assert set(map(caught(audit(rows)).get, kinds)) == {(10, 10)}


def test_a_users_check_gets_a_planted_fault_in_its_own_type():
    class Sum(BaseModel):
        total: int

    rows = [{"question": str(n)} for n in range(5)]
    report = audit(
        rows,
        system=lambda question: Sum(total=question),
        checks=lambda answer, question: answer.total == int(question),
    )
    assert caught(report)["wrong field"] == (5, 5) and not report.errors
    report = audit(rows, system=lambda question: Sum(total=question), schema=Sum)
    assert caught(report)["missing field"] == caught(report)["broken JSON"] == (5, 5)


class Block(BaseModel):
    type: str
    text: str
    tags: set[str] = {"a"}


CHAIN = {
    "input": "Free?",
    "context": ["Free in 14 days."],
    "answer": "No.",
    "sure": True,
}
BLOCK = {"type": "text", "text": "Hi", "card": "4111"}


@pytest.mark.parametrize(
    ("returned", "columns", "outcome"),
    [
        (4.0, {"must_equal": "4"}, "pass"),
        ("4.0", {"must_equal": "4"}, "fail"),
        ("4", {"must_equal": 4.0}, "pass"),
        (True, {"must_equal": True}, "pass"),
        ({1: "a"}, {"must_equal": {"1": "a"}}, "pass"),
        (BLOCK, {"must_equal": {"type": "text"}}, "pass"),
        (BLOCK, {"must_not_match": "4111"}, "fail"),
        (json.dumps(BLOCK), {"must_equal": {"type": "text"}}, "pass"),
        (Block(**BLOCK), {"must_equal": {"tags": ["a"]}}, "pass"),
        (BLOCK | {"text": ""}, {"must_equal": {"text": ""}}, "pass"),
        (BLOCK | {"text": ""}, {"must_not_contain": "free"}, "fail"),
        (CHAIN, {"must_equal": {"sure": True}}, "pass"),
        (CHAIN, {"must_equal": "no.", "must_not_contain": "free"}, "pass"),
        (CHAIN, {"must_contain": "14 days"}, "fail"),
        (None, {"must_equal": "a"}, "error"),
        ('{"type": "invoice", "items": [', {"must_equal": {"items": []}}, "fail"),
    ],
)
def test_a_saved_run_is_graded_as_its_system_was(returned, columns, outcome):
    rows = [{"question": "?", **columns}]
    live = check(rows, system=lambda _: returned, out="run.json")
    assert [live.cases[0].outcome, check("run.json").cases[0].outcome] == [outcome] * 2


@pytest.mark.parametrize("returned", [BLOCK, CHAIN, 4.0, True])
def test_a_check_gets_the_value_as_it_was_returned(returned):
    same = {"checks": lambda answer: answer == returned}
    assert check([{"question": "?"}], system=lambda _: returned, out="run.json", **same)
    assert check("run.json", **same)


def test_a_number_that_keeps_its_spelling_keeps_it_in_a_saved_run():
    row = '{{"question": "?", "answer": "{}", "must_equal": 3.10}}\n'
    check(write("a.jsonl", row.format("3.10") + row.format("3.1")), out="run.json")
    for file in ("a.jsonl", "run.json"):
        assert [row.outcome for row in check(file).cases] == ["pass", "fail"]


def test_a_wrong_number_is_taken_for_the_class_that_it_equals():
    rows = [{"question": "?", "must_equal": label} for label in "01"]
    found = check(rows, system=lambda _: 1.0).to_dict()
    assert [one["precision"] for one in found["classes"]] == [None, 0.5]


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [("must_equal", {"a": "A"}, {"a": "a"}), ("must_match", r"\W", r"\w")],
)
def test_letter_case_changes_what_a_field_or_a_pattern_expects(column, old, new):
    check([{"question": "?", "answer": {"a": "A"}, column: old}], out="old.json")
    rows = [{"question": "?", "answer": {"a": "a"}, column: new}]
    assert check(rows, baseline="old.json").exit_code == 2


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ({"id": "A1", "bb": 19.99}, "pass"),
        ({"bb": 19.995}, "fail"),
        ({"c": 1}, "fail"),
        ({"b" * 70 + "!": 1}, "error"),
    ],
)
def test_a_schema_with_patterns_for_names_and_steps_of_a_cent(answer, outcome):
    schema = {
        "properties": {"id": {}},
        "patternProperties": {"^(b|bb|bbb)+$": {"multipleOf": 0.01}},
        "additionalProperties": False,
    }
    assert graded(answer, {"schema": schema}).outcome == outcome


def test_an_audit_plants_no_field_in_an_answer_beside_its_context():
    rows = [{"question": "?", "must_contain": "No"}]
    assert "broken JSON" not in caught(audit(rows, system=lambda _: CHAIN))
