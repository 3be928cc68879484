"""Two judges on the same labels: is one right more often than the other?"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evals_lie.commands._statistics import sign_flip_test
from evals_lie.commands.cases import Case
from evals_lie.commands.groups import Groups
from evals_lie.errors import EvalError
from evals_lie.stats import ALPHA
from evals_lie.tables import Reading, Row, Rows, Table, read_table
from evals_lie.tables._pass_marks import score_in
from evals_lie.tables.row import LABELS
from evals_lie.text import count, normalise, without_reasoning

_OTHER_SCALE = (
    "The other judge has one verdict for every row, so its scores may have another "
    "scale. If so, run calibrate on its file with its own --pass-at and --out RUN, "
    "and give that run as --against."
)


def recorded_verdict(row: Row) -> bool | None:
    return None if row.text("verdict").lower() == "error" else row.label("verdict")


def read_other_judge(
    source: Rows, cases: Sequence[Case], reading: Reading
) -> dict[str, bool | None]:
    """Its verdicts by id, on the labelled cases."""
    table = _read(source, reading)
    # The first judge's pass mark of 4 must not turn this one's 1 for "pass" to a fail.
    if all(r.text("verdict").lower() in (*LABELS, "", "error") for r in table.rows):
        table.origin.pass_marks.clear()
    rows = {row.id: row for row in table.rows}
    shared = [case for case in cases if case.label is not None and case.id in rows]
    if not shared:
        raise EvalError(
            f"{table.origin.name} has none of the labelled rows' ids. "
            "Give each row the same id in both."
        )
    for case in shared:
        if _differs(case, rows[case.id]):
            raise rows[case.id].error(
                f'the id "{case.id}" has another question or answer here, so its '
                "label does not apply. --against needs verdicts on the same answers."
            )
    verdicts = {case.id: recorded_verdict(rows[case.id]) for case in shared}
    if set(verdicts.values()) == {None}:
        raise EvalError(f"{table.origin.name} has no verdict on any labelled row.")
    scores = {score_in(rows[case.id].text("verdict")) for case in shared} - {None}
    if len(scores) > 2 and len(set(verdicts.values()) - {None}) == 1:
        mark, top = table.origin.pass_marks["verdict"], max(s or 0 for s in scores)
        if top <= 1 < mark or 0 < mark < 1 < top:  # Only one of them is out of 1.
            raise EvalError(_OTHER_SCALE)
    return verdicts


def _read(source: Rows, reading: Reading) -> Table:
    """By our own column names, or else by those given for the first file."""
    if not isinstance(source, str | os.PathLike):
        source = list(source) if iter(source) is source else source

    def read(columns: Mapping[str, str]) -> Table:
        how: Reading = {"columns": columns, "pass_at": reading.get("pass_at")}
        how["lower_is_better"] = reading.get("lower_is_better")
        return read_table(source, ["verdict"], ["question", "answer"], **how)

    given = reading.get("columns") or {}
    columns = {}
    try:
        table = read({})
    except EvalError:
        if "verdict" not in given:
            raise
        columns["verdict"] = given["verdict"]
        table = read(columns)
    if "id" in given and not table.has("id"):
        return read(columns | {"id": given["id"]})
    return table


def _differs(case: Case, row: Row) -> bool:
    texts = [(case.question, row.text("question"))]
    # A saved run holds only the text of a message, and never the message.
    if isinstance(row.cells.get("answer"), str) and case.answer[:1] not in "{[":
        texts.append((case.answer, row.text("answer")))
    tidy = ([normalise(without_reasoning(text)) for text in two] for two in texts)
    return any(ours and theirs and ours != theirs for ours, theirs in tidy)


@dataclass(frozen=True)
class Against:
    rows: Sequence[Case]
    other: Mapping[str, bool | None]
    groups: Groups

    @cached_property
    def _moves(self) -> list[int]:
        """A judge that gave no verdict did not get that row right."""
        return [
            (row.verdict == row.label) - (self.other[row.id] == row.label)
            if row.id in self.other
            else 0
            for row in self.rows
        ]

    @property
    def paired(self) -> list[Case]:
        return [row for row in self.rows if row.id in self.other]

    @property
    def better(self) -> int:
        return self._moves.count(1)

    @property
    def worse(self) -> int:
        return self._moves.count(-1)

    @property
    def p_value(self) -> float:
        return sign_flip_test(self.groups._nets(self._moves))

    @property
    def conclusion(self) -> str:
        if self.p_value >= ALPHA:
            return "These labels cannot tell the two judges apart."
        who = "This judge" if self.better > self.worse else "The other judge"
        return f"{who} agrees with the labels significantly more often."

    @property
    def _errors(self) -> int:
        return sum(None in (row.verdict, self.other[row.id]) for row in self.paired)

    @property
    def cautions(self) -> list[str]:
        notes = []
        labelled = sum(row.label is not None for row in self.rows)
        if absent := labelled - len(self.paired):
            notes.append(
                f"The other judge's file lacks {count(absent, 'labelled row')}, so "
                f"the two are compared on {len(self.paired):,}."
            )
        if self._errors:
            notes.append(
                f"One of the two judges has no verdict on {count(self._errors, 'row')}"
                ". In comparing them, that counts as getting the row wrong."
            )
        return notes

    def summary(self) -> str:
        return (
            f"{self.better:,} better, {self.worse:,} worse of {len(self.paired):,}; "
            f"p = {self.p_value:.3g} by {self.groups._test}"
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "better": self.better,
            "worse": self.worse,
            "p_value": self.p_value,
            "paired": len(self.paired),
            "errors": self._errors,
        }
