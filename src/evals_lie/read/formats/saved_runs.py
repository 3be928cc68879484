"""A saved run is also a table, whose verdict is each case's outcome."""

import re
from collections.abc import Iterator
from typing import Any

from evals_lie.read.formats.sheet import Sheet, Wanted

_ITS_OWN = ("verdict", "reason", "raw_answer", "judge_prompt", "judge_reply")
_NO_COLUMNS = ("columns", "outcome", "flaky", "checks", "passes", "blamed")


def is_a_run(top: dict[str, Any]) -> bool:
    return {"format", "ids_are_row_numbers", "cases"} <= top.keys()


def rows_of(
    sheet: Sheet, run: dict[str, Any], wanted: Wanted
) -> Iterator[dict[str, Any]]:
    sheet.run = {key: value for key, value in run.items() if key != "cases"}
    sheet.used.update(_ITS_OWN)
    cases = run["cases"] if isinstance(run["cases"], list) else [None]
    for number, case in enumerate(cases, 1):
        if not (isinstance(case, dict) and isinstance(case.get("columns", {}), dict)):
            raise sheet.error(number, "this saved run is damaged. Save it again.")
        row = {key: value for key, value in case.items() if key not in _NO_COLUMNS}
        row["verdict"] = case.get("outcome")
        # A split holds only some rows, so their numbers are not their places.
        if run["ids_are_row_numbers"] and str(row.get("id")) == str(number):
            del row["id"]
        taken = set(map(_key, row))
        columns = case.get("columns", {})
        for name, cell in columns.items():
            if _key(name) not in taken and not _repeats(name, row, wanted):
                row[name] = cell
        yield row


def _repeats(heading: str, row: dict[str, Any], wanted: Wanted) -> bool:
    """As an old "output" does, beside the answer that the run's system gave."""
    ours = wanted.ours(heading)
    return ours in ("question", "answer") and ours in row and wanted.ours(ours) == ours


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()
