"""Set one row's label in a file's text, leaving every other character as it was."""

import json
import re

from evals_lie.errors import EvalError
from evals_lie.tables import Row, Table, nested
from evals_lie.tables.columns import column_key
from evals_lie.tables.delimited import Header

Edit = tuple[int, int, str]


def require_editable(table: Table) -> None:
    if table.rows[0].start is None or table.encoding == "workbook":
        raise EvalError(
            f"A label cannot be written into {table.origin.name}. Keep the labels in a "
            "file of their own: --labels labels.csv"
        )


def with_label(table: Table, row: Row, label: str) -> str:
    text = table.origin.text
    column = table.origin.spelt.get("label", "label")
    if table.header:
        edits = _delimited_edits(table, table.header, row, column_key(column), label)
    else:
        edits = [_json_edit(text, row.start or 0, column, label)]
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _json_edit(text: str, start: int, column: str, label: str) -> Edit:
    end = start + 1
    for name, member in nested.members(text, start):
        if column_key(name) == column_key(column):
            return member.start, member.end, f'"{label}"'
        end = member.end
    return end, end, f'{", " if end > start + 1 else ""}{json.dumps(column)}: "{label}"'


def _delimited_edits(
    table: Table, header: Header, row: Row, key: str, label: str
) -> list[Edit]:
    cell = re.compile(rf' *"(?:[^"]++|"")*+"|[^{header.delimiter}\r\n]*')
    text = table.origin.text

    def set_cell(at: int, column: int, value: str) -> Edit:
        for position in range(column + 1):
            end = found.end() if (found := cell.match(text, at)) else at
            if position == column:
                break
            if text[end : end + 1] != header.delimiter:  # The row stops short of it.
                return end, end, header.delimiter * (column - position) + value
            at = end + 1
        return at, end, value

    keys = [column_key(name) for name in header.names]
    if key in keys:
        return [set_cell(row.start or 0, keys.index(key), label)]
    return [set_cell(header.start, len(keys), "label")] + [
        set_cell(other.start or 0, len(keys), label if other is row else "")
        for other in table.rows
    ]
