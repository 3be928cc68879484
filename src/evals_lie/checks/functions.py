"""The user's own checks: functions of the answer that say True or False."""

from collections.abc import Callable, Iterable
from typing import Annotated, TypedDict

from evals_lie.calling import wrong_type
from evals_lie.case import Case, Check
from evals_lie.checks.parameters import Function
from evals_lie.llm import LLM
from evals_lie.options import JUDGING, Flag
from evals_lie.outcome import Result
from evals_lie.read.table import Table

Given = Callable[..., object] | str

COLUMNS = ()


class Options(TypedDict, total=False):
    checks: Annotated[
        Iterable[Given] | Given | None,
        Flag(JUDGING, "MODULE:FUNCTION", "Your own check. Repeatable.", "check"),
    ]


def build(table: Table, options: Options, llm: LLM) -> list[Check]:
    given = options.get("checks")
    each = [given] if callable(given) or isinstance(given, str) else given or ()
    return [_check(Function(one, "--check", table, llm)) for one in each]


def _check(function: Function) -> Check:
    name = function.name

    def run(case: Case) -> Result:
        try:
            said = function(case.answer, case, name, awaiting=False)
        except AssertionError as failed:
            return Result.of(False, f"{name}: {str(failed) or 'an assert failed'}")
        match said:
            case Result():
                return said
            case (passed, str(reason)) if _is_a_bool(passed):
                return Result.of(bool(passed), f"{name}: {reason}")
            case _ if _is_a_bool(said):
                return Result.of(bool(said), "" if said else f"{name} returned False")
        raise wrong_type(said, name, "True or False, or that and a reason")

    demand, reads = f"{name} accepts its answer", {"answer", *function.reads}
    identity = f"{name} {function.code}"
    return Check(name, demand, run, reads, identity=identity, waits=True)


def _is_a_bool(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")  # NumPy's too.
