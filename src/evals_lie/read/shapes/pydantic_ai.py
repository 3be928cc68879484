"""pydantic-ai's requests and responses, whose parts have a `part_kind`."""

from typing import Any

from evals_lie.read.shapes.pieces import (
    ATTACHMENT,
    REASONING,
    Piece,
    Record,
    ToolResult,
    Unknown,
    Words,
)
from evals_lie.trace import Call, as_written

OUTPUT_TOOL = "final_result"  # The model gives a structured answer by calling it.


def message(item: Record) -> Record | None:
    match item:
        case {"kind": "response", "parts": [{"part_kind": _}, *_] as parts}:
            return {"role": "assistant", "parts": parts}
        case {"kind": "response", "parts": [], "usage": _}:
            return {"role": "assistant", "parts": []}
        case {"kind": "request", "parts": [{"part_kind": _}, *_] as parts}:
            rules = {"part_kind": "system-prompt", "content": item.get("instructions")}
            return {"role": "tool", "parts": [rules, *parts]}
    return None


def part(block: Record) -> list[Piece] | None:
    if (kind := block.get("part_kind")) is None:
        return None
    content, name = block.get("content"), str(block.get("tool_name") or "")
    id, outcome = str(block.get("tool_call_id") or ""), block.get("outcome", "success")
    is_the_answer = block.get("tool_kind") == "output" or name.startswith(OUTPUT_TOOL)
    match kind:
        case "text":
            return [Words(as_written(content))]
        case "user-prompt":
            return list(
                map(_asked, content if isinstance(content, list) else [content])
            )
        case "tool-call" if is_the_answer:
            return [Words(as_written(block.get("args")))]
        case "tool-call" | "builtin-tool-call":
            return [Call(name, block.get("args") or {}, id)]
        case "tool-return" if is_the_answer and outcome == "success":
            return []
        case "tool-return" | "builtin-tool-return":
            return [ToolResult(id, name, content, outcome != "success")]
        case "retry-prompt" if name:
            return [ToolResult(id, name, content, is_flagged=True)]
        case "system-prompt" | "retry-prompt" | "retry-feedback":
            return [Words(as_written(content), role="system")]
        case "thinking":
            return [REASONING]
        case "file":
            return [ATTACHMENT]
    return [Unknown(block)]


def _asked(item: Any) -> Piece:
    match item:
        case str(text) | {"kind": "text-content", "content": str(text)}:
            return Words(text, role="user")
    return ATTACHMENT
