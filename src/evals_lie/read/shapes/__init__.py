"""What a message holds, however its provider spells it: text, calls and results.

Each shape is one file here, with those of these functions that it needs. The first
three give None for what is not theirs.

    inside(response)          the message or messages in a whole response
    message(item)             the item with a `role`, and its `content` or `parts`
    part(block)               the pieces that one block holds
    is_surely_a_part(block)   whether it is one even with no chat around it
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.shapes import (
    bedrock,
    gemini,
    langchain,
    pydantic_ai,
    responses,
    telemetry,
    typed_blocks,
    vercel,
)
from evals_lie.read.shapes.pieces import (
    APPROVAL,
    ATTACHMENT,
    Gap,
    Piece,
    Record,
    ToolResult,
    Unknown,
    Unread,
    Words,
    as_list,
    calls_listed_in,
    result_in,
)
from evals_lie.trace import Call, as_written
from evals_lie.values import parsed, plain

# In order: the last has the loosest rules.
_SHAPES = (
    pydantic_ai, telemetry, bedrock, gemini, vercel, langchain, responses, typed_blocks,
)  # fmt: skip
_INSIDE, _MESSAGE, _PART, _IS_SURELY_A_PART = (
    [getattr(shape, name) for shape in _SHAPES if hasattr(shape, name)]
    for name in ("inside", "message", "part", "is_surely_a_part")
)

_ROLES = {"ai": "assistant", "model": "assistant", "agent": "assistant"}
_ROLES |= {"human": "user", "function": "tool", "aimessagechunk": "assistant"}
_KNOWN_ROLES = "assistant", "user", "tool", "system", "developer"
_CALLS = {"tool_calls", "function_call"}
_OF_A_MESSAGE = {"content", "parts", "refusal", "audio", *_CALLS}
_ATTACHED = "images", "audio", "attachments", "experimental_attachments"
_MAY_BE_SPEECH = re.compile(
    r"""["'.](role|type|parts|tool_calls|finish_?[rR]eason|prompt_?[fF]eedback)["']\s*:"""
)


def unpacked(value: Any) -> Any:
    """An SDK's object as a dict, and a chat that was saved as text as that chat."""
    if isinstance(value, str):
        if value[:1] not in ("[", "{") or not _MAY_BE_SPEECH.search(value):
            return value
        data = parsed(value)
        return data if not isinstance(data, str) and is_chat(data) else value
    if type(value) in (dict, list):
        return value
    if isinstance(value, bytes):  # As pydantic-ai's `all_messages_json` gives.
        chat = unpacked(value.decode(errors="replace"))
        return value if isinstance(chat, str) else chat
    return list(value) if isinstance(value, tuple) else plain(value)


def unwrapped(value: Any) -> Any:
    """The messages inside a provider's response, or inside a graph's state."""
    value = unpacked(value)
    if isinstance(value, dict) and not value.get("error") and not message_in(value):
        for inside in _INSIDE:
            if (inner := inside(value)) is not None:
                return inner
    return value


def is_chat(value: Any) -> bool:
    """Whether it is messages, a provider's response or blocks, and not text or data."""
    if isinstance(value, str) and value[:1] not in ("[", "{"):
        return False
    value = unwrapped(value)
    if isinstance(value, list):
        return any(map(_is_speech, value))
    # No provider sends {"type": "text", ...} with nothing around it. An extractor may.
    return _is_speech(value) and bool(
        message_in(value) or not typed_blocks.is_only_text(value)
    )


def require_whole(text: str) -> None:
    """A logger may cut a chat short. As text, its reasoning would count as words."""
    if text[:1] not in ("[", "{") or not _MAY_BE_SPEECH.search(text):
        return
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data" and _starts_a_chat(text[: error.pos]):
            raise CaseError("its JSON breaks off; save the whole response") from None
    except (ValueError, RecursionError):
        return


def _starts_a_chat(text: str) -> bool:
    from pydantic_core import from_json

    try:
        start = from_json(text, allow_partial=True)
    except (ValueError, TypeError):
        return False
    return is_chat(start) or unwrapped(start) is not start


def message_in(item: Any) -> Record | None:
    """The item with one of our roles, or None if it is no message."""
    item = unpacked(item)
    if not isinstance(item, dict):
        return None
    if item.get("role") in _KNOWN_ROLES:
        return item
    message = item if item.get("role") else _by_any(_MESSAGE, item)
    if message is None:
        return None
    role = str(message["role"]).lower()
    return {**message, "role": _ROLES.get(role, role)}


def _is_speech(item: Any) -> bool:
    """Whether it is surely a message or a part of one, and not data that looks so."""
    item = unpacked(item)
    if not isinstance(item, dict):
        return False
    if "role" in item or not responses.message(item):
        if message := message_in(item):
            has_a_body = not _OF_A_MESSAGE.isdisjoint(message)
            is_silence = item == {"role": "assistant"}
            return message["role"] in _KNOWN_ROLES and (has_a_body or is_silence)
        if "content" in item and any(map(_is_speech, as_list(item["content"]))):
            return True
    return not _CALLS.isdisjoint(item) or any(test(item) for test in _IS_SURELY_A_PART)


def pieces_of(message: Record) -> list[Piece]:
    content = message.get("parts") or message.get("content") or message.get("refusal")
    if message["role"] == "tool":
        return list(_with_results_as_text(_in_a_tools(message, content)))
    found = list(_with_results_as_text(_pieces(content)))
    if message["role"] != "assistant" and found and _are_unknown(found):
        found = [Words(as_written(content))]  # A question may be any JSON value.
    if len(message) == 2 and content:
        return found
    found += [ATTACHMENT for key in _ATTACHED if message.get(key)]
    # LangChain keeps a call in up to three places.
    seen = {piece.id for piece in found if isinstance(piece, Call) and piece.id}
    listed = calls_listed_in(message)
    if not listed and isinstance(extra := message.get("additional_kwargs"), dict):
        listed = calls_listed_in(extra)
    return found + [p for p in listed if isinstance(p, Unknown) or p.id not in seen]


def _in_a_tools(message: Record, content: Any) -> list[Piece]:
    """It holds results, or else it is one."""
    if not isinstance(content, str):
        found = list(_pieces(content))
        holds_results = any(isinstance(piece, ToolResult | Gap) for piece in found)
        if holds_results or APPROVAL in found or _has_roles(found):
            return found
    return [result_in(message | {"content": content} if content else message)]


def _has_roles(pieces: list[Piece]) -> bool:
    return any(isinstance(piece, Words) and piece.role for piece in pieces)


def _are_unknown(pieces: list[Piece]) -> bool:
    return all(isinstance(piece, Unknown) for piece in pieces)


def _with_results_as_text(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A result in blocks of text and media becomes that text. Any other is JSON."""
    for piece in pieces:
        if not isinstance(piece, ToolResult) or isinstance(piece.content, str):
            yield piece
            continue
        text = as_written(piece.content)
        match piece.content:
            case [{"type": "text" | "input_text" | "image" | "image_url"}, *_]:
                found = list(_pieces(piece.content))
                if all(isinstance(inner, Words | Unread) for inner in found):
                    yield from (inner for inner in found if isinstance(inner, Unread))
                    text = "\n\n".join(p.text for p in found if isinstance(p, Words))
        yield piece._replace(content=text)


def _pieces(content: Any) -> Iterator[Piece]:
    content = content if isinstance(content, str) else unpacked(content)
    if isinstance(content, str):
        yield Words(content)
    elif isinstance(content, list):
        for block in content:
            yield from _pieces(block)
    elif isinstance(content, dict):
        # An SDK's dump has every field of a part, and all but one are null.
        block = {key: value for key, value in content.items() if value is not None}
        found = _by_any(_PART, block)
        yield from [Unknown(block)] if found is None else found
    elif content is not None:
        yield Unknown(content)


def _by_any(adapters: list[Any], record: Record) -> Any:
    for adapter in adapters:
        if (found := adapter(record)) is not None:
            return found
    return None
