"""What a person says of one case, and the columns that hold it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from evals_lie.case import Case
from evals_lie.scores import LABELS
from evals_lie.text import normalise
from evals_lie.values import as_json, as_text

NOTE_COLUMNS = "label_note", "failure_modes", "label_blind"
MARK_COLUMNS = "label", *NOTE_COLUMNS
_FORMULA = "=", "+", "-", "@"


@dataclass(frozen=True)
class Mark:
    label: bool | None = None
    note: str = ""
    modes: tuple[str, ...] = ()  # The kinds of failure.
    blind: bool = True  # Not if the label was changed with the judge's verdict in view.

    @classmethod
    def of(cls, label: bool | None, columns: Mapping[str, Any]) -> "Mark":
        note, modes, blind = (unguarded(as_text(columns.get(c))) for c in NOTE_COLUMNS)
        named = tuple(filter(None, map(str.strip, re.split(r"[;\n]", modes))))
        return cls(label, note, named, LABELS.get(blind.lower()) is not False)

    @classmethod
    def on(cls, case: Case) -> "Mark":
        return cls.of(case.label, case.columns)

    def cells(self) -> dict[str, str]:
        word = {True: "pass", False: "fail", None: ""}[self.label]
        values = (word, self.note, "; ".join(self.modes), "" if self.blind else "no")
        return dict(zip(MARK_COLUMNS, values, strict=True))

    def over(self, old: "Mark") -> "Mark":
        """With what this one leaves blank taken from `old`."""
        return Mark(
            old.label if self.label is None else self.label,
            self.note or old.note,
            self.modes or old.modes,
            self.blind and old.blind,
        )

    def put_on(self, case: Case) -> Case:
        columns = {k: v for k, v in case.columns.items() if k not in MARK_COLUMNS}
        columns |= {k: v for k, v in self.cells().items() if v and k != "label"}
        return replace(case, label=self.label, columns=columns)


def fingerprint(case: Case) -> str:
    """Of what a labeller reads, so that a label never passes to another answer."""
    calls = [[call.name, call.parsed_arguments] for call in case.calls or ()]
    # The letter keeps a spreadsheet from taking it for a number. Older ones have an x.
    return "y" + digest(case.question, case.text, as_json(calls))[:10]


def digest(*texts: str) -> str:
    read = normalise("\0".join(texts))
    return hashlib.sha256(read.encode(errors="replace")).hexdigest()


def guarded(cell: str) -> str:
    """So that a spreadsheet shows it, and does not run it."""
    return "'" + cell if cell.startswith(_FORMULA) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA) else cell
