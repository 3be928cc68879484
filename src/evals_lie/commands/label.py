"""`evals-lie label`: the rows that wait for a label, and the saving of each mark."""

import random
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.files import require_writable, write_atomic
from evals_lie.judge.rubric import BACKGROUND
from evals_lie.tables import Row, Table, read_table
from evals_lie.tables.editing import require_editable, with_label

DEFAULT_SAMPLE = 50


class Labelling:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = self._read()
        require_editable(self.table)
        require_writable([path], [])

    def sample(self, size: int, seed: int | None) -> list[Row]:
        """Unlabelled rows, at random, as a corrected pass rate needs."""
        if size < 1:
            raise EvalError(f"--sample is {size}. Give 1 or more.")
        waiting = [row for row in self.table.rows if row.label("label") is None]
        return random.Random(seed).sample(waiting, min(size, len(waiting)))

    def save(self, row: Row, good: bool) -> None:
        table = self._read()  # Again, to keep an edit made in the meantime.
        now = table.rows[row.number - 1 : row.number]
        if not now or now[0].cells != row.cells:
            raise EvalError(
                f"{self.path} changed while this row was shown, so this mark was not "
                "saved. The earlier ones were. Run label again."
            )
        text = with_label(table, now[0], "pass" if good else "fail")
        write_atomic(self.path, text.encode(table.encoding))

    def _read(self) -> Table:
        return read_table(self.path, ["answer"], ["label", *BACKGROUND])
