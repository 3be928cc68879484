"""Amazon Bedrock's Converse API, where a block's one key names its kind."""

from typing import Any

from evals_lie.read.shapes.pieces import (
    REASONING,
    Piece,
    Record,
    Unread,
    Words,
    call_in,
    result_in,
)
from evals_lie.trace import as_written


def inside(response: Record) -> Any:
    match response:
        case {"output": {"message": {} as message}}:
            return message
    return None


def part(block: Record) -> list[Piece] | None:
    if len(block) != 1:
        return None
    match block:
        case {"toolUse": dict(call)}:
            return [call_in(call)]
        case {"toolResult": {"content": list(blocks)} as result}:
            content = "\n\n".join(map(_shown, blocks))
            return [result_in(result)._replace(content=content)]
        case {"citationsContent": {"content": list(blocks)}}:
            return [Words(_shown(block), is_cited=True) for block in blocks]
        case {"guardContent": {"text": {"text": str(text)}}}:
            return [Words(text)]
        case {"reasoningContent": _}:
            return [REASONING]
        case {"cachePoint": _}:
            return []
    [kind] = block
    return [Unread(kind)] if _is_media(block) else None


def _is_media(block: Record) -> bool:
    kinds = (block.get(kind) for kind in ("image", "audio", "video", "document"))
    return any(isinstance(media, dict) and "source" in media for media in kinds)


def _shown(block: Any) -> str:
    match block:
        case {"text": value} | {"json": value}:
            return as_written(value)
        case dict() if _is_media(block):
            return f"({', '.join(block)})"
    return as_written(block)


def is_surely_a_part(block: Record) -> bool:
    return isinstance(block.get("toolUse"), dict)
