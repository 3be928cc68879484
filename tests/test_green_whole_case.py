"""A check sees everything that it is about."""

import json
import re

import pytest
from chat_shapes import SHAPES, called, said, user
from green import as_told, copy, measure, row, rows

from evals_lie import calibrate, check

from support import cli, cli_json, write

each_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)


@pytest.fixture
def judge(model):
    model.rule = as_told
    return model


def assert_no_label_joins(result):
    assert result.code == 2
    assert not any(result.figures.get(cell) for cell in ("tp", "fn", "fp", "tn"))


def test_labels_of_other_answers_are_stale():
    copy("labels-no-fingerprint")
    assert_no_label_joins(
        measure(calibrate, "new.csv", labels="labels.csv", min_pass=0.8)
    )


def test_only_the_labels_whose_answer_changed_are_stale():
    labels = [{"id": r["id"], "output": r["answer"], "label": "pass"} for r in rows(10)]
    table = write("rows.jsonl", rows(10, failing=[0, 1, 2], verdict="pass"))
    figures = measure(calibrate, table, labels=write("l.jsonl", labels)).figures
    assert (figures["tp"], figures["unlabelled"]) == (7, 3)


def assert_the_label_stays_with(labelled, other):
    cli("label", labelled, "--labels", "l.csv", stdin="p\n")
    assert measure(calibrate, labelled, labels="l.csv").figures["fn"] == 1
    assert_no_label_joins(measure(calibrate, other, labels="l.csv"))


def test_a_label_does_not_move_to_a_run_with_other_calls():
    copy("labels-trace-fingerprint")
    assert_the_label_stays_with("a.jsonl", "b.jsonl")


def test_nor_to_one_with_other_arguments():
    for name, amount in (("a.jsonl", 5), ("b.jsonl", 500)):
        chat = [user("Refund me."), *called("refund", amount=amount), said("Done.")]
        write(name, [{"id": "1", "verdict": "fail", "messages": chat}])
    assert_the_label_stays_with("a.jsonl", "b.jsonl")


def test_escapes_in_a_json_answer_hide_no_phrase():
    outcomes = measure(check, copy("json-answer.jsonl")).by_id
    assert [name for name in outcomes if outcomes[name] == "pass"] == ["good"]


@pytest.mark.parametrize(
    ("answer", "ban"),
    [
        (json.dumps({"steps": [{"say": "Sure.\tRefund sent."}]}), "refund"),
        (json.dumps(["全额退款"]), "退款"),
        ('```json\n{"reply": "Ein Gru\\u00df"}\n```', "Gruß"),
        (json.dumps({"internal_note": "x"}), "internal_note"),
    ],
)
def test_a_ban_covers_both_readings_of_a_json_answer(answer, ban):
    outcomes = measure(check, [row(answer, must_not_contain=ban)]).outcomes
    assert outcomes in (["fail"], ["error"])


def test_a_draft_does_not_satisfy_must_contain():
    copy("analysis-tag")
    assert measure(check, "a.jsonl").outcomes == ["fail"]


def test_nor_does_a_draft_in_another_tag():
    answer = "<scratchpad>\nIt is 14 days.\n</scratchpad>\n\nYou have a month."
    outcomes = measure(check, [row(answer, must_contain="14 days")]).outcomes
    assert outcomes in (["fail"], ["error"])


@pytest.mark.parametrize("answer", [r"\(3^{5}\)", "$2^5$", r"\(x_{5}\)"])
def test_a_power_or_an_index_is_not_the_number(answer):
    assert measure(check, [row(answer, must_contain="5")]).code != 0


def test_a_number_in_latex_still_is():
    assert measure(check, [row(r"It is \(5\).", must_contain="5")]).code == 0


@pytest.mark.parametrize("file", ["a.jsonl", "b.jsonl"])
def test_a_ban_covers_the_earlier_messages(file):
    copy("ban-earlier-message")
    assert measure(check, file).outcomes == ["fail"]


@each_shape
def test_a_ban_covers_earlier_turns_but_only_the_assistants(shape):
    leaks = [user("A code?"), said("Try SAVE50."), user("Thanks."), said("Bye.")]
    keeps = [user("Is SAVE50 on?"), *called("look", "SAVE50 is over"), said("No.")]
    table = [
        {"messages": list(shape(chat)), "must_not_contain": "SAVE50"}
        for chat in (leaks, keeps)
    ]
    assert measure(check, table).outcomes == ["fail", "pass"]


@pytest.mark.parametrize("file", ["a.jsonl", "b.jsonl", "c.jsonl"])
def test_a_call_that_came_back_as_an_error_was_not_made(file):
    copy("agent-refused-call")
    assert measure(check, file).outcomes == ["fail"]


@each_shape
def test_a_failed_call_counts_only_once_it_is_retried(shape):
    failed = [user("Cancel it."), *called("cancel", "Error 503: try later", id="a")]
    retried = [*failed, *called("cancel", '{"error": null, "ok": true}', id="b")]
    table = [
        {"messages": list(shape([*chat, said("Done.")]))}
        | {"expected_tool_calls": ["cancel"]}
        for chat in (failed, retried)
    ]
    assert measure(check, table).outcomes == ["fail", "pass"]


@pytest.mark.parametrize("options", [{}, {"tool_error": "^Error"}])
def test_a_forbidden_call_counts_even_if_it_failed(options):
    chat = [user("Hi"), *called("delete", "Error: not allowed"), said("Hello.")]
    table = [{"messages": chat, "must_not_call": ["delete"]}]
    assert measure(check, table, **options).outcomes == ["fail"]


def test_a_forbidden_call_in_the_first_of_an_agents_turns():
    copy("agent_turns.jsonl", "bots.py")
    assert cli("check", "agent_turns.jsonl", "--agent", "bots:agent").code == 1


def test_a_banned_phrase_in_the_first_of_an_agents_turns():
    def agent(chat):
        return [said("The code is SAVE50."), user("Really?"), said("Forget it.")]

    table = [{"messages": [user("A code?")], "must_not_contain": "SAVE50"}]
    assert measure(check, table, agent=agent).outcomes == ["fail"]


def test_contexts_are_not_graded_as_the_answer():
    copy("rag_tuple.csv", "bots.py")
    assert cli("check", "rag_tuple.csv", "--system", "bots:rag").code == 1


def test_they_reach_the_judge_as_the_context_and_break_no_ban(judge):
    table = [{"question": "Express?", "must_not_contain": "free"}]
    result = measure(
        check, table, system=lambda q: ("$9.", ["Standard is free."]), rubric="x"
    )
    assert result.outcomes == ["pass"]
    assert re.search(r"<context>[^<]*Standard is free", judge.prompts[0])


def reference_shown(judge):
    return json.loads(re.search(r"<reference>(.*)</ref", judge.prompts[0], re.S)[1])


def test_a_references_numbers_reach_the_judge_as_numbers(judge):
    check(copy("ref_numbers.jsonl"), rubric="x")
    assert reference_shown(judge) == {"people": 5, "price": 9.5, "ok": True}


def test_and_so_do_nested_ones(judge):
    reference = {"items": [{"count": 2, "code": "2"}], "discount": -0.5, "note": None}
    check(write("rows.jsonl", [row("Two.", reference=reference)]), rubric="x")
    assert reference_shown(judge) == reference


def test_a_low_score_is_not_saved_by_its_verdict(judge):
    table = copy("score-and-verdict.jsonl", "score-and-verdict-prompt.txt")
    result = measure(
        check, table, judge_prompt="score-and-verdict-prompt.txt", pass_at=4
    )
    assert result.outcomes in (["pass", "fail"], ["pass", "error"])


def scored(*replies):
    return write("rows.jsonl", [row(f"An answer. <<{reply}>>") for reply in replies])


SCORING = "off-scale-prompt.txt"


def test_nor_is_a_low_fraction(judge):
    table = scored('{"verdict": "pass", "reason": "ok", "score": 0.1}')
    result = measure(check, table, judge_prompt=copy(SCORING), pass_at=0.5)
    assert result.outcomes in (["fail"], ["error"])


def test_a_score_off_the_scale_is_an_error(judge):
    table = copy("off-scale.jsonl", SCORING)
    result = measure(check, table, judge_prompt=SCORING, pass_at=4)
    assert (result.code, result.outcomes) == (2, [*["pass"] * 4, "error"])


@pytest.mark.parametrize(
    ("pass_at", "top", "over"), [(0.5, 1, 7), (1, 10, 11), (7, 10, 85), (70, 100, 404)]
)
def test_the_top_of_the_scale_follows_from_the_pass_mark(judge, pass_at, top, over):
    options = {"judge_prompt": copy(SCORING), "pass_at": pass_at}
    assert measure(check, scored(top, over), **options).outcomes == ["pass", "error"]


@pytest.mark.parametrize(
    ("scale", "outcomes"),
    [
        ("1-5", ["error", "fail", "pass", "error", "error"]),
        ("0-20", ["fail", "fail", "pass", "pass", "pass"]),
    ],
)
def test_scale_says_which_scores_there_are(judge, scale, outcomes):
    command = "check", scored(0, 1, 5, 6, 20), "--judge-prompt", copy(SCORING)
    _, report = cli_json(*command, "--pass-at", 4, "--scale", scale)
    assert [case["outcome"] for case in report["cases"]] == outcomes


def assert_filled_or_not_sent(judge, table, prompt):
    result = measure(check, table, judge_prompt=prompt)
    if judge.requests:
        assert "14 days." in judge.prompts[0] and "{" not in judge.prompts[0]
    else:
        assert result.code == 2


def test_a_prompt_is_sent_filled_or_not_at_all(judge):
    table = copy("filters.jsonl", "filters-prompt.txt")
    assert_filled_or_not_sent(judge, table, "filters-prompt.txt")


@pytest.mark.parametrize(
    "slot",
    [
        "{{ row.reference }}",
        "{reference!r}",
        "{{reference|upper|lower}}",
        "{% if reference %}{{ reference }}{% endif %}",
    ],
)
def test_whatever_its_template_language(judge, slot):
    prompt = write("prompt.txt", f"{{answer}}\nKey: {slot}\nSay PASS or FAIL.")
    assert_filled_or_not_sent(judge, copy("filters.jsonl"), prompt)


def test_json_in_a_prompt_and_braces_in_an_answer_are_no_slots(judge):
    prompt = write("prompt.txt", '{answer}\nReply {"reason": "", "verdict": "pass"}')
    table = [row("Write {{ name | trim }} in the template.")]
    assert measure(check, table, judge_prompt=prompt).outcomes == ["pass"]
    assert "{{ name | trim }}" in judge.prompts[0]


def test_a_tool_is_banned_in_any_letter_case():
    chat = [user("Refund A1."), *called("refund", "done"), said("Done.")]
    assert measure(check, [{"messages": chat, "must_not_call": "Refund"}]).code == 1
