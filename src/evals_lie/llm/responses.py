"""Read an endpoint's HTTP response. Status 200 does not mean that it worked."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

from evals_lie.llm.messages import Reply
from evals_lie.text import from_server

_TRANSIENT = (408, 409, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529)
_TEXT = ("text", "output_text", None)
# Each provider has its own `finish_reason` for a reply that did not finish.
_CUT_OFF = re.compile("length|max_tokens|context_window")
_REFUSED = re.compile("content_filter|refusal|safety|sensitive|recitation|prohibited")
_BROKEN = re.compile("error|abort|insufficient_system_resource")


@dataclass(frozen=True)
class Failure:
    message: str
    status: int = 0
    transient: bool = False
    retry_after: float | None = None
    unreachable: bool = False
    server_wide: bool = False  # It says nothing of this request, so all calls wait.
    timed_out: bool = False
    code: str = ""  # The provider's own names for it.
    bill: Reply | None = None  # An empty or aborted reply may be charged all the same.


def read_response(
    status: int, headers: Mapping[str, str], text: str
) -> Reply | Failure:
    body = parsed_json(text)
    if status >= 300:
        if isinstance(body, list) and body:  # As Gemini sends it.
            body = body[0]
        error = body.get("error", body) if isinstance(body, dict) else from_server(text)
        failure = _failure(error, status, headers)
        is_the_rows = "prediction aborted" in failure.message  # Ollama, on a loop.
        return replace(failure, server_wide=failure.transient and not is_the_rows)
    if not isinstance(body, dict):
        return Failure(
            "the server did not send JSON; check LLM_BASE_URL, and whether the wifi "
            "wants a sign-in",
            transient=not text.lstrip().startswith("<"),
        )
    result = _read_body(body, headers)
    if isinstance(result, Failure) and body.get("usage"):
        return replace(result, bill=billed("", body["usage"]))
    return result


def _read_body(body: dict[str, Any], headers: Mapping[str, str]) -> Reply | Failure:
    choices = body.get("choices")
    choice = _object(choices[0] if isinstance(choices, list) and choices else None)
    if error := body.get("error") or choice.get("error"):
        code = str(_object(error).get("code"))
        return _failure(error, int(code) if code.isdecimal() else 502, headers)
    # Others leave the reason out of a whole reply. Ollama does so only on giving up.
    is_ollama = body.get("system_fingerprint") == "fp_ollama"
    if is_ollama and not choice.get("finish_reason"):
        return Failure("Ollama gave up in mid-reply", transient=True)
    return _read_choice(choice, body.get("usage"))


def _read_choice(choice: dict[str, Any], usage: object) -> Reply | Failure:
    message = _object(choice.get("message"))
    finish = str(choice.get("finish_reason")).lower()
    content = message.get("content")
    if isinstance(content, list):  # A reasoning model's thinking is a part of its own.
        parts = [part for part in map(_object, content) if part.get("type") in _TEXT]
        content = "".join(str(part.get("text") or "") for part in parts)
    text = content if isinstance(content, str) else ""
    cut_off = bool(_CUT_OFF.search(finish))
    if _REFUSED.search(finish) or message.get("refusal"):
        return Failure(f"the provider refused: {message.get('refusal') or finish}")
    if _BROKEN.search(finish):
        return Failure(f"the provider failed in mid-reply ({finish})", transient=True)
    if not text.strip() and not cut_off:
        # LM Studio can take a reply that is held to a schema for reasoning.
        text = str(message.get("reasoning_content") or message.get("reasoning"))
        if not _object(parsed_json(text)):
            return Failure("the provider sent an empty reply", transient=True)
    return billed(text, usage, cut_off)


def billed(text: str, usage: object, cut_off: bool = False) -> Reply:
    fields = _object(usage)
    counts, cost = _numbers(fields), _numbers(fields).get("cost")
    # With your own provider key, OpenRouter's `cost` is only its fee.
    upstream = _numbers(fields.get("cost_details")).get("upstream_inference_cost")
    if upstream and fields.get("is_byok") is not False:
        cost = (cost or 0) + upstream
    return Reply(
        text,
        cut_off=cut_off,
        tokens_in=int(counts.get("prompt_tokens", 0)),
        tokens_out=int(counts.get("completion_tokens", 0)),
        cost=cost,
    )


def _numbers(fields: object) -> dict[str, float]:
    return {k: v for k, v in _object(fields).items() if isinstance(v, int | float)}


def _failure(error: object, status: int, headers: Mapping[str, str]) -> Failure:
    fields = _object(error)
    metadata = _object(fields.get("metadata"))
    message = fields.get("message") or error or "no message"
    if upstream := metadata.get("raw"):
        message = f"{message} ({from_server(str(upstream))})"
    # OpenRouter may put an upstream limit's headers in the body.
    given = {**_object(metadata.get("headers")), **headers}
    given = {name.lower(): str(value) for name, value in given.items()}
    wait = _seconds(given.get("retry-after", ""))
    if (milliseconds := _seconds(given.get("retry-after-ms", ""))) is not None:
        wait = milliseconds / 1000
    if wait is None and status == 429:
        wait = _seconds(given.get("x-ratelimit-reset", ""))
    # A 402 with Retry-After means too much spending in flight, not an empty account.
    transient = status in _TRANSIENT or (status == 402 and wait is not None)
    availability = _object(fields.get("availability"))
    transient = transient or availability.get("retryable") is True
    names = [fields.get("code"), fields.get("type"), metadata.get("error_type")]
    code = " ".join(map(str, [*names, availability.get("code")]))
    said = f"error {status}: {message}"
    return Failure(said, status, transient, wait, server_wide=status == 429, code=code)


def _seconds(header: str) -> float | None:
    """From now. A header gives them as such, as a date, or since 1970 in s or ms."""
    try:
        number = float(header)
    except ValueError:
        try:
            number = parsedate_to_datetime(header).timestamp()
        except ValueError:
            return None
    if number > 1e9:
        number = (number / 1000 if number > 1e12 else number) - time()
    return max(0.0, number)


def parsed_json(text: str | bytes) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
