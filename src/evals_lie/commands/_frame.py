"""What goes around a command's own work, once: slices, groups and saving."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from evals_lie._checks import PHRASES
from evals_lie._checks.calls import CALL_COLUMNS
from evals_lie.commands import slices
from evals_lie.commands._label_source import source_of
from evals_lie.commands.cases import Case
from evals_lie.commands.groups import Groups
from evals_lie.commands.runs import Run, save_over
from evals_lie.commands.slices import column_values
from evals_lie.errors import log
from evals_lie.files import require_writable
from evals_lie.tables import Table
from evals_lie.tables._accounts import unused
from evals_lie.tables._labellers import names_a_labeller
from evals_lie.tables.columns import column_key, keys_for
from evals_lie.tables.marks import MARK_COLUMNS
from evals_lie.text import count

_BEHIND_AN_OUTCOME = (
    *PHRASES, *CALL_COLUMNS, "messages", "conversation", "context", "evidence",
    "reference_contexts", "blame", "decided_by", "correctness_by",
)  # fmt: skip


@dataclass(frozen=True, repr=False)
class Accounted:
    """A report, with the parts of its input that had no bearing on it."""

    _unused: list[dict[str, Any]] = field(default_factory=list, kw_only=True)
    _judge: Mapping[str, str] = field(default_factory=dict, kw_only=True)  # In full.


class Frame:
    """Made before any paid call, so that a wrong column or path costs nothing."""

    def __init__(
        self,
        table: Table,
        *,
        by: str | None = None,
        group: str | None = None,
        out: str | Path | None = None,
        inputs: Sequence[object] = (),
    ) -> None:
        require_writable([out], inputs)
        self.table, self.out = table, Path(out) if out else None
        self.by, self.group = (slices.name_in_cases(table, c) for c in (by, group))
        if out:  # Its labels are for the commands that read the run.
            table.origin._ledger.is_saved = True
            table.origin._ledger.use("label", "--labels")
        self.use(by, group, self.by, self.group)
        self.slice_values, self.groups = [], Groups()
        if self.by is not None:
            self.slice_values = column_values(self.blank, self.by)
        if self.group is not None:
            self.groups = Groups.of(self.group, column_values(self.blank, self.group))

    @cached_property
    def blank(self) -> list[Case]:
        """The rows as cases, with no verdict yet."""
        return slices.unjudged_cases(self.table)

    @cached_property
    def is_numbered(self) -> bool:
        return not any(row.text("id") for row in self.table.rows)

    @property
    def unused(self) -> list[dict[str, Any]]:
        return unused(self.table)

    def use(self, *columns: str | None) -> None:
        keys, names = _keys_of(columns), self.table.origin.columns
        self.table.origin._ledger.use(*(n for n in names if column_key(n) in keys))

    def run_of(self, cases: list[Case], judge: dict[str, str], **how: object) -> Run:
        # Rows that come from a saved run are still of its split, and in its groups.
        earlier = self.table.origin._ledger.run_options
        how["group"] = self.group or earlier.get("group")
        how.setdefault("split", earlier.get("split"))
        options = {name: str(value) for name, value in how.items() if value is not None}
        return Run(cases, self.is_numbered, judge, options=options)

    def save(self, run: Run) -> None:
        if not self.out:
            return
        if "label" in self.table.origin._ledger.replaced:
            run = replace(run, cases=self._without_old_labels(run.cases))
        else:
            run = replace(run, labels_from=source_of(self.table, self.out))
        save_over(run, self.out)

    def _without_old_labels(self, cases: list[Case]) -> list[Case]:
        """A label belongs to the answer that it was given for."""
        read = {(row.id, row.text("answer")) for row in self.table.rows}
        marks = keys_for(
            [*MARK_COLUMNS, *filter(names_a_labeller, self.table.origin.columns)]
        )
        kept, left = [], 0
        for case in cases:
            if (case.id, case.answer) not in read:
                cells = case.columns.items()
                rest = {k: v for k, v in cells if column_key(k) not in marks}
                left += case.label is not None or "label" in case.columns
                case = replace(case, label=None, columns=rest)
            kept.append(case)
        if left:
            log.warning("%s left behind, as the answers are new", count(left, "label"))
        return kept


def _keys_of(columns: Iterable[str | None]) -> set[str]:
    """As a user names them: in any spelling, or by a path into one."""
    return {column_key(n) for c in columns if c for n in (c, c.partition(".")[0])}


def unused_in_runs(runs: Iterable[Run], *used: str | None) -> list[dict[str, Any]]:
    """The columns that saved runs only carry along."""
    keys, held = _keys_of([*used, *_BEHIND_AN_OUTCOME]), Counter[str]()
    for run in runs:
        held |= Counter(name for case in run.cases for name in case.columns)
        held |= Counter("label" for case in run.cases if case.label is not None)
    return [
        {"kind": "column", "name": name, "rows": rows}
        for name, rows in held.items()
        if column_key(name) not in keys
    ]


def places_by(cases: Sequence[Case], by: str | None) -> dict[str, list[int]]:
    """Each value of the column, and where the cases are that have it."""
    places = range(len(cases))
    return {} if by is None else slices.sliced(places, column_values(cases, by))
