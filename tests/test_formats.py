"""Files as people save them give the rows of a clean one, a doubt, or an error."""

import copy
import csv
import io
import json
import pickle
import subprocess
import sys

import numpy
import pandas
import pyarrow
import pyarrow.parquet
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evals_lie import EvalError
from evals_lie.read.formats import cells

from sheets import WINDOWS_TEXTS, column, doubts, opened
from support import write

CLEAN = 'question,answer\nCafé?,"Oui, 5 €"\nPrice?,1.10\n'
ROWS = [
    {"question": "Café?", "answer": "Oui, 5 €"},
    {"question": "Price?", "answer": "1.10"},
]
FRAME = pandas.DataFrame(ROWS)
SEMICOLONS = "question;answer\r\nCafé?;Oui, 5 €\r\nPrice?;1.10\r\n"
YAML = "- question: Café?\n  answer: Oui, 5 €\n- {question: 'Price?', answer: 1.10}\n"
VARIATIONS = {
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "excel.csv": SEMICOLONS.encode("cp1252"),
    "sep.csv": "sep=;\r\n" + SEMICOLONS,
    "pipes.txt": SEMICOLONS.replace(";", " | "),
    "unicode.txt": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "no-bom.tsv": SEMICOLONS.replace(";", "\t").encode("utf-16-be"),
    "title.csv": 'Our "best" evals,\n,\n' + CLEAN.replace("\nPrice", "\n,\n\nPrice"),
    "joined.csv": CLEAN.replace("Price", "\ufeffquestion,answer\nPrice"),
    "index.csv": FRAME.to_csv(),
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)).replace('"1.10"', "1.10"),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "list.json": json.dumps(ROWS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"id": "x", "by": [{"name": "a"}], "data": ROWS}),
    "columns.json": json.dumps(FRAME.to_dict("list")),
    "pandas.json": FRAME.to_json(),
    "split.json": FRAME.to_json(orient="split"),
    "table.json": FRAME.to_json(orient="table"),
    "misnamed.csv": json.dumps(ROWS),
    "list.yaml": YAML,
    "wrapped.yml": "# Our tests\nname: shop\ncases:\n" + YAML,
    "documents.yaml": yaml.safe_dump_all([*ROWS, None]),
    "rows.parquet": FRAME.to_parquet(),
}
HEADER = "id,question,answer,must_not_contain,notes\n"


def texts(sheet):
    return [{name: str(row[name]) for name in ROWS[0]} for row in sheet.records]


@pytest.mark.parametrize("name", VARIATIONS)
def test_an_ordinary_variation_reads_as_the_clean_file(name):
    sheet = opened(write(name, VARIATIONS[name]))
    assert (texts(sheet), sheet.doubts) == (ROWS, [])


BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 30)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))
BAD = [
    ("a.csv", "question,answer\nq,a\nq,yes, sure\n", "line 3: it has 3 cells"),
    ("a.csv", "question,answer\nq\n", "line 2: it has 1 cell"),
    ("a.csv", HEADER + "a,q,a,b,\nb,Fee?,Yes,no,c,d\n", "line 3: it has 6 cells"),
    ("a.csv", 'question,answer\nq,"open\nq,a\n', "line 2: a quoted cell is not closed"),
    ("a.csv", "question,answer\né,a\n".encode() + b"\xe9,b\n", "Save it as UTF-8"),
    ("a.csv", "question,answer\n退货,退货".encode()[:-1], "Save it as UTF-8"),
    ("a.csv", "```csv\nquestion,answer\nq,a\n```\n", "code fence"),
    ("a.csv", "question,answer\nq," + "x" * 10_000_001, "10 million"),
    ("a.xlsx", b"PK\x03\x04", "Save it as CSV"),
    ("a.EVAL", b"PK\x03\x04", 'inspect log convert "a.EVAL" --to json'),
    ("a.parquet", b"PAR1 and no more", "cannot be read as Parquet"),
    ("a.jsonl", '{"question": "q"}\n{"question": "q"\n{}\n', "line 2: broken JSON"),
    ("a.jsonl", '{"question": "q", "question": "r"}', "given twice"),
    ("a.json", "[1, 2]", "as an object"),
    ("a.json", "[" * 100_000, "50 levels"),
    ("a.json", '{"question": ' + "[" * 60 + "]" * 60 + "}", "50 levels"),
    ("a.json", json.dumps({"question": "x" * 10_000_001}), "10 million"),
    ("a.json", '{"question": ["a", "b"], "answer": ["c"]}', "differ in length"),
    ("a.json", '{"columns": ["a", "b"], "data": [[1, 2], [3]]}', "row 2: it has 1"),
    ("a.yaml", "- question: q\n  answer: Note: no\n", "line 2: broken YAML"),
    ("a.yaml", "- answer: a\n  answer: b\n", "given twice"),
    ("a.yaml", "- answer: !!python/name:os.getcwd ''\n", "broken YAML"),
    ("a.yaml", "- answer: \x07\n", "control character"),
    ("a.yaml", "[" * 100_000, "50 levels"),
    ("a.yaml", CHAIN, "50 levels"),
    ("a.yaml", BOMB, "aliases unfold"),
    ("a.yaml", "&a [*a]", "aliases unfold"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=[m for *_, m in BAD])
def test_an_unclear_file_is_named_with_the_cause(name, content, message):
    with pytest.raises(EvalError, match=f"{name}.*{message}"):
        opened(write(name, content))


def test_a_table_too_large_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(cells, "MAX_TABLE_BYTES", 100_000)
    pandas.DataFrame({"answer": ["x" * 1000] * 1000}).to_parquet("a.parquet")
    monkeypatch.setattr(cells, "MAX_YAML_BYTES", 100_000)
    large = write("a.csv", CLEAN * 5000), write("a.yaml", YAML * 5000)
    for path in ("a.parquet", *large):
        with pytest.raises(EvalError, match=r"over the limit of 0\.1 MB"):
            opened(path)


def test_an_empty_file_has_no_rows_and_a_header_keeps_its_names():
    for name in ("a.csv", "a.jsonl", "a.yaml"):
        assert opened(write(name, "\n")).records == []
    sheet = opened(write("a.csv", "id;label;label\n"))
    assert (sheet.names, sheet.records) == (["id", "label", "label "], [])
    assert (sheet.delimiter, sheet.takes_lines) == (";", True)


def test_a_row_knows_its_line_unless_it_is_in_a_list():
    sheet = opened(write("a.csv", 'Title\nquestion,answer\nq,"a\nb"\n\nr,c\n'))
    assert sheet.lines == [3, 6]
    sheet = opened(write("a.jsonl", VARIATIONS["lines.jsonl"]))
    assert (sheet.lines, sheet.takes_lines) == ([1, 3], True)
    sheet = opened(write("a.jsonl", json.dumps(ROWS)))
    assert not sheet.lines and not sheet.takes_lines


def test_cells_are_plain_values_and_empty_ones_are_left_out():
    huge = "9" * 5000
    line = f'{{"a": 1.10, "b": 0.5, "c": 7, "d": NaN, "e": null, "f": "", "g": {huge}}}'
    sheet = opened(write("a.jsonl", line))
    [row] = pickle.loads(pickle.dumps(copy.deepcopy(sheet.records)))
    assert sheet.names == list("abcdefg") and list(row) == list("abcg")
    assert (row["a"], str(row["a"]), str(row["g"])) == (1.1, "1.10", huge)
    assert (type(row["b"]), type(row["c"])) == (float, int)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_equal_cells_are_held_once(name):
    answers = ["one text", "another", "one text"]
    path = write(name, [{"question": "?", "answer": text} for text in answers])
    first, _, third = column(opened(path), "answer")
    assert first is third


def test_yaml_keeps_a_phrase_as_it_was_typed():
    text = """
    base: &base {must_not_contain: [no, off, 012, 12:30, 2025-01-02, 1_000, 1.10]}
    cases:
      - {<<: *base, answer: a, 404: true, seconds: 2}
      - {<<: *base, answer: b, must_not_contain: ~}
    """
    first, second = opened(write("a.yaml", text)).records
    bans = " ".join(map(str, first["must_not_contain"]))
    assert bans == "no off 012 12:30 2025-01-02 1_000 1.10"
    assert (first["404"], first["seconds"], second) == (True, 2, {"answer": "b"})


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("a,Refund?,Yes, we guarantee it,guarantee,\nb,Fee?,It is $6,free,\n", 2),
        ("a,Refund?,Yes,we guarantee it,guarantee,\nb,Fee?,It is $6,free,\n", 2),
        ("a,Fee?,It is $1,200 or free,free,\n", 2),
        ("a,Refund?,Yes, we guarantee it,guarantee\nb,Fee?,It is $6,free\n", 2),
        ("a,When?,Soon,never\nb,Cost?,It costs 9,50 and is free,free\n", 3),
        ('a,q,"14 days,x,\nb,q,30 days,x,\n\nc,q,a TV of 55",x,\nd,q,a,x,\n', 2),
        ('a,q,a,x,\nb,"Why?,a,x,\nc,q,Yes, 55",x,\n', 3),
        ('a,q,a,x\nb,q,"So,x\nc,q,a,x,seen\nd,q,55",x\n', 3),
    ],
)
def test_a_shifted_or_swallowed_row_is_a_doubt_that_a_flag_settles(rows, line):
    path = write("a.csv", HEADER + rows)
    said = doubts(opened(path))
    assert f"line {line}:" in said and "--rows-at 1" in said
    settled = opened(path, rows_at="1")
    assert not settled.doubts and "--rows-at" in settled.used


@pytest.mark.parametrize(
    "rows",
    [
        'a,Refund?,"Yes, we guarantee it",guarantee,,\nb,Fee?,$6,free,,\n',
        'a,Refund?,"Yes, we guarantee it",guarantee,seen\nb,Fee?,$6,free\n',
        'a, Refund?, "Yes, we guarantee it", guarantee, seen\nb, Fee?, $6, free\n',
        "7,100 days?,We guarantee it,guarantee,seen\nb,Fee?,$6,free\n",
        'a,q,"Hi, Sam, yes\nwe do, and, so",guarantee,\nb,q,"f(a,b)\ng(c)",free,\n',
    ],
)
def test_spare_delimiters_and_cells_of_several_lines_are_no_doubt(rows):
    sheet = opened(write("a.csv", HEADER + rows))
    assert column(sheet, "must_not_contain") == ["guarantee", "free"]
    assert not sheet.doubts


def test_a_letter_in_the_last_of_two_columns_is_one_cell():
    sheet = opened(write("a.csv", 'question,answer\nq,"It is done.\nThanks, Sam"\n'))
    assert len(sheet.records) == 1 and not sheet.doubts


def test_rows_above_the_header_are_a_doubt_until_the_header_is_named():
    path = write("a.csv", "z,Fee?,It is free,free,\n" + HEADER + "a,q,a,x,\n")
    assert "--rows-at 2" in doubts(opened(path))
    sheet = opened(path, rows_at="2")
    assert not sheet.doubts and sheet.left_out == {("rows", "above the header"): 1}
    with pytest.raises(EvalError, match="one plain table"):
        opened(path, rows_at="cases")


@pytest.mark.parametrize("cell", ['"Blue Road" was sung by a choir.', '"Half a quote'])
def test_a_tsv_cell_may_open_with_a_quote(cell):
    path = write("a.tsv", f"question\tanswer\nWho?\t{cell}\nWhen?\tMay\n")
    assert column(opened(path), "answer") == [cell, "May"]


@pytest.mark.parametrize(("encoding", "answer", "banned"), WINDOWS_TEXTS)
def test_a_windows_file_is_read(encoding, answer, banned):
    text = f'question,answer,must_not_contain\n?,"{answer}",{banned}\n'
    sheet = opened(write("a.csv", text.encode(encoding)))
    assert column(sheet, "answer") == [answer]
    assert (sheet.encoding, sheet.doubts) == (encoding, [])


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("question,answer,must_not_contain\nWho?,Ask ĽUBO,ľubo\n", ["answer"]),
        ("question,must_not_contain\nWho is it?,Dvořak\n", ["question"]),
    ],
)
def test_a_guess_that_changes_a_match_is_a_doubt(text, required):
    path = write("a.csv", text.encode("cp1250"))
    assert "--encoding" in doubts(opened(path, required))
    sheet = opened(path, required, encoding="cp1250")
    assert column(sheet, "must_not_contain") == [text.split(",")[-1].strip()]
    assert not sheet.doubts and "--encoding" in sheet.used
    with pytest.raises(EvalError, match="is not in klingon"):
        opened(path, encoding="klingon")


@pytest.mark.parametrize(
    "row",
    [
        {"input": {"text": "Time?", "lang": "en"}, "output": {"reply": "9"}},
        {"input": {"text": "Time?"}, "output": {"text": "9"}},
        {"input": [{"role": "user"}, {"role": "user"}], "output": [{"a": 1}, {"a": 2}]},
        {"question": "?", "answer": "a", "sources": [{"answer": "b"}]},
        {"messages": [{"role": "user", "content": "?"}]},
    ],
)
def test_one_line_of_json_is_one_row(row):
    assert opened(write("a.jsonl", [row])).records == [row]


def test_what_stands_beside_the_rows_is_listed_or_is_a_doubt():
    sheet = opened(write("a.json", json.dumps({"version": 2, "cases": ROWS})))
    assert sheet.left_out == {("key", "version"): 2} and not sheet.doubts
    for beside in ({"hard": ROWS[:1]}, {"must_not_contain": ["free"]}):
        path = write("a.json", json.dumps({"cases": ROWS} | beside))
        assert '--rows-at and one of: "cases"' in doubts(opened(path))
        sheet = opened(path, rows_at="cases")
        assert (sheet.records, sheet.doubts) == (ROWS, [])
    with pytest.raises(EvalError, match=r"no list of rows\. There are lists at: cases"):
        opened(path, rows_at="tests")


def test_a_saved_run_is_a_table_whose_verdict_is_the_outcome():
    case = {"question": "q", "answer": "new", "outcome": "fail", "flaky": False}
    case |= {"checks": [{}], "columns": {"tier": "a", "Verdict": "x", "output": "old"}}
    head = {"format": 2, "ids_are_row_numbers": True}
    cases = [case | {"id": "1"}, case | {"id": "5"}]
    sheet = opened(write("run.json", json.dumps(head | {"cases": cases})))
    row = {"question": "q", "answer": "new", "verdict": "fail", "tier": "a"}
    assert sheet.records == [row, row | {"id": "5"}]
    assert sheet.run == head and "verdict" in sheet.used


def test_frames_arrays_and_columns_go_in_as_they_are():
    rows = [{"answer": "a", "bans": numpy.array(["x", "y"]), "score": numpy.nan}]
    rows.append({"answer": "b", "bans": pandas.NA, "score": numpy.float64(0.5)})
    frame = pandas.DataFrame(rows)
    plain = [{"answer": "a", "bans": ["x", "y"]}, {"answer": "b", "score": 0.5}]
    by_columns, array = frame.to_dict("list"), frame.to_records(index=False)
    for source in (rows, iter(rows), frame.set_index("answer"), by_columns, array):
        assert opened(source).records == plain
    twice = pandas.DataFrame([["a", "b"]], columns=["answer", "answer"])
    assert opened(twice).records == [{"answer": "a", "answer ": "b"}]


@pytest.mark.parametrize("source", [5, ["text"], {"answer": "a"}, {"a": [1], "b": []}])
def test_what_holds_no_rows_is_refused(source):
    with pytest.raises(EvalError, match="give a"):
        opened(source)


@pytest.mark.parametrize(
    ("names", "labels"),
    [(["pass", "fail"], ["pass", "fail"]), (["neg", "pos"], [0, 1])],
)
def test_a_class_label_is_read_by_its_name(names, labels):
    features = {"label": type("ClassLabel", (), {"names": names})}
    dataset = type("Dataset", (list,), {"features": features})
    assert column(opened(dataset([{"label": 0}, {"label": 1}])), "label") == labels
    about = json.dumps({"info": {"features": {"label": {"names": names}}}})
    table = pyarrow.table({"label": [0, 1]}, metadata={"huggingface": about})
    pyarrow.parquet.write_table(table, "a.parquet")
    assert column(opened("a.parquet"), "label") == labels


def test_without_pyarrow_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(EvalError, match=r"evals-lie\[parquet\]"):
        opened(write("a.parquet", VARIATIONS["rows.parquet"]))


def test_a_csv_file_loads_no_other_formats_library():
    write("a.csv", CLEAN)
    code = (
        "import sys; from evals_lie.read.formats import *;"
        "open_sheet('a.csv', Wanted(str)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"yaml", "openpyxl", "python_calamine", "pyarrow", "chardet"} & {*loaded}


letters = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")
any_text = st.text(letters | st.sampled_from(',;"\n\t|')).map(lambda text: f"<{text}>")
any_row = st.fixed_dictionaries({"question": any_text, "answer": any_text})


@given(
    st.lists(any_row, min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_table_survives_csv_json_and_yaml(rows, delimiter, encoding):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(ROWS[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    lines = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    saved = {"a.csv": text.getvalue(), "a.jsonl": lines, "a.yaml": yaml.safe_dump(rows)}
    for name, content in saved.items():
        assert opened(write(name, content.encode(encoding))).records == rows


@given(
    st.sampled_from(["a.csv", "a.yaml"]),
    st.sampled_from([b"", b"question,answer\n", b'[{"question":', b"- question: "]),
    st.binary() | st.text('[]{}:,"&*!?<-\n a1').map(str.encode),
)
def test_any_bytes_give_rows_or_a_message(name, start, rest):
    try:
        assert all(
            type(row) is dict for row in opened(write(name, start + rest)).records
        )
    except EvalError as error:
        assert name in str(error)
