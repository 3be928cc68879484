"""`calibrate --against`: read another judge's verdicts on the same answers."""

import os
from collections.abc import Mapping, Sequence

from evals_lie.analysis.against import OTHER_SCALE
from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.read.cases import read_table
from evals_lie.read.formats import Rows
from evals_lie.read.options import Reading
from evals_lie.read.table import Table, require_unique_ids
from evals_lie.scores import LABELS
from evals_lie.text import normalise
from evals_lie.values import as_text, same_id


def read_other_judge(
    source: Rows, cases: Sequence[Case], reading: Reading
) -> dict[str, bool | None]:
    """Its verdicts by id, on the labelled cases."""
    table = _read(source, reading)
    require_unique_ids(table)
    table.settle(["verdict"])
    # The first judge's pass mark of 4 must not turn this one's 1 for "pass" to a fail.
    said = {as_text(case.columns.get("verdict")).lower() for case in table.cases}
    mark = None if said <= {*LABELS, "", "error"} else table.pass_mark()
    theirs = {same_id(case.id): case for case in table.cases}
    labelled = (case for case in cases if case.label is not None)
    shared = [(c, theirs[same_id(c.id)]) for c in labelled if same_id(c.id) in theirs]
    if not shared:
        raise EvalError(
            f"{table.name} has none of the labelled rows' ids. "
            "Give each row the same id in both."
        )
    for case, other in shared:
        texts = (case.question, other.question), (case.text, other.text)
        if any(a and b and normalise(a) != normalise(b) for a, b in texts):
            raise table.error(
                other,
                f'the id "{case.id}" has another question or answer here, so its '
                "label does not apply. --against needs verdicts on the same answers.",
            )
    results = {case.id: table.verdict(other, mark) for case, other in shared}
    known = {
        k: r for k, r in results.items() if r is not None and (r.passed or r.failed)
    }
    if not known:
        raise EvalError(f"{table.name} has no verdict on any labelled row.")
    scores = {result.score for result in known.values() if result.score is not None}
    if mark and len(scores) > 2 and len({r.passed for r in known.values()}) == 1:
        top = max(scores)
        if top <= 1 < mark.at or 0 < mark.at < 1 < top:  # Only one is out of 1.
            raise EvalError(OTHER_SCALE)
    return {name: known[name].passed if name in known else None for name in results}


def _read(source: Rows, reading: Reading) -> Table:
    """By our own column names, or else by those given for the first file."""
    if not isinstance(source, str | os.PathLike):
        source = list(source) if iter(source) is source else source

    def read(columns: Mapping[str, str]) -> Table:
        how: Reading = {"columns": columns, "pass_at": reading.get("pass_at")}
        how["lower_is_better"] = reading.get("lower_is_better")
        return read_table(source, ["verdict"], (), how)

    given = reading.get("columns") or {}
    columns = {}
    try:
        (table := read({})).settle(["verdict"])
    except EvalError:
        if "verdict" not in given:
            raise
        columns["verdict"] = given["verdict"]
        table = read(columns)
    if "id" in given and not table.has("id"):
        return read(columns | {"id": given["id"]})
    return table
