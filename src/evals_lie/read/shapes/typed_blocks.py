"""Blocks with a `type`, as in OpenAI's Chat API and Anthropic's Messages API."""

import re
from typing import Any

from evals_lie.read.shapes.pieces import (
    REASONING,
    Piece,
    Record,
    Unread,
    Words,
    call_in,
    calls_listed_in,
    result_in,
)

_TEXT = "text", "output_text", "input_text"
_RESULT = re.compile(r"(tool_result|_call_output|_call_response)$")
_REASONING = re.compile(r"(redacted[-_])?(thinking|reasoning)([-_]\w+)?")
_MEDIA = re.compile(
    r"((in|out)put_)?(?P<kind>image|audio|video|file|document|source)"
    r"([-_](url|file|data|document))?"
)
_HAS_A_BODY = {"thinking", "data", "signature", "text", "refusal", "input"}


def inside(response: Record) -> Any:
    match response:
        case {"choices": [{"message": inner}, *_]} | {"message": {} as inner}:
            return inner
    return None


def part(block: Record) -> list[Piece] | None:
    kind, text = str(block.get("type", "text")), block.get("text")
    if kind in _TEXT and isinstance(text, str):
        return [Words(text, bool(block.get("citations"))), *calls_listed_in(block)]
    if kind == "refusal" and isinstance(block.get("refusal"), str):
        return [Words(block["refusal"])]
    if _RESULT.search(kind):
        return [result_in(block, block.get("id"))]
    if kind.endswith(("tool_use", "_call")):
        return [call_in(block)]
    if _REASONING.fullmatch(kind):
        return [REASONING]
    media = _MEDIA.fullmatch(kind)
    return [Unread(media["kind"])] if media else None


def is_only_text(block: Record) -> bool:
    return block.get("type") in _TEXT and not calls_listed_in(block)


def is_surely_a_part(block: Record) -> bool:
    kind = str(block.get("type"))
    if kind in _TEXT:
        return "text" in block
    is_known = kind == "refusal" or kind.endswith("tool_use")
    has_a_body = not _HAS_A_BODY.isdisjoint(block)
    return has_a_body and bool(is_known or _REASONING.fullmatch(kind))
