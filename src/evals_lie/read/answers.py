"""From a row's cells, or from what a system returned, to a case's answer and trace."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evals_lie.case import Case, Reply
from evals_lie.errors import CaseError
from evals_lie.read.chats import Chat, is_chat, joined, read_chat, read_reply, unwrapped
from evals_lie.read.columns import column_key
from evals_lie.read.shapes import call_in, message_in, unpacked
from evals_lie.text import shorten, without_reasoning
from evals_lie.trace import (
    Call,
    Step,
    Trace,
    after_the_question,
    calls_in,
    split_chat,
    transcript,
)
from evals_lie.values import (
    as_json,
    as_text,
    parsed,
    passage_names,
    passage_text,
    plain,
)

_OF_A_RESPONSE = {"choices", "content", "message", "messages", "output", "text"}


def set_answer(case: Case, value: Any) -> None:
    """On a case that is being built. What is no answer at all becomes its error."""
    try:
        is_text = isinstance(value, str) and value[:1] not in "[{"
        said = as_text(value if is_text else _words_of(value))
    except CaseError as error:
        case.error, said = str(error), ""
    case.answer = case.text = without_reasoning(said)
    case.raw_answer = "" if said == case.text else said
    if not (isinstance(value, str | None) or case.error or is_chat(value)):
        case.answer = value


def _words_of(value: Any) -> str:
    data = plain(value)
    has_failed = isinstance(data, dict) and data.get("error")
    if has_failed and (len(data) == 1 or data.keys() & _OF_A_RESPONSE):
        raise CaseError(f"the answer is an error: {shorten(as_text(data), 200)}")
    if is_chat(value):
        steps = read_reply(value).steps
        if not any(step.role == "assistant" for step in steps):
            raise CaseError("the chat has no assistant turn, so there is no answer")
        return split_chat(steps)[2]
    match data:
        case None | str():
            return data or ""
        case {"content": str(text)} | {"text": str(text)} if text:
            return text
        case [str(), *_] if all(isinstance(item, str) for item in data):
            return "\n\n".join(data)
        case dict() | list() | int() | float():
            return as_json(data)
    raise CaseError(f"the answer is a {type(value).__name__}, and not text or JSON")


def listed(value: Any) -> list[Any] | None:
    """A cell of calls or of tools' names, also as a spreadsheet would hold it."""
    if isinstance(value, str) and value.strip()[:1] in ("[", "{"):
        value = parsed(value.strip())
    elif isinstance(value, str) and re.fullmatch(r"(?!\d)[-\w.:/*\s,;|]*", value):
        value = re.findall(r"[^\s,;|]+", value) or None
    if not isinstance(value, list | tuple | dict | None):
        raise ValueError('is not a list. Write it as ["refund", "cancel"].')
    return None if value is None else [value] if isinstance(value, dict) else [*value]


def set_listed_calls(case: Case, cell: Any) -> None:
    with suppress(ValueError):  # Such as a count of them.
        if (items := listed(cell)) is not None:
            # Some loggers leave this column empty beside a chat that has them.
            steps = case.trace.steps if case.trace else []
            last_turn = calls_in(steps[after_the_question(steps) :])
            case.calls = list(map(call_in, items)) or last_turn


def set_calls(case: Case) -> None:
    """From the columns of a saved run."""
    if "messages" in case.columns:
        with suppress(CaseError):
            steps = read_chat(unwrapped(case.columns["messages"])).steps
            case.calls = calls_in(steps) if steps else None
    if "tool_calls" in case.columns:
        set_listed_calls(case, case.columns["tool_calls"])


def set_chat(case: Case, cells: dict[str, Any], lacks: set[str]) -> set[str]:
    """A chat gives the trace, and the question and answer that the row `lacks`.

    It returns the kinds of block that were not read, such as "image".
    """
    written, answer = cells.get("messages"), cells.get("answer")
    chat = read_chat(unwrapped(written))
    prompt = read_chat(unwrapped(cells.get("question")))
    given, shows_calls = chat if chat.steps else prompt, is_chat(answer)
    if isinstance(written, list) and not chat.steps and any(map(message_in, written)):
        odd = next((item for item in written if not message_in(item)), written)
        raise CaseError(f"this is no message that we know: {shorten(as_text(odd), 80)}")
    if not (given.steps or shows_calls):
        return set()
    reply = read_reply(answer if shows_calls else as_text(answer))
    unread = given.unread | reply.unread
    calls: list[Call] | None
    if chat.steps and ("answer" in lacks or _has_said(chat, reply)):
        shown = chat.steps
        trace, calls = Trace(shown), calls_in(shown)
        trace.is_unanswered = shown[-1].role == "user"
    else:
        lead = given if given.steps else Chat([Step("user", case.question)])
        trace, calls = joined(lead, reply, shows_calls, is_prompt=given is prompt)
        if "question" not in lacks and _is_history(chat, case.question, reply):
            trace.start = len(chat.steps)
            calls = calls_in(reply.steps) if shows_calls else None
        # The judge's prompt is a recording's key: it gains turns only to show calls.
        shown, last = lead.steps, lead.steps[-1]
        if calls_in(reply.steps):
            shown = trace.steps
        elif given is prompt or last.role != "assistant" or last.calls:
            shown = [*shown, Step("assistant")]
    before, last_question, said = split_chat(shown)
    ending = [step for step in chat.steps if step.role == "assistant"][-1:]
    if said and any(s.is_in_order for s in ending) and shown is chat.steps:
        # These results came after the answer, and were never part of that key.
        while before[-1].role == "tool":
            before.pop()
            unread.add("closing tool result")
    if chat.steps and "answer" in lacks:
        cells["answer"] = said or written
    question = case.question
    if given.steps and ("question" in lacks or prompt.steps):
        case.question, question = as_text(last_question), ""
    if len(before) > 1:
        own = "" if given.steps else case.conversation
        case.conversation = as_text(f"{own}\n{transcript(before)}")
    trace.asked = _up_to_the_question(given, question)
    case.trace, case.calls = trace, calls
    if any(map(_has_further_choices, (written, answer))):
        unread.add("further choice")
    return unread


def _has_further_choices(cell: Any) -> bool:
    """Of a provider's response, only the first is graded."""
    is_json = isinstance(cell, str) and "choices" in cell
    match parsed(cell) if is_json else unpacked(cell):
        case {"choices": [_, _, *_]}:
            return True
    return False


def _has_said(chat: Chat, reply: Chat) -> bool:
    """Whether the answer's column only repeats the chat's last reply."""
    said = [as_text(step.text) for step in chat.steps if step.role == "assistant"]
    texts = [as_text(step.text) for step in reply.steps]
    is_same = texts == said[-1:] or texts == list(map(without_reasoning, said[-1:]))
    return is_same and not calls_in(reply.steps)


def _is_history(chat: Chat, question: str, reply: Chat) -> bool:
    """Whether the chat was over before this question, and so made no call for it."""
    if after_the_question(reply.steps) or not (question and chat.steps and reply.steps):
        return False
    last, said = chat.steps[-1], reply.steps[-1].text
    is_over = last.role == "assistant" and not last.calls and said not in last.text
    return is_over and not any(question in as_text(step.text) for step in chat.steps)


def _up_to_the_question(chat: Chat, question: str) -> list[Any]:
    asked = [as_text(step.text) for step in chat.steps if step.role == "user"]
    if chat.steps and question and question not in asked:  # The chat is its history.
        return [*chat.written, {"role": "user", "content": question}]
    end = after_the_question(chat.steps)
    return chat.written[: chat.steps[end - 1].place + 1] if end else []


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


def answered(case: Case, returned: Any) -> Case:
    """An `unanswered` case, as it would be had this been saved in its row."""
    reply = _as_reply(returned)
    case = replace(case, cost=reply.cost)
    messages = None if reply.messages is None else list(reply.messages)
    if messages is None and is_chat(reply.answer):
        messages = reply.answer
    set_answer(case, messages if reply.answer is None else reply.answer)
    if reply.answer is None and messages is None:
        case.error = "the system returned None, and not an answer"
    if reply.context is not None:
        set_context(case, _contexts(reply.context))
    if messages is None and not case.trace:
        return case
    prompt = read_chat(chat_so_far(case))
    added = read_reply(messages or case.raw_answer or case.text)
    if messages and case.text and split_chat(added.steps)[2] == "":
        ending = read_reply(
            case.raw_answer or case.text
        )  # Its messages are only calls.
        added = Chat(added.steps + ending.steps, added.written + ending.written)
    trace, calls = joined(prompt, added, messages is not None, is_prompt=True)
    earlier = [] if trace.steps is added.steps else prompt.written
    return case.with_trace(trace, calls, list(map(unpacked, earlier + added.written)))


def _as_reply(returned: Any) -> Reply:
    if isinstance(returned, Reply):
        return returned
    if isinstance(returned, Mapping):
        keyed = {column_key(str(name)): value for name, value in returned.items()}
        if {"answer", "context"} <= keyed.keys():
            return Reply(keyed["answer"], keyed["context"])
    match returned:
        case tuple((answer, contexts)) if not message_in(contexts):
            return Reply(answer, contexts)
        case tuple():
            return Reply(list(returned))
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


def set_context(case: Case, passages: list[Any]) -> None:
    case.context = tuple(filter(None, map(passage_text, passages)))
    names = tuple(map(passage_names, passages))
    case.sources = names if any(names) else ()
