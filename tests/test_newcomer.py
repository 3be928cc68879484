"""Outputs that a first-time user would misread."""

from pathlib import Path

import pytest

from evals_lie import EvalError, check

from support import cli, write

ROW = {"question": "How long is a loan?", "answer": "21 days", "must_contain": "21"}


@pytest.mark.parametrize("name", ["Never say", "do_not_mention", "Don't say"])
def test_a_ban_under_another_name_stops_the_run_and_can_be_read_as_a_ban(name):
    with pytest.raises(EvalError, match="must_not_contain"):
        check([ROW | {name: "21 days"}])
    rows = [ROW | {name: "21 days"}]
    assert check(rows, columns={"must_not_contain": name}).exit_code == 1


def test_a_ban_that_was_kept_does_not_read_as_a_failure():
    assert check([ROW | {"must_not_contain": "14 days"}], html="p.html")
    assert "rightly does not say" in Path("p.html").read_text("utf-8")


def test_a_baseline_says_that_it_sets_no_minimum_and_marks_row_numbers():
    rows = [ROW | {"question": f"Loan {n}?"} for n in range(20)]
    check(rows, out="old.json")
    rows[2]["answer"] = "A week"
    done = cli("check", write("new.jsonl", rows), "--baseline", "old.json")
    assert "Broken #3" in done.out and "no minimum rate" in done.out
