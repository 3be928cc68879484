"""Several rubrics or judges: each has a rate, and a row has to pass them all."""

import pytest

from evals_lie import EvalError, audit, calibrate, check
from evals_lie.report.pages import page_of

from servers import failure, verdict
from support import cli, cli_json, write


def rows(*answers, **more):
    return [{"question": f"q{n}", "answer": a, **more} for n, a in enumerate(answers)]


def tone(row):
    return "rude" not in row["answer"]


def facts(row):
    return "wrong" not in row["answer"]


def counts(found):
    return {
        c["name"]: (c["passed"], c["failed"], c["errors"]) for c in found["criteria"]
    }


def test_each_rubric_has_its_own_rate(model):
    def reply(prompt):
        if "Is it polite" in prompt:
            return verdict("fail" if "RUDE" in prompt else "pass")
        return (
            failure(403)
            if "ODD" in prompt
            else verdict("fail" if "FALSE" in prompt else "pass")
        )

    model.by_prompt(reply)
    file = write(
        "a.csv", rows("fine", "RUDE", "FALSE", "RUDE FALSE", "ODD", "RUDE ODD")
    )
    flags = (
        "--rubric",
        "Is it polite?",
        "--rubric",
        f"@{write('facts.txt', 'Is it true?')}",
    )
    code, found = cli_json("check", file, *flags)
    assert (code, found["passed"], found["failed"], found["errors"]) == (1, 1, 4, 1)
    assert counts(found) == {"Is it polite?": (3, 3, 0), "facts.txt": (2, 2, 2)}
    assert found["cases"][2]["reason"].startswith("facts.txt: ")
    assert "Is it polite? 50%" in cli("check", file, *flags).out


def test_functions_are_criteria_too_in_any_order():
    given = rows("fine", "rude", "rude wrong") + rows("rude", must_contain="x")
    found = check(given, judge=[tone, facts], repeats=2, out="old.json").to_dict()
    assert counts(found) == {
        "must_contain": (0, 1, 0),
        "tone": (1, 2, 0),
        "facts": (2, 1, 0),
    }
    changed = (
        check(given, judge=j, baseline="old.json") for j in ([facts, tone], [tone])
    )
    assert [r.to_dict()["baseline"]["judge_changed"] for r in changed] == [False, True]


def test_a_free_failure_spares_the_judges_and_one_judge_does_not_spare_another():
    report = check(
        rows("rude, and far too long", "rude"),
        checks=[lambda answer: len(answer) < 9],
        judge=[tone, facts],
    )
    assert list(counts(report.to_dict()).values()) == [(1, 1, 0), (0, 1, 0), (1, 0, 0)]


def test_a_row_with_no_answer_stays_in_each_denominator():
    report = check(
        rows("a", "b"), system=lambda q: {"q0": "fine"}[q], judge=[tone, facts]
    )
    assert counts(report.to_dict()) == {"tone": (1, 0, 1), "facts": (1, 0, 1)}


def test_a_criterions_interval_allows_for_groups():
    given = [row | {"task": n // 10} for n, row in enumerate(rows(*"a" * 30))]
    report = check(given, judge=[tone, facts], group="task")
    lines = page_of("check", report).charts[1].lines
    assert [line.interval for line in lines] == [report.rate.interval] * 2
    assert report.rate.low < 0.5


def test_criteria_of_one_name_stay_apart():
    found = check(rows("a"), judge=[lambda _: True, lambda _: False]).to_dict()
    assert list(counts(found).values()) == [(1, 0, 0), (0, 1, 0)]


def test_calibrate_measures_them_together():
    given = rows("fine", label="pass") + rows("rude", "wrong", label="fail")
    assert calibrate(given, judge=[tone, facts]).matrix == (1, 0, 0, 2)


def test_a_pair_takes_one_judge():
    with pytest.raises(EvalError, match="one judge"):
        audit([{"question": "q", "reply_a": "a", "reply_b": "b"}], judge=[tone, facts])
