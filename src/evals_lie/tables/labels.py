"""Labels kept apart from their rows: joined by id, and added to one line at a time."""

import csv
import hashlib
import io
import json
import os
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from itertools import chain
from pathlib import Path

from evals_lie.errors import EvalError, log
from evals_lie.tables._labellers import labeller_column, settle
from evals_lie.tables._traces import as_once_read
from evals_lie.tables.columns import column_key
from evals_lie.tables.marks import MARK_COLUMNS, Mark, guarded, unguarded
from evals_lie.tables.row import LABELS, Row
from evals_lie.tables.table import Table
from evals_lie.text import count, normalise

COLUMNS = ("id", *MARK_COLUMNS, "fingerprint")


def fingerprint(row: Row) -> str:
    """Of what was read, so that a label never passes to another answer with its id."""
    read = normalise(f"{row.text('question')}\0{row.text('answer')}")
    return "x" + hashlib.sha256(read.encode()).hexdigest()[:8]  # x: never a number.


def _is_about(line: Row, row: Row) -> bool:
    said = line.text("fingerprint")
    return not said or said in map(fingerprint, chain([row], as_once_read(row)))


def _id_among(rows: Container[str], name: str) -> str:
    """One empty cell makes pandas save a whole column of ids as 1.0, 2.0 and so on."""
    whole = name.removesuffix(".0")
    spellings = [name, whole, f"{whole}.0"] if whole.isdigit() else []
    return next((spelt for spelt in spellings if spelt in rows), name)


def join_labels(table: Table, labels: Table) -> None:
    """Each labeller's last line for an id counts, and wins over the table's label."""
    rows, unknown, stale = {row.id: row for row in table.rows}, 0, 0
    column, by_id = labeller_column(labels), defaultdict(list)
    for line in labels.rows:
        by_id[_id_among(rows, unguarded(line.id))].append(line)
    overruled = 0
    for name, lines in by_id.items():
        if (row := rows.get(name)) is None:
            unknown += 1
        elif not (lines := [line for line in lines if _is_about(line, row)]):
            stale += 1
        else:
            mark = Mark.of(settle(table, row, lines, column))
            typed = (
                line.text("label") for line in lines if not line.text("fingerprint")
            )
            said = {LABELS.get(text.lower()) for text in typed}
            overruled += {True, False} <= said and not column
            row.cells.update({c: text for c, text in mark.cells().items() if text})
    table.origin.spelt.setdefault("label", "label")
    if overruled:
        table.origin._ledger.leave_out(
            "labels", "that a later line overrules", overruled
        )
        log.warning(
            "%s both passes and fails %s, and the last line counts. If several people "
            "labelled, give --column annotator=NAME",
            labels.origin.name,
            count(overruled, "row"),
        )
    for number, why in ((unknown, "id is in no row"), (stale, "answer has changed")):
        if number:
            table.origin._ledger.leave_out("labels", f"whose {why}", number)
            some = count(number, "label")
            log.warning("%s: %s left out, whose %s", labels.origin.name, some, why)


def append_label(path: Path, layout: Table | None, row: Row, mark: Mark) -> None:
    """`layout` is the file as it was read, or None if it had no rows."""
    cells = {"id": row.id, **mark.cells(), "fingerprint": fingerprint(row)}
    spelt = layout.origin.spelt if layout else {}
    cells = {spelt.get(c, c): v for c, v in cells.items() if v or c == "label"}
    encoding = layout.encoding if layout else "utf-8"
    header = layout.header if layout else None
    named_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
    as_json = not header if layout else named_json
    line, size = io.StringIO(), None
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
                keyed = {column_key(name): cell for name, cell in cells.items()}
                table.writerow(guarded(keyed.get(column_key(n), "")) for n in names)
            file.write(line.getvalue().encode(encoding))
            file.flush()
            os.fsync(file.fileno())
    except (OSError, UnicodeError) as error:
        if size is not None:  # Half a line would spoil the labels before it.
            with suppress(OSError):
                os.truncate(path, size)
        raise EvalError(
            f"Cannot write {path} ({error}), so this mark was not saved. The earlier "
            "ones were. Check that the disk has room, that no program has the file "
            "open, and that it is UTF-8."
        ) from None
