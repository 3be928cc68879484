"""Which row of the new run is which of the old, and whether they were checked alike."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from evals_lie.case import Case
from evals_lie.errors import Doubt, EvalError
from evals_lie.matching.lists import items_in
from evals_lie.matching.phrases import read_phrases
from evals_lie.run import Graded, Run
from evals_lie.text import normalise
from evals_lie.values import as_text, parsed, same_id

NEW_BASELINE = (
    "If that is meant, save a new baseline: run again with --out and no --baseline."
)


class Pair(NamedTuple):
    old: Graded | None  # None if the row is new,
    new: Graded | None  # or if it is gone.
    is_alike: bool = False  # Both are there, and were checked in the same way.

    @property
    def row(self) -> Graded:
        latest = self.new or self.old
        assert latest
        return latest


def pair_up(old: Run, new: Run) -> list[Pair]:
    """The new run's rows in order, and then those that are gone."""
    is_recorded = old.expects is not None and new.expects is not None
    expects = (
        sorted({*(old.expects or ()), *(new.expects or ())}) if is_recorded else []
    )
    twins: dict[int, int] = {}  # A place in the new run, and its place in the old.
    for key in _keys(old, new, expects):
        taken, waiting = set(twins.values()), defaultdict(list)
        for place in reversed(range(len(old.rows))):
            if place not in taken:
                waiting[key(old.rows[place].case)].append(place)
        for place, row in enumerate(new.rows):
            if place not in twins and (places := waiting.get(key(row.case))):
                twins[place] = places.pop()
        if len(twins) == len(new.rows):
            break
    if not twins:
        raise EvalError(
            "The two runs share no row: none has the same question in both. If "
            "the question is worded anew in each run, give the task's own with "
            "--column question=NAME."
        )
    is_alike = not any(differences(old, new))
    pairs = []
    for place, row in enumerate(new.rows):
        twin = old.rows[twins[place]] if place in twins else None
        same = twin is not None and _expect_the_same(twin.case, row.case, expects)
        pairs.append(Pair(twin, row, is_alike and same))
    taken = set(twins.values())
    return pairs + [Pair(row, None) for n, row in enumerate(old.rows) if n not in taken]


def _keys(
    old: Run, new: Run, expects: Sequence[str]
) -> Iterator[Callable[[Case], Hashable]]:
    """Ways to pair, the surest first. Each takes the same question."""
    old_ids = {same_id(case.id) for case in old.cases}
    # Each run's traces have ids of their own.
    are_fresh = old_ids.isdisjoint(same_id(case.id) for case in new.cases)
    if not (old.ids_are_row_numbers or new.ids_are_row_numbers or are_fresh):
        yield lambda case: (same_id(case.id), normalise(case.question))
        asked = {same_id(case.id): normalise(case.question) for case in old.cases}
        ours = ((same_id(case.id), normalise(case.question)) for case in new.cases)
        if all(asked.get(name, question) == question for name, question in ours):
            return  # No id has moved to another question, so the ids can be trusted.
    questions = [normalise(case.question) for case in old.cases]
    if len(set(questions)) < len(questions):
        yield lambda case: (
            normalise(case.question),
            *(_demand(case, column) for column in expects),
        )
    yield lambda case: normalise(case.question)


def _cell(case: Case, column: str) -> Any:
    return case.reference if column == "reference" else case.columns.get(column)


def _expect_the_same(old: Case, new: Case, columns: Sequence[str]) -> bool:
    edited = (c for c in columns if _cell(old, c) != _cell(new, c))
    return all(_demand(old, column) == _demand(new, column) for column in edited)


def _demand(case: Case, column: str) -> Hashable:
    """Phrases may come in any order, but "full refund" is not "full" and "refund"."""
    cell = _cell(case, column)
    if column in ("must_contain", "must_not_contain", "evidence"):
        with suppress(ValueError):
            return frozenset(map(_meaning, read_phrases(cell).listed))
    return _meaning(cell, heeds_case=column in ("must_match", "must_not_match"))


def _meaning(cell: Any, heeds_case: bool = False) -> str:
    """The same for a cell that was only saved differently, as in CSV and in JSON."""
    if isinstance(cell, str) and cell[:1] in ("{", "["):
        cell = parsed(cell) if cell[:1] == "{" or '{"' in cell else items_in(cell)
    if isinstance(cell, dict):
        return str(sorted((key, _meaning(item, True)) for key, item in cell.items()))
    if isinstance(cell, list | tuple):
        return " ".join(_meaning(item, heeds_case) for item in cell)
    return same_id(as_text(cell) if heeds_case else normalise(as_text(cell)))


def differences(old: Run, new: Run) -> Iterator[Doubt]:
    """Ways in which two whole runs were not measured alike."""
    if judge_changed(old, new):
        problem = "The judge or its rubric changed, so the runs are not comparable."
        yield Doubt(problem, f"Use the same judge in both. {NEW_BASELINE}")
    if len({run.options.get("checks") for run in (old, new)} - {None}) > 1:
        problem = "The checks changed, so the runs are not comparable."
        yield Doubt(problem, f"Use the same checks in both. {NEW_BASELINE}")
    before, after = repeats_of(old), repeats_of(new)
    if before > after > 0:
        yield Doubt(
            f"The repeats fell from {before} to {after}. A row must pass every repeat, "
            "so fewer of them raise the rate of the same system.",
            f"Give --repeats {before}. {NEW_BASELINE}",
        )


def judge_changed(old: Run, new: Run) -> bool:
    """A replay is the same judge. What a run did not record is taken to match."""
    aside = (
        {"source"}
        if "code" in old.judge and "code" in new.judge
        else {"source", "code"}
    )
    keys = (old.judge.keys() | new.judge.keys()) - aside
    return any(old.judge.get(key) != new.judge.get(key) for key in keys)


def repeats_of(run: Run) -> int:
    """0 if that is not recorded."""
    recorded = run.options.get("repeats", "")
    return int(recorded) if recorded.isdecimal() else 0
