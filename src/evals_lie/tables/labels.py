"""Labels kept apart from their rows: joined by id, and added to one line at a time."""

import csv
import hashlib
import io
import json
import logging
import os
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.tables.columns import column_key
from evals_lie.tables.row import Row
from evals_lie.tables.table import Table
from evals_lie.text import count, normalise

COLUMNS = ("id", "label", "fingerprint")
_FORMULA = ("=", "+", "-", "@")
log = logging.getLogger("evals_lie")


def fingerprint(row: Row) -> str:
    """Of what was read, so that a label never passes to another answer with its id."""
    read = normalise(f"{row.text('question')}\0{row.text('answer')}")
    return "x" + hashlib.sha256(read.encode()).hexdigest()[:8]  # x: never a number.


def join_labels(table: Table, labels: Table) -> None:
    """The last line for an id counts, and wins over the table's own label."""
    rows, unknown, stale = {row.id: row for row in table.rows}, 0, 0
    for name, line in {_unguarded(line.id): line for line in labels.rows}.items():
        if (row := rows.get(name)) is None:
            unknown += 1
        elif line.text("fingerprint") not in ("", fingerprint(row)):
            stale += 1
        elif (good := line.label("label")) is not None:
            row.cells["label"] = "pass" if good else "fail"
    table.origin.spelt.setdefault("label", "label")
    for number, why in ((unknown, "id is in no row"), (stale, "answer has changed")):
        if number:
            some = count(number, "label")
            log.warning("%s: %s left out, whose %s", labels.origin.name, some, why)


def append_label(path: Path, layout: Table | None, row: Row, label: str) -> None:
    """`layout` is the file as it was read, or None if it had no rows."""
    cells = {"id": row.id, "label": label, "fingerprint": fingerprint(row)}
    encoding = layout.encoding if layout else "utf-8"
    header = layout.header if layout else None
    as_json = (
        not header if layout else path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    )
    line = io.StringIO()
    try:
        with path.open("a+b") as file:
            size, newline = file.seek(0, os.SEEK_END), "\n".encode(encoding)
            file.seek(max(0, size - len(newline)))
            line.write("\n" * (size > 0 and file.read() != newline))
            if as_json:
                line.write(json.dumps(cells) + "\n")
            else:
                table = csv.writer(line, delimiter=header.delimiter if header else ",")
                names = header.names if header else COLUMNS
                table.writerows([names] * (not size))
                table.writerow(_guarded(cells.get(column_key(n), "")) for n in names)
            file.write(line.getvalue().encode(encoding))
            file.flush()
            os.fsync(file.fileno())
    except (OSError, UnicodeError) as error:
        raise EvalError(
            f"Cannot write {path} ({error}), so this mark was not saved. Close any "
            "program that has it open, and save it as UTF-8."
        ) from None


def _guarded(cell: str) -> str:
    """So that a spreadsheet shows it, and does not run it."""
    return "'" + cell if cell.startswith(_FORMULA) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell
