"""The user's own judge as a function: it gets the row, and returns a verdict."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

from evals_lie import calling
from evals_lie.errors import EvalError
from evals_lie.judge.own_replies import slot_in, verdict_in
from evals_lie.judge.seam import Judge, Ruling, mark_of, word_of
from evals_lie.llm import LLM
from evals_lie.outcome import Result
from evals_lie.tables import Row, Table
from evals_lie.tables.copies import row_with
from evals_lie.text import shorten

_CALLED = "(the row was given to the function)"
_BOOLS = ("True", "False")  # As text, to take in NumPy's.


def function_judge(
    llm: LLM, table: Table, given: Callable[[dict[str, Any]], object] | str, pairs: bool
) -> Judge:
    function = calling.load(given, "--judge")
    seconds = llm.settings.number("LLM_TIMEOUT")
    pass_at = table.origin.pass_marks.get("verdict")

    def ask(row: Row, texts: Mapping[str, str], repeat: int) -> Ruling:
        work = partial(function, row_with(row, texts))
        try:
            said = calling.call(work, "the judge", seconds)
        except EvalError:
            raise
        except Exception as error:
            return Ruling(None, str(calling.raised(error, "the judge")), _CALLED)
        return _ruling(said, pairs, pass_at)

    identity = {"source": "function", "model": calling.name_of(function)}
    if code := _code_of(function):
        identity["code"] = code
    if pass_at is not None:
        identity["pass_at"] = str(pass_at)
    return Judge(ask, identity, llm.workers.map)


def _code_of(function: Callable[..., object]) -> str:
    with suppress(OSError, TypeError):  # Not every callable has a source.
        return hashlib.sha256(inspect.getsource(function).encode()).hexdigest()[:12]
    return ""


def _ruling(said: object, pairs: bool, pass_at: float | None) -> Ruling:
    match said:
        case Result(outcome, reason) if not pairs:
            word = None if outcome == "error" else outcome.value
            return Ruling(word, reason, _CALLED)
        case (verdict, why) | {"verdict": verdict, "reason": why}:
            if _is_a_second_verdict(verdict, why, pairs):
                problem = "two verdicts, where a verdict and its reason were expected"
                return _unclear(said, f"{problem}. Combine them, as with all()")
            reason = str(why or "")
        case _:
            verdict, reason = said, ""
    if word := verdict_word(str(verdict), pairs, pass_at):
        return Ruling(word, reason or f"the judge said {word}", _CALLED, str(said))
    if pairs:
        return _unclear(said, 'not "1", "2" or "tie"')
    return _unclear(said, 'not a bool, "pass", "fail", or a score with --pass-at')


def _is_a_second_verdict(first: object, second: object, pairs: bool) -> bool:
    if isinstance(second, str):
        words = {verdict_word(str(one), pairs, None) for one in (first, second)}
        return len(words - {None}) > 1
    if str(second) in _BOOLS or isinstance(second, Result):
        return True
    is_a_score = isinstance(first, Real) and str(first) not in _BOOLS
    return is_a_score and isinstance(second, Real)


def verdict_word(said: str, pairs: bool, pass_at: float | None) -> str | None:
    if pairs:
        return slot_in(said)
    result = verdict_in(said, mark_of(pass_at))
    return None if result is None else word_of(result)


def _unclear(said: object, problem: str) -> Ruling:
    reason = f"the judge returned {shorten(repr(said), 80)}, {problem}"
    return Ruling(None, reason, _CALLED, str(said))
