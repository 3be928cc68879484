"""Against a baseline, "cannot tell" does not go ahead."""

from pathlib import Path

import pytest
from green import RIGHT, WRONG, as_told, copy, measure, rows

from evals_lie import check, compare

from support import cli, write


def against(old, new, then=None, **now):
    """Also holds that only a run which goes ahead replaces the baseline."""
    check(old, out="run.json", **(then or {}))
    saved = Path("run.json").read_bytes()
    result = measure(check, new, baseline="run.json", out="run.json", **now)
    if result.code != 0:
        assert Path("run.json").read_bytes() == saved
    return result


def compared(old, new, saved_with=None, **options):
    check(old, out="old.json", **(saved_with or {}))
    check(new, out="new.json", **(saved_with or {}))
    return measure(compare, "old.json", "new.json", **options)


def without(column, table):
    return [{k: v for k, v in row.items() if k != column} for row in table]


def test_an_unchanged_run_goes_ahead():
    assert against(rows(20, failing=[3]), rows(20, failing=[3])).code == 0


@pytest.mark.parametrize(
    ("total", "broken", "code"),
    [(20, 1, 0), (60, 3, 0), (20, 2, 2), (40, 3, 2), (20, 6, 1), (200, 8, 1)],
)
def test_the_size_of_the_loss_decides(total, broken, code):
    old, new = rows(total), rows(total, failing=range(broken))
    assert against(old, new).code == compared(old, new).code == code


def test_a_fall_from_95_to_80_does_not_go_ahead():
    assert against(rows(20, failing=[0]), rows(20, failing=range(4))).code == 2


def test_the_loss_is_net_of_the_rows_fixed():
    old, new = rows(40, failing=[0, 1, 2]), rows(40, failing=[3, 4, 5, 6])
    assert against(old, new).code == 0


def test_max_drop_is_named_and_lets_a_loss_through():
    check(rows(40), out="old.json")
    check(write("new.jsonl", rows(40, failing=range(3))), out="new.json")
    for command in ("compare old.json new.json", "check new.jsonl --baseline old.json"):
        stopped = cli(*command.split())
        assert stopped.code == 2 and "--max-drop" in stopped.out + stopped.err
        assert cli(*command.split(), "--max-drop", 0.1).code == 0


def test_max_drop_can_be_tightened():
    assert against(rows(40), rows(40, failing=[0]), max_drop=0).code == 2


def test_max_drop_does_not_excuse_a_real_regression():
    assert against(rows(40), rows(40, failing=range(8)), max_drop=0.5).code == 1


@pytest.mark.parametrize("limit", [-0.1, 5, float("nan")])
def test_max_drop_is_a_share(limit):
    assert against(rows(40), rows(40), max_drop=limit).code == 2


@pytest.mark.parametrize(
    "case",
    [
        "baseline-new-rows-fail",
        "baseline-reworded",
        "baseline-rows-vanish",
        "checks-removed",
    ],
)
def test_rows_that_cannot_be_compared_leave_it_undecided(case):
    copy(case)
    assert against("old.csv", "new.csv").code == 2


def reworded(table, first):
    return [r | {"question": f"So: {r['question']}"} for r in table[:first]] + table[
        first:
    ]


THREE_OF_FORTY = {
    "new and failing": rows(43, failing=[40, 41, 42]),
    "gone": rows(37),
    "reworded under the same id": reworded(rows(40), 3),
}


@pytest.mark.parametrize("new", THREE_OF_FORTY.values(), ids=THREE_OF_FORTY)
def test_such_rows_count_as_broken_against_max_drop(new):
    assert against(rows(40), new).code == 2
    assert against(rows(40), new, max_drop=0.1).code == 0


def test_new_rows_that_pass_and_old_failures_that_go_are_no_loss():
    assert against(rows(20), rows(50)).code == 0
    assert against(rows(25, failing=range(20, 25)), rows(20)).code == 0


def test_a_system_that_raises_on_most_rows():
    copy("baseline-errors")
    check("old.csv", out="run.json")
    assert (
        cli("check", "new.csv", "--baseline", "run.json", "--system", "s:s").code == 2
    )


def test_a_few_errors_count_as_broken():
    def bot(question):
        if question in ("Question 0?", "Question 1?", "Question 2?"):
            raise ConnectionError("down")
        return RIGHT

    assert against(rows(40), rows(40), system=bot).code == 2
    assert against(rows(40), rows(40), system=bot, max_drop=0.1).code == 0


def test_a_gate_that_cannot_fail_does_not_hold():
    copy("baseline-all-fail")
    assert against("old.csv", "old.csv").code == 2


def test_nor_does_compare_when_nothing_passed_before():
    old = rows(30, failing=range(30))
    assert compared(old, rows(30, answer="Go away")).code == 2


def test_a_dropped_judge(model):
    model.rule = as_told
    copy("judge-dropped")
    assert against("old.csv", "new.csv", {"rubric": "polite"}).code == 2
    polite = {"rubric": "polite"}
    assert against("old.csv", "old.csv", polite, **polite).code == 0


def test_another_rubric_still_shows_its_figures(model):
    model.rule = as_told
    check(rows(8), rubric="It is polite and right.", out="old.json")
    check(rows(8), rubric="It is in English.", out="new.json")
    result = measure(compare, "old.json", "new.json")
    assert result.code == 2
    assert result.figures["old_rate"] == result.figures["new_rate"] == 1


def test_a_dropped_function():
    def short(answer):
        return len(answer) < 20

    wordy = rows(8, answer=f"{RIGHT}, as our long policy explains")
    assert against(rows(8), wordy, {"checks": [short]}).code == 2


@pytest.mark.parametrize("phrase", ["days", ""])
def test_a_phrase_that_was_weakened_or_emptied(phrase):
    old = rows(8, must_not_contain="sorry")
    new = rows(8, must_not_contain="sorry", must_contain=phrase, answer=WRONG)
    assert against(old, new).code == 2


def assert_seven_broke_or_undecided(result):
    assert result.code in (1, 2)
    if result.code == 1:
        assert result.figures["broken"] == 7


def test_renumbered_rows_do_not_pair_by_id():
    copy("renumbered-old.csv", "renumbered-new.csv")
    assert_seven_broke_or_undecided(
        compared("renumbered-old.csv", "renumbered-new.csv")
    )


def test_nor_do_rows_that_were_sorted_and_then_numbered():
    old = rows(20, failing=range(16, 20))
    new = rows(20, failing=range(9, 20))[::-1]
    new = [row | {"id": f"r{n}"} for n, row in enumerate(new)]
    assert_seven_broke_or_undecided(compared(old, new))


def test_a_slice_that_is_wiped_out():
    copy("slice-wiped")
    assert compared("old.csv", "new.csv", by="cat").code != 0


def test_a_slice_that_is_wiped_out_behind_a_gain():
    def by_language(table):
        return [r | {"language": "es" if n < 5 else "en"} for n, r in enumerate(table)]

    old = by_language(rows(60, failing=range(40, 60)))
    new = by_language(rows(60, failing=range(5)))
    assert against(old, new, by="language").code != 0


def assert_the_saved_group_is_used(old, new, group):
    unasked = compared(old, new, {"group": group})
    asked = measure(compare, "old.json", "new.json", group=group)
    assert unasked.figures["p_value"] == asked.figures["p_value"] > 0.05
    assert unasked.code == asked.code


def test_compare_uses_the_saved_group():
    copy("group-forgotten")
    assert_the_saved_group_is_used("old.csv", "new.csv", "task")


def test_a_gain_in_one_group_is_not_taken_for_eight():
    def by_order(table):
        return [row | {"order": n // 8} for n, row in enumerate(table)]

    old, new = by_order(rows(48, failing=range(8))), by_order(rows(48))
    assert_the_saved_group_is_used(old, new, "order")


def test_ids_that_pandas_saved_as_floats_pair():
    copy("ids-float")
    result = compared("old.csv", "new.csv")
    assert (result.code, result.figures["broken"]) == (1, 8)


def test_and_so_do_floats_in_the_old_run():
    old = [row | {"id": f"{n}.0"} for n, row in enumerate(rows(10))]
    new = [row | {"id": n} for n, row in enumerate(rows(10))]
    result = compared(old, write("new.jsonl", new))
    assert (result.code, result.figures["paired"]) == (0, 10)


def test_one_check_falls_on_rows_that_already_fail_another():
    def sorry(table):
        failing = [r | {"answer": f"Sorry. {r['answer']}"} for r in table[:30]]
        return [r | {"must_not_contain": "sorry"} for r in failing + table[30:]]

    assert against(sorry(rows(60)), sorry(rows(60, failing=range(30)))).code == 1


def test_one_function_falls_on_rows_that_already_fail_another():
    def polite(answer):
        return "please" in answer

    def short(answer):
        return len(answer) < 20

    def answers(rude):
        table = without("must_contain", rows(30, answer="Wait, please."))
        return [row | {"answer": rude} for row in table[:10]] + table[10:]

    old, new = answers("Wait."), answers("Wait, and wait, and wait again.")
    both = {"checks": [polite, short]}
    assert against(old, new, both, **both).code == 1


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [(["14 days"], ["14", "days"], 2), ('["It is", "days"]', ["days", "It is"], 0)],
)
def test_rows_pair_by_their_phrases_in_any_order(before, after, code):
    check(rows(8, must_contain=before), out="old.json")
    assert measure(check, rows(8, must_contain=after), baseline="old.json").code == code
