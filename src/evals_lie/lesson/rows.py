"""A lesson's table, read as a user's is, so that it may be saved by any spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from evals_lie.tables import Row as Row
from evals_lie.tables import read_table


def read_rows(
    file: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    return read_table(file, required, optional).rows
