"""Gemini, as its REST API spells it (functionCall) and as its Python SDK does."""

from typing import Any

from evals_lie.read.shapes.pieces import (
    ATTACHMENT,
    REASONING,
    Piece,
    Record,
    call_in,
    first,
    result_in,
)

_HISTORY = "automatic_function_calling_history", "automaticFunctionCallingHistory"
_MEDIA = "inline_data", "inlineData", "file_data", "fileData"
_SILENCE = {"role": "model", "parts": []}  # As when the reply was blocked.


def inside(response: Record) -> Any:
    match response.get("candidates"):
        case [{"content": {"parts": list()} | {"role": "model"} as content}, *_]:
            reply = content | {"role": "model"}
        case [{"finishReason": _} | {"finish_reason": _}, *_]:
            reply = _SILENCE
        case _ if first(response, "promptFeedback", "prompt_feedback"):
            reply = _SILENCE
        case _:
            return None
    # When the SDK runs the tools itself, their calls are only here.
    history = first(response, *_HISTORY) or []
    return history if history[-1:] == [reply] else [*history, reply]


def part(block: Record) -> list[Piece] | None:
    call = first(block, "functionCall", "function_call")
    if isinstance(call, dict) and not block.get("text"):
        return [call_in(call)]
    result = first(block, "functionResponse", "function_response")
    if isinstance(result, dict):
        return [result_in(result, result.get("id"))]
    if block.get("thought") is True:
        return [REASONING]
    return [ATTACHMENT] if first(block, *_MEDIA) else None


def is_surely_a_part(block: Record) -> bool:
    return isinstance(block.get("functionCall"), dict)
