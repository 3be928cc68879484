"""Two judges on the same labels: is one right more often than the other?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evals_lie.analysis.groups import Groups
from evals_lie.analysis.statistics import sign_flip_test
from evals_lie.run import Graded
from evals_lie.stats import ALPHA
from evals_lie.text import count

OTHER_SCALE = (
    "The other judge has one verdict for every row, so its scores may have another "
    "scale. If so, run calibrate on its file with its own --pass-at and --out RUN, "
    "and give that run as --against."
)


@dataclass(frozen=True)
class Against:
    rows: Sequence[Graded]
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
    def paired(self) -> list[Graded]:
        return [row for row in self.rows if row.id in self.other]

    @property
    def better(self) -> int:
        return self._moves.count(1)

    @property
    def worse(self) -> int:
        return self._moves.count(-1)

    @property
    def p_value(self) -> float:
        return sign_flip_test(self.groups.nets(self._moves))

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
            f"p = {self.p_value:.3g} by {self.groups.test}"
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "better": self.better,
            "worse": self.worse,
            "p_value": self.p_value,
            "paired": len(self.paired),
            "errors": self._errors,
        }
