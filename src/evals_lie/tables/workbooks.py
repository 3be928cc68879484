"""A workbook's sheet as CSV text, so that one reader finds the header of both."""

import csv
import io
import logging
from pathlib import Path

from evals_lie.errors import EvalError

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
log = logging.getLogger("evals_lie")


def sheet_as_csv(data: bytes, path: Path, wanted: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted and wanted not in book.sheet_names:
            raise EvalError(
                f'{path} has no sheet "{wanted}". Give --rows-at one of: '
                + ", ".join(book.sheet_names)
            )
        shown = [
            s.name
            for s in book.sheets_metadata
            if s.visible == SheetVisibleEnum.Visible
        ]
        filled = [name for name in shown if book.get_sheet_by_name(name).height]
        name = wanted or (filled or book.sheet_names)[0]
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise EvalError(
            f"{path} cannot be read as a workbook ({error}). Save it as CSV UTF-8."
        ) from None
    if not wanted and filled[1:]:
        others = ", ".join(filled[1:])
        log.warning(
            '%s: using the sheet "%s", not %s. Choose with --rows-at SHEET',
            path,
            name,
            others,
        )
    text = io.StringIO()
    csv.writer(text).writerows([_as_typed(cell) for cell in row] for row in rows)
    return text.getvalue()


def _as_typed(cell: object) -> object:
    """A sheet holds every number as a float, and shows 15 digits of it."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell
