"""A workbook's cells are read as they are shown, or the cell is named."""

import openpyxl
import pytest

from evals_lie import EvalError, calibrate, check

from sheets import UNREADABLE_CELLS

HEADER = ["id", "question", "answer", "must_contain", "must_not_contain", "notes"]


def saved(rows, formats=(), merged=(), header=HEADER):
    book = openpyxl.Workbook()
    for line in (header, *rows):
        book.active.append(line)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("a.xlsx")
    return "a.xlsx"


def outcomes(path):
    return [case.outcome for case in check(path).cases]


def test_a_percentage_and_a_price_keep_their_signs():
    rows = [
        ["a", "Any discount?", "Yes, a 50% discount", "discount", 0.5],
        ["b", "Fee?", "It takes 9 days and costs $19", 9],
        ["c", "Fee?", "It costs $9.", 9],
    ]
    formats = {"E2": "0%", "D3": '"$"#,##0', "D4": '"$"#,##0.00'}
    assert outcomes(saved(rows, formats)) == ["fail", "fail", "pass"]


def test_a_score_and_an_id_stay_the_numbers_that_they_are():
    rows = [[1, "pass", 0.9], [2, "fail", 0.2]]
    formats = {"A2": "000", "C2": "0%", "C3": "0%"}
    path = saved(rows, formats, header=["id", "label", "score"])
    report = calibrate(path, columns={"verdict": "score"}, pass_at=0.5)
    assert report.matrix == (1, 0, 0, 1) and report.rows[0].id == "1"


@pytest.mark.parametrize(("cell", "code", "problem"), UNREADABLE_CELLS)
def test_a_ban_that_cannot_be_read_as_shown_is_named(cell, code, problem):
    row = ["a", "?", "We guarantee it", "it"]
    with pytest.raises(EvalError, match=f"the cell E2 {problem}"):
        check(saved([[*row, cell]], {"E2": code}))
    assert check(saved([[*row, "free", cell]], {"F2": code}))  # Nothing reads notes.


def test_a_broken_cell_stops_only_a_run_that_reads_its_column():
    header = ["question", "answer", "must_contain", "verdict", "label"]
    path = saved([["?", "yes", "yes", "pass", "=D2"]], header=header)
    assert check(path)
    with pytest.raises(EvalError, match="the cell E2 holds"):
        calibrate(path)


def test_a_cover_sheet_is_passed_over_and_listed():
    book = openpyxl.load_workbook(saved([["a", "?", "yes", "yes"]]))
    book.create_sheet("Read me", 0).append(["Our evals, for March"])
    book.save("a.xlsx")
    report = check("a.xlsx")
    assert report.to_dict()["unused"] == [
        {"kind": "sheet", "name": "Read me", "rows": 1}
    ]
    assert report
