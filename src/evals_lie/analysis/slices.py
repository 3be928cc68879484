"""Any column of a run's cases, to slice the run by or to group its rows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.read.columns import column_key, keys_for
from evals_lie.read.formats.paths import follow
from evals_lie.text import shorten
from evals_lie.values import as_text

Item = TypeVar("Item")
_OWN = ("id", "question", "answer", "reference", "context", "seconds", "cost")


def column_values(cases: Sequence[Case], column: str) -> list[str]:
    """Each case's cell as text, and "" where it is empty."""
    rows = [_cells(case) for case in cases]
    names = list(dict.fromkeys(name for row in rows for name in row))
    key = column_key(column)
    # The reader may have renamed it, as it does `query` to `question`.
    found = (
        [name for name in names if name == column]
        or [name for name in names if column_key(name) == key]
        or [name for name in names if key in keys_for([name])]
    )
    if found:
        return [_text(next((row[n] for n in found if n in row), "")) for row in rows]
    with suppress(EvalError):  # It may be no path at all.
        if "." in column and any(inside := [_text(follow(column, r)) for r in rows]):
            return inside
    raise EvalError(
        f'No row has a value in a column "{column}". '
        f"The columns are: {shorten(', '.join(names), 600)}"
    )


def places_by(cases: Sequence[Case], by: str | None) -> dict[str, list[int]]:
    """Each value of the column, and where the cases are that have it."""
    return {} if by is None else sliced(range(len(cases)), column_values(cases, by))


def sliced(items: Iterable[Item], values: Iterable[str]) -> dict[str, list[Item]]:
    """The items that share each value, with the values in order."""
    parts: dict[str, list[Item]] = {}
    for item, value in zip(items, values, strict=True):
        parts.setdefault(value, []).append(item)
    return dict(sorted(parts.items()))


def slice_name(value: str) -> str:
    return shorten(value, 40) or "(empty)"


def _cells(case: Case) -> dict[str, object]:
    own = {
        name: value for name in _OWN if (value := getattr(case, name)) not in (None, "")
    }
    if case.label is not None:
        own["label"] = "pass" if case.label else "fail"
    return case.columns | own


def _text(cell: object) -> str:
    # A workbook, or pandas, gives 3.0 where a CSV gives 3.
    is_whole = isinstance(cell, float) and cell.is_integer()
    return f"{cell:.0f}" if is_whole else as_text(cell)
