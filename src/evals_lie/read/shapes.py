"""What a message holds, however its provider spells it: text, calls and results.

The spellings are those of OpenAI (Chat and Responses), Anthropic, Gemini, the Vercel
AI SDK and LangChain.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from evals_lie.errors import CaseError
from evals_lie.text import shorten
from evals_lie.trace import Call, as_written
from evals_lie.values import parsed

_ARGUMENTS = (
    "partial_json",  # Of a streamed call, whose `input` stays empty.
    "arguments", "args", "kwargs", "input", "input_parameters", "inputParameters",
    "parameters", "tool_input",
)  # fmt: skip
_NAMES = "name", "toolName", "tool_name", "tool", "function"
_IDS = "call_id", "toolCallId", "id"
# All that a record of a call may hold, apart from its arguments.
ABOUT_A_CALL = {*_NAMES, *_IDS, "type", "description", "reasoning", "output", "result"}
_LISTS_CALLS = re.compile(r"(?i)(invalid_)?(tool|function)s?_?(call|invocation)(s|ed)?")
_NO_CALL = re.compile(r"(?i)false|no|none|null|n/a|0")
_NO_NAME = re.compile(r"(?i)true|yes|\d+")  # As in "function_called": true.
_ROLES = {"ai": "assistant", "model": "assistant", "agent": "assistant"}
_ROLES |= {"human": "user", "function": "tool", "aimessagechunk": "assistant"}
_TYPES = {*_ROLES, "system", "tool"}  # LangChain gives a message's role as its type.
_KNOWN_ROLES = {"assistant", "user", "system", "developer", "tool"}
_OF_A_PART = {"tool_calls", "function_call", "functionCall", "toolInvocation"}
_OF_A_MESSAGE = {"content", "parts", "refusal", "audio", *_OF_A_PART}
_OF_AN_ITEM = {
    "lc",
    "data",
    "summary",
    "call_id",
    "arguments",
    "action",
    "server_label",
}
_OF_A_BLOCK = re.compile(r"(redacted_)?thinking|reasoning|refusal|\w*tool_use|tool-.+")
_ATTACHED = "images", "audio", "attachments", "experimental_attachments"
_TEXT_BLOCKS = ("text", "output_text", "input_text")
_RESULT = re.compile(r"(tool[-_]result|^tool-error|_call_output)$")
_CALL = re.compile(r"(tool_use|_call|dynamic-tool)$|^tool-")
_UNREAD = re.compile(
    "think|reason|image|audio|video|file|document|source|tool|function|^data|^mcp"
)
# How a message looks once it has been saved in a CSV cell.
_SAVED_AS_TEXT = re.compile(
    r"""(?s)\[?\s*\{(?=.*["'](content|text|tool_calls)["']\s*:).*["']"""
    r"""(role["']\s*:\s*["'](assistant|user|system)|type["']\s*:\s*["']text)["']"""
)


class ToolResult(NamedTuple):
    id: str
    name: str
    text: str
    is_flagged: bool


class Words(NamedTuple):
    text: str
    is_cited: bool = False


class Unread(NamedTuple):
    kind: str


Piece = Words | Call | ToolResult | Unread
_APPROVAL = Unread("approval")


def unpacked(value: Any) -> Any:
    if isinstance(value, str):
        is_saved = value[:1] in "[{" and _SAVED_AS_TEXT.match(value)
        return parsed(value) if is_saved else value
    if hasattr(value, "model_dump"):  # The message classes of SDKs.
        return value.model_dump()
    return list(value) if isinstance(value, tuple) else value


def message_in(item: Any) -> dict[str, Any] | None:
    """The item with one of our roles, or None if it is no message."""
    match unpacked(item):
        case {"lc": _, "id": [*_, str(name)], "kwargs": dict(message)}:
            role = name.partition("Message")[0]  # LangChain's dumpd.
        case {"role": role} as message if role:
            pass
        case {"type": str(role), "content": _} as message if role.lower() in _TYPES:
            pass
        case {"type": str(role), "data": dict(message)} if role.lower() in _TYPES:
            pass
        case {"type": "reasoning", "summary": _} as block:
            return {"role": "assistant", "content": [block]}
        case {"type": str(kind)} as block if re.search("_call(_output)?$|^mcp_", kind):
            return {"role": "assistant", "content": [block]}  # An item of Responses.
        case _:
            return None
    role = str(role).lower()
    return {**message, "role": _ROLES.get(role, role)}


def is_speech(item: Any) -> bool:
    """Whether it is surely a message or a part of one, and not data that looks so."""
    item = unpacked(item)
    if not isinstance(item, dict):
        return False
    if message := message_in(item):
        if "role" not in item and "content" not in item:  # LangChain, or Responses.
            return not item.keys().isdisjoint(_OF_AN_ITEM)
        is_known = message["role"] in _KNOWN_ROLES
        return is_known and (
            len(item) == 1 or not item.keys().isdisjoint(_OF_A_MESSAGE)
        )
    if "content" in item and any(map(is_speech, _as_list(item["content"]))):
        return True
    kind = str(item.get("type", ""))
    if kind in _TEXT_BLOCKS:
        return "text" in item
    return bool(_OF_A_BLOCK.fullmatch(kind)) or not item.keys().isdisjoint(_OF_A_PART)


def pieces_of(message: Mapping[str, Any]) -> list[Piece]:
    """Raises CaseError if the assistant says something that is not text."""
    content = message.get("parts") or message.get("content") or message.get("refusal")
    if message["role"] == "tool":
        with suppress(CaseError):
            found = list(_pieces(content))
            if _APPROVAL in found or any(isinstance(p, ToolResult) for p in found):
                return found
        return list(_result(message))
    try:
        found = list(_pieces(content))
    except CaseError:
        if message["role"] == "assistant":
            raise
        found = [Words(as_written(content))]
    found += [Unread("attachment") for key in _ATTACHED if message.get(key)]
    # LangChain keeps a call in up to three places.
    seen = {piece.id for piece in found if isinstance(piece, Call) and piece.id}
    listed = _calls_listed_in(message)
    if not listed and isinstance(extra := message.get("additional_kwargs"), dict):
        listed = _calls_listed_in(extra)
    return found + [p for p in listed if isinstance(p, Unread) or p.id not in seen]


def _calls_listed_in(record: Mapping[str, Any]) -> list[Call | Unread]:
    keys = [key for key in record if _LISTS_CALLS.fullmatch(str(key))]
    calls = (call for key in keys for call in _as_list(record[key]))
    return [
        Unread("unnamed call") if _NO_NAME.fullmatch(str(call)) else call_in(call)
        for call in calls
        if not _NO_CALL.fullmatch(str(call))
    ]


def flattened(call: dict[str, Any]) -> dict[str, Any]:
    """OpenAI keeps the name and the arguments a level down."""
    inner = call.get("function") or call.get("custom")
    return call | (inner if isinstance(inner, dict) else {"function": inner})


def call_in(item: Any) -> Call:
    """From a name, or from any provider's record of a call."""
    item = item if isinstance(item, str) else unpacked(item)
    if not isinstance(item, dict):
        return Call(as_written(item))
    call = flattened(item)
    kind = re.sub("^tool-(.*)|_call$", r"\1", str(call.get("type", "")))
    arguments = _first(call, *_ARGUMENTS)
    denial = "the call was denied" if call.get("state") == "output-denied" else ""
    error = call.get("errorText") or call.get("error") or denial
    result = error or _first(call, "result", "output")
    return Call(
        str(_first(call, *_NAMES) or kind),
        {"input": arguments} if kind.startswith("custom") else arguments,  # Free text.
        str(_first(call, *_IDS) or ""),
        None if result is None else as_written(result),
        bool(error),
    )


def _pieces(content: Any) -> Iterator[Piece]:
    match content if isinstance(content, str) else unpacked(content):
        case None | {"type": "step-start"}:
            return
        case str(text) | {"type": "refusal", "refusal": str(text)}:
            yield Words(text)
        case list(blocks):
            for block in blocks:
                yield from _pieces(block)
        case {"text": str(text)} as block if block.get("type", "text") in _TEXT_BLOCKS:
            is_cited = bool(block.get("citations"))
            yield Unread("reasoning") if block.get("thought") else Words(text, is_cited)
            yield from _calls_listed_in(block)
        case {"type": "tool-approval-request" | "tool-approval-response"}:
            yield _APPROVAL
        case {"toolInvocation": call} | {"functionCall": call}:
            yield call_in(call)
        case {"functionResponse": dict(block)}:
            yield from _result(block)
        case {"type": str(kind)} as block if _RESULT.search(kind):
            yield from _result(block)
        case {"type": str(kind)} as block if _CALL.search(kind):
            yield call_in(block)
        case {"type": str(kind)} if found := _UNREAD.search(kind):
            yield Unread(re.sub("think|reason", "reasoning", found[0]))
        case _:
            shown = shorten(str(content), 120)
            raise CaseError(
                f"the answer is not text or a chat message: {shown}; "
                "if the text is inside it, give --column answer=PATH"
            )


def _result(block: Mapping[str, Any]) -> Iterator[Piece]:
    error = block.get("error")
    output = _first(block, "output", "result", "response")
    value = block.get("content") or error or output
    is_flagged = block.get("is_error") or block.get("isError") or error
    match value:
        case {"type": "execution-denied"}:
            is_flagged = True
        case {"type": str(kind), "value": inner} if len(value) == 2:  # Vercel's.
            value, is_flagged = inner, kind.startswith("error")
    match value:
        case [{"type": "text" | "input_text" | "image" | "image_url"}, *_]:
            with suppress(CaseError):
                found = list(_pieces(value))
                yield from (piece for piece in found if isinstance(piece, Unread))
                value = "\n\n".join(p.text for p in found if isinstance(p, Words))
    ids = ("tool_call_id", "tool_use_id", "call_id", "toolCallId")
    yield ToolResult(
        str(_first(block, *ids) or ""),
        str(_first(block, "name", "toolName") or ""),
        as_written(value),
        bool(is_flagged) or block.get("status") == "error",
    )


def _as_list(value: Any) -> list[Any]:
    value = parsed(value) if isinstance(value, str) else value
    return [*value] if isinstance(value, list | tuple) else [value] if value else []


def _first(record: Mapping[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)
