"""`evals-lie compare`: may the new run take the old one's place? Which is best?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from evals_lie.analysis.comparison import Comparison, compare_runs
from evals_lie.analysis.ranking import Ranking, rank
from evals_lie.commands.command import By, File, Group, MaxDrop, Reports, command, named
from evals_lie.commands.saving import doubt_if_stale, load_to_compare
from evals_lie.errors import EvalError, stop_for
from evals_lie.options import idle
from evals_lie.read.columns import column_key
from evals_lie.run import Run

_BEHIND_AN_OUTCOME = (
    "messages", "tool_calls", "evidence", "reference_contexts", "blame", "decided_by",
    "correctness_by", "sources",
)  # fmt: skip


@command
def compare(
    old: File,
    new: File,
    *more: File,
    max_drop: MaxDrop = None,
    by: By = None,
    group: Group = None,
    **options: Unpack[Reports],
) -> Comparison | Ranking:
    """Tell whether a new run may go ahead, beside an old one, or rank several.

    Exits 1 on a real regression, in the run, a slice or a check. Exits 0 only if
    the net loss is within --max-drop, with every row that cannot be compared taken
    for broken. Anything else exits 2.

    Three or more runs are ranked on quality, cost and speed, with no gate.
    """
    if more:
        named_runs = _by_name([old, new, *more])
        ranking = rank(named_runs, by=by, group=group)
        used = named(*ranking.reads, *_BEHIND_AN_OUTCOME)
        unused = _carried_along(named_runs.values(), used)
        return replace(ranking, unused=unused + idle(max_drop=max_drop is not None))
    runs = load_to_compare(old), load_to_compare(new)
    found = compare_runs(*runs, by=by, group=group, max_drop=max_drop)
    unused = _carried_along(runs, named(*found.reads, *_BEHIND_AN_OUTCOME))
    return replace(found, unused=unused, input_doubts=doubt_if_stale(Path(new)))


def _by_name(files: list[File]) -> dict[str, Run]:
    """Each goes by its file's name or, if two of those are alike, by its path."""
    paths = list(map(Path, files))
    for path, times in Counter(path.resolve() for path in paths).items():
        if times > 1:
            raise EvalError(f"{path.name} is given {times} times. Give each run once.")
    stop_for(doubt for path in paths for doubt in doubt_if_stale(path))
    names = [path.name.removesuffix(".json") for path in paths]
    if len(set(names)) < len(names):
        names = [path.as_posix() for path in paths]
    return dict(zip(names, map(load_to_compare, paths), strict=True))


def _carried_along(runs: Iterable[Run], used: set[str]) -> list[dict[str, Any]]:
    keys, held = set(map(column_key, used)), Counter[str]()
    for run in runs:
        held |= Counter(name for case in run.cases for name in case.columns)
        held |= Counter("label" for case in run.cases if case.label is not None)
    return [
        {"kind": "column", "name": name, "rows": rows}
        for name, rows in held.items()
        if column_key(name) not in keys
    ]
