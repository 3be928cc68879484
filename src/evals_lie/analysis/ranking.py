"""Three or more runs on the same rows: their quality, cost and speed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pprint import pformat
from statistics import median
from typing import Any

from evals_lie.analysis.gate import Report, listed
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.pairing import differences, pair_up
from evals_lie.analysis.slices import column_values, places_by
from evals_lie.analysis.standings import plain_lead, sure_lead, tied_with_best
from evals_lie.errors import EvalError
from evals_lie.run import Graded, Run
from evals_lie.stats import Rate
from evals_lie.text import count

_ALIKE = "Check every candidate on the same rows, with the same checks and judge."


@dataclass(frozen=True)
class Candidate:
    name: str
    run: Run
    rows: list[Graded]  # Those that every run has, in one order.
    rate: Rate
    is_tied: bool  # With the best.
    is_tied_by_doubt: bool  # Only errors or missing rows keep it from being behind.

    def _amounts(self, kind: str) -> list[float]:
        """Empty unless every row that has a verdict has one. A part would mislead."""
        found = []
        for row in self.rows:
            amount = getattr(row.case, kind)
            if amount is not None and 0 <= amount < math.inf:
                found.append(amount)
            elif row.verdict is not None:
                return []
        return sorted(found)

    @cached_property
    def seconds(self) -> tuple[float, float] | None:
        """The median, and the time that 95% of the rows stayed within."""
        if not (times := self._amounts("seconds")):
            return None
        return median(times), times[math.ceil(len(times) * 95 / 100) - 1]

    @cached_property
    def cost(self) -> float | None:
        costs = self._amounts("cost")
        return math.fsum(costs) if costs else None

    @property
    def errors(self) -> int:
        return sum(row.verdict is None for row in self.rows)

    def to_dict(self) -> dict[str, Any]:
        usual, slow = self.seconds or (None, None)
        return {
            "name": self.name,
            "rate": self.rate.value,
            "interval": self.rate.interval,
            "errors": self.errors,
            "median_seconds": usual,
            "p95_seconds": slow,
            "cost": self.cost,
            "judge_cost": self.run.judge_cost,
            "tied_with_best": self.is_tied,
            "system": self.run.system or None,
            "commit": self.run.commit or None,
            "time": self.run.time or None,
        }


@dataclass(frozen=True, repr=False)
class Ranking(Report):
    candidates: list[Candidate]  # The highest rate first.
    groups: Groups
    by: str | None = None

    def __repr__(self) -> str:
        return pformat(self.to_dict(), compact=True, sort_dicts=False)

    def __bool__(self) -> bool:
        """Or `assert compare(a, b, c)` would be a test that cannot fail."""
        raise TypeError("A ranking is no gate. Test its `best`, or compare two runs.")

    @property
    def rows(self) -> list[Graded]:
        return self.candidates[0].rows

    @property
    def tied(self) -> list[Candidate]:
        return [one for one in self.candidates if one.is_tied]

    @property
    def best(self) -> str | None:
        return self.tied[0].name if len(self.tied) == 1 else None

    @property
    def contenders(self) -> list[Candidate]:
        """A run that saved money by crashing is none."""
        return [one for one in self.tied if not one.is_tied_by_doubt]

    @property
    def cheapest(self) -> Candidate | None:
        """Of those that are tied. None if the cost of one of them is unknown."""
        if any(one.cost is None for one in self.contenders):
            return None
        return min(self.contenders, key=lambda one: one.cost or 0)

    @cached_property
    def disagreements(self) -> list[tuple[Graded, ...]]:
        """Each row whose outcomes differ, as every candidate has it."""
        every = zip(*(one.rows for one in self.candidates), strict=True)
        return [rows for rows in every if len({row.outcome for row in rows}) > 1]

    @cached_property
    def slices(self) -> dict[str, dict[str, Rate]]:
        places = places_by([row.case for row in self.rows], self.by)
        return {
            value: {
                one.name: self.groups.at(at).rate(
                    [one.rows[p].result.passed for p in at]
                )
                for one in self.candidates
            }
            for value, at in places.items()
        }

    @cached_property
    def history(self) -> dict[str, list[Candidate]]:
        """Each system that was run at several commits, with its oldest run first."""
        found = defaultdict(list)
        for one in sorted(self.candidates, key=lambda one: one.run.time):
            if one.run.system and one.run.commit:
                found[one.run.system].append(one)
        return {
            system: runs
            for system, runs in found.items()
            if len({one.run.commit for one in runs}) > 1
        }

    def notes(self) -> Iterator[str]:
        shared = len(self.rows)
        if longer := [c.name for c in self.candidates if len(c.run.rows) > shared]:
            yield (
                f"The figures are for the {count(shared, 'row')} that every run has. "
                f"That leaves out some rows of {listed(longer, 5)}."
            )
        if erred := [f"{c.errors:,} in {c.name}" for c in self.candidates if c.errors]:
            yield f"Errors, which count as no pass in the rates: {listed(erred, 5)}."
        if unsure := [one.name for one in self.tied if one.is_tied_by_doubt]:
            yield (
                f"Errors or missing rows could explain the gap to {listed(unsure, 5)}. "
                "Mend them, and run again."
            )
        yield from self.groups.cautions(self.rows)

    def to_dict(self) -> dict[str, Any]:
        slices = [
            {"value": value, "runs": [_rate_of(*named) for named in rates.items()]}
            for value, rates in self.slices.items()
        ]
        return {
            "total": len(self.rows),
            "runs": [one.to_dict() for one in self.candidates],
            "best": self.best,
            "cheapest": self.cheapest and self.cheapest.name,
            "disagreements": [rows[0].id for rows in self.disagreements],
            "history": [
                {"system": system, "runs": [one.name for one in runs]}
                for system, runs in self.history.items()
            ],
            **({"slices": slices} if slices else {}),
            "cautions": list(self.notes()),
            "unused": list(self.unused),
        }


def _rate_of(name: str, rate: Rate) -> dict[str, Any]:
    return {"name": name, "rate": rate.value, "interval": rate.interval}


def rank(
    runs: Mapping[str, Run], *, by: str | None = None, group: str | None = None
) -> Ranking:
    lines = _lined_up(runs)
    shared = [place for place, line in enumerate(lines) if all(line)]
    _require_enough(runs, len(shared))
    groups = Groups()
    saved = (run.options.get("group") for run in runs.values())
    if group := group or next(filter(None, saved), None):
        cases = [next(filter(None, line)).case for line in lines]
        groups = Groups.of(group, column_values(cases, group))
    columns = list(zip(*lines, strict=True))
    outcomes = [[row and row.outcome for row in column] for column in columns]
    rows = [[column[place] for place in shared] for column in columns]
    of_shared = groups.at(shared)
    rates = [of_shared.rate([row.result.passed for row in its]) for its in rows]
    if unjudged := [
        name
        for name, its in zip(runs, rows, strict=True)
        if all(row.verdict is None for row in its)
    ]:
        raise EvalError(
            f"Every row is an error in {listed(unjudged, 5)}. Mend their cause and run "
            "again, or leave that run out."
        )
    most = max(rate.hits for rate in rates)
    leaders = [place for place, rate in enumerate(rates) if rate.hits == most]
    tied = tied_with_best(outcomes, leaders, groups, sure_lead)
    plainly = tied_with_best(outcomes, leaders, groups, plain_lead)
    candidates = [
        Candidate(name, run, rows[n], rates[n], n in tied, n in tied - plainly)
        for n, (name, run) in enumerate(runs.items())
    ]
    candidates.sort(key=lambda one: -one.rate.hits)
    reads = {*filter(None, [by, group])}.union(*(run.reads for run in runs.values()))
    return Ranking(candidates, of_shared, by, reads=reads)


def _lined_up(runs: Mapping[str, Run]) -> list[Sequence[Graded | None]]:
    """A line for each row, with that row in each run."""
    for (one, first), (other, second) in permutations(runs.items(), 2):
        for doubt in differences(first, second):
            raise EvalError(
                f"{one} and {other} were checked differently. {doubt.problem} {_ALIKE}"
            )
    # Against a run that recorded its expectations, those of the others are compared.
    base = max(runs, key=lambda n: (runs[n].expects is not None, len(runs[n].rows)))
    lines: dict[tuple[str, str], list[Graded | None]] = defaultdict(
        lambda: [None] * len(runs)
    )
    for place, (name, run) in enumerate(runs.items()):
        try:
            pairs = pair_up(runs[base], run)
        except EvalError as error:
            raise EvalError(f"{base} and {name}: {error}") from None
        for old, new, is_alike in pairs:
            if old and new and not is_alike:
                raise EvalError(
                    f"{base} and {name} were checked differently: they expect other "
                    f'things of the row "{new.id}". {_ALIKE}'
                )
            if new:
                lines[(base, old.id) if old else (name, new.id)][place] = new
    return list(lines.values())


def _require_enough(runs: Mapping[str, Run], shared: int) -> None:
    sizes = {name: len(run.rows) for name, run in runs.items()}
    if 2 * shared <= max(sizes.values()):
        each = listed([f"{name} has {size:,}" for name, size in sizes.items()])
        raise EvalError(
            f"The runs share too few rows to be ranked: {shared:,}, where {each}. "
            f"{_ALIKE}"
        )
