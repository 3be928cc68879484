"""From a cell, or from what a system returned, to a case's answer and its calls."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from evals_lie.case import Case
from evals_lie.errors import CaseError
from evals_lie.read.chats import read_chat, read_reply, require_an_answer
from evals_lie.read.columns import column_key
from evals_lie.read.shapes import is_chat, require_whole, unpacked, unwrapped
from evals_lie.read.shapes.pieces import call_in
from evals_lie.text import shorten, without_reasoning
from evals_lie.trace import after_the_question, calls_in, split_chat
from evals_lie.values import (
    as_json,
    as_text,
    parsed,
    passage_names,
    passage_text,
    plain,
)

_ANSWER_KEYS = {"answer", "finalanswer", "reply", "result", "text", "content"}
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
    case.is_beside_context = answer_and_context(value) is not None


def answer_and_context(value: Any) -> tuple[Any, Any] | None:
    """Of an object that has both, as a RAG system gives them."""
    if not isinstance(value, Mapping):
        return None
    keyed = {column_key(str(name)): item for name, item in value.items()}
    if {"answer", "context"} <= keyed.keys():
        return keyed["answer"], keyed["context"]
    return None


def _words_of(value: Any) -> str:
    # As a float, 1.50 would lose its spelling.
    data: Any = str(value) if isinstance(value, Decimal) else plain(value)
    has_failed = isinstance(data, dict) and data.get("error")
    if has_failed and (len(data) == 1 or data.keys() & _OF_A_RESPONSE):
        raise CaseError(f"the answer is an error: {shorten(as_text(data), 200)}")
    if is_chat(value):
        steps = read_reply(value).steps
        require_an_answer(steps)
        if not any(step.role == "assistant" for step in steps):
            raise CaseError("the chat has no assistant turn, so there is no answer")
        return split_chat(steps)[2]
    if both := answer_and_context(value):
        return _words_of(both[0])
    match data:
        case None | str():
            require_whole(data or "")
            return data or ""
        case {"content": str(text)} | {"text": str(text)} if text:
            return text
        case {"content": ""} | {"text": ""}:
            return ""
        case [str(), *_] if all(isinstance(item, str) for item in data):
            return "\n\n".join(data)
        case dict() | list() | int() | float():
            return as_json(data)
    raise CaseError(f"the answer is a {type(value).__name__}, and not text or JSON")


def answer_fields(text: str) -> dict[str, str]:
    """Of a JSON object that holds an answer beside other things, such as sources."""
    whole = parsed(text) if text[:1] == "{" else None
    if not isinstance(whole, dict) or len(whole) < 2:
        return {}
    named = (key for key in whole if column_key(str(key)) in _ANSWER_KEYS)
    return {key: as_text(whole[key]) for key in named}


def further_choices(response: Any) -> str:
    """A doubt, if a provider's response has several answers. We grade the first."""
    response = unpacked(response)
    for key, body in (("choices", "message"), ("candidates", "content")):
        choices = response.get(key) if isinstance(response, dict) else None
        if not (isinstance(choices, list) and all(type(c) is dict for c in choices)):
            continue
        if any(choice.get(body) != choices[0].get(body) for choice in choices):
            return (
                f"the response has {len(choices)} {key}, and only the first was "
                f"checked; choose one, as in --column answer=NAME.{key}[0].{body}"
            )
    return ""


def set_context(case: Case, passages: list[Any]) -> None:
    case.context = tuple(filter(None, map(passage_text, passages)))
    names = tuple(map(passage_names, passages))
    case.sources = names if any(names) else ()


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
