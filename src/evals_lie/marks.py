"""What a person says of one case, and the columns that hold it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evals_lie.case import Case
from evals_lie.scores import LABELS
from evals_lie.text import normalise
from evals_lie.values import as_json, as_text

NOTE_COLUMNS = "label_note", "failure_modes", "label_blind", "label_random"
SCORE = "label_score"  # Of a case alone. In a file, a score is the label's own cell.
MARK_COLUMNS = "label", *NOTE_COLUMNS, SCORE
_FORMULA = "=", "+", "-", "@"


@dataclass(frozen=True)
class Mark:
    label: bool | None = None
    note: str = ""
    modes: tuple[str, ...] = ()  # The kinds of failure.
    blind: bool = True  # Not if the label was changed with the judge's verdict in view.
    random: bool = True  # Not if the row was labelled after a search for it.
    score: str = field(default="", compare=False)  # If the label was written as one.

    @classmethod
    def of(cls, label: bool | None, columns: Mapping[str, Any]) -> "Mark":
        note, modes, *flags = (unguarded(as_text(columns.get(c))) for c in NOTE_COLUMNS)
        named = tuple(filter(None, map(str.strip, re.split(r"[;\n]", modes))))
        blind, random = (LABELS.get(flag.lower()) is not False for flag in flags)
        return cls(label, note, named, blind, random, as_text(columns.get(SCORE)))

    @classmethod
    def on(cls, case: Case) -> "Mark":
        return cls.of(case.label, case.columns)

    def cells(self) -> dict[str, str]:
        word = {True: "pass", False: "fail", None: ""}[self.label]
        flags = ("" if flag else "no" for flag in (self.blind, self.random))
        values = (self.score or word, self.note, "; ".join(self.modes), *flags)
        return dict(zip(("label", *NOTE_COLUMNS), values, strict=True))

    def with_label_of(self, other: "Mark") -> "Mark":
        """A label goes with what is known of how it was given."""
        return replace(other, note=self.note, modes=self.modes)

    def over(self, old: "Mark") -> "Mark":
        """With what this one leaves blank taken from `old`."""
        return replace(
            old if self.label is None else self,
            note=self.note or old.note,
            modes=self.modes or old.modes,
            blind=self.blind and old.blind,
        )

    def put_on(self, case: Case) -> Case:
        columns = {k: v for k, v in case.columns.items() if k not in MARK_COLUMNS}
        ours = self.cells() | {"label": "", SCORE: self.score}
        columns |= {name: cell for name, cell in ours.items() if cell}
        return replace(case, label=self.label, columns=columns)


def was_found(case: Case) -> bool:
    """Whether its label is of a row that someone looked for, and so is no sample."""
    is_flagged = case.label is not None and "label_random" in case.columns
    return is_flagged and not Mark.on(case).random


def as_drawn(case: Case) -> Case:
    """With a label only if the row was drawn at random."""
    return replace(case, label=None) if was_found(case) else case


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
