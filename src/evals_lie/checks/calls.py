"""The check of what an agent did: the calls that a row expects, and those it bans."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from evals_lie.case import Case, Check, Column
from evals_lie.differences import differences
from evals_lie.errors import EvalError
from evals_lie.llm import LLM
from evals_lie.options import AGENTS, Flag
from evals_lie.outcome import BlamedCall, Outcome, Result, all_of
from evals_lie.read.answers import listed
from evals_lie.read.shapes.pieces import call_in, calls_hinted_at, stray_keys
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
_ARGUMENTS = {"exact": "", "contains": ", with at least the expected arguments"}
# The second is how the OpenAI Agents SDK reports a tool that raised.
_FAILURES = "error", "an error occurred while"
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
    tool_args: Annotated[
        Literal["exact", "contains"] | None,
        Flag(AGENTS, "HOW", "exact (the default), or contains: others may vary."),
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
        stray = isinstance(item, dict) and stray_keys(item)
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
        identity = rules.identity
        checks.append(
            Check(EXPECTED, rules.demand, rules.run, reads, EXPECTED, identity)
        )
    if not checks and rules != CallRules():
        raise EvalError(
            "--tool-match, --tool-args, --ignore-tool and --tool-error need a column "
            "named expected_tool_calls. If it has another name, give "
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
    banned = case.expected[BANNED]
    made = calls_in(case.trace.own_steps) if case.trace else []
    made += case.calls or []
    forbidden = (f"forbidden call: {_short(c)}" for c in made if _is_banned(c, banned))
    if reasons := dict.fromkeys(forbidden):
        blamed = tuple(
            BlamedCall(number, "this tool is forbidden")
            for number, call in enumerate(case.calls or (), 1)
            if _is_banned(call, banned)
        )
        return _fail("; ".join(reasons), blamed=blamed)
    if case.calls is None:
        return Result(Outcome.ERROR, _NO_TRACE)
    for call in _hinted_at(case):
        if not call.name or _is_banned(call, banned):
            return _may_have_called(call)
    return Result(Outcome.PASS, "no banned tool was called")


def _hinted_at(case: Case) -> list[Call]:
    """Calls that an unknown part may stand for, and that are not seen elsewhere."""
    hinted, seen = [], case.calls or []
    for text in case.trace.unclear if case.trace else ():
        names = calls_hinted_at(parsed(text))
        if len(names) > len(seen) or "" not in names:
            hinted += [Call(name, text) for name in names]
    return [call for call in hinted if all(call.name != made.name for made in seen)]


def _may_have_called(call: Call) -> Result:
    return Result(
        Outcome.ERROR,
        f"this may be a call to {call.name or 'any tool'}: "
        f"{shorten(call.arguments, 80)}; save each call in tool_calls, with its name",
    )


@dataclass(frozen=True)
class CallRules:
    match: str = "contains"
    ignored: tuple[str, ...] = ()
    error: str | None = None
    arguments: str = field(default="exact", repr=False)

    @property
    def identity(self) -> str:
        """Saved runs hold it, to tell whether two were checked alike."""
        if self == CallRules():
            return ""
        more = "" if self.arguments == "exact" else f" --tool-args {self.arguments}"
        return repr(self) + more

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
        if (arguments := options.get("tool_args") or "exact") not in _ARGUMENTS:
            raise EvalError(f"--tool-args is {arguments!r}. Give exact or contains.")
        return cls(match, globs, error, arguments)

    @property
    def demand(self) -> str:
        aside = [*self.ignored, "calls that failed"] if self.error else self.ignored
        demand = _DEMANDS[self.match] + _ARGUMENTS[self.arguments]
        return f"{demand} (leaving out {', '.join(aside)})" if aside else demand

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
            return any(map(value.get, ("error", "is_error", "isError")))
        return str(value)[:30].lower().startswith(_FAILURES)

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
        for hint in self.counted(_hinted_at(case)):
            may_be_wanted = any(hint.name in ("", call.name) for call in expected)
            if may_be_wanted if results else self.match != "contains" and not spare:
                return _may_have_called(hint)
        if self.match != "contains":
            for call in spare:
                blamed = _blame(case.calls, call, "this call is not expected")
                results.append(_fail(f"extra call: {_short(call)}", blamed=blamed))
        if self.match == "ordered" and not results:
            for call, wanted in zip(counted, expected, strict=True):
                if not self.fits(call, wanted):
                    blamed = _blame(case.calls, call, "it is out of order", wanted)
                    why = f"is {_short(call)}, not {_short(wanted)}"
                    why = f"wrong order: call {blamed[0].number} {why}"
                    return _fail(why, blamed=blamed)
        return all_of(results or [Result(Outcome.PASS, "the calls are as expected")])

    def _matched(
        self, expected: list[Call], counted: list[Call], made: list[Call]
    ) -> tuple[list[Call], list[Result]]:
        """The calls that are left over, and a fault for each that was not made."""
        good = [call for call in counted if not self._has_failed(call)]
        # Those with arguments choose first, as a bare name will take any call.
        expected = sorted(expected, key=lambda call: call.arguments is None)
        taken = _pairs(
            [[n for n, c in enumerate(good) if self.fits(c, w)] for w in expected]
        )
        used, met = {id(good[n]) for n in taken}, set(taken.values())
        spare = [call for call in counted if id(call) not in used]
        missing = [wanted for n, wanted in enumerate(expected) if n not in met]
        results = []
        for wanted in missing:
            failed = [c for c in made if self._has_failed(c) and self.fits(c, wanted)]
            alike = [c for c in spare if c.name == wanted.name and c not in failed]
            near = min(alike, key=lambda c: len(self._faults(c, wanted)), default=None)
            if near:
                outcome = Outcome.ERROR if near.arguments is None else Outcome.FAIL
                faults = ", ".join(self._faults(near, wanted)[:3])
                why = f"different call: {near.name}: {faults}"
                blamed = _blame(made, near, "the arguments differ", wanted)
                results.append(Result(outcome, why, blamed=blamed))
            elif failed:
                near = failed[0]
                blamed = _blame(made, near, "this call came back as an error")
                why = f"failed call: {near.with_result()}"
                results.append(_fail(why, blamed=blamed))
            else:
                blamed = _blame(made, None, "this call was never made", wanted)
                results.append(_fail(f"missing call: {_short(wanted)}", blamed=blamed))
            spare = [call for call in spare if call is not near]
        return spare, results

    def fits(self, call: Call, wanted: Call) -> bool:
        return call.name == wanted.name and not self._faults(call, wanted)

    def _faults(self, call: Call, wanted: Call) -> list[str]:
        given, expected = call.parsed_arguments, wanted.parsed_arguments
        if isinstance(given, str):
            return [f"its arguments are not JSON: {shorten(given, 60)}"]
        if expected is None:
            return []
        if given is None and expected:
            return ["the trace does not hold its arguments"]
        if self.arguments == "contains" and isinstance(given, dict):
            given = {name: given[name] for name in given if name in expected}
        return list(differences(expected, given or {}))


def _blame(
    made: list[Call], call: Call | None, fault: str, wanted: Call | None = None
) -> tuple[BlamedCall]:
    number = next((n for n, one in enumerate(made, 1) if one is call), None)
    name, arguments = (wanted.name, wanted.parsed_arguments) if wanted else ("", None)
    return (BlamedCall(number, fault, name, arguments),)


def _pairs(options: list[list[int]]) -> dict[int, int]:
    """For each call, the expectation that it meets, so that as many as can be are met.

    One that finds its calls taken asks their holders to move to another.
    """
    holders: dict[int, int] = {}

    def settle(wanted: int, tried: set[int]) -> bool:
        for call in sorted(options[wanted], key=holders.__contains__):
            if call not in tried:
                tried.add(call)
                if call not in holders or settle(holders[call], tried):
                    holders[call] = wanted
                    return True
        return False

    for wanted in range(len(options)):
        settle(wanted, set())
    return holders


def _is_among(call: Call, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(call.name, glob) for glob in globs)


def _is_banned(call: Call, globs: Iterable[str]) -> bool:
    """In any letter case, as a ban that is misspelt would pass in silence."""
    return any(fnmatchcase(call.name.casefold(), glob.casefold()) for glob in globs)


def _short(call: Call) -> str:
    return call.name if call.arguments is None else shorten(str(call), 100)
