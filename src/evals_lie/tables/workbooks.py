"""A workbook's sheet as CSV text, so that one reader finds the header of both."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from evals_lie.errors import EvalError, log
from evals_lie.tables._ledger import Ledger
from evals_lie.tables._xlsx import SheetXml, as_shown, place
from evals_lie.tables.columns import column_key, keys_for

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PHRASES = ("must_contain", "must_not_contain", "evidence")
# A score is compared as a number, and labels are joined by the id as it is stored.
_AS_STORED = {"id", "label", "verdict"}


def sheet_as_csv(
    data: bytes, path: Path, wanted: str | None, ledger: Ledger | None = None
) -> str:
    try:
        rows = _rows(data, path, wanted, ledger or Ledger())
    except (CalamineError, BadZipFile, SyntaxError, KeyError, ValueError) as error:
        raise EvalError(
            f"{path} cannot be read as a workbook ({error}). Save it as CSV UTF-8."
        ) from None
    text = io.StringIO()
    csv.writer(text).writerows([_as_typed(cell) for cell in row] for row in rows)
    return text.getvalue()


def _rows(data: bytes, path: Path, wanted: str | None, ledger: Ledger) -> list[Any]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted and wanted not in book.sheet_names:
        raise EvalError(
            f'{path} has no sheet "{wanted}". Give --rows-at one of: '
            + ", ".join(book.sheet_names)
        )
    visible = SheetVisibleEnum.Visible
    shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
    filled = {}
    for name in [wanted] if wanted else book.sheet_names:
        xml = SheetXml(data, name) if b"xl/workbook.xml" in data else None
        far = xml and xml.far_cell()
        if name not in (wanted, *shown):
            height = 2 if far else book.get_sheet_by_name(name).height
            ledger.leave_out("sheet", name, max(0, height - 1))
        elif far:
            raise EvalError(
                f'{path}: the cell {far} of the sheet "{name}" lies far from the '
                "table, which makes the sheet too large to read. Delete that cell."
            )
        elif (sheet := book.get_sheet_by_name(name)).height:
            filled[name] = sheet, xml
    if not filled:
        return []

    def has_a_table(name: str) -> bool:
        top = filled[name][0].to_python(nrows=50)
        return bool(_columns_of(top, ledger.wanted, ledger.named))

    name = max(filled, key=has_a_table)  # The first, but for a cover sheet.
    sheet, xml = filled.pop(name)
    for other, (spare, _) in filled.items():
        ledger.leave_out("sheet", other, max(1, spare.height - 1))
    if filled:
        log.warning('using the sheet "%s". Choose another with --rows-at', name)
    rows = sheet.to_python(skip_empty_area=False)
    _fill_merged(rows, sheet.merged_cell_ranges or [])
    if xml:
        _read_as_shown(rows, xml, path, ledger)
    elif _columns_of(rows, _PHRASES, ledger.named):
        log.warning("%s: a cell such as 50%% is read as 0.5. Save it as .xlsx", path)
    return rows


def _fill_merged(rows: list[Any], ranges: list[Any]) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    for (top, column), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]


def _read_as_shown(rows: list[Any], xml: SheetXml, path: Path, ledger: Ledger) -> None:
    checks = _columns_of(rows, {*_PHRASES} & {*ledger.wanted}, ledger.named)
    valueless = {place(name)[1]: name.decode() for name in xml.without_a_value()}
    for ours in {*ledger.wanted} - {"id", "verdict"} if valueless else ():
        for column in _columns_of(rows, [ours], ledger.named) & valueless.keys():
            ledger.broken[ours] = (
                f"{path}: the cell {valueless[column]} holds an error, or a formula "
                "with no stored value. Mend it in a spreadsheet, and save it again."
            )
    as_stored = _columns_of(rows, _AS_STORED, ledger.named)
    for name, code in xml.formats():
        row, column = place(name)
        cell = rows[row][column] if row < len(rows) and column < len(rows[0]) else ""
        if column in as_stored or isinstance(cell, str | bool):
            continue
        is_number = isinstance(cell, int | float)
        if shown := is_number and as_shown(cell, code, exactly=column in checks):
            ledger.as_stored[shown] = str(_as_typed(cell))
            rows[row][column] = shown
        elif column in checks:
            raise EvalError(
                f"{path}: the cell {name.decode()} is stored as {cell}, not as it is "
                "shown. Format the column as text, and type the phrase again."
            )


def _columns_of(rows: list[Any], ours: Any, named: Mapping[str, str]) -> set[int]:
    """The places of those of our columns that a heading near the top names."""
    keys = keys_for([*ours, *(named[name] for name in ours if name in named)])
    return {
        column
        for row in rows[:50]
        for column, cell in enumerate(row)
        if isinstance(cell, str) and column_key(cell[:99]) in keys
    }


def _as_typed(cell: object) -> object:
    """A sheet holds every number as a float, and shows 15 digits of it."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell
