"""All that the user gave is used, is listed in `unused`, or stops the run."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from evals_lie import EvalError, calibrate, check, compare, label, remedies
from evals_lie.run import load_run

from servers import verdict
from support import cli, write

ROW = {"question": "How long?", "answer": "14 days, we guarantee", "must_contain": "14"}


def unused(report):
    return {thing["name"]: thing["rows"] for thing in report.to_dict()["unused"]}


def test_spare_columns_need_no_flag_and_get_one_line():
    spare = {"created_at": "2025-01-01", "trace_id": "7", "notes": "ok", "empty": ""}
    path = write("a.jsonl", [ROW | spare, ROW | {"rule": "R7"}])
    done = cli("check", path)
    lines = [
        line for line in (done.stdout + done.stderr).splitlines() if "notes" in line
    ]
    assert (done.code, lines) == (0, ["Not used: rule, notes, 2 more (see --json)."])
    assert unused(check(path)) == dict.fromkeys(
        ["rule", "notes", "created_at", "trace_id"], 1
    )


@pytest.mark.parametrize(
    ("name", "meant"),
    [("must_not_contian", "must_not_contain"), ("anwser", "answer")],
)
@pytest.mark.parametrize("more", [{}, {"out": "r.json"}, {"judge": lambda row: True}])
def test_a_column_name_that_nothing_reads_stops_the_run(name, meant, more):
    with pytest.raises(EvalError, match=f'Nothing reads "{name}".*mean {meant}'):
        check([ROW | {"other": "guarantee"}], columns={name: "other"}, **more)


def test_saving_the_run_does_not_excuse_a_ban_that_nothing_reads():
    with pytest.raises(EvalError, match='Nothing reads "banned"'):
        check([ROW | {"other": "guarantee"}], columns={"banned": "other"}, out="r.json")


@pytest.mark.parametrize("result", ["PASSED", "resolved", "good", {"ms": 12}])
def test_a_result_that_says_how_a_test_ended_is_no_second_answer(result):
    assert unused(check([ROW | {"result": result}])) == {"result": 1}


@pytest.mark.parametrize("spelt", [str.lower, str.title, str.upper])
@pytest.mark.parametrize(("key", "reply"), [("Mars", "Venus"), ("yes", "no")])
def test_the_result_of_a_query_may_be_the_answer(spelt, key, reply):
    row = {spelt("query"): "Red planet?", "answer": key, "must_contain": key}
    assert check([row | {spelt("result"): "passed"}])
    with pytest.raises(EvalError, match=f"answer={spelt('result')}"):
        check([row | {spelt("result"): reply}])


@pytest.mark.parametrize(("key", "reply"), [("42", "41"), ("True", "False")])
def test_a_result_of_the_same_kind_as_the_key_is_no_status(key, reply):
    row = {"query": "Which?", "answer": key, "must_contain": key, "result": reply}
    with pytest.raises(EvalError, match="answer=result"):
        check([row])


def test_a_name_of_ones_own_is_read_by_a_prompt_a_function_or_a_slice(model):
    model.says("pass")
    rows, columns = [ROW | {"meta": {"voice": "formal"}}], {"tone": "meta.voice"}
    for reader in (
        {"judge_prompt": write("p.txt", "Is {answer} {tone}?")},
        {"judge": lambda row: row["tone"] == "formal"},
        {"by": "tone"},
    ):
        report = check(rows, columns=columns, **reader)
        assert report and unused(report) == {}
    with pytest.raises(EvalError, match='Nothing reads "tone"'):
        check(rows, columns=columns, rubric="ok?")
    assert len(model.prompts) == 1


def test_a_flag_with_nothing_to_act_on_is_named():
    path = write("a.jsonl", [ROW | {"notes": "ok"}])
    done = cli("check", path, "--pass-at", 3, "--model", "big")
    assert "Not used: --pass-at, --model, notes." in done.out


def test_a_reference_is_used_only_if_a_judge_sees_it(model):
    model.says(verdict("pass"))
    assert unused(check([ROW | {"reference": "14 days"}])) == {"reference": 1}
    rows = [ROW | {"expected": "14 days"}]
    assert unused(check(rows, rubric="ok?")) == {}
    with pytest.raises(EvalError, match="--ignore-column"):
        check(rows)


@pytest.mark.parametrize(
    "rival", ["prediction", "Model Response", "generated_text", "output_text"]
)
def test_two_candidates_for_the_answer_stop_the_run(model, rival):
    model.says(verdict("fail"))
    rows = [{"question": "Red planet?", "answer": ["Mars"], rival: "Venus"}]
    with pytest.raises(EvalError, match=f'--column "answer={rival}"'):
        check(rows, rubric="right?")
    assert not model.prompts
    report = check(rows, rubric="right?", columns={"answer": rival})
    assert report.run.cases[0].answer == "Venus" and unused(report) == {"answer": 1}
    assert check([ROW | {rival: ROW["answer"]}])


@pytest.mark.parametrize(
    ("columns", "problem"),
    [({}, "could be the answer"), ({"anwser": "prediction"}, "Did you mean answer")],
)
def test_nobody_is_asked_to_label_the_answer_key(columns, problem):
    path = write("a.jsonl", [ROW | {"prediction": "30 days"}])
    with pytest.raises(EvalError, match=problem):
        label(path, ask=lambda row: True, columns=columns)


def test_rows_and_keys_beside_the_table_are_listed():
    path = write("a.json", json.dumps({"rubric": "Be polite", "cases": [ROW, ROW]}))
    assert unused(check(path)) == {"rubric": 2}
    path = write("a.csv", "Our evals\nq,no,x\nquestion,answer,must_contain\nq,x,x\n")
    assert unused(check(path, rows_at="3")) == {"above the header": 1}


def test_compare_lists_the_columns_that_it_could_have_sliced_by():
    check([ROW | {"topic": "refunds"}], out="a.json")
    assert unused(compare("a.json", "a.json")) == {"topic": 1}
    assert unused(compare("a.json", "a.json", by="topic")) == {}


LABELLED = [ROW | {"id": n, "label": "pass", "label_note": "fine"} for n in "ab"]


@pytest.mark.parametrize("apart", [False, True])
def test_a_new_answer_does_not_inherit_the_old_ones_label(caplog, apart):
    rows = [LABELLED[0], LABELLED[1] | {"question": "Again?"}]
    labels = write("l.csv", "id,label\na,pass\nb,pass\n") if apart else None

    def system(question):
        return "14 weeks" if question == "Again?" else ROW["answer"]

    report = check(rows, system=system, out="run.json", labels=labels)
    same, new = load_run(Path("run.json")).cases
    assert (same.label, new.label) == (True, None) and "label_note" not in new.columns
    assert "1 label left behind" in caplog.text and unused(report)["answer"] == 2
    assert calibrate("run.json").unlabelled == 1


def marked_in(path, **marks):
    """As the labelling page writes into a saved run's first case."""
    run = json.loads(Path(path).read_text())
    run["cases"][0] |= marks
    write(path, json.dumps(run))


def test_a_correction_and_its_blind_mark_outlast_a_new_run():
    check(LABELLED, out="run.json")
    marked_in("run.json", label="fail", label_blind="no", failure_modes="rude")
    for _ in range(2):
        check(LABELLED, out="run.json")
        report = calibrate("run.json")
        assert [case.label for case in report.rows] == [False, True]
        assert report.rows[0].case.columns["failure_modes"] == "rude"
        assert any("not blind" in caution for caution in report.cautions)


def test_a_label_that_the_file_now_contradicts_stays_in_a_copy():
    check(LABELLED, out="run.json")
    check(LABELLED, out="run.json")
    assert not list(Path().glob("run-*"))
    check([LABELLED[0] | {"label": "fail"}, LABELLED[1]], out="run.json")
    assert load_run(Path("run.json")).cases[0].label is False
    assert load_run(Path("run-labelled-1.json")).cases[0].label is True


def test_labels_on_a_repeated_id_outlast_a_new_run():
    rows = [ROW | {"id": "t1"}, ROW | {"id": "t1", "answer": "two weeks"}]
    check(rows, out="run.json")
    marks = iter([True, False])
    label("run.json", ask=lambda row: next(marks))
    before = [case.label for case in calibrate("run.json").rows]
    check(rows, out="run.json")
    assert [case.label for case in calibrate("run.json").rows] == before
    assert set(before) == {True, False}


@pytest.mark.parametrize(
    ("name", "labels", "source"),
    [
        ("l.csv", "case,label\nx,pass\n", "case"),
        ("l.csv", "id,case,label\n901,x,pass\n", "case"),
        ("l.csv", "id,label\nx,pass\n", "case"),
        ("l.jsonl", '{"case": "x", "label": "pass"}\n', "case"),
        ("l.jsonl", '{"meta": {"key": "x"}, "label": "pass"}\n', "meta.key"),
    ],
)
def test_the_id_column_joins_the_labels_too(name, labels, source):
    rows = [ROW | {"case": n, "meta": {"key": n}, "verdict": "pass"} for n in "xy"]
    how = {"labels": write(name, labels), "columns": {"id": source}}
    assert calibrate(write("a.jsonl", rows), **how).matrix == (1, 0, 0, 0)
    label("a.jsonl", ask=lambda row: False, **how)
    assert calibrate("a.jsonl", **how).matrix == (1, 0, 1, 0)


def test_labels_that_join_no_row_are_listed():
    labels = write("l.csv", "id,label,mood\na,pass,calm\nz,fail,\n")
    report = calibrate([{"id": "a", "verdict": "pass"}], labels=labels)
    assert unused(report) == {"whose id is in no row": 1, "mood in l.csv": 1}


@pytest.mark.parametrize("word", ["my file.csv", "Doesn't lie", 'a "b"', "a&b", "$5"])
def test_an_offered_command_can_be_pasted_into_any_shell(monkeypatch, word):
    if sys.platform != "win32":
        assert shlex.split(remedies.command_line(["x", word])) == ["x", word]
    with monkeypatch.context() as windows:
        windows.setattr(remedies.os, "name", "nt")
        line = remedies.command_line(["x", word])
    assert line.startswith('x "') and shlex.split(line) == ["x", word]


@pytest.mark.parametrize("column", ["answer", "messages"])
@pytest.mark.parametrize("form", [dict, json.dumps])
def test_a_responses_further_choices_allow_no_pass(column, form):
    def row(*texts):
        choices = [{"message": {"role": "assistant", "content": t}} for t in texts]
        cell = form({"choices": choices})
        return {"question": "How long?", column: cell, "must_contain": "14"}

    report = check([row("14 days", "30 days"), row("14 days")])
    assert [case.outcome for case in report.cases] == ["error", "pass"]
