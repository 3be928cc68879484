"""Ask the user's system or agent for a case's answer, turn by turn in a dialogue."""

import time
from collections.abc import Callable
from typing import Any

from evals_lie import calling, frameworks
from evals_lie.case import Case, Reply
from evals_lie.checks.parameters import OUTPUTS, Function
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM, tabs
from evals_lie.read.dialogues import TURNS, Dialogue
from evals_lie.read.replies import answered, as_reply, chat_so_far, unanswered
from evals_lie.read.shapes import is_chat
from evals_lie.read.table import Table


class System:
    """The user's function that gives the answers."""

    def __init__(
        self, given: Callable[..., object] | str, table: Table, llm: LLM, is_agent: bool
    ) -> None:
        self._is_agent = is_agent  # Then it gets the chat, and not the question.
        self._role = "the agent" if is_agent else "the system"
        self._table = table
        flag = "--agent" if is_agent else "--system"
        loaded = calling.load(given, flag, frameworks.as_function)
        self.function = Function(loaded, flag, table, llm, unknown=OUTPUTS)
        self.name = calling.name_of(getattr(loaded, "func", loaded))
        self.reads = set(self.function.reads)
        if scripted := [c for c in table.cases if c.trace and c.trace.script]:
            self.reads.add(TURNS)
            dialogues = [c for c in scripted if c.trace and c.trace.script[1:]]
            if dialogues and not is_agent:
                raise table.error(
                    dialogues[0],
                    f'it has several "{TURNS}", and --system gets only a question. '
                    "Give --agent, which gets the chat.",
                )

    def answer(self, case: Case) -> Case:
        if case.error and not case.question:
            return case
        turns = len(case.trace.script) if case.trace else 0
        case = unanswered(case)
        start = time.perf_counter()
        with tabs.opened() as tab:
            try:
                case = self._play(case, turns) if turns > 1 else self._one_turn(case)
            except CaseError as error:
                case.error = str(error)
        case.seconds = tab.own_time(time.perf_counter() - start)
        if case.cost is None:
            case.cost = tab.cost
        self._table.settle_the_end(case)
        return case

    def _one_turn(self, case: Case) -> Case:
        reply = self._ask(chat_so_far(case) if self._is_agent else case.question, case)
        try:
            return answered(case, reply)
        except CaseError as error:
            raise CaseError(f"{self._role} gave no answer: {error}") from None

    def _play(self, case: Case, turns: int) -> Case:
        dialogue = Dialogue(case, turns)
        for turn in range(1, turns + 1):
            try:
                dialogue.add(self._ask(dialogue.next_turn(), case))
            except CaseError as error:
                raise CaseError(f"in turn {turn} of {turns}, {error}") from None
        return dialogue.finished()

    def _ask(self, first: Any, case: Case) -> Reply:
        try:
            returned = self.function(first, case, self._role)
        except AssertionError as error:
            raise CaseError(f"{self._role} raised AssertionError: {error}") from None
        try:
            return as_reply(frameworks.as_reply(_joined(returned)))
        except CaseError as error:
            raise CaseError(f"{self._role} gave no answer: {error}") from None


def _joined(returned: Any) -> Any:
    if not isinstance(returned, calling.Stream):
        return returned
    if all(isinstance(piece, str | None) for piece in returned):
        return "".join(filter(None, returned))
    if is_chat(list(returned)):
        return list(returned)
    raise CaseError("it streamed pieces that are not text; yield the text of each")


def system_for(
    table: Table, llm: LLM, system: Any = None, agent: Any = None
) -> System | None:
    if system is not None and agent is not None:
        raise EvalError("Give only one of --system and --agent.")
    if system is None and agent is None:
        return None
    return System(agent if system is None else system, table, llm, system is None)
