"""What every format is read into."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from evals_lie.errors import Doubt, EvalError


@dataclass(frozen=True)
class Wanted:
    """What a command looks for. It tells a header from a title, and a sheet of rows."""

    ours: Callable[[str], str | None]  # Our name for a heading, if we read it.
    required: Collection[str] = ()  # By our names.
    rows_at: str | None = None
    encoding: str | None = None


@dataclass
class Sheet:
    name: str  # The path, or "the rows".
    # Its headings as spelt, in order. One that is given twice gains a space.
    names: list[str] = field(default_factory=list)
    # One for each row, by heading. An empty cell is left out.
    records: list[dict[str, Any]] = field(default_factory=list)
    lines: Sequence[int] = ()  # Where each record starts, if the file has lines.
    delimiter: str = ""  # Empty unless the file is delimited text.
    encoding: str = ""  # Empty unless the file is text.
    takes_lines: bool = False  # Whether a row can be added by appending a line.
    paths: dict[str, str] = field(default_factory=dict)  # If another tool wrote it.
    used: set[str] = field(default_factory=set)  # Flags and headings used up here.
    # By kind and name, as in ("sheet", "Notes"), the number of rows.
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    doubts: list[Doubt] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # Why a heading is unusable.
    as_stored: dict[str, str] = field(default_factory=dict)  # A sheet's 50% is 0.5.
    run: dict[str, Any] | None = None  # All but the cases, if it is a saved run.

    def error(self, number: int, problem: str) -> EvalError:
        """About the row with that number, counting from 1."""
        if self.lines:
            line = self.lines[number - 1]
            return EvalError(f"{self.name}, line {line} (row {number}): {problem}")
        return EvalError(f"{self.name}, row {number}: {problem}")
