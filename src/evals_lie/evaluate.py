"""Get each case's answer, and run the checks on it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from evals_lie.case import Case, Check
from evals_lie.errors import CaseError, EvalError, log
from evals_lie.llm import LLM, tabs
from evals_lie.outcome import Outcome, Result, all_of
from evals_lie.read.replies import unanswered
from evals_lie.run import Graded
from evals_lie.system import System
from evals_lie.text import shorten
from evals_lie.threads import Done, Item
from evals_lie.values import parsed

_EMPTY = Result(Outcome.FAIL, "the answer is empty")
_NO_CHECK = Result(Outcome.ERROR, "no check applies to this case")
_ANY_CALLS = Result(
    Outcome.ERROR,
    "it expects no call, and calls were made; to forbid them, give --tool-match same, "
    "with --ignore-tool for the harmless ones",
)
# As programs print a missing value.
_MISSING = {"", "nan", "none", "null", "<na>", "#n/a", "undefined", "[]", "{}", '""'}


@dataclass(frozen=True)
class Eval:
    checks: Sequence[Check]
    llm: LLM
    system: System | None = None
    repeats: int = 1
    floored: Collection[str] = ()  # Checks whose own rate decides the gate.
    tab: tabs.Tab = field(default_factory=tabs.Tab)  # All calls but the system's.

    def __post_init__(self) -> None:
        if not 1 <= self.repeats <= 100:
            raise EvalError(f"--repeats is {self.repeats}. Give 1 to 100.")

    @cached_property
    def _last_results(self) -> list[dict[str, Result]]:
        return [{}]

    @cached_property
    def judges(self) -> list[Check]:
        return [check for check in self.checks if check.judge]

    @property
    def judge(self) -> dict[str, str]:
        """Who judged, and by what. Sorted, as their order changes no verdict."""
        each = [check.judge for check in self.checks if check.judge]
        return {
            key: " + ".join(sorted({judge.get(key, "") for judge in each}))
            for one in each
            for key in one
        }

    @property
    def source(self) -> dict[str, str]:
        """Where replies came from: the judge's or, if it named `llm`, the system's."""
        if self.judges:
            return {key: self.judge[key] for key in ("source", "model")}
        if self.system and self.system.function.asks_llm:
            return {"source": self.llm.source, "model": self.llm.model("system")}
        return {}

    @property
    def reads(self) -> set[str]:
        """The columns that bear on the result."""
        read = {"question"}.union(*(check.reads for check in self.checks))
        if any("pass_at" in (check.judge or ()) for check in self.checks):
            read |= {"--pass-at", "--lower-is-better"}
        return read | (self.system.reads if self.system else set())

    @property
    def hands_over_the_row(self) -> bool:
        """A judge that is a function may read any column."""
        return any(check.waits for check in self.judges)

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        with tabs.opened(self.tab):
            return self._map(work, items)

    def _map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        if self.system or any(check.waits for check in self.checks):
            return self.llm.workers.map(work, items)
        if self.judges:
            return self.llm.map(work, items)
        return list(map(work, items))  # Threads would only slow these.

    def run(self, cases: Sequence[Case]) -> list[Graded]:
        strays = self.llm.calls_on_no_tab
        rows = self.map(self.once if self.repeats == 1 else self._repeated, cases)
        if self.llm.calls_on_no_tab > strays:  # So we know that each cost is too low.
            log.warning(
                "no cost is saved, as llm was called from threads that belong to no "
                "row. Start them with llm.map(function, items)"
            )
            self.tab.costs.append(None)
            for row in rows if self.system else ():
                row.case.cost = None
        return rows

    def as_asked(self, cases: Sequence[Case]) -> list[Case]:
        return list(map(unanswered, cases) if self.system else cases)

    def once(self, case: Case) -> Graded:
        return self.grade(self.system.answer(case) if self.system else case)

    def _repeated(self, case: Case) -> Graded:
        """A case passes only if every repeat does."""
        tries = [self.once(replace(case, repeat=n)) for n in range(self.repeats)]
        passes = sum(one.result.passed for one in tries)
        order = Outcome.FAIL, Outcome.ERROR, Outcome.PASS
        worst = min(tries, key=lambda one: order.index(one.outcome))
        results = {
            name: all_of([one.results[name] for one in tries if name in one.results])
            for name in dict.fromkeys(name for one in tries for name in one.results)
        }
        if flaky := bool(passes and worst.result.failed):
            reason = f"flaky: passed {passes} of {self.repeats}; {worst.reason}"
            worst = replace(worst, result=replace(worst.result, reason=reason))
        return replace(worst, results=results, passes=passes, flaky=flaky)

    def grade(self, case: Case) -> Graded:
        if case.error:
            return self._unchecked(case, Result(Outcome.ERROR, case.error))
        if self._is_silence(case):  # Or it would pass every ban.
            return self._unchecked(case, _EMPTY)
        results: dict[str, Result] = {}
        has_failed, is_vouched_for = False, False
        for check in self.checks:
            # No judge is paid for a case that a free check has failed.
            is_spared = check.judge and has_failed and check.name not in self.floored
            if is_spared or not check.applies_to(case):
                continue
            if (result := _result_of(check, case)) is not None:
                results[check.name] = result
                has_failed = has_failed or (result.failed and not check.judge)
                is_vouched_for = is_vouched_for or not check.is_a_ban
        if not results:
            expects_none = "expected_tool_calls" in case.expected
            return Graded(case, _ANY_CALLS if expects_none else _NO_CHECK, results)
        whole = self.together(results)
        if whole.passed and not is_vouched_for and _looks_missing(case):
            why = f'the answer, "{shorten(case.text, 40)}", looks like a missing one'
            return self._unchecked(case, Result(Outcome.ERROR, why))
        return Graded(case, whole, self._shared(results))

    def _shared(self, results: dict[str, Result]) -> dict[str, Result]:
        """Most rows end as the one before did, and one copy saves much memory."""
        for one in results.values():
            if one.prompt or one.raw or one.blamed or one.score is not None:
                return results  # Equal results may differ in these.
        if results != (last := self._last_results[0]):
            self._last_results[0] = last = results
        return last

    def _is_silence(self, case: Case) -> bool:
        if case.reply:
            return False
        needs = (check.needs_words for check in self.checks if check.applies_to(case))
        return isinstance(case.answer, str) or any(needs)

    def _unchecked(self, case: Case, why: Result) -> Graded:
        names = (check.name for check in self.checks if check.applies_to(case))
        return Graded(case, why, dict.fromkeys(names, why))

    def together(self, results: dict[str, Result]) -> Result:
        """The case's one verdict, with what its judges were asked and said."""
        if len(results) == 1:
            [only] = results.values()
            return only
        if not self.judges:
            return all_of(list(results.values()))
        judged = {c.name: results[c.name] for c in self.judges if c.name in results}
        if len(judged) > 1:
            results = results | {
                name: replace(result, reason=f"{shorten(name, 40)}: {result.reason}")
                for name, result in judged.items()
            }
        whole = all_of(list(results.values()))
        if not judged:
            return whole
        if len(judged) == 1:
            [only] = judged.values()
            return replace(whole, prompt=only.prompt, raw=only.raw, score=only.score)
        reason = "it meets every criterion" if whole.passed else whole.reason
        prompts = _ruled_off(result.prompt for result in judged.values())
        replies = _ruled_off(result.raw for result in judged.values())
        return replace(whole, reason=reason, prompt=prompts, raw=replies, score=None)


def _ruled_off(texts: Iterable[str]) -> str:
    return "\n\n---\n\n".join(texts)


def _result_of(check: Check, case: Case) -> Result | None:
    try:
        result = check.run(case)
        doubt = result is not None and case.trace and _doubt_of(result, check, case)
    except CaseError as error:
        return Result(Outcome.ERROR, str(error))
    if result is not None and doubt:
        return replace(result, outcome=Outcome.ERROR, reason=doubt)
    return result


def _doubt_of(result: Result, check: Check, case: Case) -> str:
    """Why another reading of the case's chat could give another result."""
    assert case.trace
    # A judge's function gets the whole chat, so it can see its end for itself.
    sees_it_all = (check.judge and check.waits) or "messages" in check.reads
    open_end = "" if sees_it_all else case.trace.open_end
    if not result.passed:
        return open_end if result.failed and not (case.text or check.is_a_ban) else ""
    for text in case.trace.unclear if check.is_a_ban else ():
        if_sent = replace(case, answer=text, text=text, raw_answer="", trace=None)
        if (other := check.run(if_sent)) is not None and other.failed:
            return (
                f"{other.reason}, in a part or role that we do not know: "
                f"{shorten(text, 80)}; make it the assistant's text, or leave it out"
            )
    return case.trace.doubt or open_end


def _looks_missing(case: Case) -> bool:
    """Such an answer says no banned phrase, but only because it says nothing."""
    text = case.text
    if text[:1] == "{" and "error" in text:
        value = parsed(text)
        return isinstance(value, dict) and bool(value.get("error"))
    if len(text) > 20 or (case.calls and not text):
        return False
    return "".join(filter(str.isprintable, text)).strip().lower() in _MISSING
