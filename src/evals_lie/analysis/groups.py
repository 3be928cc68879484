"""Rows of one task or conversation, which are one piece of evidence and not many."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import comb
from typing import Any, Self

from evals_lie import stats
from evals_lie.analysis.statistics import FEWEST_GROUPS
from evals_lie.run import Graded
from evals_lie.stats import Rate
from evals_lie.text import count

_LARGEST_K = 100


@dataclass(frozen=True)
class Groups:
    """Which group each row is in. With no column, each row is a group of its own."""

    column: str | None = None
    keys: Sequence[Hashable] = ()
    are_copies: bool = False  # The worst reading: a group is worth just one row.

    @classmethod
    def of(cls, column: str, values: Iterable[str]) -> Self:
        # Two empty cells do not make their rows one task.
        return cls(column, [value or place for place, value in enumerate(values)])

    def __bool__(self) -> bool:
        return self.column is not None

    def key(self, place: int) -> Hashable:
        return self.keys[place] if self else place

    def at(self, places: Iterable[int]) -> "Groups":
        return replace(self, keys=[self.keys[p] for p in places]) if self else self

    def rate(self, hits: Sequence[bool | None]) -> Rate:
        """A row with None has no part in this rate."""
        seen = {place: hit for place, hit in enumerate(hits) if hit is not None}
        if not self or not seen:
            return Rate(sum(seen.values()), len(seen))
        keys = self.at(seen).keys
        return stats.grouped_rate(list(seen.values()), keys, self.effect_at_least(keys))

    def effect_at_least(self, keys: Sequence[Hashable]) -> float:
        return stats.usual_size(keys) if self.are_copies else 1.0

    def nets(self, moves: Iterable[int]) -> list[int]:
        """Each group's sum, such as what it gained or lost on the whole."""
        if not self:
            return list(moves)
        net: Counter[Hashable] = Counter()
        for place, move in enumerate(moves):
            net[self.key(place)] += move
        return list(net.values())

    def up_and_down(self, moves: Iterable[int]) -> tuple[int, int]:
        """How many groups gained on the whole, and how many lost."""
        nets = self.nets(moves)
        return sum(n > 0 for n in nets), sum(n < 0 for n in nets)

    @property
    def test(self) -> str:
        return "the sign-flip test over groups" if self else "the sign test"

    def always_pass(self, rows: Sequence[Graded]) -> Rate:
        lapses = self.nets(not row.verdict for row in rows)
        return Rate(lapses.count(0), len(lapses))

    def trials(self, rows: Sequence[Graded], repeats: int) -> dict[str, list[float]]:
        """pass^k and pass@k: the chance that all k tries at a task pass, or any does.

        k stops at the fewest tries that a task has, so that every task is in each.
        """
        if not self and repeats == 1:
            return {}
        tries = self.nets([repeats] * len(rows))
        passes = self.nets(
            (row.passes or 0) if repeats > 1 else bool(row.verdict) for row in rows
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

    def describe(self, rows: Sequence[Graded]) -> str:
        steady = self.always_pass(rows)
        return f"{steady.hits:,} of {steady.total:,} pass every time, by {self.column}"

    def to_dict(self, rows: Sequence[Graded]) -> dict[str, Any]:
        if not self:
            return {}
        steady = self.always_pass(rows)
        figures = {"total": steady.total, "always_pass": steady.hits}
        return {"groups": {"column": self.column, **figures}}

    def cautions(self, rows: Sequence[Graded]) -> list[str]:
        """If the intervals can be too narrow."""
        if self:
            return self.too_few()
        distinct = len(set(copies_among(rows).keys))
        if distinct > 0.9 * len(rows):
            return []
        cases = count(distinct, "distinct case")
        return [
            f"Rows repeat: the {len(rows):,} hold only {cases}, so the intervals are "
            "too narrow. Remove the copies, or give --group."
        ]

    def too_few(self) -> list[str]:
        """A caution, if the groups cannot show how alike their rows are."""
        if not self.keys:
            return []
        if (total := len(set(self.keys))) < FEWEST_GROUPS:
            few = f"Only {count(total, 'group')}: with fewer than {FEWEST_GROUPS}"
            return [f"{few}, the intervals can be too narrow."]
        if len(self.keys) / stats.usual_size(self.keys) < FEWEST_GROUPS:
            return ["The groups are uneven, so the intervals can be too narrow."]
        return []


def copies_among(rows: Sequence[Graded]) -> Groups:
    """Rows with the same words are one group. An interval takes each for evidence."""
    cases = enumerate(row.case for row in rows)
    keys = [(c.question, c.text, c.context) if c.text else place for place, c in cases]
    return Groups("copies", keys, are_copies=True)
