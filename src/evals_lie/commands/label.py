"""`evals-lie label`: the rows that wait for a label, and the saving of each mark."""

import logging
import random
from pathlib import Path
from typing import Unpack

from evals_lie.errors import EvalError
from evals_lie.files import is_open_for_writing, require_writable, write_atomic
from evals_lie.judge.rubric import BACKGROUND
from evals_lie.tables import Reading, Row, Table, read_labels, read_table
from evals_lie.tables.editing import require_editable, with_label
from evals_lie.tables.labels import append_label

DEFAULT_SAMPLE = 50
_KEEP_APART = "Keep the labels in a file of their own: --labels labels.csv"
log = logging.getLogger("evals_lie")


class Labelling:
    def __init__(self, path: Path, **reading: Unpack[Reading]) -> None:
        from filelock import FileLock

        given = reading.get("labels")
        self.path, self.apart = path, Path(given) if given else None
        target = (self.apart or path).resolve()
        require_writable([self.apart or path], [path] if self.apart else [])
        target.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(target.with_name(f".{target.name}.lock"))
        self._reading, self._layout = reading, None
        if self.apart and self.apart.is_file() and self.apart.stat().st_size:
            self._layout = _appendable(self.apart, reading)
        else:
            self._reading["labels"] = None
        self.table = self._read()
        if not self.apart:
            require_editable(self.table)

    def sample(self, size: int, seed: int | None) -> list[Row]:
        """Unlabelled rows, at random, as a corrected pass rate needs."""
        if size < 1:
            raise EvalError(f"--sample is {size}. Give 1 or more.")
        waiting = [row for row in self.table.rows if row.label("label") is None]
        return random.Random(seed).sample(waiting, min(size, len(waiting)))

    def save(self, row: Row, good: bool) -> bool:
        """False if another run has labelled the row meanwhile. Its mark stays."""
        word = "pass" if good else "fail"
        with self._lock:
            if self.apart:
                append_label(self.apart, self._layout, row, word)
                return True
            return self._edit_in_place(row, word)

    def _edit_in_place(self, row: Row, word: str) -> bool:
        stamp = self._stamp()
        table = self._read()  # Again, to keep an edit made in the meantime.
        if len(table.rows) != len(self.table.rows):
            raise self._unsaved("has gained or lost rows")
        now = table.rows[row.number - 1]
        if now.cells | {"label": ""} != row.cells | {"label": ""}:
            raise self._unsaved("changed while this row was shown")
        if now.label("label") is not None:
            log.warning("row %s was labelled meanwhile, and keeps that label", row.id)
            return False

        def require_no_other_writer() -> None:
            if is_open_for_writing(self.path) or self._stamp() != stamp:
                raise self._unsaved("is being written by another program")

        data = with_label(table, now, word).encode(table.encoding)
        write_atomic(self.path, data, require_no_other_writer)
        return True

    def _stamp(self) -> tuple[int, int] | None:
        found = self.path.stat() if self.path.exists() else None
        return found and (found.st_size, found.st_mtime_ns)

    def _unsaved(self, why: str) -> EvalError:
        return EvalError(
            f"{self.path} {why}, so this mark was not saved. The earlier ones were. "
            + _KEEP_APART
        )

    def _read(self) -> Table:
        optional = ["label", *BACKGROUND]
        unique = bool(self.apart)
        return read_table(
            self.path, ["answer"], optional, unique_ids=unique, **self._reading
        )


def _appendable(path: Path, reading: Reading) -> Table:
    labels = read_labels(path, reading.get("label_pass_at"))
    is_a_list = labels.origin.text.rstrip().endswith(("]", "]}")) and not labels.header
    if labels.encoding == "workbook" or is_a_list:
        raise EvalError(
            f"No line can be added to {path}. Save it as CSV or JSON Lines."
        )
    return labels
