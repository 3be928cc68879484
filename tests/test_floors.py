"""Floors, and a gate's outputs."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from green import RIGHT, WRONG, rows

from evals_lie import EvalError, check, compare

from support import cli_json, write


def tiers(*failing):
    spelt = ["critical", "Critical ", "critical", *["usual"] * 17]
    return [r | {"Tier": t} for r, t in zip(rows(20, failing), spelt, strict=True)]


def red(path="j.xml"):
    tests = ElementTree.parse(path).iter("testcase")
    return [t.get("name") for t in tests if any(p.tag != "skipped" for p in t)]


@pytest.mark.parametrize(("failing", "code"), [(1, 1), (7, 0)])
def test_a_slice_below_its_floor_fails_a_run_that_clears_its_bar(failing, code):
    flags = "--min-pass 0.9 --floor tier:critical=1 --junit j.xml".split()  # noqa: SIM905
    got, found = cli_json("check", write("a.jsonl", tiers(failing)), *flags)
    assert (got, found["floors"][0]["total"], found["unused"]) == (code, 3, [])
    assert "tier:critical" in found["rule"]
    assert red() == (["r1", "the floor for tier:critical"] if code else [])


def test_a_floor_holds_against_a_baseline_that_is_as_bad_and_keeps_it():
    check(tiers(1), out="old.json")
    before = Path("old.json").read_text()
    options = {"baseline": "old.json", "out": "old.json", "floor": "tier:critical=1"}
    assert check(tiers(2), **options).exit_code == 1
    assert Path("old.json").read_text() == before


@pytest.mark.parametrize(
    ("floor", "code"),
    [
        ("must_equal: a=1", 0),
        ("must_equal: b=0.6", 1),
        ("must_equal:b=0.5", 0),
        ("must_equal=0.6", 1),
    ],
)
def test_a_check_or_a_field_has_a_floor(floor, code):
    given = [
        {"question": "?", "answer": {"a": 1, "b": b}, "must_equal": {"a": 1, "b": 2}}
        for b in (2, 3)
    ]
    assert check(given, min_pass=0, floor=[floor]).exit_code == code


def test_an_error_that_could_decide_a_floor_is_no_pass():
    def bot(question):
        return None if question == "Question 0?" else RIGHT

    options = {"system": bot, "min_pass": 0.5, "junit": "j.xml"}
    assert check(tiers(), floor=["tier:critical=1"], **options).exit_code == 2
    assert red()
    assert check(tiers(), floor=["tier:critical=0.6"], **options) and not red()


@pytest.mark.parametrize(
    "floor",
    [
        "tier:crit=1",
        "teir:critical=1",
        "tier=1",
        "must_equal=1",
        "tier:critical",
        "must_contain=90",
        "must_contain=nan",
    ],
)
def test_a_floor_that_could_never_fail_stops_before_any_call(floor):
    asked = []
    with pytest.raises(EvalError):
        check(tiers(), system=asked.append, floor=[floor])
    assert not asked


def test_an_unchanged_run_goes_ahead_and_a_summary_shows_both_answers():
    check(rows(20, [0]), out="old.json")
    options = {"baseline": "old.json", "markdown": "s.md", "junit": "j.xml"}
    assert check(rows(20, [0]), min_pass=0.9, **options) and not red()
    assert "go ahead" in Path("s.md").read_text().splitlines()[0]
    check(rows(20, [0, 5]), out="new.json", **options)
    compare("old.json", "new.json", markdown="c.md")
    for name in ("s.md", "c.md"):
        lines = Path(name).read_text().splitlines()
        assert any(RIGHT in line and WRONG in line and "r5" in line for line in lines)


@pytest.mark.parametrize("tags", [["vip", "critical"], '["vip", "critical"]'])
def test_a_row_is_in_the_slice_of_each_of_its_tags(tags):
    good, bad = rows(2, [1])
    given = [good | {"tags": "critical"}, bad | {"tags": tags}]
    assert check(given, min_pass=0, floor="tags:critical=1").exit_code == 1


def test_a_judge_with_a_floor_sees_the_rows_that_other_checks_failed():
    def safe(row):
        return row["answer"] == RIGHT

    options = {"judge": safe, "min_pass": 0}
    [_, judged] = check(rows(2, [1]), **options).to_dict()["criteria"]
    assert judged["failed"] == 0
    assert check(rows(2, [1]), floor=f"{judged['name']}=1", **options).exit_code == 1
