"""What check found: the rates, and the gate on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from evals_lie.analysis.classes import Classes
from evals_lie.analysis.comparison import Comparison
from evals_lie.analysis.floors import Floor
from evals_lie.analysis.gate import Gate, errors_doubt, share, share_rule
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.slices import places_by
from evals_lie.case import Check
from evals_lie.errors import Doubt
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome, Tally
from evals_lie.run import Graded, Run
from evals_lie.stats import Rate
from evals_lie.text import shorten


@dataclass(frozen=True)
class Part:
    """The outcomes of some rows: all of them, a slice, or those that a check saw."""

    outcomes: list[Outcome]
    groups: Groups

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.outcomes)

    @cached_property
    def rate(self) -> Rate:
        """Unlike the tally's, its interval allows for the groups."""
        if not self.groups:
            return self.tally.rate
        return self.groups.rate([end is Outcome.PASS for end in self.outcomes])

    def to_dict(self) -> dict[str, Any]:
        figures = {"rate": self.rate.value, "interval": self.rate.interval}
        return {"total": self.tally.total, **asdict(self.tally), **figures}


@dataclass(frozen=True)
class Floored(Part):
    """The rows that a floor is about."""

    floor: Floor
    error_ids: tuple[str, ...]

    @property
    def exit_code(self) -> int:
        return self.tally.gate(self.floor.needed)

    @property
    def rule(self) -> str:
        name, least = self.floor.name, share(self.floor.needed)
        rows = "all" if self.floor.needed == 1 else f"at least {least}"
        return f"{rows} pass {'in ' if self.floor.column else ''}{name}"

    def __str__(self) -> str:
        return f"{self.floor.name}: {self.tally}; {share(self.floor.needed)} needed"

    def to_dict(self) -> dict[str, Any]:
        holds = {HOLDS: True, FAILS: False}.get(self.exit_code)
        own = {"name": self.floor.name, "needed": self.floor.needed, "holds": holds}
        return own | super().to_dict()


@dataclass(frozen=True, repr=False)
class CheckReport(Gate):
    run: Run
    checks: Sequence[Check]
    min_pass: float | None
    comparison: Comparison | None = None
    groups: Groups = field(default_factory=Groups)
    by: str | None = None
    trials: Mapping[str, list[float]] = field(default_factory=dict)
    floors: Sequence[Floor] = ()

    @property
    def cases(self) -> list[Graded]:
        return self.run.rows

    @cached_property
    def whole(self) -> Part:
        return Part([row.result.outcome for row in self.cases], self.groups)

    @property
    def tally(self) -> Tally:
        return self.whole.tally

    @property
    def rate(self) -> Rate:
        return self.whole.rate

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        return places_by(self.run.cases, self.by) if self.by else {}

    @cached_property
    def slices(self) -> dict[str, Part]:
        return {
            value: Part([self.cases[p].outcome for p in places], self.groups.at(places))
            for value, places in self._places.items()
        }

    @cached_property
    def criteria(self) -> dict[str, Part]:
        """No judge is asked about a row that a free check fails, so it is left out."""
        parts = {}
        for name in (check.name for check in self.checks):
            places = [p for p, row in enumerate(self.cases) if name in row.results]
            outcomes = [self.cases[place].results[name].outcome for place in places]
            parts[name] = Part(outcomes, self.groups.at(places))
        return parts

    @cached_property
    def classes(self) -> Classes | None:
        return Classes.of(self.cases, self.groups)

    @cached_property
    def floored(self) -> list[Floored]:
        parts = []
        for floor in self.floors:
            ends = floor.outcomes(self.cases)
            errors = tuple(self.cases[p].id for p in ends if ends[p] is Outcome.ERROR)
            groups = self.groups.at(ends)
            parts.append(Floored(list(ends.values()), groups, floor, errors))
        return parts

    @property
    def fails(self) -> bool:
        if any(part.exit_code == FAILS for part in self.floored):
            return True
        if self.comparison is not None and self.comparison.fails:
            return True
        return self.min_pass is not None and self.tally.gate(self.min_pass) == FAILS

    def own_doubts(self) -> Iterator[Doubt]:
        if self.min_pass is not None:
            errors = (row.id for row in self.cases if row.verdict is None)
            yield from errors_doubt(self.tally, self.min_pass, errors)
        for part in (part for part in self.floored if part.exit_code == NOT_MEASURED):
            why = "errors could decide it" if part.error_ids else "it checked no row"
            problem = f"The floor for {part.floor.name} may or may not hold, as {why}."
            yield Doubt(problem, "Mend the cause, and run again.", part.error_ids)
        if self.comparison is not None:
            yield from self.comparison.doubts

    def notes(self) -> Iterator[str]:
        if self.comparison is not None:
            yield from self.comparison.notes()
        yield from self.groups.cautions(self.cases)

    @property
    def rule(self) -> str:
        rules = []
        if self.min_pass is not None:
            rules.append(share_rule(self.min_pass))
        rules += [part.rule for part in self.floored]
        if self.comparison is not None:
            rules.append(self.comparison.rule)
        return ", and ".join(rules)

    @cached_property
    def broken_ids(self) -> set[str]:
        """The rows that passed in the baseline, and fail now."""
        return set() if self.comparison is None else set(self.comparison.whole.broken)

    def reason_for(self, row: Graded) -> str:
        return (
            f"newly broken: {row.reason}" if row.id in self.broken_ids else row.reason
        )

    def not_passed(self) -> list[Graded]:
        """Newly broken rows, then the other failures, then errors."""
        return sorted(
            (row for row in self.cases if not row.result.passed),
            key=lambda row: (row.id not in self.broken_ids, row.verdict is None),
        )

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {share(self.min_pass)} needed"
        change = "" if self.comparison is None else f"; {self.comparison.summary()}"
        under = (part for part in self.floored if part.exit_code == FAILS)
        floors = "".join(f". Below the floor for {part}" for part in under)
        return f"{self.tally}{needed}{change}{floors}"

    def problems(self) -> list[str]:
        return [
            f"{row.outcome.upper()} {row.id}: {shorten(row.case.question, 80)!r} -> "
            f"{shorten(row.case.text, 160)!r}: {self.reason_for(row)}"
            for row in self.not_passed()
        ]

    def _figures(self, part: Part, rows: list[Graded]) -> dict[str, Any]:
        flaky = {"flaky": sum(row.flaky for row in rows)}
        return part.to_dict() | flaky | part.groups.to_dict(rows)

    def to_dict(self) -> dict[str, Any]:
        slices = [
            {"value": v}
            | self._figures(self.slices[v], [self.cases[p] for p in places])
            for v, places in self._places.items()
        ]
        criteria = self.criteria.items()
        return {
            **self._figures(self.whole, self.cases),
            **({"slices": slices} if slices else {}),
            **({"trials": self.trials} if self.trials else {}),
            "criteria": [
                {"name": name, **asdict(part.tally)} for name, part in criteria
            ],
            **({"floors": [p.to_dict() for p in self.floored]} if self.floors else {}),
            **(self.classes.to_dict() if self.classes else {}),
            **self.source,
            **self.judge,
            "baseline": None if self.comparison is None else self.comparison.to_dict(),
            **self.gate_keys(),
            "cases": [
                {"id": row.id, "outcome": row.outcome.value, "reason": row.reason}
                | ({"newly_broken": True} if row.id in self.broken_ids else {})
                for row in self.cases
            ],
        }
