"""A check takes a whole case, and gives a named result. Tool calls are in `calls`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from evals_lie import calling
from evals_lie.errors import CaseError
from evals_lie.matching.probes import phrase_probes
from evals_lie.outcome import Outcome, Result, all_of
from evals_lie.tables import Row
from evals_lie.tables._agent_rows import in_place_of_a_reply
from evals_lie.tables._lists import joined_lines, possible_bans
from evals_lie.text import has_phrase

PHRASES = ("must_contain", "must_not_contain")


class Attempt(NamedTuple):
    """A case that is yet to be checked: all that its row gave, and the answer."""

    row: Row
    answer: str
    repeat: int = 0


@dataclass(frozen=True)
class Check:
    name: str
    demand: str  # It ends the sentence "A row passes if ...".
    run: Callable[[Attempt], Result | None]  # None if the row asks nothing of it.
    is_paid: bool = False


def run_checks(checks: Sequence[Check], case: Attempt) -> list[tuple[Check, Result]]:
    """In order. No paid check is asked about a case that a free one has failed."""
    results, has_failed = [], False
    for check in checks:
        if check.is_paid and has_failed:
            continue
        if (result := check.run(case)) is not None:
            results.append((check, result))
            has_failed |= result.failed and not check.is_paid
    return results


def together(results: Sequence[tuple[Check, Result]]) -> Result:
    """The case's one verdict, with what the last judge was asked and said."""
    if len(results) == 1:
        return results[0][1]
    whole = all_of([result for _, result in results])
    judged = [result for check, result in results if check.is_paid]
    if not judged:
        return whole
    return replace(judged[-1], outcome=whole.outcome, reason=whole.reason)


def _phrases(case: Attempt) -> Result | None:
    results = phrase_probes(case.answer, *map(case.row.phrases, PHRASES))
    for part in possible_bans(case.row.cells.get("must_not_contain")):
        if has_phrase(case.answer, part) and not any(r.failed for r in results):
            why = f'says "{part}", which the ban may list; write it as ["a", "b"]'
            results.append(Result.of(False, why))
    for phrase in joined_lines(case.row.cells.get("must_contain")):
        if not has_phrase(case.answer, phrase):
            why = f'if "{phrase}" is two phrases, write them as ["a", "b"]'
            results.append(Result.of(False, why))
    return all_of(results) if results else None


PHRASE_CHECK = Check(
    "phrases", "its answer has each required phrase and no banned one", _phrases
)


def function_check(function: Callable[[str], object], seconds: float) -> Check:
    name = getattr(function, "__name__", "a check")

    def run(case: Attempt) -> Result:
        work = partial(function, case.answer)
        try:
            value = calling.call(work, name, seconds, awaiting=False)
        except (CaseError, AssertionError) as error:
            return Result(Outcome.ERROR, str(calling.raised(error, name)))
        if isinstance(value, Result):
            return value
        if type(value).__name__ in ("bool", "bool_"):  # NumPy's too.
            return Result.of(bool(value), "" if value else f"{name} returned False")
        wrong = calling.wrong_type(value, name, "True or False")
        return Result(Outcome.ERROR, str(wrong))

    return Check(name, f"{name} accepts its answer", run)


def judge_check(grade: Callable[[Row, str, int], Result]) -> Check:
    def run(case: Attempt) -> Result:
        answer = case.answer or in_place_of_a_reply(case.row)
        return grade(case.row, answer, case.repeat)

    return Check("judge", "the judge passes it", run, is_paid=True)
