"""The user's own judge as a function: it gets the row, and returns a verdict."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

from evals_lie import calling
from evals_lie.case import Case
from evals_lie.checks.judges.judge import Judge, row_of
from evals_lie.checks.parameters import Function
from evals_lie.errors import CaseError
from evals_lie.judge import Pick
from evals_lie.judge.own_replies import slot_in, verdict_in
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.read.table import Table
from evals_lie.text import shorten

_CALLED = "(the row was given to the function)"
_BOOLS = ("True", "False")  # As text, to take in NumPy's.


def function_judge(
    given: Callable[[dict[str, Any]], object] | str, table: Table, llm: LLM
) -> Judge:
    function, mark = Function(given, "--judge", table, llm), table.pass_mark()

    def ask(case: Case, **texts: str) -> object:
        try:
            return function(row_of(case, table.layout) | texts, case, "the judge")
        except AssertionError as error:
            raise CaseError(f"the judge raised AssertionError: {error}") from None

    def graded(case: Case) -> Result:
        try:
            if isinstance(said := ask(case), Result):
                return replace(said, prompt=_CALLED)
            verdict, reason = _parts(said)
            if (result := verdict_in(verdict, mark)) is None:
                raise _unclear(
                    said, 'not a bool, "pass", "fail", or a score with --pass-at'
                )
        except CaseError as error:
            return Result(Outcome.ERROR, str(error), _CALLED, error.raw)
        reason = reason or f"the judge said {result.outcome}"
        return replace(result, reason=reason, prompt=_CALLED, raw=str(said))

    def picked(case: Case, first: str, second: str) -> Pick:
        try:
            said = ask(case, reply_1=first, reply_2=second)
            verdict, reason = _parts(said)
            if (slot := slot_in(verdict)) is None:
                raise _unclear(said, 'not "1", "2" or "tie"')
        except CaseError as error:
            return Pick(None, str(error), error.raw)
        return Pick(slot, reason or f"the judge said {slot}", str(said))

    identity = {"source": "function", "model": calling.name_of(function.function)}
    if function.code:
        identity["code"] = function.code
    if mark is not None:
        identity["pass_at"] = str(mark)
    reads = {"answer", *function.reads, *_named_in(function.function, table)}
    return Judge(function.name, graded, picked, identity, reads)


def _named_in(function: Callable[..., object], table: Table) -> set[str]:
    """The columns that it surely reads, as its own code names them."""
    texts: set[object] = set()
    with suppress(AttributeError):
        waiting = [inspect.unwrap(getattr(function, "func", function)).__code__]
        for code in waiting:
            waiting += filter(inspect.iscode, code.co_consts)
            texts |= {text for text in code.co_consts if isinstance(text, str)}
    names = (
        n for n in [*table.layout.sheet.names, *table.layout.sources] if n in texts
    )
    return {table.layout.in_cases(name) or name for name in names}


def _parts(said: object) -> tuple[object, str]:
    match said:
        case (verdict, why) | {"verdict": verdict, "reason": why}:
            if _is_a_second_verdict(verdict, why):
                problem = "two verdicts, where a verdict and its reason were expected"
                raise _unclear(said, f"{problem}. Combine them, as with all()")
            return verdict, str(why or "")
    return said, ""


def _is_a_second_verdict(first: object, second: object) -> bool:
    if isinstance(second, str):
        results = (verdict_in(one, None) for one in (first, second))
        return len({r.outcome for r in results if r is not None}) > 1
    if str(second) in _BOOLS or isinstance(second, Result):
        return True
    is_a_score = isinstance(first, Real) and str(first) not in _BOOLS
    return is_a_score and isinstance(second, Real)


def _unclear(said: object, problem: str) -> CaseError:
    return CaseError(
        f"the judge returned {shorten(repr(said), 80)}, {problem}", str(said)
    )
