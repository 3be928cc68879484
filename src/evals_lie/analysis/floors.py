"""--floor: the least pass rate of a slice, or of one check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evals_lie.analysis.gate import listed
from evals_lie.analysis.slices import column_values
from evals_lie.case import Case, Check
from evals_lie.errors import EvalError
from evals_lie.matching.lists import items_in
from evals_lie.outcome import Outcome, all_of
from evals_lie.run import Graded
from evals_lie.text import normalise, shorten


@dataclass(frozen=True)
class Floor:
    name: str  # As it was given, without its rate.
    needed: float
    checks: Sequence[str] = ()  # Those that it is about, or else
    column: str | None = None  # the column of its slice,
    places: Sequence[int] = ()  # and where the slice's rows are.

    def outcomes(self, rows: Sequence[Graded]) -> dict[int, Outcome]:
        """By the row's place."""
        if self.column:
            return {place: rows[place].outcome for place in self.places}
        return {
            place: all_of(results).outcome
            for place, row in enumerate(rows)
            if (results := [row.results[n] for n in self.checks if n in row.results])
        }


def floor_of(
    given: str,
    checks: Sequence[Check],
    cases: Sequence[Case],
    in_cases: Callable[[str], str | None],
) -> Floor:
    """Before any call, as one that matches no row could never fail."""
    name, _, rate = (part.strip() for part in given.rpartition("="))
    try:
        needed = float(rate)
    except ValueError:
        needed = -1
    if not (name and 0 <= needed <= 1):
        raise EvalError(
            f'--floor is "{given}". Give COLUMN:VALUE=RATE or CHECK=RATE, with a rate '
            "from 0 to 1, as in tier:critical=0.95."
        )
    # A check's name stands for all of its fields too, as in "must_equal: total".
    names = [check.name for check in checks]
    if own := [
        n for n in names if name in (n, n.partition(": ")[0], n.replace(": ", ":"))
    ]:
        return Floor(name, needed, own)
    heading, colon, value = (part.strip() for part in name.partition(":"))
    if not colon:
        raise EvalError(
            f'--floor names "{name}", which is no check of this run. They are: '
            f"{listed(names)}. For a slice, give COLUMN:VALUE=RATE."
        )
    column = in_cases(heading) or heading
    values = column_values(cases, column)
    alike = {cell for cell in set(values) if normalise(value) in _held_in(cell)}
    if not alike:
        held = [n for n in names if n.startswith(f"{heading}: ")] or sorted(set(values))
        raise EvalError(
            f'--floor names "{name}", which matches no row. There are: '
            f"{shorten(listed([one or '(empty)' for one in held]), 400)}"
        )
    places = [place for place, cell in enumerate(values) if cell in alike]
    return Floor(name, needed, column=column, places=places)


def _held_in(cell: str) -> set[str]:
    """A list, as of tags, puts its row in the slice of each item."""
    items = (line for item in items_in(cell) for line in str(item).splitlines())
    return set(map(normalise, [cell, *items]))
