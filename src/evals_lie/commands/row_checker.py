"""Check one row: get its answer, run the probes, and then ask the judge."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from evals_lie import _checks, calling
from evals_lie._checks import PHRASE_CHECK, Attempt, function_check, judge_check
from evals_lie._checks.calls import CallRules
from evals_lie.calling import raised, wrong_type
from evals_lie.commands.cases import Case
from evals_lie.errors import EvalError, log
from evals_lie.judge.choosing import choose_judge
from evals_lie.judge.own_function import _code_of
from evals_lie.judge.rubric import grade_row
from evals_lie.judge.seam import Judge, JudgeOptions
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.tables import Row, Table
from evals_lie.tables._agent_rows import (
    calls_of,
    chat_so_far,
    in_place_of_a_reply,
    last_question,
    with_reply,
)
from evals_lie.tables._traces import unanswered
from evals_lie.tables.chats import final_text
from evals_lie.tables.paths import plain
from evals_lie.text import shorten, without_reasoning
from evals_lie.threads import Done, Item

PHRASES = _checks.PHRASES
Check = Callable[[str], object]


def any_probes(rows: list[Row], *, _is_free: bool = False) -> bool:
    """Also finds a bad cell, before any paid call. A free run meets it by itself."""
    found, suspect = False, ""
    for row in rows:
        row.filled("question")
        banned = row.phrases("must_not_contain")
        if not (found and _is_free):
            found |= bool(row.phrases("must_contain") or banned)
        is_plain_text = banned == [row.text("must_not_contain")]
        if not suspect and is_plain_text and re.search(r"[;|]|, ", banned[0]):
            suspect = shorten(banned[0], 40)
    if suspect:
        log.warning(
            '"%s" is banned as one phrase; write several as ["a", "b"]', suspect
        )
    return found


@dataclass(frozen=True)
class RowChecker:
    system: Callable[[Any], object] | None
    checks: Sequence[Check]
    rubric: str | None
    llm: LLM
    repeats: int
    judge: Judge | None = None  # In place of `rubric`.
    _rules: CallRules | None = None  # If any row expects or bans a call.
    _is_agent: bool = False  # Then `system` gets the chat, and not the question.

    @property
    def _seconds(self) -> float:
        return self.llm.settings.number("LLM_TIMEOUT")

    @cached_property
    def _every_check(self) -> list[_checks.Check]:
        """The free ones first, as one that fails spares the judge a call."""
        found = [PHRASE_CHECK] + ([self._rules.as_check()] if self._rules else [])
        found += [function_check(one, self._seconds) for one in self.checks]
        if self.judge:
            found.append(judge_check(self.judge.grade))
        elif self.rubric:
            found.append(judge_check(partial(grade_row, self.llm, self.rubric)))
        return found

    def _demands(self, table: Table) -> list[str]:
        first = 0 if any(map(table.has, PHRASES)) else 1
        return [check.demand for check in self._every_check[first:]]

    @property
    def _identity(self) -> str:
        """Of the checks that are in neither the rows nor the judge."""
        names = sorted(
            getattr(f, "__name__", "") + f" {_code_of(f)}" for f in self.checks
        )
        is_usual = self._rules in (None, CallRules())
        return "; ".join(names if is_usual else [*names, repr(self._rules)])

    def _cautions(self, rows: list[Row]) -> list[str]:
        notes = self._rules.cautions(rows) if self._rules else []
        return notes + ([] if self.system else unanswered(rows))

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        if self.system or self.checks:
            return self.llm.workers.map(work, items)
        if self.judge:
            return self.judge.map(work, items)
        return [work(item) for item in items]  # Threads would only slow the probes.

    def repeated(self, row: Row) -> Case:
        if self.repeats == 1:
            return self.once(row, 0)
        tries = [self.once(row, repeat) for repeat in range(self.repeats)]
        passed = sum(case.outcome is Outcome.PASS for case in tries)
        order = (Outcome.FAIL, Outcome.ERROR, Outcome.PASS)
        worst = min(tries, key=lambda case: order.index(case.outcome))
        worst = replace(worst, _passes=passed)
        if not passed or worst.outcome is not Outcome.FAIL:
            return worst
        reason = f"flaky: passed {passed} of {self.repeats}; {worst.reason}"
        return replace(worst, reason=reason, flaky=True)

    def once(self, row: Row, repeat: int) -> Case:
        return self._tried(row, repeat)[1]

    def _tried(self, row: Row, repeat: int = 0) -> tuple[Row, Case]:
        """The row comes back with the system's trace in it, if there is one."""
        start, raw, answer = time.perf_counter(), "", ""
        name = "the agent" if self._is_agent else "the system"
        try:
            row, raw = self._ask(row, name) if self.system else (row, row.answer())
        except EvalError:
            raise
        except Exception as error:
            result = Result(Outcome.ERROR, str(raised(error, name)))
            row = with_reply(row, "") if self.system else row
        else:
            answer = without_reasoning(raw)
            result = self.verdict_on(row, answer, repeat)
        if not self.system and not isinstance(row.cells.get("answer", ""), str):
            raw = row.text("answer")
        return row, Case.of(
            row,
            answer,
            result,
            raw_answer="" if raw.strip() == answer else raw,
            seconds=time.perf_counter() - start,
            _calls=tuple(call.with_result() for call in calls_of(row) or ()),
        )

    def _ask(self, row: Row, name: str) -> tuple[Row, str]:
        assert self.system
        # A copy, as an agent's loop usually appends to the chat that it is given.
        given = plain(chat_so_far(row)) if self._is_agent else last_question(row)
        answer = calling.call(partial(self.system, given), name, self._seconds)
        if answer is None or isinstance(answer, int | float):
            raise wrong_type(answer, name, "messages" if self._is_agent else "text")
        return with_reply(row, answer), final_text(answer)

    def verdict_on(self, row: Row, answer: str, repeat: int) -> Result:
        # Or silence would pass every must_not_contain.
        if not answer and not in_place_of_a_reply(row):
            return Result(Outcome.FAIL, "the answer is empty")
        results = _checks.run_checks(self._every_check, Attempt(row, answer, repeat))
        return _checks.together(results)


def eval_for(
    table: Table,
    llm: LLM,
    system: Callable[[str], object] | str | None,
    checks: Iterable[Check],
    rubric: str | Sequence[str] | None,
    own: JudgeOptions,
    repeats: int = 1,
    _agent: Callable[[Any], object] | str | None = None,
    _rules: CallRules | None = None,
) -> RowChecker:
    """The user's whole eval: their probes, their checks and their judge."""
    checks = list(checks)  # A generator would be spent on the first row.
    agent, rules = _agent, _rules or CallRules()
    if agent and system:
        raise EvalError("Give only one of --system and --agent.")
    has_calls = rules.applies_to(table.rows, has_answers=not (agent or system))
    has_judges = bool(checks or rubric is not None or own)
    is_free = not (has_judges or agent or system)
    if not (any_probes(table.rows, _is_free=is_free) or has_calls or has_judges):
        raise EvalError(
            f"No check applies to any row of {table.origin.name}. Fill a must_contain "
            "or must_not_contain column, or give --rubric, --judge-prompt or --judge. "
            "For an agent, fill expected_tool_calls or must_not_call."
        )
    asked, flag = (agent, "--agent") if agent else (system, "--system")
    ledger = table.origin._ledger
    if asked is not None:
        ledger.replaced |= {"answer", "label", "tool_calls"}
    if has_calls or agent:
        ledger.use("tool_calls", "messages")
    elif not (rubric or own or asked):  # Phrases alone say nothing of what was done.
        with_calls = sum(bool(r._trace and r._trace.calls) for r in table.rows)
        ledger.leave_out("block", "tool call", with_calls)
    ledger.idle(repeats=repeats > 1 and is_free)
    judge = choose_judge(llm, table, rubric, own)
    answers = None if asked is None else calling.load(asked, flag)
    in_force = rules if has_calls else None
    return RowChecker(answers, checks, None, llm, repeats, judge, in_force, bool(agent))
