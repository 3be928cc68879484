"""Real result files of four eval tools, read unchanged."""

import re
import shlex

import pytest

from evals_lie import calibrate, check, label
from evals_lie.read.cases import read_table

from support import ROOT, cli, cli_json, write

EXPORTS = ROOT / "tests" / "exports"


def letters(report):
    return "".join(case.outcome[0] for case in report.rows)


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("promptfoo.json", "pfpe"),
        ("promptfoo.jsonl", "pfpe"),
        ("deepeval.json", "pfef"),
        ("deepeval-latest.json", "pfef"),
        ("inspect.json", "ppfe"),
        ("ragas-one.csv", "pfpf"),
    ],
)
def test_it_is_labelled_and_calibrated_as_it_is(name, verdicts):
    shown = []
    label(EXPORTS / name, labels="l.csv", ask=lambda row: not shown.append(row))
    assert letters(calibrate(EXPORTS / name, labels="l.csv")) == verdicts
    assert all(row["question"].endswith("?") for row in shown)
    assert any("days" in row["answer"] and "{" not in row["answer"] for row in shown)


@pytest.mark.parametrize("name", ["promptfoo.json", "inspect.json"])
def test_a_row_with_no_output_is_an_error_and_not_an_answer(name):
    assert check(EXPORTS / name, checks=[lambda answer: True]).tally.errors == 1


@pytest.mark.parametrize("name", ["deepeval.json", "ragas.csv"])
def test_contexts_come_as_passages(name):
    case = read_table(EXPORTS / name, ["context"]).cases[0]
    assert case.context and "[" not in case.context[0]


@pytest.mark.parametrize(
    ("name", "choices"),
    [("promptfoo-multi.json", 4), ("inspect-multi.json", 2), ("ragas.csv", 2)],
)
def test_each_choice_that_it_offers_can_be_typed(name, choices):
    ids = [case.id for case in read_table(EXPORTS / name, ["answer"]).cases]
    write("l.jsonl", [{"id": one, "label": "pass"} for one in ids])
    command = ["calibrate", EXPORTS / name, "--labels", "l.jsonl", "--pass-at", 0.6]
    offered = re.findall(r'--(?:rows-at|column) ".*"', cli(*command).stderr)
    results = [cli_json(*command, *shlex.split(flag)) for flag in offered]
    assert [code for code, _ in results] == [0] * choices
    assert len({str(found["disagreements"]) for _, found in results}) > 1
