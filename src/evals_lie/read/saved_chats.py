"""A row may hold a chat in its messages, its question or its answer, or in each."""

from typing import Any

from evals_lie.case import Case
from evals_lie.read.answers import further_choices
from evals_lie.read.chats import Chat, joined, read_chat, read_reply, require_an_answer
from evals_lie.read.shapes import is_chat, require_whole, unwrapped
from evals_lie.text import without_reasoning
from evals_lie.trace import (
    Call,
    Step,
    Trace,
    after_the_question,
    calls_in,
    split_chat,
    transcript,
)
from evals_lie.values import as_text


def set_chat(case: Case, cells: dict[str, Any], lacks: set[str]) -> set[str]:
    """A chat gives the trace, and the question and answer that the row `lacks`.

    It returns the kinds of block that were not read, such as "image".
    """
    written, answer = cells.get("messages"), cells.get("answer")
    if isinstance(written, str):
        require_whole(written)
    chat = read_chat(unwrapped(written))
    asked = cells.get("question")
    prompt = read_chat(unwrapped(asked)) if is_chat(asked) else Chat()
    given, shows_calls = chat if chat.steps else prompt, is_chat(answer)
    if not (given.steps or shows_calls):
        return set()
    reply = read_reply(answer if shows_calls else as_text(answer))
    unread = given.unread | reply.unread
    calls: list[Call] | None
    if chat.steps and ("answer" in lacks or _has_said(chat, reply)):
        shown = chat.steps
        trace, calls = Trace(shown, open_end=chat.open_end), calls_in(shown)
    else:
        lead = given if given.steps else Chat([Step("user", case.question)])
        trace, calls = joined(lead, reply, shows_calls, is_prompt=given is prompt)
        if "question" not in lacks and _is_history(chat, case.question, reply):
            trace.start = len(chat.steps)
            calls = calls_in(reply.steps) if shows_calls else None
        # The judge's prompt is a recording's key: it gains turns only to show calls.
        shown, last = lead.steps, lead.steps[-1]
        if calls_in(reply.steps) or any(step.is_a_part for step in reply.steps):
            shown = trace.steps
        elif given is prompt or last.role != "assistant" or last.calls:
            shown = [*shown, Step("assistant")]
    before, last_question, said = split_chat(shown)
    if chat.steps and "answer" in lacks:
        require_an_answer(chat.steps)
        cells["answer"] = said or written
    question = case.question
    if given.steps and ("question" in lacks or prompt.steps):
        case.question, question = as_text(last_question), ""
    if len(before) > 1:
        own = "" if given.steps else case.conversation
        case.conversation = as_text(f"{own}\n{transcript(before)}")
    trace.asked = _up_to_the_question(given, question)
    case.trace, case.calls = trace, calls
    trace.doubt = further_choices(written) or further_choices(answer)
    return unread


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
