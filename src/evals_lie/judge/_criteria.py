"""Several rubrics or functions as one judge. An answer has to pass them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.judge.seam import Judge, Ruling
from evals_lie.outcome import Outcome, Result, all_of
from evals_lie.tables import Row
from evals_lie.text import shorten


@dataclass(frozen=True)
class Criteria(Judge):
    # What each criterion said, a result a repeat, by its name and the row's number.
    results: dict[str, dict[int, list[Result]]]


def judge_by_all(
    given: object, build: Callable[[Any, bool], Judge], pairs: bool
) -> Judge:
    """`given` is a rubric or a function, or a list of them."""
    ways = list(given) if isinstance(given, list | tuple) else [given]
    if len(ways) == 1:
        return build(ways[0], pairs)
    if pairs or not ways:
        raise EvalError(f"Give one judge, and not {len(ways)}.")
    judges = [build(way, pairs) for way in ways]
    names = [str(getattr(way, "__name__", way)).removeprefix("@") for way in ways]
    if len(set(names)) < len(names):
        names = [f"{name} {number}" for number, name in enumerate(names, 1)]
    results: dict[str, dict[int, list[Result]]] = {name: {} for name in names}

    def ask(row: Row, texts: Mapping[str, str], repeat: int) -> Ruling:
        said = []
        for name, judge in zip(names, judges, strict=True):
            one = judge.grade(row, texts["answer"], repeat)
            results[name].setdefault(row.number, []).append(Result(one.outcome))
            said.append(replace(one, reason=f"{shorten(name, 40)}: {one.reason}"))
        whole = all_of(said)
        return Ruling(
            None if whole.outcome is Outcome.ERROR else whole.outcome.value,
            "it meets every criterion" if whole.passed else whole.reason,
            "\n\n---\n\n".join(one.prompt for one in said),
            "\n\n---\n\n".join(one.raw for one in said),
        )

    # Sorted, as their order changes no verdict.
    identity = {
        key: " + ".join(sorted({judge.identity.get(key, "") for judge in judges}))
        for one in judges
        for key in one.identity
    }
    return Criteria(ask, identity, judges[0].run_all, results)


def outcomes_of(
    judge: Judge | None, rows: Sequence[Row], outcomes: Sequence[Outcome]
) -> dict[str, list[Outcome | None]]:
    """A row that was not judged has None, or an error if that is what stopped it."""
    if not isinstance(judge, Criteria):
        return {}
    unasked = [end if end is Outcome.ERROR else None for end in outcomes]
    return {
        name: [
            all_of(said[row.number]).outcome if row.number in said else otherwise
            for row, otherwise in zip(rows, unasked, strict=True)
        ]
        for name, said in judge.results.items()
    }
