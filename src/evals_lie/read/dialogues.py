"""A `turns` column scripts the user. The agent's replies make it a whole chat."""

from dataclasses import replace
from typing import Any

from evals_lie.case import Case, Reply
from evals_lie.errors import CaseError
from evals_lie.matching.lists import list_in
from evals_lie.read.answers import further_choices, set_context
from evals_lie.read.chats import end_of_copy, read_chat
from evals_lie.read.replies import added_by, chat_so_far, messages_in, with_answer
from evals_lie.read.shapes import is_chat, unpacked, unwrapped
from evals_lie.scores import score_in
from evals_lie.trace import Trace, after_the_question, calls_in
from evals_lie.values import as_text

TURNS = "turns"
_NO_LIST = 'is no list of texts. Write it as ["Hi.", "Refund A1."].'


def script_in(cell: Any) -> list[str]:
    """A list, a chat's user turns, or a turn on each line. ValueError has a remedy."""
    if is_chat(cell):
        steps = read_chat(unwrapped(cell)).steps
        return [as_text(step.text) for step in steps if step.role == "user"]
    try:
        items = list_in(cell)
    except ValueError:
        raise ValueError(_NO_LIST) from None
    if items is None:
        is_a_count = score_in(text := as_text(cell)) is not None
        return [] if is_a_count else [*filter(None, map(str.strip, text.split("\n")))]
    if any(isinstance(item, dict | list) or not as_text(item) for item in items):
        raise ValueError(_NO_LIST)
    return list(map(as_text, items))


def scripted(history: Any, script: list[str]) -> list[Any]:
    """The row's chat, and then each turn. An earlier play of the script is left out."""
    chat = read_chat(unwrapped(history))
    asked = [step for step in chat.steps if step.role == "user"][-len(script) :]
    was_played = [as_text(step.text) for step in asked] == script
    before = chat.written[: asked[0].place] if was_played else chat.written
    return [*before, *({"role": "user", "content": turn} for turn in script)]


class Dialogue:
    """The agent gets its own messages back just as it returned them."""

    def __init__(self, unanswered: Case, turns: int) -> None:
        asked = chat_so_far(unanswered)
        self._case = self._last = unanswered
        self._chat, self._waiting = asked[:-turns], asked[-turns:]
        self._history = len(self._chat)
        self._shows_calls, self._doubt = True, ""
        self._costs: list[float] = []
        self._passages: list[Any] = []

    def next_turn(self) -> list[Any]:
        self._chat = [*self._chat, self._waiting.pop(0)]
        return self._chat

    def add(self, reply: Reply) -> None:
        self._last = with_answer(self._case, reply)
        if self._last.error:
            raise CaseError(self._last.error)
        added, lead = added_by(reply, self._last), read_chat(self._chat).steps
        new = added.written
        if after_the_question(added.steps):  # It repeats the chat, or only the turn.
            start = end_of_copy(lead, added.steps)
            if start == len(added.steps):
                raise CaseError("the agent returned the chat, and added nothing")
            if start and added.steps[start - 1] == lead[-1]:
                start -= 1
            if added.steps[start].role == "user":  # Its own copy stands for ours.
                self._chat = self._chat[:-1]
            new = new[added.steps[start].place :]
        self._chat = [*self._chat, *new]
        self._shows_calls &= messages_in(reply) is not None
        self._doubt = self._doubt or further_choices(reply.answer)
        if reply.cost is not None:
            self._costs.append(reply.cost)
        if reply.context is not None:
            self._passages += reply.context

    def finished(self) -> Case:
        chat = read_chat(list(map(unpacked, self._chat)))
        start = sum(step.place < self._history for step in chat.steps)
        trace = Trace(chat.steps, start, open_end=chat.open_end, doubt=self._doubt)
        calls = calls_in(trace.own_steps) if self._shows_calls else None
        case = replace(self._last, cost=sum(self._costs) if self._costs else None)
        if self._passages:
            set_context(case, self._passages)
        return case.with_trace(trace, calls, chat.written)
