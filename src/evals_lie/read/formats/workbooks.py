"""Workbooks. Calamine reads every kind's values; `shown` adds an .xlsx's formats."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from evals_lie.errors import Doubt, EvalError
from evals_lie.read.formats.cells import add_rows, distinct
from evals_lie.read.formats.headers import (
    HEADER_WITHIN_ROWS,
    doubt_rows_above,
    ours_among,
)
from evals_lie.read.formats.sheet import Sheet, Wanted
from evals_lie.read.formats.shown import Looks, as_shown, cell_name, looks_of
from evals_lie.remedies import in_quotes

_PHRASES = ("must_contain", "must_not_contain", "must_equal", "evidence")
# A score is compared as a number, and labels are joined by the id as it is stored.
_AS_STORED = ("id", "label", "verdict", "seconds", "cost")
_DAMAGE = (CalamineError, BadZipFile, SyntaxError, KeyError, ValueError, TypeError)


def read(sheet: Sheet, data: bytes, wanted: Wanted) -> None:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        named, line = _place_given(sheet, book.sheet_names, wanted.rows_at)
        looks = looks_of(data, [named] if named else book.sheet_names)
        tabs = _filled_tabs(sheet, book, named, looks)
        if tabs:
            name = _choose(sheet, tabs, wanted)
            _read_tab(sheet, tabs[name], looks.get(name), line, wanted)
    except _DAMAGE as error:
        raise EvalError(
            f"{sheet.name} cannot be read as a workbook ({error}). "
            "Save it as CSV UTF-8."
        ) from None


def _place_given(sheet: Sheet, names: list[str], at: str | None) -> tuple[str, int]:
    """The tab, and the row of its header, in "Cases" or "Cases:3"."""
    if not at:
        return "", 0
    sheet.used.add("--rows-at")
    name, _, line = at.rpartition(":")
    if at in names:
        return at, 0
    if name in names and line.isdecimal():
        return name, int(line)
    raise EvalError(
        f'{sheet.name} has no sheet "{at}". Give --rows-at one of: {", ".join(names)}'
    )


def _filled_tabs(
    sheet: Sheet, book: CalamineWorkbook, named: str, looks: dict[str, Looks]
) -> dict[str, Any]:
    tabs = {}
    load = partial(book.get_sheet_by_name, load_merged_cells=_tells_merges(sheet))
    for about in book.sheets_metadata:
        name = about.name
        far = looks[name].far_cell if name in looks else None
        if named and name != named:
            continue
        if not named and about.visible != SheetVisibleEnum.Visible:
            height = 2 if far else load(name).height
            if height > 1:
                sheet.left_out["sheet", name] = height - 1
        elif far:
            raise EvalError(
                f'{sheet.name}: the cell {far} of the sheet "{name}" lies far from the '
                "table, which makes the sheet too large to read. Delete that cell."
            )
        elif (tab := load(name)).height:
            tabs[name] = tab
    return tabs


def _choose(sheet: Sheet, tabs: dict[str, Any], wanted: Wanted) -> str:
    """The first with most of our headings. Another that may hold cases is a doubt."""
    known = {
        name: max(
            len(ours_among(row, wanted))
            for row in tab.to_python(nrows=HEADER_WITHIN_ROWS)
        )
        for name, tab in tabs.items()
    }
    chosen = max(tabs, key=known.__getitem__)
    rivals = []
    for name, tab in tabs.items():
        if name != chosen:
            sheet.left_out["sheet", name] = max(1, tab.height - 1)
            has_headings = known[name] >= min(2, known[chosen]) and tab.height > 1
            if has_headings or tab.width == tabs[chosen].width > 2:
                rivals.append(name)
    if rivals:
        flags = " or ".join(f"--rows-at {in_quotes(one)}" for one in (chosen, *rivals))
        problem = f"{sheet.name} has {len(rivals) + 1} sheets that may hold cases."
        sheet.doubts.append(Doubt(problem, f"Choose one with {flags}."))
    return chosen


def _read_tab(
    sheet: Sheet, tab: Any, looks: Looks | None, line: int, wanted: Wanted
) -> None:
    rows = tab.to_python(skip_empty_area=False)
    flag = None
    if not 0 < line <= len(rows):
        top = [at for at, row in enumerate(rows, 1) if any(c != "" for c in row)]
        top = top[:HEADER_WITHIN_ROWS] or [1]
        line = max(top, key=lambda at: len(ours_among(rows[at - 1], wanted)))
        flag = f"--rows-at {in_quotes(f'{tab.name}:{line}')}"
    headings = list(map(_as_text, rows[line - 1]))
    sheet.names = distinct(headings)
    above = (list(map(_as_text, row)) for row in rows[: line - 1])
    doubt_rows_above(sheet, above, line, flag)
    ours = [wanted.ours(heading) for heading in headings]
    if looks is None:
        _doubt_bare_numbers(sheet, rows[line:], ours)
    else:
        _show(sheet, rows, line, looks, ours)
    if _tells_merges(sheet):
        _fill_merged(rows, line, tab.merged_cell_ranges)
    sheet.lines = lines = list[int]()

    def records() -> Iterator[Iterator[tuple[str, str]]]:
        for number, row in enumerate(rows[line:], line + 1):
            texts = list(map(_as_text, row))
            if any(texts) and texts != headings:
                lines.append(number)
                yield zip(sheet.names, texts, strict=True)

    add_rows(sheet, records())


def _tells_merges(sheet: Sheet) -> bool:
    return not sheet.name.lower().endswith(".ods")


def _fill_merged(rows: list[Any], line: int, ranges: list[Any]) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    for (top, column), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1] if top >= line else ():
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]


def _show(
    sheet: Sheet, rows: list[Any], line: int, looks: Looks, ours: list[str | None]
) -> None:
    """Give numbers their signs, and name the cells that cannot be read as shown."""

    def is_blank(row: int, column: int) -> bool:
        return row >= len(rows) or rows[row][column] == ""

    for row, column in looks.without_a_value(len(ours), is_blank):
        if row >= line and ours[column] not in ("id", "verdict"):
            sheet.broken.setdefault(
                sheet.names[column],
                f"{sheet.name}: the cell {cell_name(row, column)} holds an error, or a "
                "formula with no stored value. Mend it in a spreadsheet, and save it "
                "again.",
            )
    for (row, column), code in looks.formats.items():
        if not line <= row < len(rows) or column >= len(ours):
            continue
        cell, is_phrase = rows[row][column], ours[column] in _PHRASES
        if ours[column] in _AS_STORED or isinstance(cell, str | bool):
            continue
        is_number = isinstance(cell, int | float)
        if shown := is_number and as_shown(cell, code, exactly=is_phrase):
            sheet.as_stored[shown] = _as_text(cell)
            rows[row][column] = shown
        elif is_phrase:
            sheet.broken.setdefault(
                sheet.names[column],
                f"{sheet.name}: the cell {cell_name(row, column)} is stored as {cell}, "
                "not as it is shown. Format the column as text, and type the phrase "
                "again.",
            )


def _doubt_bare_numbers(sheet: Sheet, rows: list[Any], ours: list[str | None]) -> None:
    for column, name in enumerate(sheet.names):
        cells = (row[column] for row in rows if ours[column] in _PHRASES)
        if not all(isinstance(cell, str | bool) for cell in cells):
            problem = (
                f'{sheet.name}: "{name}" holds a number or a date, and this kind of '
                "workbook does not say how it is shown: 50% would be read as 0.5."
            )
            sheet.doubts.append(Doubt(problem, "Save it as .xlsx."))


def _as_text(cell: object) -> str:
    """A sheet holds every number as a float, and shows 15 digits of it."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
