import pytest

from evals_lie import EvalError, check, compare

from support import ROOT, cli, cli_json, edit, write

ANSWERS = {"p": "yes", "f": "no", "e": {"error": "down"}}


def rows(outcomes, first_id=0):
    return [
        {"id": f"c{n}", "question": f"q{n}", "answer": ANSWERS[letter]}
        | {"must_contain": "yes"}
        for n, letter in enumerate(outcomes, first_id)
    ]


def compared(old, new):
    check(old, out="old.json")
    check(new, out="new.json")
    return compare("old.json", "new.json")


@pytest.mark.parametrize(
    ("old", "new", "fixed", "broken", "code"),
    [
        ("ffffp", "ppppp", 4, 0, 0),
        ("pppppp", "fffffp", 0, 5, 2),
        ("pppppp", "fffppp", 0, 3, 2),
        ("pppppp", "ffffff", 0, 6, 1),
        ("ffffffp", "ppppppp", 6, 0, 0),
        ("ffffff", "pppppp", 6, 0, 2),
        ("pppppp", "fffffe", 0, 5, 2),
        ("pppppe", "ffffff", 0, 5, 2),
        ("ppppppp", "ffffffe", 0, 6, 1),
        ("ppppppp", "peeeeee", 0, 0, 2),
        ("pppp", "pppe", 0, 0, 2),
        ("pppppp", "pppppe", 0, 0, 2),
        ("p" * 20, "p" * 19 + "e", 0, 0, 0),
        ("pe", "ep", 0, 0, 2),
    ],
)
def test_only_a_significant_regression_fails(old, new, fixed, broken, code):
    report = compared(rows(old), rows(new))
    found = report.to_dict()
    assert (found["fixed"], found["broken"], report.exit_code) == (fixed, broken, code)


def test_rows_pair_by_id_and_the_rest_are_listed():
    compared(rows("ppf"), rows("fpp", first_id=1)[::-1])
    code, found = cli_json("compare", "old.json", "new.json")
    assert (code, found["fixed_ids"], found["broken_ids"]) == (2, ["c2"], ["c1"])
    assert "Only in old c0 Only in new c3" in cli("compare", "old.json", "new.json").out


def test_rows_without_ids_pair_by_question():
    unnamed = [row | {"id": ""} for row in rows("pfpf")]
    found = compared(unnamed[1:], unnamed).to_dict()
    assert (found["fixed"], found["broken"], found["only_new"]) == (0, 0, ["1"])


def test_runs_that_cannot_be_paired_are_refused():
    with pytest.raises(EvalError, match="share no row"):
        compared(rows("pp"), rows("p", first_id=5))
    edit("old.json", '"c1"', '"c0"')
    with pytest.raises(EvalError, match='"c0" is repeated'):
        compare("old.json", "new.json")


def test_with_a_baseline_the_threshold_applies_only_if_given():
    check(rows("ppppppf"), out="old.json")
    same = ["check", write("a.jsonl", rows("ppppppf")), "--baseline", "old.json"]
    assert cli(*same).code == 0
    assert cli(*same, "--min-pass", 1).code == 1
    write("a.jsonl", rows("fffffff"))
    assert [cli(*same, "--out", "old.json").code for _ in range(2)] == [1, 1]


def test_runs_saved_in_format_1_still_open():
    report = compare(*(ROOT / "examples" / f"run-{n}.json" for n in ("old", "new")))
    assert [report.to_dict()[key] for key in ("fixed", "broken", "p_value")] == [
        2,
        1,
        1,
    ]
