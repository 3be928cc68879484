"""OpenAI's Responses API, where a call or a result is an item beside the messages."""

import re
from typing import Any

from evals_lie.read.shapes.pieces import Piece, Record, Unread

_ITEM = re.compile(r"_call(_output)?$|^mcp_")
_BUILT_IN = re.compile(
    "(function|(custom_)?tool|(local_)?shell|apply_patch|computer|(web|file|tool)_search"
    "|code_interpreter|image_generation)_call(_output)?|mcp_.+"
)


def inside(response: Record) -> Any:
    output = response.get("output")
    return output if isinstance(output, list) else None


def message(item: Record) -> Record | None:
    kind = str(item.get("type"))
    if _ITEM.search(kind) or (kind == "reasoning" and "summary" in item):
        return {"role": "assistant", "content": [item]}
    return None


def part(block: Record) -> list[Piece] | None:
    return [Unread("tool list")] if block.get("type") == "mcp_list_tools" else None


def is_surely_a_part(item: Record) -> bool:
    """An extractor's {"type": "phone_call"} is not."""
    if item.get("type") == "reasoning":
        return isinstance(item.get("summary"), list)
    has_an_id = not item.keys().isdisjoint({"id", "call_id", "arguments", "args"})
    return has_an_id and bool(_BUILT_IN.fullmatch(str(item.get("type"))))
