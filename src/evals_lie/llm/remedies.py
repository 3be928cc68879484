"""Which failures would befall every case, and what to do about each."""

import re
from typing import Any

from evals_lie.llm.messages import Request
from evals_lie.llm.responses import Failure

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credit|balance|funds)|credit balance|out of credit"
    r"|key limit exceeded|billing.hard.limit|spending limit",
    re.I,
)
_BAD_KEY = re.compile(
    r"(invalid|incorrect|wrong|missing).(x.)?api.?key|authentication_error"
    r"|api.?key.{0,12}(not valid|invalid|expired|revoked|disabled)",
    re.I,
)
_NO_MODEL = re.compile(r"valid model|unknown model|model.*(not found|not exist)", re.I)
_OF_THE_ROW = re.compile(
    r"context.(length|window|limit|size)|(input|prompt) (tokens|length)|too long"
    r"|content.(filter|policy|management)|moderation|flagged"
    # OpenRouter's `error_type`, which may come with no more words than "error".
    r"|invalid_prompt|too_long|too_large|tokens_exceeded|token_limit|refusal",
    re.I,
)
_OPTIONAL = ("temperature", "max_tokens", "max_completion_tokens", "response_format")
GET_OLLAMA = """Is Ollama running at OLLAMA_HOST?
  install it:     https://ollama.com/download (macOS: brew install ollama)
  start it:       ollama serve
  get the model:  ollama pull {model}"""


def for_the_account(failure: Failure, key_name: str) -> str:
    """Providers send these under many statuses, so the words count too."""
    said = f"{failure.message} {failure.code}" if failure.status else ""
    if _NO_CREDIT.search(said) or (failure.status == 402 and not failure.transient):
        return f"Add credit to the account of {key_name}."
    if failure.status == 401 or _BAD_KEY.search(said):
        return f"Check {key_name}."
    if "region_restricted" in said:
        return "The model is not served in your region. Set JUDGE_MODEL to another."
    return ""


def for_the_model(failure: Failure, request: Request, local: bool) -> str:
    unknown = failure.status == 400 and _NO_MODEL.search(failure.message)
    if not (unknown or failure.status in (404, 405)):
        return ""
    if local:
        return f"Get it with: ollama pull {request.model}"
    return (
        f"Check {request.role.upper()}_MODEL ({request.model}) and LLM_BASE_URL, "
        "which usually ends in /v1."
    )


def is_the_rows(failure: Failure) -> bool:
    """Whether it blames this request's text, even if it names a parameter."""
    return bool(_OF_THE_ROW.search(f"{failure.message} {failure.code}"))


def refuses(failure: Failure, body: dict[str, Any], name: str) -> bool:
    is_named = name in body and name in failure.message.lower()
    return is_named and failure.status in (400, 422)


def refused_parameter(failure: Failure, body: dict[str, Any]) -> str | None:
    """The optional parameter to try without, if the endpoint objects to one."""
    bad_request = failure.status in (400, 422)
    for name in _OPTIONAL:
        if refuses(failure, body, name):
            return name
    # Servers word this refusal in many ways, and the prompt asks for JSON anyway.
    if "response_format" in body and (
        bad_request or re.search("response_format|json_schema", failure.message)
    ):
        return "response_format"
    return None
