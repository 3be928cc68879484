"""The check of what an agent did: the calls that a row expects, and those it bans."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from evals_lie.case import Case, Check, Column
from evals_lie.differences import differences
from evals_lie.errors import EvalError
from evals_lie.llm import LLM
from evals_lie.options import AGENTS, Flag
from evals_lie.outcome import Outcome, Result, all_of
from evals_lie.read.answers import listed
from evals_lie.read.shapes import ABOUT_A_CALL, call_in, flattened
from evals_lie.read.table import Table
from evals_lie.text import shorten
from evals_lie.trace import Call, as_written, calls_in
from evals_lie.values import parsed

EXPECTED, BANNED = "expected_tool_calls", "must_not_call"
_DEMANDS = {
    "contains": "it makes each expected call",
    "same": "it makes the expected calls, and no others",
    "ordered": "it makes the expected calls in order, and no others",
}
_NO_TRACE = (
    "there is only text, and no trace to show the calls; give the agent's messages, "
    "or a tool_calls column"
)
_fail = partial(Result, Outcome.FAIL)


class Options(TypedDict, total=False):
    tool_match: Annotated[
        Literal["contains", "same", "ordered"] | None,
        Flag(AGENTS, "HOW", "contains (the default), same or ordered."),
    ]
    ignore_tool: Annotated[
        Sequence[str] | None,
        Flag(AGENTS, "GLOB", "Leave these calls out, on both sides."),
    ]
    tool_error: Annotated[
        str | None, Flag(AGENTS, "REGEX", "A call whose result matches did not happen.")
    ]


def _expected_calls(cell: Any) -> list[Call] | None:
    """An empty list is an expectation too."""
    if (items := listed(cell)) is None:
        return None
    calls = [call_in(item) for item in items]
    for item, call in zip(items, calls, strict=True):
        arguments = call.parsed_arguments
        # Arguments under a name that we do not know would go unchecked.
        parts = flattened(item) if isinstance(item, dict) and arguments is None else {}
        stray = {key for key in parts if parts[key] is not None} - ABOUT_A_CALL
        if stray or not call.name or not isinstance(arguments, dict | None):
            raise ValueError(
                f"holds an unreadable call: {shorten(as_written(item), 80)}. "
                'Write a name, or {"name": "refund", "arguments": {"order": "A1"}}.'
            )
    return [replace(call, result=None) for call in calls]


def _banned_tools(cell: Any) -> list[str] | None:
    items = listed(cell) or []
    if not all(isinstance(item, str) for item in items):
        raise ValueError('takes names only, as in ["refund", "cancel"].')
    return items or None


COLUMNS = (
    Column(EXPECTED, _expected_calls, ("expected_tools",)),
    Column(BANNED, _banned_tools, ("forbidden_tools", "banned_tools")),
)


def build(table: Table, options: Options, llm: LLM) -> list[Check]:
    rules, checks = CallRules.of(options), []
    if table.asks(BANNED):
        demand, reads = "it calls no banned tool", {BANNED, "tool_calls", "messages"}
        checks.append(Check(BANNED, demand, _bans, reads, BANNED, is_a_ban=True))
    if table.asks(EXPECTED):
        reads = {EXPECTED, "tool_calls", "messages"}
        identity = "" if rules == CallRules() else repr(rules)
        checks.append(
            Check(EXPECTED, rules.demand, rules.run, reads, EXPECTED, identity)
        )
    if not checks and rules != CallRules():
        raise EvalError(
            "--tool-match, --ignore-tool and --tool-error need a column named "
            "expected_tool_calls. If it has another name, give "
            "--column expected_tool_calls=NAME."
        )
    if checks and not table.gets_new_answers:
        _require_traces(
            table, [c for c in table.cases if c.expected.keys() & {EXPECTED, BANNED}]
        )
    return checks


def _require_traces(table: Table, asking: list[Case]) -> None:
    for case in asking:
        try:
            listed(case.columns.get("tool_calls"))
        except ValueError as bad:
            raise table.error(case, f'"tool_calls" {bad}') from None
    if all(case.calls is None and not case.error for case in asking):
        raise table.error(asking[0], f"{_NO_TRACE}.")


def _bans(case: Case) -> Result:
    """A forbidden call counts even if it failed: the agent still tried."""
    if case.calls is None:
        return Result(Outcome.ERROR, _NO_TRACE)
    made = case.calls + (calls_in(case.trace.own_steps) if case.trace else [])
    forbidden = [call for call in made if _is_among(call, case.expected[BANNED])]
    results = [_fail(f"forbidden call: {_short(call)}") for call in forbidden]
    return all_of(results or [Result(Outcome.PASS, "no banned tool was called")])


@dataclass(frozen=True)
class CallRules:
    """Saved runs hold its repr, to tell whether two were checked alike."""

    match: str = "contains"
    ignored: tuple[str, ...] = ()
    error: str | None = None

    @classmethod
    def of(cls, options: Options) -> "CallRules":
        ignored = options.get("ignore_tool") or ()
        globs = (ignored,) if isinstance(ignored, str) else tuple(ignored)
        match, error = (
            options.get("tool_match") or "contains",
            options.get("tool_error"),
        )
        if match not in _DEMANDS:
            raise EvalError(
                f"--tool-match is {match!r}. Give contains, same or ordered."
            )
        try:
            re.compile(error or "")
        except re.error as bad:
            raise EvalError(f"--tool-error is no regular expression: {bad}.") from None
        return cls(match, globs, error)

    @property
    def demand(self) -> str:
        aside = [*self.ignored, "calls that failed"] if self.error else self.ignored
        return _DEMANDS[self.match] + (
            f" (leaving out {', '.join(aside)})" if aside else ""
        )

    def counted(self, calls: list[Call]) -> list[Call]:
        """Only --tool-error can excuse a failed call from being one too many."""
        kept = (call for call in calls if not _is_among(call, self.ignored))
        return [call for call in kept if not (self.error and self._has_failed(call))]

    def _has_failed(self, call: Call) -> bool:
        if call.result is None or call.is_flagged:
            return call.is_flagged
        if self.error:
            return bool(re.search(self.error, call.result))
        text = call.result.lstrip()
        value = parsed(text) if text[:1] in '{"' and "rror" in text else text
        if isinstance(value, dict):
            return bool(value.get("error"))
        return str(value)[:5].lower() == "error"

    def run(self, case: Case) -> Result | None:
        if case.calls is None:
            return Result(Outcome.ERROR, _NO_TRACE)
        expected, counted = (
            self.counted(case.expected[EXPECTED]),
            self.counted(case.calls),
        )
        if self.match == "contains" and counted and not expected:
            return None  # Any calls would do, so this is no check of them.
        spare, results = self._matched(expected, counted, case.calls)
        if self.match != "contains":
            results += [_fail(f"extra call: {_short(call)}") for call in spare]
        if self.match == "ordered" and not results:
            for n, (call, wanted) in enumerate(zip(counted, expected, strict=True), 1):
                if not fits(call, wanted):
                    why = f"call {n} is {_short(call)}, not {_short(wanted)}"
                    return _fail(f"wrong order: {why}")
        return all_of(results or [Result(Outcome.PASS, "the calls are as expected")])

    def _matched(
        self, expected: list[Call], counted: list[Call], made: list[Call]
    ) -> tuple[list[Call], list[Result]]:
        """The calls that are left over, and a fault for each that was not made."""
        spare, missing = list(counted), []
        # Those with arguments choose first, as a bare name will take any call.
        for wanted in sorted(expected, key=lambda call: call.arguments is None):
            good = (c for c in spare if fits(c, wanted) and not self._has_failed(c))
            if found := next(good, None):
                spare = [call for call in spare if call is not found]
            else:
                missing.append(wanted)
        results = []
        for wanted in missing:
            failed = [c for c in made if self._has_failed(c) and fits(c, wanted)]
            alike = [c for c in spare if c.name == wanted.name and c not in failed]
            near = min(alike, key=lambda c: len(_faults(c, wanted)), default=None)
            if near:
                outcome = Outcome.ERROR if near.arguments is None else Outcome.FAIL
                why = ", ".join(_faults(near, wanted)[:3])
                results.append(Result(outcome, f"different call: {near.name}: {why}"))
            elif failed:
                near = failed[0]
                results.append(_fail(f"failed call: {near.with_result()}"))
            else:
                results.append(_fail(f"missing call: {_short(wanted)}"))
            spare = [call for call in spare if call is not near]
        return spare, results


def fits(call: Call, wanted: Call) -> bool:
    return call.name == wanted.name and not _faults(call, wanted)


def _is_among(call: Call, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(call.name, glob) for glob in globs)


def _faults(call: Call, wanted: Call) -> list[str]:
    given, expected = call.parsed_arguments, wanted.parsed_arguments
    if isinstance(given, str):
        return [f"its arguments are not JSON: {shorten(given, 60)}"]
    if given is None and expected:
        return ["the trace does not hold its arguments"]
    return [] if expected is None else differences(given or {}, expected)


def _short(call: Call) -> str:
    return call.name if call.arguments is None else shorten(str(call), 100)
