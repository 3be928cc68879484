"""What a message holds, in the spellings that most providers share."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from evals_lie.text import shorten
from evals_lie.trace import Call, as_written
from evals_lie.values import parsed, plain

Record = dict[str, Any]

_ARGUMENTS = (
    "partial_json",  # Of a streamed call, whose `input` stays empty.
    "arguments", "args", "kwargs", "input", "input_parameters", "inputParameters",
    "parameters", "tool_input",
)  # fmt: skip
_NAMES = "name", "toolName", "tool_name", "tool", "function"
_IDS = "call_id", "toolCallId", "toolUseId", "tool_call_id", "id"
_RESULTS = "result", "output", "outputs", "results"
_RESULT_IDS = "tool_call_id", "tool_use_id", "toolUseId", "call_id", "toolCallId"
_NO_ARGUMENTS = {
    *_NAMES, *_IDS, *_RESULTS, "custom", "type", "index", "status", "state", "error",
    "errorText",
}  # fmt: skip
_REMARKS = {"description", "reasoning"}  # DeepEval's, about a call.
_LISTS_CALLS = re.compile(r"(?i)(invalid_)?(tool|function)s?_?(call|invocation)(s|ed)?")
_NO_CALL = re.compile(r"(?i)false|no|none|null|n/a|0")
_NO_NAME = re.compile(r"(?i)true|yes|\d{1,9}")  # As in "function_called": true.


class Words(NamedTuple):
    text: str
    is_cited: bool = False
    role: str = ""  # If it is not that of its message.


class ToolResult(NamedTuple):
    id: str
    name: str
    content: Any  # Text, blocks, or any JSON value.
    is_flagged: bool


class Unread(NamedTuple):
    """Reasoning, which is never graded, or what is no text, such as an image."""

    kind: str


class Unknown(NamedTuple):
    """A part of a kind that we do not know. It is kept as it is."""

    value: Any


class Gap(NamedTuple):
    """The chat may have gone on from here."""


Piece = Words | Call | ToolResult | Unread | Unknown | Gap
REASONING, ATTACHMENT = Unread("reasoning"), Unread("attachment")
APPROVAL = Unread("approval")


def first(record: Mapping[str, Any], *names: str) -> Any:
    for name in names:
        if (value := record.get(name)) is not None:
            return value
    return None


def as_list(value: Any) -> list[Any]:
    value = parsed(value) if isinstance(value, str) else value
    return [*value] if isinstance(value, list | tuple) else [value] if value else []


def call_in(item: Any) -> Call:
    """From a name, or from any provider's record of a call."""
    item = plain(item)
    if not isinstance(item, dict):
        return Call(as_written(item))
    call, kind = _flattened(item), str(item.get("type", ""))
    arguments = first(call, *_ARGUMENTS)
    if arguments is None:
        arguments = stray_keys(item) or None
    elif kind.startswith("custom"):  # Such a tool takes free text.
        arguments = {"input": arguments}
    error = call.get("errorText") or call.get("error")
    result = error or first(call, *_RESULTS)
    if call.get("state") == "output-denied":
        error = result = error or "the call was denied"
    elif call.get("status") == "failed":
        error = result = result or "the call failed"
    return Call(
        str(first(call, *_NAMES) or re.sub("^tool-(.*)|_call$", r"\1", kind)),
        arguments,
        str(first(call, *_IDS) or ""),
        None if result is None else as_written(result),
        bool(error),
    )


def stray_keys(item: Record) -> Record:
    """If a call has no known key for its arguments, these stand for them."""
    call = _flattened(item)
    if first(call, *_ARGUMENTS) is not None:
        return {}
    rest = {k: v for k, v in call.items() if v is not None and k not in _NO_ARGUMENTS}
    return {} if first(call, *_NAMES) and rest.keys() <= _REMARKS else rest


def _flattened(call: Record) -> Record:
    """OpenAI keeps the name and the arguments a level down."""
    inner = call.get("function") or call.get("custom")
    return call | (inner if isinstance(inner, dict) else {"function": inner})


def calls_listed_in(record: Mapping[str, Any]) -> list[Call | Unknown]:
    found: list[Call | Unknown] = []
    for key in record:
        if key not in ("role", "content") and _LISTS_CALLS.fullmatch(str(key)):
            for call in as_list(record[key]):
                text = "" if isinstance(call, dict) else str(call)
                if _NO_NAME.fullmatch(text) and text != "0":
                    found.append(Unknown({key: call}))
                elif not _NO_CALL.fullmatch(text):
                    found.append(call_in(call))
    return found


def result_in(block: Mapping[str, Any], id: Any = None) -> ToolResult:
    error = block.get("error")
    content = block.get("content") or error
    has_failed = block.get("status") in ("error", "failed")
    return ToolResult(
        str(first(block, *_RESULT_IDS) or id or ""),
        str(first(block, "name", "toolName") or ""),
        content or first(block, "output", "result", "response"),
        bool(block.get("is_error") or block.get("isError") or error or has_failed),
    )


def kind_of_part(text: str) -> str:
    match parsed(text):
        case {"type": str(kind)} | {"part_kind": str(kind)}:
            return shorten(kind, 40)
    return "unknown part"


def calls_hinted_at(part: Any) -> list[str]:
    """The tools that an unknown part may have called. "" is one with no name."""
    if not isinstance(part, dict):
        return []
    for key, value in part.items():
        if _LISTS_CALLS.fullmatch(str(key)) and _NO_NAME.fullmatch(text := str(value)):
            return ["" for _ in range(min(int(text), 1000) if text.isdigit() else 1)]
    records = [part, *(inner for inner in part.values() if isinstance(inner, dict))]
    names = [first(record, *_NAMES) for record in records]
    names += [c.name for c in calls_listed_in(part) if isinstance(c, Call)]
    return [name for name in names if name and isinstance(name, str)]
