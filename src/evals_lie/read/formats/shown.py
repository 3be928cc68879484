"""How an .xlsx file shows its cells: 0.5 as 50%, or a formula as nothing at all."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any
from zipfile import ZipFile

Place = tuple[int, int]  # A row and a column, from 0.
_MOST_UNPACKED_BYTES = 400_000_000
_WORDS = r'((?:"[^"]*"|\\.|[^0#?"\\A-Za-z/@])*)'
_NUMBER_FORMAT = re.compile(rf"{_WORDS}([0#?,]+)(?:\.(0*)([#?]*))?{_WORDS}")
_PLAIN_FORMAT = re.compile(r"(?i)general|@|[#,]*0?(\.[0#]+)?|y+\W+mm\W+dd.*")


class Looks:
    """What one sheet says of its cells, beyond their values."""

    def __init__(self, data: bytes, tab: Any) -> None:
        self.data, self.name = data, tab.title
        self.formats: dict[Place, str] = {}  # Of those that show more than a number.
        self.errors: list[Place] = []
        self.formulas: list[Place] = []
        filled, last, widest = 0, (0, 0), (0, 0)
        for place, cell in _cells(tab):
            if cell.value is None:
                continue
            filled, last = filled + 1, place
            if place[1] > widest[1]:
                widest = place
            if cell.data_type == "e":
                self.errors.append(place)
            elif cell.data_type == "f":
                self.formulas.append(place)
            if cell.data_type != "s" and not _PLAIN_FORMAT.fullmatch(
                cell.number_format
            ):
                self.formats[place] = cell.number_format
        # One that makes the sheet mostly empty. Each empty cell takes memory too.
        self.far_cell = None
        if (last[0] + 1) * (widest[1] + 1) > max(3_000_000, 10 * filled):
            self.far_cell = cell_name(*(last if last[0] >= filled else widest))

    def without_a_value(
        self, width: int, is_blank: Callable[[int, int], bool]
    ) -> Iterator[Place]:
        """Errors such as #N/A, and formulas that no spreadsheet has yet worked out."""
        yield from (place for place in self.errors if place[1] < width)
        blank = {at for at in self.formulas if at[1] < width and is_blank(*at)}
        if blank:
            for place, cell in _cells(_open(self.data, results=True)[self.name]):
                if place in blank and cell.data_type not in ("s", "str"):
                    yield place


def looks_of(data: bytes, names: list[str]) -> dict[str, Looks]:
    """Empty for any other kind of workbook."""
    if not data.startswith(b"PK"):
        return {}
    archive = ZipFile(io.BytesIO(data))
    if any(part.file_size > _MOST_UNPACKED_BYTES for part in archive.infolist()):
        raise ValueError("it unpacks to over 400 MB")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    tabs = _open(data, results=False).worksheets
    return {tab.title: Looks(data, tab) for tab in tabs if tab.title in names}


def _open(data: bytes, *, results: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # They are about saving it again.
        return load_workbook(io.BytesIO(data), read_only=True, data_only=results)


def _cells(tab: Any) -> Iterator[tuple[Place, Any]]:
    tab.reset_dimensions()  # The size that a sheet claims is often wrong.
    with warnings.catch_warnings(action="ignore"):
        for number, row in enumerate(tab.iter_rows()):
            for column, cell in enumerate(row):
                yield (number, column), cell


def cell_name(row: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column + 1)}{row + 1}"


def as_shown(number: float, code: str, *, exactly: bool) -> str | None:
    """With its sign, such as % or $, and never rounded.

    None for any other format or, with `exactly`, if the sheet shows fewer digits.
    """
    code = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r'"\1"', code.partition(";")[0])
    found = _NUMBER_FORMAT.fullmatch(re.sub(r"\[[^\]]*\]|[_*].", "", code))
    if not found:
        return None
    before, whole, decimals, optional, after = found.groups("")
    size = abs(number) * (100 if "%" in re.sub(r'"[^"]*"|\\.', "", code) else 1)
    left, _, right = f"{size:.15g}".partition(".")
    if exactly and len(right) > len(decimals + optional):
        return None
    digits = f"{left.zfill(whole.count('0'))}.{right.ljust(len(decimals), '0')}"
    minus = "-" if number < 0 else ""
    return re.sub(r'["\\]', "", f"{minus}{before}{digits.rstrip('.')}{after}").strip()
