"""`evals-lie compare`: may the new run take the old one's place?"""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from evals_lie.analysis.comparison import Comparison, compare_runs
from evals_lie.commands.command import By, File, Group, MaxDrop, Reports, command, named
from evals_lie.commands.saving import doubt_if_stale, load_to_compare
from evals_lie.read.columns import column_key
from evals_lie.run import Run

_BEHIND_AN_OUTCOME = (
    "messages", "tool_calls", "evidence", "reference_contexts", "blame", "decided_by",
    "correctness_by",
)  # fmt: skip


@command
def compare(
    old: File,
    new: File,
    *,
    max_drop: MaxDrop = None,
    by: By = None,
    group: Group = None,
    **options: Unpack[Reports],
) -> Comparison:
    """Tell whether a new run may go ahead, beside an old one.

    Exits 1 on a real regression, in the run, a slice or a check. Exits 0 only if
    the net loss is within --max-drop, with every row that cannot be compared taken
    for broken. Anything else exits 2.
    """
    runs = load_to_compare(old), load_to_compare(new)
    found = compare_runs(*runs, by=by, group=group, max_drop=max_drop)
    unused = _carried_along(runs, named(*found.reads, *_BEHIND_AN_OUTCOME))
    return replace(found, unused=unused, input_doubts=doubt_if_stale(Path(new)))


def _carried_along(runs: tuple[Run, ...], used: set[str]) -> list[dict[str, Any]]:
    keys, held = set(map(column_key, used)), Counter[str]()
    for run in runs:
        held |= Counter(name for case in run.cases for name in case.columns)
        held |= Counter("label" for case in run.cases if case.label is not None)
    return [
        {"kind": "column", "name": name, "rows": rows}
        for name, rows in held.items()
        if column_key(name) not in keys
    ]
