"""What the reader gives: the cases, and what became of the file's columns."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from evals_lie.case import Case
from evals_lie.errors import Doubt, EvalError, stop_for
from evals_lie.outcome import Outcome, Result
from evals_lie.read.labellers import Votes
from evals_lie.read.layout import Layout
from evals_lie.read.options import Reading
from evals_lie.read.rows import Row
from evals_lie.scores import PassMark, score_in
from evals_lie.values import as_text

# Every command reads these, if only to save them or to show them.
STANDARD = (
    "question", "answer", "reference", "context", "conversation", "messages",
    "tool_calls", "label", "seconds", "cost", "tries_of",
)  # fmt: skip


@dataclass
class Table:
    layout: Layout
    how: Reading
    cases: list[Case] = field(default_factory=list)
    is_numbered: bool = False  # No row has an id.
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_parts: Counter[str] = field(default_factory=Counter)  # Rows, by kind.
    used: set[str] = field(default_factory=set)  # Flags and columns, by the reader.
    doubts: list[Doubt] = field(default_factory=list)
    label_doubts: list[Doubt] = field(default_factory=list)  # They bear on a gate only.
    votes: Votes = field(default_factory=dict)
    gets_new_answers: bool = False  # A system will give them, so its own are not used.

    @property
    def name(self) -> str:
        return self.layout.name

    @property
    def saved(self) -> dict[str, Any]:
        """The head of the saved run that this is, or else empty."""
        return self.layout.sheet.run or {}

    @property
    def every_column(self) -> set[str]:
        """By the file's names and by ours."""
        return {*self.layout.sheet.names, *self.layout.sources}

    def has(self, column: str) -> bool:
        return self.layout.has(column)

    def asks(self, column: str) -> bool:
        """Whether any row fills this column of a check's."""
        return self.has(column) and any(column in c.expected for c in self.cases)

    def error(self, case: Case, problem: str) -> EvalError:
        return self.layout.sheet.error(case.number, problem)

    def row(self, case: Case) -> Row:
        """To read one of a case's columns, with errors that name its line."""
        return Row(self.layout, case.number, case.columns, {})

    def settle_the_end(self, case: Case) -> None:
        if case.trace and case.trace.open_end and self.how.get("closing_turn"):
            case.trace.open_end = ""
            self.used.add("--closing-turn")

    def pass_mark(self, scale: str | None = None) -> PassMark | None:
        at, is_lower = self.how.get("pass_at"), bool(self.how.get("lower_is_better"))
        name = " ".join(self.layout.sources.get("verdict", ()))
        if "noise_sensitivity" in name and not is_lower:
            raise EvalError(f'For "{name}", lower is better. Give --lower-is-better.')
        return (
            PassMark(at or 0, is_lower, scale) if at is not None or is_lower else None
        )

    def verdict(self, case: Case, mark: PassMark | None) -> Result | None:
        """The file's own, if it gives one."""
        text = as_text(case.columns.get("verdict"))
        if text.lower() in ("error", "nan"):
            return Result(Outcome.ERROR, f"the file's verdict is {text}")
        if (passed := self.row(case).label("verdict", mark)) is None:
            return None
        outcome = Outcome.PASS if passed else Outcome.FAIL
        return Result(outcome, f"the file's verdict is {text}", score=score_in(text))

    def headings(self, read: Collection[str]) -> set[str]:
        """The file's columns behind those that are read."""
        sources, found = self.layout.sources, set()
        for column in {*read, *self.used, "id"}:
            found.update(sources.get(column, [column]))
        return found

    def settle(self, read: Collection[str], *more: Iterable[Doubt]) -> None:
        """Call it once the checks are chosen, and before any is paid for."""
        self.require_readable(read)
        stop_for(chain(self.doubts, *more))

    def require_readable(self, columns: Collection[str]) -> None:
        broken = self.layout.sheet.broken
        if unusable := self.headings(columns) & broken.keys():
            raise EvalError(broken[min(unusable)])


def require_unique_ids(table: Table) -> None:
    first: dict[str, int] = {}
    for case in table.cases:
        if first.setdefault(case.id, case.number) != case.number:
            raise table.error(
                case,
                f'the id "{case.id}" is repeated: row {first[case.id]} has it too. '
                "Give each row an id of its own.",
            )
