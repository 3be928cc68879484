"""Read an endpoint's HTTP response. Status 200 does not mean that it worked."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

from evals_lie.llm.messages import Reply
from evals_lie.text import from_server

_TRANSIENT = (408, 409, 429, 500, 502, 503, 504, 529)


@dataclass(frozen=True)
class Failure:
    message: str
    status: int = 0
    transient: bool = False
    retry_after: float | None = None
    unreachable: bool = False


def read_response(
    status: int, headers: Mapping[str, str], text: str
) -> Reply | Failure:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    if status >= 300:
        error = body.get("error", body) if isinstance(body, dict) else from_server(text)
        return _failure(error, status, _retry_after(headers.get("retry-after", "")))
    if not isinstance(body, dict):
        return Failure(
            "the server did not send JSON; check LLM_BASE_URL, and whether the wifi "
            "wants a sign-in",
            transient=not text.lstrip().startswith("<"),
        )
    choices = body.get("choices")
    choice = _object(choices[0] if isinstance(choices, list) and choices else None)
    if error := body.get("error") or choice.get("error"):
        code = str(_object(error).get("code"))
        return _failure(error, int(code) if code.isdecimal() else 502, None)
    return _read_choice(choice, _object(body.get("usage")))


def _read_choice(choice: dict[str, Any], usage: dict[str, Any]) -> Reply | Failure:
    message, finish = _object(choice.get("message")), choice.get("finish_reason")
    content = message.get("content")
    text = content if isinstance(content, str) else ""
    if finish == "content_filter" or message.get("refusal"):
        return Failure(f"the provider refused: {message.get('refusal') or finish}")
    if finish == "error":
        return Failure("the provider failed in mid-reply", transient=True)
    if not text.strip() and finish != "length":
        return Failure("the provider sent an empty reply", transient=True)
    counts = {k: v for k, v in usage.items() if isinstance(v, int | float)}
    return Reply(
        text,
        cut_off=finish == "length",
        tokens_in=int(counts.get("prompt_tokens", 0)),
        tokens_out=int(counts.get("completion_tokens", 0)),
        cost=counts.get("cost"),
    )


def _failure(error: object, status: int, retry_after: float | None) -> Failure:
    message = _object(error).get("message") or error or "no message"
    if upstream := _object(_object(error).get("metadata")).get("raw"):
        message = f"{message} ({from_server(str(upstream))})"
    # A 402 with Retry-After means too much spending in flight, not an empty account.
    transient = status in _TRANSIENT or (status == 402 and retry_after is not None)
    return Failure(f"error {status}: {message}", status, transient, retry_after)


def _retry_after(header: str) -> float | None:
    try:
        return max(0.0, float(header))
    except ValueError:
        try:
            return max(0.0, parsedate_to_datetime(header).timestamp() - time())
        except ValueError:
            return None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
