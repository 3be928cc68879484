"""Faults to plant in an agent's trace. Each gives the new case, and what it did."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evals_lie.analysis.plants import NON_ANSWER
from evals_lie.case import Case
from evals_lie.checks.calls import EXPECTED, CallRules
from evals_lie.trace import Call, Step, Trace, in_openai_shape
from evals_lie.values import as_text

Plant = tuple[Case, str] | None


def did_nothing(case: Case, _: CallRules) -> Plant:
    steps, start = case.steps, case.trace.start if case.trace else 0
    first = next((n for n, step in enumerate(steps) if step.role == "user"), -1)
    idle = [*steps[: start or first + 1], Step("assistant", NON_ANSWER)]
    question = as_text(steps[len(idle) - 2].text)
    asked = replace(
        case, question=question, answer=NON_ANSWER, text=NON_ANSWER, raw_answer=""
    )
    planted = asked.with_trace(Trace(idle, start), [], in_openai_shape(idle))
    return planted, f"(no calls) {NON_ANSWER}"


def dropped_call(case: Case, rules: CallRules) -> Plant:
    if not (needed := _needed(case, rules)):
        return None
    planted = _swapped(case, needed, lambda _: [])
    return planted, f"(the same words, without {needed[-1]})"


def changed_argument(case: Case, rules: CallRules) -> Plant:
    def changed(call: Call) -> list[Call]:
        given = call.parsed_arguments
        if rules.arguments == "contains" and isinstance(given, dict):
            # The others are free to vary, so an expected one goes first.
            wanted = rules.counted(case.expected.get(EXPECTED, []))[-1:]
            names = [name for one in wanted for name in one.parsed_arguments or ()]
            given = dict.fromkeys(names) | given
        return [replace(call, arguments=_other(given))]

    needed = [call for call in _needed(case, rules) if call.parsed_arguments]
    if not needed:
        return None
    [new] = changed(needed[-1])
    return _swapped(case, needed, changed), f"(the same words, with {new})"


def _needed(case: Case, rules: CallRules) -> list[Call]:
    """A call that the task needs, with its repeats. With no list, the agent's first."""
    made, expected = rules.counted(case.calls or []), case.expected.get(EXPECTED)
    wanted = made[:1] if expected is None else rules.counted(expected)[-1:]
    return [call for call in made if wanted and rules.fits(call, wanted[0])]


def _swapped(case: Case, old: list[Call], new: Callable[[Call], list[Call]]) -> Case:
    def swap(calls: list[Call]) -> list[Call]:
        return [c for call in calls for c in (new(call) if call in old else [call])]

    steps = [replace(step, calls=swap(step.calls)) for step in case.steps]
    steps = [step for step in steps if step.text or step.calls or step is steps[-1]]
    trace = Trace(steps, case.trace.start if case.trace else 0)
    return case.with_trace(trace, swap(case.calls or []), in_openai_shape(steps))


def _other(value: Any) -> Any:
    """With its first value changed."""
    if isinstance(value, dict) and value:
        key = next(iter(value))
        return value | {key: _other(value[key])}
    if isinstance(value, list) and value:
        return [_other(value[0]), *value[1:]]
    if isinstance(value, int | float):
        return not value if isinstance(value, bool) else value + 1
    return f"{value}9"


PLANTS: dict[str, Callable[[Case, CallRules], Plant]] = {
    "did nothing": did_nothing,
    "dropped call": dropped_call,
    "changed argument": changed_argument,
}
