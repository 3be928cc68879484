"""Messages as spans hold them: OpenTelemetry's GenAI parts, and OpenInference's."""

from collections.abc import Mapping
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.shapes.pieces import ATTACHMENT, Gap, Piece, Record, Words

# The reader of spans puts these items in a chat, so that they are saved with it.
BROKEN_TRACE, END_OF_SPANS = "broken_trace", "end_of_spans"
NO_CONTENT = "its messages hold no text; switch on the tracer's capture of content"


def message(item: Record) -> Record | None:
    if item.get("type") in (BROKEN_TRACE, END_OF_SPANS):
        return {"role": "tool", "parts": [item]}
    if "message.role" in item:
        item = nested(item)
    match item:
        case {"message": {"role": str()} as fields} if len(item) == 1:
            return _from_openinference(fields)
    return None


def _from_openinference(fields: Record) -> Record:
    found = dict(fields)
    if contents := _each(found.pop("contents", None), "message_content"):
        words = found.get("content")
        is_apart = words and not any(block.get("text") == words for block in contents)
        found["content"] = [words, *contents] if is_apart else contents
    if calls := _each(found.get("tool_calls"), "tool_call"):
        found["tool_calls"] = calls
    if name := found.pop("function_call_name", None):
        arguments = found.pop("function_call_arguments_json", None)
        found["function_call"] = {"name": name, "arguments": arguments}
    return found


def _each(items: Any, key: str) -> list[Record]:
    records = items if isinstance(items, list) else []
    found = (nested(item) for item in records if isinstance(item, dict))
    return [item[key] if isinstance(item.get(key), dict) else item for item in found]


def nested(flat: Mapping[str, Any]) -> Any:
    """{"a.0.b": 1} as {"a": [{"b": 1}]}. A number that is skipped gives None."""
    top: Record = {}
    for key, value in flat.items():
        *path, last = str(key).split(".", 20)
        inner = top
        for name in path:
            if not isinstance(inner.get(name), dict):
                inner[name] = {}
            inner = inner[name]
        inner[last] = value
    return _with_lists(top)


def _with_lists(record: Record) -> Any:
    found = {k: _with_lists(v) if type(v) is dict else v for k, v in record.items()}
    if not found or not all(str(key).isdecimal() for key in found):
        return found
    items = [found[key] for key in sorted(found, key=lambda key: (len(key), key))]
    return items if str(len(items) - 1) in found and "0" in found else [None, *items]


def part(block: Record) -> list[Piece] | None:
    kind = block.get("type")
    if block == {"type": "text"}:
        raise CaseError(NO_CONTENT)
    if kind == "text" and "text" not in block and isinstance(block.get("content"), str):
        return [Words(block["content"])]
    if kind == BROKEN_TRACE:
        raise CaseError(str(block.get("reason")))
    if kind == END_OF_SPANS:
        return [Gap()]
    return [ATTACHMENT] if kind in ("blob", "binary", "uri") else None
