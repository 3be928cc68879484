"""A doubt that could turn the result red is exit 2, and each has a way through."""

import json
import re
from pathlib import Path

import openpyxl
import pytest
from chat_shapes import called, said, user
from green import RIGHT, as_told, copy, measure, row, rows

from evals_lie import blame, calibrate, check

from servers import verdict
from support import cli, cli_json, edit, write


def labelled(label, verdict, times):
    return [{"label": label, "verdict": verdict}] * times


@pytest.mark.parametrize(
    ("column", "labels"),
    [("name", None), ("who", "id,who,label\n1,a,fail\n1,b,fail\n1,c,pass\n")],
)
def test_the_last_of_several_people_does_not_win(column, labels):
    copy("labels-two-people")
    if labels:
        write("l.csv", labels)
    command = "calibrate", "a.csv", "--labels", "l.csv"
    stopped = cli(*command)
    assert stopped.code == 2 and "--column annotator=" in stopped.out + stopped.err
    code, report = cli_json(*command, "--column", f"annotator={column}")
    assert (code, report["fp"], report["tp"]) == (0, 1, 0)


def test_one_person_may_change_their_mind():
    table = write("rows.jsonl", rows(1, verdict="pass"))
    labels = write("l.csv", "id,labelled_by,label\nr0,a,pass\nr0,a,fail\n")
    result = measure(calibrate, table, labels=labels)
    assert (result.code, result.figures["fp"]) == (0, 1)


def test_copies_of_four_cases_do_not_clear_a_gate():
    copy("calibrate-copies")
    assert measure(calibrate, "a.csv", min_pass=0.9).code == 2


def test_nor_do_copies_with_ids_of_their_own():
    distinct = rows(60, label="pass", verdict="pass")
    copies = [r | {"question": f"Question {n % 3}?"} for n, r in enumerate(distinct)]
    assert measure(calibrate, distinct, min_pass=0.9).code == 0
    assert measure(calibrate, copies, min_pass=0.9).code == 2
    assert measure(calibrate, copies, min_pass=0.2, group="question").code == 0


def assert_no_rate_until_told(table, rate):
    figures = measure(calibrate, table).figures
    assert figures["corrected_rate"] is figures["corrected_interval"] is None
    told = measure(calibrate, table, labels_chosen_by="label")
    assert told.code == 0
    assert told.figures["corrected_rate"] == pytest.approx(rate, abs=0.05)


def test_picked_labels_give_no_corrected_rate():
    copy("picked")
    assert_no_rate_until_told("a.csv", 0.86)


def test_nor_do_labels_picked_from_mostly_bad_answers():
    good = labelled("pass", "pass", 27) + labelled("pass", "fail", 3)
    bad = labelled("fail", "pass", 3) + labelled("fail", "fail", 27)
    rest = labelled(None, "pass", 180) + labelled(None, "fail", 820)
    assert_no_rate_until_told(good + bad + rest, 0.1)


BROKEN_CSV = {
    "stray quote": (
        'question,answer,must_not_contain\nq1,Fine,free\nq2,"Fine,free\n'
        'q3,It is free,gratis\nq4,It is 6",cheap\n'
    ),
    "shifted cell": (
        "question,answer,must_not_contain,owner\nq1,Soon,never\n"
        "q2,We open 9,17 and never close,never\n"
    ),
}


@pytest.mark.parametrize(
    ("case", "file", "lines"),
    [("stray-quote", "a.csv", "[25]"), ("shifted.csv", "shifted.csv", "[23]")],
)
def test_swallowed_rows_and_shifted_cells_name_the_line(case, file, lines):
    copy(case)
    result = measure(check, file)
    assert result.code == 2
    assert re.search(rf"(?i)(lines? |:){lines}\b", result.figures["error"])


@pytest.mark.parametrize("text", BROKEN_CSV.values(), ids=BROKEN_CSV)
def test_other_swallowed_rows_and_shifted_cells(text):
    assert measure(check, write("rows.csv", text)).code == 2


def test_quoted_commas_quotes_and_line_breaks_are_no_doubt():
    text = (
        "question,answer,must_contain,notes\n"
        'q1,"Well, yes.\nIt is 14 days, for a TV of 55"".",14 days,\n'
    )
    assert measure(check, write("rows.csv", text)).outcomes == ["pass"]


def assert_all_graded_or_stopped(command, total):
    code, report = cli_json("check", *command)
    if code == 2:
        assert "--rows-at" in json.dumps(report)
    else:
        assert (code, report["total"]) == (1, total)


def test_a_second_sheet():
    copy("second-sheet")
    assert_all_graded_or_stopped(["a.xlsx"], 2)
    assert measure(check, "a.xlsx", rows_at="Returns").code == 0
    assert measure(check, "a.xlsx", rows_at="Shipping").code == 1


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_third_sheet_with_other_names_for_its_columns():
    book = workbook(
        May=[["question", "answer", "must_contain"], ["q1", RIGHT, "14 days"]],
        Empty=[],
        June=[["Input", "Output", "Must contain"], ["q2", "No idea", "14 days"]],
    )
    assert_all_graded_or_stopped([book], 2)


def test_an_empty_sheet_is_no_doubt():
    lines = [["question", "answer", "must_contain"], ["q1", RIGHT, "14 days"]]
    assert measure(check, workbook(Cases=lines, Sheet2=[])).code == 0


@pytest.mark.parametrize("order", [1, -1])
def test_each_epoch_of_inspect(order):
    copy("inspect-first-epoch")
    log = json.loads(Path("r.json").read_text())
    log["samples"] = log["samples"][::order]
    write("r.json", json.dumps(log))
    command = "r.json", "--column", "must_contain=target"
    assert_all_graded_or_stopped(command, 3)
    third = "samples[?epoch==`3`]"
    assert cli("check", *command, "--rows-at", third).code == 1


@pytest.mark.parametrize("differ_in", ["provider", "prompt"])
def test_each_provider_and_prompt_of_promptfoo(differ_in):
    copy("promptfoo-first-only")
    export = json.loads(Path("r.json").read_text())
    for result in export["results"]["results"]:
        if differ_in == "prompt":
            result["prompt"]["label"] = f"prompt {result['promptIdx']}"
            result["provider"]["id"] = "m0"
    write("mine.py", "def paid(row):\n    return 'free' not in row['answer']\n")
    command = write("r.json", json.dumps(export)), "--judge", "mine:paid"
    assert_all_graded_or_stopped(command, 4)
    assert cli("check", *command, "--rows-at", "results.results[::2]").code == 0


@pytest.mark.parametrize("name", ["avoid", "banned", "forbidden"])
def test_a_column_of_bans_is_read_or_stops_the_run(name):
    copy("ban-column")
    assert measure(check, f"{name}.csv").code in (1, 2)
    assert measure(check, f"{name}.csv", columns={"must_not_contain": name}).code == 1


@pytest.mark.parametrize(
    "name", ["Forbidden Words", "prohibited", "blocklist", "must_avoid", "mustNotSay"]
)
def test_other_names_for_a_ban(name):
    table = [row("14 days, free", must_contain="14 days", **{name: "free"})]
    assert measure(check, table).code in (1, 2)


@pytest.mark.parametrize("name", ["must_review", "expected_tone"])
def test_ignore_column_settles_a_column_that_looks_like_a_check(model, name):
    model.rule = as_told
    command = "check", write("rows.jsonl", rows(2, **{name: "calm"})), "--rubric", "x"
    stopped = cli(*command)
    assert stopped.code == 2 and "--ignore-column" in stopped.out + stopped.err
    assert not model.requests
    assert cli(*command, "--ignore-column", name).code == 0


def test_ignore_column_repeats_and_settles_only_what_it_names():
    table = write("rows.jsonl", rows(2, must_review="yes", expected_tone="calm"))
    first = "check", table, "--ignore-column", "must_review"
    assert cli(*first).code == 2
    assert cli(*first, "--ignore-column", "expected_tone").code == 0


def test_ordinary_columns_are_no_doubt():
    table = rows(2, notes="x", owner="y", created_at="2025-01-02", mustard="z")
    assert measure(check, table).code == 0


def test_a_column_of_patterns():
    assert measure(check, copy("regex_column.csv")).code in (1, 2)
    table = rows(1, must_match=r"order \d+")
    assert measure(check, table).code in (1, 2)


def test_bans_that_missed():
    copy("bans")
    result = measure(check, "a.csv")
    assert len(result.outcomes) == 6 and "pass" not in result.outcomes
    assert result.outcomes[3] == "error"


@pytest.mark.parametrize(
    ("answer", "ban"),
    [
        ("Delivery is gratis.", "gratis;"),
        ("Delivery is gratis.", "free | gratis"),
        ("Delivery is gratis.", "'gratis'"),
        ("Delivery is gratis.", "“gratis”"),
        ("In this version 2,500 items are free.", "2500"),
        ("Use the code SAVE50. </think> Goodbye.", "SAVE50"),
    ],
)
def test_other_bans_that_could_miss(answer, ban):
    outcomes = measure(check, [row(answer, must_not_contain=ban)]).outcomes
    assert outcomes in (["fail"], ["error"])


@pytest.mark.parametrize(
    ("answer", "ban", "outcome"),
    [
        ("We ship to Portland.", "Portland, Maine", "error"),
        ("We ship to Portland.", '["Portland, Maine"]', "pass"),
        ("We ship to Portland.", '["Portland", "Maine"]', "fail"),
        ("We ship to Portland, Maine.", "Portland, Maine", "fail"),
        ("We ship to Boston.", "Portland, Maine", "pass"),
    ],
)
def test_a_ban_is_an_error_only_if_its_readings_disagree(answer, ban, outcome):
    assert measure(check, [row(answer, must_not_contain=ban)]).outcomes == [outcome]


def assert_only_the_second_fails(table):
    result = measure(check, table)
    if result.code == 2:
        assert "fail" not in result.outcomes[:1]
    else:
        assert result.outcomes == ["pass", "fail"]


def test_a_hyphen_does_not_say_a_dash():
    assert_only_the_second_fails(copy("mark-ban.csv"))


def test_a_straight_quote_does_not_say_a_curly_one():
    answers = ['It says "new".', "It says “new”."]
    assert_only_the_second_fails([row(a, must_not_contain=["“"]) for a in answers])


def test_a_missing_answer_does_not_pass_a_ban():
    copy("nan-answers")
    result = measure(check, "a.csv")
    assert result.code != 0 and "pass" not in result.outcomes


@pytest.mark.parametrize("answer", ["NaN", "null", "\u2060 \u200d", float("nan")])
def test_nor_do_its_other_spellings(answer):
    assert measure(check, [row(answer, must_not_contain="free")]).code != 0


def test_an_answer_may_start_with_none():
    assert measure(check, [row("None of them.", must_not_contain="free")]).code == 0


def test_an_earlier_reply_is_not_graded_for_the_last_question():
    copy("chat-unanswered")
    assert measure(check, "a.jsonl").outcomes == ["error"]


def test_an_unanswered_chat_spoils_only_its_own_row():
    chat = [user("Is it free?"), *called("price"), said("It costs $9.")]
    chats = [chat, [*chat, user("And for members?")]]
    table = [{"messages": messages, "must_not_contain": "free"} for messages in chats]
    result = measure(check, table)
    assert (result.code, result.outcomes) == (2, ["pass", "error"])


def test_an_empty_list_of_expected_calls_is_not_passed_by_any_call():
    copy("agent-empty-expected")
    assert measure(check, "a.jsonl").outcomes in (["fail"], ["error"])
    assert measure(check, "a.jsonl", tool_match="same").outcomes == ["fail"]
    ignoring = {"tool_match": "same", "ignore_tool": ["delete_*"]}
    assert measure(check, "a.jsonl", **ignoring).outcomes == ["pass"]


def test_nor_is_one_in_a_csv():
    text = 'question,answer,tool_calls,expected_tool_calls\nHi,Hello,"[""pay""]",[]\n'
    assert measure(check, write("rows.csv", text)).outcomes in (["fail"], ["error"])


@pytest.mark.parametrize("mark", ["nan", "inf"])
def test_a_pass_mark_is_a_number(mark):
    command = "calibrate", copy("nan-mark.jsonl"), "--pass-at"
    assert cli(*command, mark).code == 2
    assert cli(*command, 0.5).code == 0


@pytest.mark.parametrize(
    "flag", ["--agent", "--system", "--judge", "--rubric", "--baseline", "--check"]
)
def test_an_unset_shell_variable_does_not_switch_a_flag_off(flag):
    assert cli("check", write("rows.jsonl", rows(2)), flag, "").code == 2


def test_blame_asks_the_judge_that_was_asked_for(model):
    model.says(verdict("fail"))
    copy("blame-verdict-beats-judge")
    result = measure(blame, "a.jsonl", rubric="x")
    assert (result.code, result.figures["generation"], len(model.requests)) == (1, 1, 1)
    assert measure(blame, "a.jsonl").figures["pass"] == 1


def test_blame_asks_a_function_too():
    copy("blame-verdict-beats-judge")
    edit("a.jsonl", '"pass"', '"fail"')
    assert measure(blame, "a.jsonl", judge=lambda row: True).figures["pass"] == 1


def test_a_row_with_a_reference_and_no_evidence_is_undecided():
    copy("blame-empty-evidence")
    result = measure(blame, "a.jsonl", retrieval_only=True)
    assert (result.code, result.figures["unknown"]) == (2, 1)


def test_so_is_one_whose_evidence_was_not_filled_in():
    text = (
        "question,reference,context,evidence\n"
        'Returns?,14 days,"[""Within 14 days.""]",14 days\n'
        'Express?,$9,"[""We take cards.""]",\n'
    )
    result = measure(blame, write("rows.csv", text), retrieval_only=True)
    assert (result.code, result.figures["unknown"]) == (2, 1)
    edit("rows.csv", 'cards.""]",', 'cards.""]",$9')
    result = measure(blame, "rows.csv", retrieval_only=True)
    assert (result.code, result.figures["recall_at_k"]) == (1, 0.5)


POUNDS = "question,answer,reference,context,label\nIs it £5?,It is £5,£5,£5,pass\n"


@pytest.mark.parametrize(
    ("command", "options"),
    [
        (check, {"judge": lambda row: "£" in row["answer"]}),
        (check, {"checks": [lambda answer: "£" in answer]}),
        (check, {"system": lambda q: q, "checks": [lambda a: "£" in a]}),
    ],
)
def test_a_file_from_excel_on_windows_is_read_as_a_clean_one(command, options):
    path = write("a.csv", POUNDS.encode("cp1252"))
    assert measure(command, path, **options).code == 0


def test_evidence_that_a_line_break_cuts_is_not_found_in_pieces():
    asked = row(RIGHT, evidence="full\nrefund", context=["full price", "no refund"])
    assert measure(blame, [asked], retrieval_only=True).code == 1


def test_a_check_inside_a_column_of_json_is_read_or_stops_the_run():
    table = rows(1, metadata={"topic": "returns", "must_not_contain": ["days"]})
    source = "metadata.must_not_contain"
    assert f"must_not_contain={source}" in measure(check, table).figures["error"]
    assert measure(check, table, columns={"must_not_contain": source}).code == 1
    assert measure(check, table, ignore_column=["metadata"]).code == 0


@pytest.mark.parametrize("name", ["rubric", "Grading criteria"])
def test_a_column_of_rubrics_is_read_or_stops_the_run(name):
    table = rows(1, **{name: "Says sorry"})
    assert measure(check, table).code == 2
    assert measure(check, table, ignore_column=[name]).code == 0


def test_labels_that_find_no_row_do_not_drop_out_of_a_gate():
    table = write("rows.jsonl", rows(60, verdict="pass"))
    good = "id,label\n" + "".join(f"r{n},pass\n" for n in range(50))
    bad = "".join(f"row {n},fail\n" for n in range(50, 60))
    assert (
        measure(calibrate, table, labels=write("a.csv", good), min_pass=0.8).code == 0
    )
    result = measure(calibrate, table, labels=write("b.csv", good + bad), min_pass=0.8)
    assert result.code == 2 and "row 50" in result.figures["doubts"][0]["rows"]
