"""A classifier's figures: the rows whose `must_equal` is a label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evals_lie.analysis.groups import Groups
from evals_lie.checks.equal import NAME, as_label, has_a_number
from evals_lie.outcome import Outcome
from evals_lie.run import Graded
from evals_lie.scores import score_in
from evals_lie.stats import Rate
from evals_lie.text import shorten


class Class(NamedTuple):
    name: str
    precision: Rate  # Of the rows that were given it, those that are it.
    recall: Rate  # Of the rows that are it, those that were given it.


@dataclass(frozen=True)
class Classes:
    each: list[Class]  # The commonest first.
    # Rows by what was expected and what came, which is None if it was an error.
    counts: Counter[tuple[str, str | None]]

    @classmethod
    def of(cls, rows: Sequence[Graded], groups: Groups) -> "Classes | None":
        names: dict[str, str] = {}  # Each label, as it was first spelt.
        expected = {
            place: names.setdefault(as_label(label), label)
            for place, row in enumerate(rows)
            if isinstance(label := row.case.expected.get(NAME), str)
        }
        if not expected:
            return None
        numbered = {score_in(name): name for name in names.values()}
        numbered.pop(None, None)
        got: dict[int, str | None] = {}
        are, were_given = defaultdict(list), defaultdict(list)
        for place, name in expected.items():
            result, case = rows[place].results.get(NAME), rows[place].case
            text = case.text
            if result is None or result.outcome is Outcome.ERROR:
                got[place] = None
            elif result.passed:
                got[place] = name
            elif has_a_number(case) and score_in(text) in numbered:
                got[place] = numbered[score_in(text)]  # The number 1.0 is class 1.
            else:
                got[place] = names.setdefault(as_label(text), shorten(text, 200))
            are[name].append(place)
            were_given[got[place]].append(place)

        def rate(places: list[int]) -> Rate:
            return groups.at(places).rate([got[p] == expected[p] for p in places])

        commonest = sorted(are, key=lambda name: (-len(are[name]), name))
        each = [Class(n, rate(were_given[n]), rate(are[n])) for n in commonest]
        return cls(each, Counter((expected[place], got[place]) for place in expected))

    @property
    def are_shared(self) -> bool:
        """Not where each row has an answer of its own, as in a quiz."""
        return self.each[0].recall.total > 1

    @property
    def always_the_commonest(self) -> float:
        """What a system would score by giving one answer to every row."""
        return self.each[0].recall.total / self.counts.total()

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """What was expected, what came instead, and how often. The commonest first."""
        counts = self.counts.most_common()
        return [(a, b, n) for (a, b), n in counts if b is not None and a != b]

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": [
                {
                    "name": name,
                    "support": recall.total,
                    "precision": precision.value,
                    "recall": recall.value,
                }
                for name, precision, recall in self.each
            ],
            "confusions": [
                {"expected": expected, "got": got, "rows": rows}
                for expected, got, rows in self.confusions
            ],
            "commonest_class": {
                "name": self.each[0].name,
                "rate": self.always_the_commonest,
            },
        }
