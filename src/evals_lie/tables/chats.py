"""The text of a message or a chat, in OpenAI's shape and those close to it."""

import ast
import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from evals_lie.errors import CaseError
from evals_lie.text import shorten

_ROLES = {"ai": "assistant", "model": "assistant", "human": "user"}
_TEXT_BLOCKS = ("text", "output_text", "input_text")
_SILENT_BLOCKS = re.compile("think|reason|tool|function|image|audio|file")
# How a message looks once it has been saved in a CSV cell.
_SAVED_AS_TEXT = re.compile(
    r"""(?s)\[?\s*\{(?=.*["'](content|text|tool_calls)["']\s*:).*["']"""
    r"""(role["']\s*:\s*["'](assistant|user|system)|type["']\s*:\s*["']text)["']"""
)


class Turn(NamedTuple):
    role: str
    text: str
    calls: list[str]  # Each tool call, as name(arguments).


def final_text(value: Any) -> str:
    """What the assistant said last. Raises CaseError for what is no answer at all."""
    value = unpacked(value)
    if turns := turns_of(value):
        if not any(turn.role == "assistant" for turn in turns):
            raise CaseError("the chat has no assistant turn, so there is no answer")
        return split_chat(turns)[2]
    if isinstance(value, dict) and not value.get("error"):
        match value:
            case {"choices": [{"message": message}, *_]} | {"message": {} as message}:
                return final_text(message)
            case {"content": content}:
                return _text_of(content)
    return _text_of(value)


def turns_of(value: Any) -> list[Turn]:
    """Empty if `value` is neither a chat nor a message."""
    value = unpacked(value)
    if isinstance(value, str):
        return []
    messages = [unpacked(m) for m in (value if isinstance(value, list) else [value])]
    if not all(isinstance(message, dict) and _role(message) for message in messages):
        return []
    return [Turn(_role(m), _said(m), _calls(m)) for m in messages]


def split_chat(turns: list[Turn]) -> tuple[list[Turn], str, str]:
    """The turns that lead to the answer, the last question, and that answer."""
    roles = [turn.role for turn in turns]
    end = max((n for n, r in enumerate(roles) if r == "assistant"), default=len(roles))
    asked = max((n for n in range(end) if roles[n] == "user"), default=-1)
    said = [t.text for t in turns[asked + 1 : end + 1] if t.role == "assistant"]
    question = turns[asked].text if asked >= 0 else ""
    before = turns[:end] + [
        t._replace(text="") for t in turns[end : end + 1] if t.calls
    ]
    return before, question, next(filter(None, reversed(said)), "")


def transcript(turns: list[Turn]) -> str:
    lines = []
    for role, text, calls in turns:
        lines += [f"{role}: {text}"] * bool(text) + [f"{role} calls {c}" for c in calls]
    return "\n".join(lines)


def unpacked(value: Any) -> Any:
    if isinstance(value, str):
        if value[:1] in "[{" and _SAVED_AS_TEXT.match(value):
            for read in (json.loads, ast.literal_eval):
                with suppress(ValueError, SyntaxError, RecursionError, MemoryError):
                    return read(value)
        return value
    if hasattr(value, "model_dump"):  # The message classes of SDKs.
        return value.model_dump()
    return list(value) if isinstance(value, tuple) else value


def _role(message: dict[str, Any]) -> str:
    kind = message.get("type") if "content" in message else None
    known = kind in ("ai", "human", "system", "tool")  # LangChain's.
    role = str(message.get("role") or (kind if known else "")).lower()
    return _ROLES.get(role, role)


def _said(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("parts") or message.get("refusal")
    try:
        return _text_of(content)
    except CaseError:
        if _role(message) == "assistant":
            raise
        return json.dumps(content, ensure_ascii=False, default=str)  # A tool's result.


def _calls(message: dict[str, Any]) -> list[str]:
    calls = []
    for call in message.get("tool_calls") or []:
        match call:
            case {"function": {"name": name, "arguments": arguments}}:
                calls.append(f"{name}({arguments})")
            case _:
                calls.append(json.dumps(call, ensure_ascii=False, default=str))
    return calls


def _text_of(content: Any) -> str:
    match unpacked(content) if not isinstance(content, str) else content:
        case None:
            return ""
        case str(text):
            return text
        case list(blocks):
            return "\n\n".join(filter(None, map(_text_of, blocks)))
        case {"text": str(text)} as block if block.get("type", "text") in _TEXT_BLOCKS:
            return "" if block.get("thought") else text
        case {"type": str(kind)} if _SILENT_BLOCKS.search(kind):
            return ""
    raise CaseError(
        f"the answer is not text or a chat message: {shorten(str(content), 120)}; "
        "if the text is inside it, give --column answer=PATH"
    )
