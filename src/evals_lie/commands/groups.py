"""Rows of one task or conversation, which are one piece of evidence and not many."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import comb
from typing import Any, Self

from evals_lie import stats
from evals_lie.commands._statistics import FEWEST_GROUPS
from evals_lie.commands.cases import Case, repeated_rows
from evals_lie.stats import Rate
from evals_lie.text import count

_LARGEST_K = 100


@dataclass(frozen=True)
class Groups:
    """Which group each row is in. With no column, each row is a group of its own."""

    column: str | None = None
    keys: Sequence[Hashable] = ()

    @classmethod
    def of(cls, column: str, values: Iterable[str]) -> Self:
        # Two empty cells do not make their rows one task.
        return cls(column, [value or place for place, value in enumerate(values)])

    def __bool__(self) -> bool:
        return self.column is not None

    def key(self, place: int) -> Hashable:
        return self.keys[place] if self else place

    def at(self, places: Iterable[int]) -> "Groups":
        return Groups(self.column, [self.keys[p] for p in places]) if self else self

    def rate(self, hits: Sequence[bool | None]) -> Rate:
        """A row with None has no part in this rate."""
        seen = {place: hit for place, hit in enumerate(hits) if hit is not None}
        if not self or not seen:
            return Rate(sum(seen.values()), len(seen))
        return stats.grouped_rate(list(seen.values()), self.at(seen).keys)

    def _nets(self, moves: Iterable[int]) -> list[int]:
        """Each group's sum, such as what it gained or lost on the whole."""
        net: Counter[Hashable] = Counter()
        for place, move in enumerate(moves):
            net[self.key(place)] += move
        return list(net.values())

    def up_and_down(self, moves: Iterable[int]) -> tuple[int, int]:
        """How many groups gained on the whole, and how many lost."""
        nets = self._nets(moves)
        return sum(n > 0 for n in nets), sum(n < 0 for n in nets)

    @property
    def _test(self) -> str:
        return "the sign-flip test over groups" if self else "the sign test"

    def always_pass(self, cases: Sequence[Case]) -> Rate:
        lapses = self._nets(not case.verdict for case in cases)
        return Rate(lapses.count(0), len(lapses))

    def _trials(self, cases: Sequence[Case], repeats: int) -> dict[str, list[float]]:
        """pass^k and pass@k: the chance that all k tries at a task pass, or any does.

        k stops at the fewest tries that a task has, so that every task is in each.
        """
        if not self and repeats == 1:
            return {}
        tries = self._nets([repeats] * len(cases))
        passes = self._nets(
            (c._passes or 0) if repeats > 1 else bool(c.verdict) for c in cases
        )
        tasks = Counter(zip(tries, passes, strict=True))

        def only(k: int, passing: bool) -> float:
            """The share of the ways to pick k tries that hold only passes, or none."""
            return sum(
                times * comb(hits if passing else n - hits, k) / comb(n, k)
                for (n, hits), times in tasks.items()
            ) / len(tries)

        sizes = range(1, min(*tries, _LARGEST_K) + 1)
        return {
            "pass_all": [only(k, True) for k in sizes],
            "pass_any": [1 - only(k, False) for k in sizes],
        }

    def describe(self, cases: Sequence[Case]) -> str:
        steady = self.always_pass(cases)
        return f"{steady.hits:,} of {steady.total:,} pass every time, by {self.column}"

    def to_dict(self, cases: Sequence[Case]) -> dict[str, Any]:
        if not self:
            return {}
        steady = self.always_pass(cases)
        figures = {"total": steady.total, "always_pass": steady.hits}
        return {"groups": {"column": self.column, **figures}}

    def cautions(self, cases: Sequence[Case]) -> list[str]:
        if not self:
            return repeated_rows(cases)
        # Copies inside one group are already allowed for.
        distinct = {
            (key, case.question, case.answer, case.context): case
            for key, case in zip(self.keys, cases, strict=True)
        }
        return repeated_rows(list(distinct.values())) + self._too_few()

    def _too_few(self) -> list[str]:
        """A caution, if the groups cannot show how alike their rows are."""
        if not self.keys:
            return []
        if (total := len(set(self.keys))) < FEWEST_GROUPS:
            few = f"Only {count(total, 'group')}: with fewer than {FEWEST_GROUPS}"
            return [f"{few}, the intervals can be too narrow."]
        if len(self.keys) / stats._usual_size(self.keys) < FEWEST_GROUPS:
            return ["The groups are uneven, so the intervals can be too narrow."]
        return []
