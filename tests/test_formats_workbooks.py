"""A workbook's cells are read as they are shown, or the cell is named."""

import re
import zipfile

import openpyxl
import pytest

from evals_lie import EvalError

from sheets import UNREADABLE_CELLS, column, doubts, opened

HEADER = ["id", "question", "answer", "must_contain", "must_not_contain", "notes"]
ROW = ["a", "?", "yes", "yes"]


def saved(rows, formats=(), merged=(), header=HEADER, others=()):
    book = openpyxl.Workbook()
    for line in (header, *rows):
        book.active.append(line)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    for name, lines in dict(others).items():
        tab = book.create_sheet(name, 0)
        tab.sheet_state = "hidden" if name == "Hidden" else "visible"
        for line in lines:
            tab.append(line)
    book.save("a.xlsx")
    return "a.xlsx"


def test_titles_and_empty_rows_are_passed_over():
    rows = [[], HEADER, [1, " Legs? ", True, 8.0], [], HEADER, [2, "?", 0.1 + 0.2]]
    sheet = opened(saved(rows, header=["Our evals"]))
    assert sheet.records == [
        {"id": "1", "question": "Legs?", "answer": "True", "must_contain": "8"},
        {"id": "2", "question": "?", "answer": "0.3"},
    ]
    assert (sheet.lines, sheet.doubts, sheet.takes_lines) == ([4, 7], [], False)


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (0.075, "0%", "7.5%"),
        (0.07, "0.00%", "7.00%"),
        (9, '"$"#,##0', "$9"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (-12, "[$£-809]#,##0;[Red]\\-[$£-809]#,##0", "-£12"),
        (4, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$4.00"),
        (2134, "00000", "02134"),
        (14, '0" days"', "14 days"),
        (5, '0"%"', "5%"),
        (1200, "#,##0.00", "1200"),
    ],
)
def test_a_number_is_read_with_what_its_format_adds(number, code, shown):
    sheet = opened(saved([["a", "?", number]], {"C2": code}))
    assert column(sheet, "answer") == [shown]
    assert sheet.as_stored.get(shown, shown) == str(number)


def test_a_score_and_an_id_stay_the_numbers_that_they_are():
    path = saved([[1, 0.9]], {"A2": "000", "B2": "0%"}, header=["id", "score"])
    assert opened(path, verdict="score").records == [{"id": "1", "score": "0.9"}]


def test_a_cell_merged_over_rows_reaches_each():
    rows = [["a", "Fee?", "$6", 0.5], ["b", None, "$6"], ["c", None, "free"]]
    sheet = opened(saved(rows, {"D2": "0%"}, merged=["B2:B4", "D2:D3"]))
    assert column(sheet, "question") == ["Fee?"] * 3
    assert column(sheet, "must_contain") == ["50%", "50%", None]


@pytest.mark.parametrize(("cell", "code", "problem"), UNREADABLE_CELLS)
def test_a_ban_that_cannot_be_read_as_shown_is_named(cell, code, problem):
    broken = opened(saved([[*ROW, cell]], {"E2": code})).broken
    assert list(broken) == ["must_not_contain"]
    assert re.search(f"the cell E2 {problem}", broken["must_not_contain"])


@pytest.mark.parametrize(
    ("stored", "value", "is_broken"),
    [
        (b' t="str"><f>IF(1,"","x")</f><v></v></c>', None, False),
        (b' t="str"><f>"y"&amp;"es"</f><v>yes</v></c>', "yes", False),
        (b'><f t="shared" si="0"/><v>7</v></c>', "7", False),
        (b"><f>3+4</f><v>7</v></c>", "7", False),
        (b' t="e"><f>1/0</f><v>#DIV/0!</v></c>', None, True),
    ],
)
def test_a_formula_is_read_as_its_stored_value(stored, value, is_broken):
    path = saved([[*ROW, "=1"]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(rb'(?<=r="E2").*?</c>', stored, old.read(part)))
    sheet = opened("b.xlsx")
    assert (column(sheet, "must_not_contain"), bool(sheet.broken)) == (
        [value],
        is_broken,
    )


@pytest.mark.parametrize("far", ["XFD1048576", "AN1000000", "XFD2500"])
def test_a_far_away_cell_is_refused_before_the_sheet_is_loaded(far):
    book = openpyxl.load_workbook(saved([ROW], {far: "0%"}))
    assert len(opened("a.xlsx").records) == 1
    book.active[far] = "x"
    book.save("far.xlsx")
    with pytest.raises(EvalError, match=f"the cell {far} .* far from the table"):
        opened("far.xlsx")


def test_a_cover_sheet_and_a_hidden_one_are_listed():
    others = {"Read me": [["Our evals"], ["answer", "What it said"]]}
    path = saved([ROW], others=others | {"Hidden": [HEADER, ["b", "?", "no"]]})
    sheet = opened(path)
    assert (column(sheet, "id"), sheet.doubts) == (["a"], [])
    assert sheet.left_out == {("sheet", "Read me"): 1, ("sheet", "Hidden"): 1}
    assert column(opened(path, rows_at="Hidden"), "id") == ["b"]


@pytest.mark.parametrize("lines", [[HEADER[:3], ROW[:3]], [[*ROW, "free", "seen"]]])
def test_a_second_sheet_of_cases_is_a_doubt_until_one_is_chosen(lines):
    path = saved([ROW], others={"More": lines})
    assert '--rows-at "Sheet" or --rows-at "More"' in doubts(opened(path))
    assert not opened(path, rows_at="Sheet").doubts
    with pytest.raises(EvalError, match="one of: More, Sheet"):
        opened(path, rows_at="Other")


def test_rows_above_the_header_are_a_doubt_until_the_header_is_named():
    path = saved([HEADER, ROW], header=[*ROW, "free"])
    assert '--rows-at "Sheet:2"' in doubts(opened(path))
    sheet = opened(path, rows_at="Sheet:2")
    assert (len(sheet.records), sheet.doubts) == (1, [])


@pytest.mark.parametrize(
    ("ban", "is_doubt"),
    [
        ('"string"><text:p>50%</text:p>', False),
        ('"percentage" office:value="0.5">', True),
    ],
)
def test_another_kind_of_workbook_is_read_unless_a_phrase_is_a_number(ban, is_doubt):
    words = [f'"string"><text:p>{word}</text:p>' for word in ("answer", HEADER[4], "a")]
    cell = "<table:table-cell office:value-type={}</table:table-cell>"
    row = f"<table:table-row>{cell}{cell}</table:table-row>"
    table = f'<table:table table:name="S">{row}{row}</table:table>'
    with zipfile.ZipFile("a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<all>{table.format(*words, ban)}</all>")
    sheet = opened("a.ods")
    assert column(sheet, "answer") == ["a"]
    assert ("Save it as .xlsx" in doubts(sheet)) == is_doubt
