"""No false green: a gate that holds must mean that little was lost."""

import json
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals_lie import LLM, calibrate, check, compare, label
from evals_lie.run import load_run

from servers import failure, verdict
from support import RECORDING, cli, cli_json, write

ANSWERS = {"p": "yes", "f": "no", "e": {"error": "down"}}


def rows(outcomes):
    """A letter a row: pass, fail, error, or - for a row that is not there."""
    return [
        {"id": f"c{n}", "question": f"q{n}", "answer": ANSWERS[letter]}
        | {"must_contain": "yes"}
        for n, letter in enumerate(outcomes)
        if letter != "-"
    ]


def against(old, new, *flags):
    check(rows(old), out="base.json")
    return ["check", write("new.jsonl", rows(new)), "--baseline", "base.json", *flags]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("p" * 5, "f" * 5, 2),
        ("ppp", "ppf", 2),
        ("ppppp" + "f" * 20, "f" * 25, 2),
        ("p" * 50, "p" + "-" * 49, 2),
        ("p" * 50, "p" + "-" * 49 + "f" * 49, 2),
        ("p" * 20, "fff---" + "p" * 14, 2),
        ("p" * 5, "p----", 2),
        ("p" * 20, "ffffff---" + "p" * 11, 1),
        ("ppf", "ppf", 0),
        ("ppf", "pfp", 0),
        ("ppp", "ppppff", 2),
        ("p" * 5, "ppp--", 2),
        ("p" * 20 + "f" * 10, "p" * 20, 0),
        ("p" * 80, "p" * 79 + "f", 0),
    ],
)
def test_the_exit_code(old, new, code):
    check(rows(old), out="old.json")
    assert check(rows(new), baseline="old.json", out="new.json").exit_code == code
    assert compare("old.json", "new.json").exit_code == code


def test_a_slow_slide_adds_up_until_it_is_caught():
    check(rows("p" * 30), out="b")
    slide = [rows("f" * n + "p" * (30 - n)) for n in (1, 2, 6)]
    assert [check(r, baseline="b", out="b").exit_code for r in slide] == [0, 2, 1]


def test_a_run_that_lost_nothing_becomes_the_baseline():
    check(rows("p" * 10 + "f"), out="b")
    assert check(rows("p" * 12), baseline="b", out="b")
    assert [row.outcome for row in load_run(Path("b")).rows] == ["pass"] * 12


@settings(max_examples=40)
@given(
    st.integers(20, 60),
    st.lists(st.tuples(st.integers(0, 59), st.text("ffe-p", max_size=7)), max_size=25),
    st.integers(0, 10),
)
def test_no_sequence_of_green_runs_loses_half_the_rows(size, edits, most_added):
    state = "p" * size
    check(rows(state), out="b")
    for turn, (at, letters) in enumerate(edits):
        at %= size
        tried = (state[:at] + letters + state[at + len(letters) :])[:size]
        added = "pf"[turn % 2] * min(turn, most_added)
        if check(rows(tried + added), baseline="b", out="b"):
            state = tried  # A red run is not merged.
            assert state.count("p") > size / 2


def test_the_change_comes_with_its_interval():
    _, found = cli_json(*against("p" * 40, "f" * 10 + "p" * 30))
    low, high = found["baseline"]["change_interval"]
    assert -0.4 < low < found["baseline"]["change"] == -0.25 < high < -0.05


def test_every_kind_of_report_carries_the_cautions_and_marks_broken_rows():
    command = against("f" + "p" * 12, "ffp" + "-" * 10 + "f")
    code, found = cli_json(*command)
    assert code == 2 and found["cautions"]
    assert [c["id"] for c in found["cases"] if c.get("newly_broken")] == ["c1"]

    terminal = cli(*command, "--junit", "j.xml", "--markdown", "s.md").out
    junit = "".join(ElementTree.parse("j.xml").getroot().itertext())
    for report in (terminal, junit, Path("s.md").read_text()):
        assert all(c in report.replace("\\", "") for c in found["cautions"])
        assert report.count("newly broken") == 1
        assert "save a new baseline" in report


def test_junit_is_not_green_when_only_missing_rows_stop_the_gate():
    cli(*against("p" * 9, "pp", "--junit", "j.xml"))
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("errors")) == ("3", "1")
    assert "now missing" in suite.find("testcase/error").text
    assert all(float(test.get("time")) >= 0 for test in suite.iter("testcase"))


@pytest.mark.parametrize("flags", [["--rubric", "ok?"], ["--concurrency", 0]])
def test_a_run_that_stops_leaves_no_report_that_the_gate_holds(model, flags):
    command = ["check", write("a.jsonl", rows("p")), "--junit", "j", "--markdown", "m"]
    assert cli(*command).code == 0
    model.says(failure(401))
    assert cli(*command, *flags).code == 2
    for report in (Path("j").read_text(), Path("m").read_text()):
        assert "could not measure" in report.lower() and "holds" not in report


@pytest.mark.parametrize("outcomes", ["pp", "pf"])
def test_a_run_with_no_verdict_does_not_overwrite_a_good_one(model, outcomes):
    model.script = [verdict("pass")] * outcomes.count("p")
    model.says("Hmm.")
    check(rows(outcomes), rubric="ok?", out="run.json")
    good = Path("run.json").read_bytes()
    check(rows(outcomes), rubric="ok?", out="run.json")
    assert Path("run.json").read_bytes() == good


def test_unjudged_rows_widen_what_a_rate_could_be():
    marks = [("fail", "fail")] * 20 + [("fail", "")] * 120 + [("pass", "pass")] * 60
    report = calibrate([{"label": a, "verdict": b} for a, b in marks])
    [caution] = report.cautions
    assert "TNR leaves out 120 of the 140" in caution and "14% to 100%" in caution


def test_one_row_pasted_many_times_is_pointed_out():
    [caution] = check([rows("p")[0] | {"id": ""}] * 200).cautions
    assert "Rows repeat" in caution
    assert not check(rows("p" * 200)).cautions


def test_a_saved_run_keeps_the_whole_case(model):
    model.says(verdict("pass"))
    row = {"input": "Q", "output": "<think>hm</think>\nA", "expected": "R"}
    row |= {"contexts": ["one", "two"], "Team": "red", "outcome": "theirs"}
    report = check([row], rubric="ok?", out="run.json")
    [case] = load_run(Path("run.json")).cases
    assert [case] == report.run.cases
    [said] = (row.result for row in load_run(Path("run.json")).rows)
    assert (case.answer, case.raw_answer) == ("A", row["output"])
    assert (case.reference, case.context) == ("R", ("one", "two"))
    assert case.columns == {"Team": "red", "outcome": "theirs"}
    assert (said.prompt, said.raw) == (model.prompts[0], verdict("pass"))

    check("run.json", rubric="ok?")
    assert model.prompts[1] == model.prompts[0]


def test_half_a_character_in_a_format_1_run_still_opens():
    case = {"id": 1, "outcome": "pass", "question": "?", "answer": "\ud83d"}
    saved = {"format": 1, "ids_are_row_numbers": False, "judge": {}}
    saved["cases"] = [case | {"reason": "", "flaky": False}]
    assert load_run(write("r.json", json.dumps(saved))).cases[0].id == "1"


def test_check_label_and_calibrate_chain():
    cli("check", write("a.jsonl", rows("ppff")), "--out", "run.json")
    suggested = cli("label", "run.json", stdin="p\n" * 4).out.split("evals-lie ")[1]
    code, found = cli_json(*suggested.split())
    assert (code, found["tp"], found["fn"]) == (0, 2, 2)


def test_saving_over_a_labelled_run_loses_no_label():
    check(rows("ppp"), out="run.json")
    label("run.json", ask=lambda row: True)
    check([*rows("pp"), rows("ppp")[2] | {"answer": "yes!"}], out="run.json")
    assert [row.label for row in calibrate("run.json").rows] == [True, True, None]
    check(rows("ppp"), out="run.json")
    assert all(row.label for row in calibrate("run.json").rows)


@pytest.mark.parametrize("source", [{"mock": True}, {"replay": RECORDING}])
def test_a_users_system_runs_side_by_side_whatever_the_source(source):
    together = threading.Barrier(4, timeout=30)

    def system(question):
        together.wait()
        return "yes"

    assert check(rows("p" * 8), system=system, llm=LLM(concurrency=4, **source))
