"""Read a table of cases from a file, as people really save them, or from Python."""

import difflib
import logging
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.files import decode, read_bytes
from evals_lie.tables import delimited, nested
from evals_lie.tables.columns import ALIASES, REMEDIES, column_key
from evals_lie.tables.records import (
    CELL_TOO_LONG,
    MAX_CELL_CHARACTERS,
    BadRecord,
    Record,
)
from evals_lie.tables.row import Origin, Row
from evals_lie.text import shorten

__all__ = ["Row", "Rows", "Table", "read_table"]
Rows = str | os.PathLike[str] | Iterable[Mapping[str, object]]
_JSON_START = re.compile(r'[\s\ufeff]*(\{\s*["}]|\[\s*[\[{\]])')
log = logging.getLogger("evals_lie")


@dataclass
class Table:
    origin: Origin
    encoding: str = "utf-8"
    header: delimited.Header | None = None  # None for JSON.
    rows: list[Row] = field(default_factory=list)
    names: dict[str, None] = field(default_factory=dict)  # As spelt, in order.

    def has(self, column: str) -> bool:
        return column_key(column) in map(column_key, self.names)

    def require(self, *columns: str) -> None:
        for column in columns:
            if not self.has(column):
                remedy = REMEDIES.get(column, "Add or rename it.")
                others = ALIASES.get(column)
                also = f" (or {', '.join(others)})" if others else ""
                raise EvalError(
                    f'{self.origin.name} has no "{column}" column{also}. {remedy} '
                    f"Its columns are: {shorten(', '.join(self.names), 200)}"
                )


def read_table(
    source: Rows, required: Sequence[str], optional: Sequence[str] = ()
) -> Table:
    """Keep the named columns and `id`. Anything unclear raises EvalError."""
    wanted = {column_key(name): name for name in (*required, *optional, "id")}
    table = Table(Origin("the rows"))
    try:
        if isinstance(source, str | os.PathLike):
            records = _open(table, Path(source), required, list(wanted))
        else:
            records = map(_from_python, source)
        for record in records:
            _add_row(table, record, wanted)
    except BadRecord as bad:
        raise table.origin.error(bad.start, str(bad)) from None
    if not table.rows:
        raise EvalError(f"{table.origin.name}: there are no rows. Add at least one.")
    table.require(*required)
    _check_ids(table.rows)
    _check_typos(table, wanted)
    return table


def _open(
    table: Table, path: Path, required: Sequence[str], wanted: Sequence[str]
) -> Iterable[Record]:
    text, table.encoding = decode(read_bytes(path), path)
    table.origin = Origin(str(path), text)
    if re.match(r"[\s\ufeff]*```", text):
        raise BadRecord(0, "this is a Markdown code fence. Remove the ``` lines.")
    named_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
    if named_json or _JSON_START.match(text) or not text.strip("\ufeff \t\r\n"):
        return nested.records(text, required)
    table.header = delimited.find_header(text, wanted)
    table.names = dict.fromkeys(name.strip() for name in table.header.names)
    table.require(*required)
    return delimited.records(text, table.header, required)


def _from_python(row: object) -> Record:
    if not isinstance(row, Mapping):
        raise BadRecord(
            None, 'give a path, or dicts (from pandas: frame.to_dict("records")).'
        )
    return Record(None, [(str(name), value) for name, value in row.items()])


def _add_row(table: Table, record: Record, wanted: dict[str, str]) -> None:
    row = Row(table.origin, len(table.rows) + 1, record.start, {})
    for name, value in record.cells:
        table.names[name] = None
        if isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS:
            raise row.error(CELL_TOO_LONG)
        column = wanted.get(column_key(name))
        if value is None or (isinstance(value, str) and not value):
            continue
        if not column:
            row.others[name] = value
            continue
        if row.cells.setdefault(column, value) is value or row.cells[column] == value:
            continue
        if column != "context":
            twins = [n for n in table.names if column_key(n) == column_key(name)]
            raise row.error(
                f'two columns mean "{column}" ({", ".join(twins)}), and they differ. '
                "Rename the one that should not be used."
            )
        row.cells[column] = [row.cells[column], value]
    table.rows.append(row)


def _check_ids(rows: list[Row]) -> None:
    first: dict[str, int] = {}
    for row in rows:
        if first.setdefault(row.id, row.number) != row.number:
            raise row.error(
                f'the id "{row.id}" is repeated: row {first[row.id]} has it too. '
                "Give each row an id of its own."
            )


def _check_typos(table: Table, wanted: dict[str, str]) -> None:
    """A misspelt optional column would go unused, and a gate might pass."""
    absent = [key for key, name in wanted.items() if not table.has(name)]
    for name in table.names:
        close = difflib.get_close_matches(column_key(name), absent, 1, cutoff=0.9)
        if not close or column_key(name) in wanted:
            continue
        meant = wanted[close[0]]
        if meant.startswith("must_"):
            raise table.origin.error(None, f'rename the column "{name}" to "{meant}".')
        log.warning('column "%s" is ignored. Is it "%s"?', name, meant)
