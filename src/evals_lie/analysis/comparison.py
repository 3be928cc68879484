"""The gate against a baseline. "Not significant" does not mean "safe"."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evals_lie.analysis.change import ERROR, PASS, Change, Move
from evals_lie.analysis.gate import Gate, listed, rows_named, share
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.pairing import (
    NEW_BASELINE,
    Pair,
    differences,
    judge_changed,
    pair_up,
    repeats_of,
)
from evals_lie.analysis.slices import column_values, slice_name
from evals_lie.analysis.statistics import sign_flip_test
from evals_lie.errors import Doubt, EvalError
from evals_lie.run import Graded, Run
from evals_lie.stats import ALPHA, holm
from evals_lie.text import count, shorten

MAX_DROP = 0.05
_RETRIEVED = {"pass": True, "generation": True, "retrieval": False, "lucky": False}
_SETTLE = "More rows, or --repeats in both runs, can show whether it is real."


@dataclass(frozen=True, repr=False)
class Comparison(Gate):
    old: Run
    new: Run
    pairs: list[Pair]
    whole: Change
    slices: dict[str, Change]
    checks: dict[str, Change]  # Empty if there is only one, which is then the whole.
    by: str | None = None
    max_drop: float = MAX_DROP

    @cached_property
    def parts(self) -> dict[str, Change]:
        """Each slice and check, by a name that a sentence can use."""
        slices = {self.slice_title(value): part for value, part in self.slices.items()}
        return slices | {self.check_title(n): part for n, part in self.checks.items()}

    def slice_title(self, value: str) -> str:
        return f"{self.by} = {value or slice_name(value)}"

    def check_title(self, name: str) -> str:
        return f'the check "{name}"'

    def _significant(self, p_values: Sequence[float]) -> list[str]:
        # A two-sided test spends only 2.5% on regressions. So the parts together and
        # the whole run raise a false alarm at most 5% of the time.
        return [n for n, sure in zip(self.parts, holm(p_values), strict=True) if sure]

    @cached_property
    def regressed(self) -> list[str]:
        return self._significant([p.p_of_a_sure_loss for p in self.parts.values()])

    @cached_property
    def undecided(self) -> list[str]:
        hidden = self._significant([p.p_of_a_hidden_loss for p in self.parts.values()])
        return [
            name
            for name, part in self.parts.items()
            if name not in self.regressed
            and (name in hidden or part.may_lie_below_zero or part.is_out_of_sight)
        ]

    @property
    def direction(self) -> int:
        """1 or -1 if all rows together gained or fell, whatever cannot be seen."""
        whole = self.whole
        return (whole.p_of_a_sure_gain < ALPHA) - (whole.p_of_a_sure_loss < ALPHA)

    @property
    def fails(self) -> bool:
        return self.direction < 0 or bool(self.regressed)

    @property
    def net_loss(self) -> float:
        return self.whole.net_loss / len(self.old.rows)

    @property
    def loses_ground(self) -> bool:
        """As the next baseline, this run would hide what it lost from the one after."""
        return any(part.net_loss > 0 for part in (self.whole, *self.parts.values()))

    @property
    def rule(self) -> str:
        return (
            f"at most {share(self.max_drop)} of the baseline's rows are lost on "
            "balance, with any that cannot be compared taken for broken, and nothing "
            "shows a regression"
        )

    def own_doubts(self) -> Iterator[Doubt]:
        if unlike := list(differences(self.old, self.new)):
            yield from unlike
        elif not any(row.result.passed for row in self.old.rows):
            yield Doubt(
                "No row passed in the baseline, so this gate cannot fail.",
                "Gate on --min-pass with no --baseline, until some rows pass.",
            )
        elif not self.fails:
            yield from self._doubts_about_losses()

    def _doubts_about_losses(self) -> Iterator[Doubt]:
        whole = self.whole
        lost = tuple(move.id for move in whole.moves if move.at_worst < 0)
        unseen = any(move.as_gated < min(0, move.at_best) for move in whole.moves)
        remedy = f"Bring back the rows that cannot be compared. {NEW_BASELINE}"
        if self.net_loss > self.max_drop + 1e-12:
            yield Doubt(
                f"On balance {count(whole.net_loss, 'row')} of the baseline's "
                f"{len(self.old.rows):,} may be lost, which is over the limit of "
                f"{share(self.max_drop)}.",
                f"{remedy if unseen else _SETTLE} To accept such a loss, give a wider "
                "--max-drop.",
                lost,
            )
        elif whole.p_of_a_hidden_loss < ALPHA or len(whole.errors) == len(whole.paired):
            problem = (
                "Errors, or rows that cannot be compared, could hide a regression."
            )
            yield Doubt(problem, remedy, lost)
        elif whole.size[1][1] < 0:
            problem = "The whole interval of the change is below zero."
            yield Doubt(problem, f"{_SETTLE} {NEW_BASELINE}", lost)
        if self.undecided:
            names = listed([shorten(name, 60) for name in self.undecided], 5)
            moves = (move for name in self.undecided for move in self.parts[name].moves)
            ids = tuple(dict.fromkeys(move.id for move in moves if move.at_worst < 0))
            problem = f"There may be a regression in {names}."
            yield Doubt(problem, f"{_SETTLE} {NEW_BASELINE}", ids)

    def notes(self) -> Iterator[str]:
        for name in self.regressed:
            part = self.parts[name]
            yield f"A significant regression in {shorten(name, 60)}: {part}."
        yield from self._what_cannot_be_compared()
        if self and len(self.whole.broken) > len(self.whole.fixed):
            yield "More rows broke than were fixed, within --max-drop. Read them."
        if self.stages and self.stages["recall"]["conclusion"] == "worse":
            yield "Recall fell significantly. Only the pass rate is gated."
        yield from self.whole.groups.too_few()

    def _what_cannot_be_compared(self) -> Iterator[str]:
        """The gate counts each of these as broken already."""
        kinds = {
            "Passed before, and now missing or reworded": self.missing,
            "New, and not passing": self.new_failures,
        }
        if not any(differences(self.old, self.new)):
            edited = [
                new for old, new, alike in self.pairs if old and new and not alike
            ]
            kinds["Checked against something else than before"] = edited
        for kind, rows in kinds.items():
            if rows:
                yield f"{kind}: {rows_named([row.id for row in rows])}."
        if 0 < (before := repeats_of(self.old)) < (after := repeats_of(self.new)):
            yield (
                f"The repeats rose from {before} to {after}, which lowers the rate of "
                "the same system. So a flaky row counts as an error."
            )

    @property
    def missing(self) -> list[Graded]:
        return [old for old, new, _ in self.pairs if old and old.verdict and not new]

    @property
    def new_failures(self) -> list[Graded]:
        return [new for old, new, _ in self.pairs if new and not (old or new.verdict)]

    @cached_property
    def stages(self) -> dict[str, Any]:
        """Empty unless blame saved both runs."""
        both = [(old.case, new.case) for old, new, _ in self.pairs if old and new]
        if any({"blame", "decided_by"} - c.columns.keys() for two in both for c in two):
            return {}
        stages = [(str(a.columns["blame"]), str(b.columns["blame"])) for a, b in both]
        moved = defaultdict(list)
        for (before, after), (_, case) in zip(stages, both, strict=True):
            if before != after:
                moved[before, after].append(case.id)
        found = [
            (_retrieved(old.columns), _retrieved(new.columns)) for old, new in both
        ]
        hits = [(None, None) if None in two else two for two in found]
        groups = self.whole.groups.at(n for n, p in enumerate(self.pairs) if all(p[:2]))
        old, new = map(groups.rate, zip(*hits, strict=True))
        p_value = sign_flip_test(groups.nets(bool(b) - bool(a) for a, b in hits))
        way = "better" if new.hits > old.hits else "worse"
        were, are = (dict(Counter(run)) for run in zip(*stages, strict=True))
        recall = {"old": old.value, "new": new.value, "paired": new.total}
        conclusion = way if p_value < ALPHA else "cannot tell"
        return {
            "recall": recall | {"p_value": p_value, "conclusion": conclusion},
            "stages": {"old": were, "new": are},
            "stage_changes": [
                {"old": a, "new": b, "ids": v} for (a, b), v in moved.items()
            ],
        }

    def summary(self) -> str:
        return f"{self.whole}; the pass rate went from {self.whole.from_and_to}"

    def problems(self) -> list[str]:
        broken = (
            p.row
            for p, m in zip(self.pairs, self.whole.moves, strict=True)
            if m.seen < 0
        )
        return [f"BROKEN {row.id}: {row.reason}" for row in broken]

    def _part(self, title: str) -> dict[str, Any]:
        flags = {"regressed": self.regressed, "undecided": self.undecided}
        return self.parts[title].to_dict() | {k: title in v for k, v in flags.items()}

    def to_dict(self) -> dict[str, Any]:
        conclusion = "better" if self and self.direction else "cannot tell"
        slices = [{"value": v, **self._part(self.slice_title(v))} for v in self.slices]
        paired = [n for n, pair in enumerate(self.pairs) if pair.old and pair.new]
        return {
            "conclusion": "worse" if self.fails else conclusion,
            "rows_needed": None if self.fails else self.whole.rows_needed,
            "net_loss": self.net_loss,
            "max_drop": self.max_drop,
            **self.whole.to_dict(),
            "judge_changed": judge_changed(self.old, self.new),
            **self.stages,
            **self.whole.groups.at(paired).to_dict([self.pairs[n].row for n in paired]),
            **({"slices": slices} if self.by else {}),
            "criteria": [
                {"name": n, **self._part(self.check_title(n))} for n in self.checks
            ],
            **self.gate_keys(),
        }


def compare_runs(
    old: Run,
    new: Run,
    *,
    by: str | None = None,
    group: str | None = None,
    max_drop: float | None = None,
) -> Comparison:
    max_drop = MAX_DROP if max_drop is None else max_drop
    if not 0 <= max_drop <= 1:
        raise EvalError(
            f"--max-drop is {max_drop:g}. Give a share from 0 to 1, as in 0.1."
        )
    pairs = pair_up(old, new)
    groups = Groups()
    if group := group or new.options.get("group") or old.options.get("group"):
        groups = Groups.of(group, (b or a for a, b in _values(pairs, group)))
    # With fewer repeats, a flaky row might have passed.
    doubts_flaky = repeats_of(new) > max(1, repeats_of(old))
    moves = [_move(pair, doubts_flaky) for pair in pairs]
    places = defaultdict(list)
    for place, two in enumerate(_values(pairs, by) if by else ()):
        # A row that has changed its slice counts in both, or it could hide a fall.
        for value in set(filter(None, two)) or [""]:
            places[value].append(place)
    slices = {
        value: Change(
            [moves[place] for place in places[value]], groups.at(places[value])
        )
        for value in sorted(places)
        if any(moves[place].old for place in places[value])
    }
    names = [name for name in new.checks if name in old.checks]
    checks = {name: _of_a_check(name, pairs, groups) for name in names if names[1:]}
    whole = Change(moves, groups)
    reads = {*old.reads, *new.reads, *filter(None, [by, group])}
    return Comparison(old, new, pairs, whole, slices, checks, by, max_drop, reads=reads)


def _move(pair: Pair, doubts_flaky: bool) -> Move:
    old, new, is_alike = pair
    if old and new and doubts_flaky and new.flaky and old.outcome is PASS:
        return Move(new.id, PASS, ERROR, is_alike)
    before, after = (row.outcome if row else None for row in (old, new))
    return Move(pair.row.id, before, after, is_alike)


def _of_a_check(name: str, pairs: list[Pair], groups: Groups) -> Change:
    """A row that a judge was not asked about, in either run, is left out."""
    moves = {}
    for place, (old, new, is_alike) in enumerate(pairs):
        if not (old and name in old.results):
            continue
        was = old.results[name].outcome
        if not (new and is_alike):
            moves[place] = Move(old.id, was, None, False)
        elif name in new.results:
            moves[place] = Move(new.id, was, new.results[name].outcome, True)
    return Change(list(moves.values()), groups.at(moves))


def _values(pairs: list[Pair], column: str) -> list[tuple[str, str]]:
    """Each pair's cell in the old run and in the new."""
    cases = [row.case for pair in pairs for row in pair[:2] if row]
    cells = iter(column_values(cases, column))
    return [
        (next(cells) if old else "", next(cells) if new else "")
        for old, new, _ in pairs
    ]


def _retrieved(columns: dict[str, Any]) -> bool | None:
    is_tested = columns["decided_by"] != "unanswerable"
    return _RETRIEVED.get(str(columns["blame"])) if is_tested else None
