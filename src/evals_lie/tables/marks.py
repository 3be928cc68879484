"""What a person says of one row, and the columns that hold it."""

import re
from dataclasses import dataclass

from evals_lie.tables.row import Row

MARK_COLUMNS = ("label", "label_note", "failure_modes", "label_blind")
_FORMULA = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Mark:
    label: bool | None = None
    note: str = ""
    modes: tuple[str, ...] = ()  # The kinds of failure.
    blind: bool = True  # Not if the label was changed with the judge's verdict in view.

    @classmethod
    def of(cls, row: Row) -> "Mark":
        modes = re.split(r"[;\n]", unguarded(row.text("failure_modes")))
        return cls(
            row.label("label"),
            unguarded(row.text("label_note")),
            tuple(filter(None, map(str.strip, modes))),
            row.label("label_blind") is not False,
        )

    def cells(self) -> dict[str, str]:
        word = {True: "pass", False: "fail", None: ""}[self.label]
        values = (word, self.note, "; ".join(self.modes), "" if self.blind else "no")
        return dict(zip(MARK_COLUMNS, values, strict=True))


def guarded(cell: str) -> str:
    """So that a spreadsheet shows it, and does not run it."""
    return "'" + cell if cell.startswith(_FORMULA) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell
