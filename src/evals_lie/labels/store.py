"""A file of labels, to which each mark adds a line. No line of it is ever changed."""

import csv
import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evals_lie.errors import EvalError
from evals_lie.files import read_bytes, write_atomic
from evals_lie.marks import Mark, guarded, unguarded
from evals_lie.read.columns import column_key
from evals_lie.read.labellers import names_a_labeller
from evals_lie.read.labels import (
    COLUMNS,
    holds_a_whole_mark,
    label_mark,
    mark_in,
    read_labels,
)
from evals_lie.read.layout import Layout
from evals_lie.read.options import Reading
from evals_lie.read.rows import Row


class Line(NamedTuple):
    id: str
    fingerprint: str  # Empty if a person typed the line.
    mark: Mark


class LabelStore:
    def __init__(self, path: Path, how: Reading) -> None:
        self.path, self._how = path, how
        self._layout: Layout | None = None  # None while there is no file.
        # Our own last lines count as new: some may have come since the rows were read.
        others = (n for n, r in enumerate(self._read(), 1) if not holds_a_whole_mark(r))
        self._lines_read = max(others, default=0)
        self._stamp: tuple[int, int] | None = None

    def _read(self) -> list[Row]:
        stamp = self._stamp_now()
        if not (stamp and stamp[0]):
            self._layout, self._stamp = None, stamp
            return []
        self._layout, lines = read_labels(self.path, self._how)
        if not self._layout.sheet.takes_lines:
            raise EvalError(
                f"No line can be added to {self.path}. Save it as CSV or JSON Lines."
            )
        self._stamp = stamp  # Only now, so that a fault is met again at each save.
        return lines

    def _stamp_now(self) -> tuple[int, int] | None:
        found = self.path.stat() if self.path.is_file() else None
        return found and (found.st_size, found.st_mtime_ns)

    def marks_of_others(self) -> Iterator[Line]:
        """Those that were added since this was last asked."""
        if self._stamp_now() == self._stamp:
            return
        lines = self._read()
        new, self._lines_read = lines[self._lines_read :], len(lines)
        yield from map(self._line, new)

    def _line(self, row: Row) -> Line:
        mark = mark_in(row, label_mark(self._how))
        return Line(unguarded(row.id), row.text("fingerprint"), mark)

    def with_modes(self) -> list[Line]:
        """Each id's last line, if it names a mode and we can write it again whole."""
        last = {row.id: row for row in self._read()}
        return [
            self._line(row)
            for row in last.values()
            if row.text("failure_modes")
            and not (row.text("question") or row.text("answer"))
            and not any(names_a_labeller(n) and v for n, v in row.others.items())
        ]

    def add(self, marks: Sequence[Line]) -> None:
        lines = [
            {"id": name, **mark.cells(), "fingerprint": shown}
            for name, shown, mark in marks
        ]
        if self._layout and self._layout.sheet.delimiter:
            self._widen(self._layout, {c for line in lines for c in line if line[c]})
        is_up_to_date = self._stamp_now() == self._stamp
        self._append(self._as_text(lines))
        if is_up_to_date:
            self._lines_read += len(lines)
            if self._layout:
                self._stamp = self._stamp_now()
            else:
                self._read()

    def _as_text(self, lines: list[dict[str, str]]) -> str:
        layout = self._layout
        spelt = [
            {layout.spelt(c) if layout else c: v for c, v in its.items()}
            for its in lines
        ]
        is_named_json = self.path.suffix.lower() in (".jsonl", ".ndjson", ".json")
        if not layout.sheet.delimiter if layout else is_named_json:
            return "".join(json.dumps(line) + "\n" for line in spelt)
        text = io.StringIO()
        names = layout.sheet.names if layout else COLUMNS
        table = csv.writer(text, delimiter=layout.sheet.delimiter if layout else ",")
        if not layout:
            table.writerow(names)
        table.writerows(
            [guarded(line.get(name, "")) for name in names] for line in spelt
        )
        return text.getvalue()

    def _widen(self, layout: Layout, needed: set[str]) -> None:
        """A file that we did not begin may lack a column. It then gains all ours."""
        sheet = layout.sheet
        absent = [c for c in COLUMNS if layout.spelt(c) not in sheet.names]
        if needed.isdisjoint(absent):
            return
        text = read_bytes(self.path).decode(sheet.encoding)
        mark, rest = ("\ufeff", text[1:]) if text[:1] == "\ufeff" else ("", text)
        lines = io.StringIO(rest, newline="")
        rows = csv.reader(lines, delimiter=sheet.delimiter, skipinitialspace=True)
        heading, wider = list(map(column_key, sheet.names)), io.StringIO()
        csv.writer(wider, delimiter=sheet.delimiter).writerows(
            row + absent
            if list(map(column_key, row)) == heading
            else row + [""] * (len(heading) + len(absent) - len(row))
            for row in rows
        )
        write_atomic(self.path, (mark + wider.getvalue()).encode(sheet.encoding))
        self._read()

    def _append(self, text: str) -> None:
        encoding, size = self._layout.sheet.encoding if self._layout else "utf-8", None
        try:
            with self.path.open("a+b") as file:
                size, newline = file.seek(0, os.SEEK_END), "\n".encode(encoding)
                file.seek(max(0, size - len(newline)))
                if size and file.read() != newline:
                    text = "\n" + text
                file.write(text.encode(encoding))
                file.flush()
                os.fsync(file.fileno())
        except (OSError, UnicodeError) as error:
            if size is not None:  # Half a line would spoil the labels before it.
                with suppress(OSError):
                    os.truncate(self.path, size)
            raise EvalError(
                f"Cannot write {self.path} ({error}), so this mark was not saved. The "
                "earlier ones were. Check that the disk has room, that no program has "
                "the file open, and that it is UTF-8."
            ) from None
