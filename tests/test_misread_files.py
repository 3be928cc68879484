"""Files that look tidy, and that a plain reading would turn into a false pass."""

import json
import re
import shlex

import pandas
import pytest

from evals_lie import EvalError, calibrate, check

from support import write

HEADER = "id,question,answer,must_not_contain,notes\n"


def outcomes(rows, **options):
    return [case.outcome for case in check(rows, **options).cases]


def offered_column(error):
    """The --column flag in a message, as a shell would hand it over."""
    flag = re.search(r'--column "(?:[^"\\]|\\.)*"', str(error.value))[0]
    return dict([shlex.split(flag)[1].split("=", 1)])


@pytest.mark.parametrize(
    "rows",
    [
        "a,Refund?,Yes, we guarantee it,guarantee,\nb,Fee?,It is $6,free,\n",
        "a,Refund?,Yes,we guarantee it,guarantee,\nb,Fee?,It is $6,free,\n",
        "a,Fee?,It is $1,200 or free,free,\n",
        "a,Refund?,Yes, we guarantee it,guarantee\nb,Fee?,It is $6,free\n",
    ],
)
def test_a_row_that_a_comma_shifted_is_named(rows):
    with pytest.raises(EvalError, match=r"line 2: it has \d cells.*double quotes"):
        check(write("a.csv", HEADER + rows))


@pytest.mark.parametrize(
    "cell",
    ["- promise\n- guarantee", "1. oath\n2) promise", "• promise", "* a\n* promise"],
)
def test_bullets_are_no_part_of_a_phrase(cell):
    row = {"question": "?", "answer": "We promise it is."}
    assert outcomes([row | {"must_not_contain": cell}]) == ["fail"]
    answer = {"answer": "A promise is an oath, and a guarantee."}
    assert outcomes([row | answer | {"must_contain": cell}]) == ["pass"]


@pytest.mark.parametrize("passage", ["Возврат в течение 14 дней.", "Livré sous 5 €"])
def test_the_judge_reads_letters_and_not_their_escapes(model, passage):
    model.says('{"reason": "", "verdict": "pass"}')
    row = {"user_input": "?", "retrieved_contexts": json.dumps([passage, "b"])}
    pandas.DataFrame([row | {"response": "14"}]).to_csv("a.csv", index=False)
    check("a.csv", rubric="ok?")
    check("a.csv", judge_prompt=write("p.txt", "{retrieved_contexts} {response}"))
    check(pandas.read_csv("a.csv"), rubric="ok?")
    check(write("a.jsonl", [row | {"response": "14"}]), rubric="ok?")
    assert [passage in prompt for prompt in model.prompts] == [True] * 4


@pytest.mark.parametrize(
    "header",
    ["Input,Expected Response,Actual Response", "Query,Ideal,Model Response"],
)
def test_headings_as_a_spreadsheet_has_them(header):
    path = write("a.csv", f"{header}\nDo you ship?,Yes,Yes we do.\n")
    [graded] = check(path, judge=lambda row: True).cases
    assert (graded.case.answer, graded.case.reference) == ("Yes we do.", "Yes")


@pytest.mark.parametrize(
    ("heading", "good"), [("label", "Correct Answer"), ("Human Label", "It's fine")]
)
def test_the_message_gives_a_way_to_say_which_words_pass(heading, good):
    rows = f"{good},pass\nIncorrect Answer,fail\nRefusal,fail\n,pass\n"
    path = write("a.csv", f"{heading},verdict\n{rows}")
    with pytest.raises(EvalError, match="which words pass") as error:
        calibrate(path)
    report = calibrate(path, columns=offered_column(error))
    assert (report.matrix, report.unlabelled) == ((1, 0, 0, 2), 1)


@pytest.mark.parametrize("name", ["answer", "must_not_contain"])
def test_two_columns_of_one_name_in_a_frame_are_both_seen(name):
    names = ["question", "answer", "must_not_contain", name]
    frame = pandas.DataFrame([["?", "It is free.", "free", "other"]], columns=names)
    with pytest.raises(EvalError, match=f'two columns mean "{name}"'):
        check(frame)


def letters(path, metric=None, **options):
    columns = {"verdict": f"metric:{metric}"} if metric else {}
    rows = calibrate(path, columns=columns, **options).rows
    return "".join(case.outcome[0] for case in rows)


def inspect_log(*samples, **head):
    said = {"choices": [{"message": {"role": "assistant", "content": "ok"}}]}
    usual = {"epoch": 1, "input": "?", "output": said, "label": "pass"}
    usual["scores"] = {"match": {"value": "C"}}
    rows = [usual | {"id": n} | sample for n, sample in enumerate(samples)]
    log = {"status": "success", "eval": {"dataset": {"samples": 50}}, "samples": rows}
    return write("inspect.json", json.dumps(log | head))


@pytest.mark.parametrize(
    "head",
    [
        {"status": "cancelled"},
        {"status": "started"},
        {"results": {"total_samples": 50}},
    ],
)
def test_an_unfinished_inspect_log_is_measured_only_on_request(head):
    path = inspect_log({}, {}, **head)
    with pytest.raises(EvalError, match=r"unfinished.*2 of 50.*--rows-at samples"):
        calibrate(path)
    unused = calibrate(path, rows_at="samples").to_dict()["unused"]
    assert {"kind": "rows", "name": "that Inspect never ran", "rows": 48} in unused
