"""Call an OpenAI-compatible endpoint, with one retry layer and a real deadline."""

import logging
import re
import threading
import time
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from evals_lie.errors import CaseError, EvalError
from evals_lie.llm.messages import Reply, Request
from evals_lie.llm.responses import Failure, read_response
from evals_lie.runner import within
from evals_lie.settings import Settings
from evals_lie.text import shorten

BACKOFF_SECONDS = (0.5, 1.5)  # So, three tries.
LONGEST_WAIT_SECONDS = 60
NO_KEY = """No API key, so no live model can be asked. Pick one:
  offline:      add --mock (lessons only), or set MOCK_MODE=true
  a recording:  add --replay FILE, such as recordings/smollm3.jsonl
  on Ollama:    add --local MODEL, such as granite3.3:2b
  live:         set OPENROUTER_API_KEY in .env, or LLM_BASE_URL"""
GET_OLLAMA = """Is Ollama running at OLLAMA_HOST?
  install it:     https://ollama.com/download (macOS: brew install ollama)
  start it:       ollama serve
  get the model:  ollama pull {model}"""
log = logging.getLogger("evals_lie")


class Endpoint:
    def __init__(self, settings: Settings, *, local: bool = False) -> None:
        self._local = local
        # Ollama answers one call at a time, and a wait there would use up the timeout.
        self._turn = threading.Lock() if local else nullcontext()
        self.url = settings.url("LLM_BASE_URL")
        self._timeout = settings.number("LLM_TIMEOUT")
        self._max_tokens = max(1, int(settings.number("LLM_MAX_TOKENS")))
        key = settings.key("OPENROUTER_API_KEY")
        if not key and urlsplit(self.url).hostname == "openrouter.ai":
            raise EvalError(NO_KEY)
        self._redact = settings.redact
        self._refused: set[tuple[str, str]] = set()  # (model, parameter)
        self._has_answered = False
        self._retry = "", 0.0

        import openai  # Takes a second, which an offline run should not pay.

        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=key or "none",
            max_retries=0,
            timeout=openai.Timeout(self._timeout + 1, connect=10),
        )

    def ask(self, request: Request) -> Reply:
        backoff = list(BACKOFF_SECONDS)
        left_out = {
            name for model, name in set(self._refused) if model == request.model
        }
        while True:
            body = self._body(request, left_out)
            with self._turn:
                result = self._call(body)
            if isinstance(result, Reply):
                self._remember(request.model, left_out)
                # A dummy key such as "ollama" may be a word of the answer.
                return replace(result, text=self._redact(result.text, shortest=12))
            message = shorten(self._redact(result.message), 300).rstrip(".")
            if parameter := _refused_parameter(result, body):
                left_out.add(parameter)
                continue
            if not result.transient or not backoff:
                raise self._give_up(result, message, request)
            wait = max(backoff.pop(0), result.retry_after or 0)
            if wait > LONGEST_WAIT_SECONDS:
                raise CaseError(
                    f"{message}. The server asks for a wait of {wait:.0f} s, which "
                    "is too long. Run again later."
                )
            log.warning("%s; trying again in %.1f s", message, wait)
            self._retry = message, time.monotonic() + wait
            time.sleep(wait)

    @property
    def waiting(self) -> str:
        cause, until = self._retry
        left = until - time.monotonic()
        return f"{cause}; trying again in {left:.0f} s" if left > 0 else ""

    def _body(self, request: Request, left_out: set[str]) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in left_out else "max_tokens"
        body = {
            "model": request.model,
            "messages": request.messages,
            "temperature": request.temperature,
            limit: self._max_tokens,
        }
        if request.schema:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {
                    "name": request.schema["title"],
                    "strict": True,
                    "schema": request.schema,
                },
            }
        return {name: value for name, value in body.items() if name not in left_out}

    def _call(self, body: dict[str, Any]) -> Reply | Failure:
        deadline = time.monotonic() + self._timeout
        try:
            return within(self._timeout, lambda: self._post(body, deadline))
        except TimeoutError:
            return Failure(
                f"timed out after {self._timeout:g} s; raise LLM_TIMEOUT or lower "
                "--concurrency"
            )

    def _post(self, body: dict[str, Any], deadline: float) -> Reply | Failure:
        import openai

        try:
            # Not chat.completions.create: its typed models cost CPU on every call,
            # and we must read the raw body anyway.
            stream = self._client.post(
                f"{self.url}/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.Stream[object],
            )
            with closing(stream.response) as response:
                data = b""
                for piece in response.iter_bytes():
                    if time.monotonic() > deadline:  # Hang up on a dripping server.
                        raise TimeoutError
                    data += piece
            text = data.decode("utf-8-sig", "replace")
            return read_response(response.status_code, response.headers, text)
        except openai.APIStatusError as error:
            failed = error.response
            return read_response(failed.status_code, failed.headers, failed.text)
        except TimeoutError:
            raise
        except Exception as error:  # Reading the body raises the transport's own types.
            cause = error.__cause__ or error
            return Failure(
                f"the connection to {self.url} failed ({cause})",
                transient=True,
                unreachable=type(cause).__name__.startswith("Connect"),
            )

    def _remember(self, model: str, left_out: set[str]) -> None:
        self._has_answered = True
        for name in left_out:
            if (model, name) not in self._refused:
                self._refused.add((model, name))
                log.warning("the endpoint refuses %s, so calls go without it", name)

    def _give_up(self, failure: Failure, message: str, request: Request) -> Exception:
        """What would fail every case stops the run. The rest is one case's error."""
        unknown_model = failure.status == 400 and re.search(
            r"valid model|unknown model|model.*(not found|not exist)", message, re.I
        )
        if self._local and failure.status == 404:
            remedy = f"Get it with: ollama pull {request.model}"
        elif self._local and failure.unreachable:
            remedy = GET_OLLAMA.format(model=request.model)
        elif failure.status == 401:
            remedy = "Check OPENROUTER_API_KEY."
        elif failure.status == 402 and not failure.transient:
            remedy = "Add credit to the account of OPENROUTER_API_KEY."
        elif failure.status in (404, 405) or unknown_model:
            remedy = (
                f"Check {request.role.upper()}_MODEL ({request.model}) and "
                "LLM_BASE_URL, which usually ends in /v1."
            )
        elif failure.unreachable and not self._has_answered:
            remedy = "Start the server, or check LLM_BASE_URL and the network."
        else:
            return CaseError(message)
        return EvalError(f"Cannot ask the model: {message}. {remedy}")


def _refused_parameter(failure: Failure, body: dict[str, Any]) -> str | None:
    """The optional parameter to try without, if the endpoint objects to one."""
    bad_request = failure.status in (400, 422)
    if bad_request and re.search("unsupported|not support", failure.message, re.I):
        for name in ("temperature", "max_tokens"):
            if name in body and name in failure.message:
                return name
    # Servers word this refusal in many ways, and the prompt asks for JSON anyway.
    if "response_format" in body and (
        bad_request or re.search("response_format|json_schema", failure.message)
    ):
        return "response_format"
    return None
