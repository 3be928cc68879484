"""What every format shares: the limits, and how rows are put into a Sheet."""

from collections.abc import Iterable
from typing import Any, Self

from evals_lie.errors import EvalError
from evals_lie.read.formats.sheet import Sheet

MAX_TABLE_BYTES = 200_000_000  # Rows take several times their file's size in memory.
MAX_YAML_BYTES = 50_000_000  # Its parser takes far more.
MAX_CELL_CHARACTERS = 10_000_000
MAX_NESTING = 50
CELL_TOO_LONG = "a cell is over the limit of 10 million characters. Shorten it."
TOO_DEEP = f"it is nested past the limit of {MAX_NESTING} levels. Flatten it."
_MOST_SHARED = 20_000


class Spelt(float):
    """A number that prints as it was typed: an answer of 1.10 is not 1.1."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        made = super().__new__(cls, spelling)
        made.spelling = spelling
        return made

    def __repr__(self) -> str:
        return self.spelling


def as_float(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else Spelt(spelling)


def as_int(spelling: str) -> float:
    try:
        return int(spelling)
    except ValueError:  # Python refuses an integer of thousands of digits.
        return Spelt(spelling)


def at_line(sheet: Sheet, line: int, problem: str) -> EvalError:
    return EvalError(f"{sheet.name}, line {line}: {problem}")


def distinct(headings: Iterable[str]) -> list[str]:
    """A heading that is given twice gains a space, so that both columns are seen."""
    names: dict[str, None] = {}
    for name in headings:
        while name in names:
            name += " "
        names[name] = None
    return list(names)


def add_rows(sheet: Sheet, rows: Iterable[Iterable[tuple[str, Any]]]) -> None:
    """Each row is its headings with their cells."""
    names = {name: name for name in sheet.names}
    shared: dict[
        str, str
    ] = {}  # Most files repeat a ban or a prompt. One copy will do.
    for row in rows:
        record: dict[str, Any] = {}
        sheet.records.append(record)
        for heading, cell in row:
            name = names.setdefault(heading, heading)
            if type(cell) is str:
                if len(cell) > MAX_CELL_CHARACTERS:
                    raise sheet.error(len(sheet.records), CELL_TOO_LONG)
                if cell:
                    record[name] = shared.setdefault(cell, cell)
            elif cell is not None:
                record[name] = cell
        if len(shared) > _MOST_SHARED:
            shared.clear()
    sheet.names = list(names)


def is_too_deep(value: dict[str, Any] | list[Any], depth: int = 1) -> bool:
    if depth > MAX_NESTING:
        return bool(value)
    for child in value.values() if isinstance(value, dict) else value:
        if type(child) in (dict, list) and is_too_deep(child, depth + 1):
            return True
    return False
