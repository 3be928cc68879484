"""Put what a system returned into its case, as if that had been saved in the row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from evals_lie.case import Case, Reply
from evals_lie.errors import CaseError
from evals_lie.read.answers import (
    answer_and_context,
    further_choices,
    set_answer,
    set_context,
)
from evals_lie.read.chats import Chat, joined, read_chat, read_reply
from evals_lie.read.shapes import is_chat, message_in, unpacked
from evals_lie.trace import Step, Trace, split_chat
from evals_lie.values import as_text


def chat_so_far(case: Case) -> list[Any]:
    """What a fresh reply follows on from, in the shape in which the row has it."""
    asked = case.trace.asked if case.trace else []
    return asked or [{"role": "user", "content": case.question}]


def unanswered(case: Case) -> Case:
    """The case as a system finds it: up to its last question, with no old output."""
    blank = replace(case, answer="", text="", raw_answer="", error="", calls=None)
    blank.seconds = blank.cost = None
    if not (case.trace or "tool_calls" in case.columns):
        return blank
    chat = read_chat(chat_so_far(case))
    blank.question = as_text(chat.steps[-1].text)
    trace = Trace([*chat.steps, Step("assistant")], len(chat.steps))
    return blank.with_trace(trace, None, chat.written)


def answered(case: Case, reply: Reply) -> Case:
    """For a case that is `unanswered`."""
    case, shows_calls = with_answer(case, reply), messages_in(reply) is not None
    if not (shows_calls or case.trace):
        return case
    prompt, added = read_chat(chat_so_far(case)), added_by(reply, case)
    trace, calls = joined(prompt, added, shows_calls, is_prompt=True)
    trace.doubt = further_choices(reply.answer)
    earlier = [] if trace.steps is added.steps else prompt.written
    return case.with_trace(trace, calls, list(map(unpacked, earlier + added.written)))


def with_answer(case: Case, reply: Reply) -> Case:
    case = replace(case, cost=reply.cost)
    set_answer(case, reply.messages if reply.answer is None else reply.answer)
    if reply.answer is None and reply.messages is None:
        case.error = "the system returned None, and not an answer"
    if reply.context is not None:
        set_context(case, list(reply.context))
    return case


def messages_in(reply: Reply) -> Any:
    if reply.messages is None and is_chat(reply.answer):
        return reply.answer
    return reply.messages


def added_by(reply: Reply, case: Case) -> Chat:
    """The reply as messages. `case` is `with_answer`."""
    words = case.raw_answer or case.text
    added = read_reply(messages_in(reply) or words)
    if words and not split_chat(added.steps)[2]:  # Its messages are only calls.
        ending = read_reply(words)
        return read_chat(added.written + ending.written)
    return added


def as_reply(returned: Any) -> Reply:
    """With its contexts and its messages in lists, to be read more than once."""
    reply = _parts_of(returned)
    return replace(
        reply,
        context=None if reply.context is None else _contexts(reply.context),
        messages=None if reply.messages is None else list(reply.messages),
    )


def _parts_of(returned: Any) -> Reply:
    if isinstance(returned, Reply):
        return returned
    if both := answer_and_context(returned):
        answer, contexts = both
        has_more = len(returned) > 2 and not is_chat(answer)  # Which a check may want.
        return Reply(returned if has_more else answer, contexts)
    match returned:
        case tuple((answer, contexts)) if not message_in(contexts):
            return Reply(answer, contexts)
        case tuple() if is_chat(returned) and all(map(message_in, returned)):
            return Reply(list(returned))
        case tuple():
            raise CaseError(
                "it returned a tuple that is neither (answer, contexts) nor messages; "
                "return one of those, or Reply(answer, context=...)"
            )
        case [str(), list()]:
            raise CaseError(
                "it returned a list that may be an answer and its contexts; return "
                "those as a tuple, or else the list as Reply(answer)"
            )
    return Reply(returned)


def _contexts(contexts: object) -> list[Any]:
    if isinstance(contexts, str):
        contexts = [contexts]
    if isinstance(contexts, Mapping | bytes) or not isinstance(contexts, Iterable):
        kind = type(contexts).__name__
        raise CaseError(f"it returned {kind}, not a list of contexts, after its answer")
    return list(contexts)
