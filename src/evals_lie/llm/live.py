"""Ask a live model: wait out what passes, and stop the run for what does not."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from evals_lie.errors import CaseError, EvalError, log
from evals_lie.llm import providers, remedies, tabs
from evals_lie.llm.abandoning import pause
from evals_lie.llm.messages import Reply, Request
from evals_lie.llm.network import proxy_remedy
from evals_lie.llm.patience import Gone, Patience, Tries
from evals_lie.llm.responses import Failure
from evals_lie.llm.transport import Transport
from evals_lie.redaction import redact
from evals_lie.settings import Settings
from evals_lie.text import shorten

BACKOFF_SECONDS = (0.5, 1.5)  # So, three tries for a fault of one request.
LONGEST_WAIT_SECONDS = 120
_FEWEST_TOKENS = 16  # OpenAI refuses a lower limit.
# Or OpenRouter takes the middle out of a prompt that is too long for a small model.
_WHOLE_PROMPT = [{"id": "context-compression", "enabled": False}]


class Endpoint:
    def __init__(
        self, settings: Settings, on_bill: Callable[[Reply], None], local: bool
    ) -> None:
        """`on_bill` hears of every reply that may be charged, used or not."""
        self.url, self._local = settings.url("LLM_BASE_URL"), local
        self._on_bill, self._scrub = on_bill, settings.scrub
        self._timeout = settings.number("LLM_TIMEOUT")
        self._max_tokens = max(1, int(settings.number("LLM_MAX_TOKENS")))
        name = providers.key_name(settings)
        self._key_name = name or "LLM_API_KEY"
        self._is_openrouter = providers.is_openrouter(self.url)
        # Its key on loopback may be for a relay to it, and a proxy must not see that.
        self._is_relay = name == "OPENROUTER_API_KEY" and not self._is_openrouter
        in_clear = self._is_relay and self.url.startswith("http:")
        key, use_proxy = settings.key(name) if name else "", not (local or in_clear)
        self._transport = Transport(self.url, key, self._timeout, use_proxy)
        self._patience: dict[str, Patience] = {}  # One model's trouble is its own.
        # Ollama answers one call at a time, and a wait there would use up the timeout.
        self._turn = threading.Lock()
        self._queued: list[str] = []  # The models whose calls wait for their turn,
        self._served = ""  # and the one whose turn it is.
        self._takes: dict[tuple[str, str], bool] = {}  # By model and parameter.
        self._answering: set[str] = set()  # The models that have answered.

    @property
    def waiting(self) -> dict[str, str]:
        causes = {name: one.waiting for name, one in dict(self._patience).items()}
        if served := self._served:
            causes |= dict.fromkeys(self._queued[:], f"behind a call to {served}")
        return {name: cause for name, cause in causes.items() if cause}

    def _patience_with(self, model: str) -> Patience:
        if model not in self._patience:  # Two threads may get here; one Patience wins.
            fresh = Patience(self._timeout, LONGEST_WAIT_SECONDS)
            self._patience.setdefault(model, fresh)
        return self._patience[model]

    def ask(self, request: Request) -> Reply:
        reply = self._ask(request, self._max_tokens)
        if request.role == "embedding":
            return reply
        if self._was_cut(request, reply):
            raise CaseError(
                f"the server read only the last {reply.tokens_in:,} tokens of the "
                "prompt; start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or shorten "
                "the text"
            )
        return replace(reply, text=redact(reply.text))

    def _ask(self, request: Request, most_tokens: int) -> Reply:
        tries = Tries(list(BACKOFF_SECONDS))
        patience = self._patience_with(request.model)
        refused = [key for key, takes in dict(self._takes).items() if not takes]
        left_out = {name for model, name in refused if model == request.model}
        only_here: set[str] = set()  # Left out for a fault of this request's own.
        while True:
            body = self._body(request, left_out | only_here, most_tokens)
            started, result = self._call(body)
            if isinstance(result, Reply):
                self._remember(body, left_out)
                return result

            message = shorten(self._scrub(result.message), 300).rstrip(".")
            never_reached = result.unreachable and not self._answering
            result = replace(result, message=message, unreachable=never_reached)
            self._stop_if_hopeless(result, request)
            if self._is_relay and remedies.refuses(result, body, "plugins"):
                left_out.add("plugins")  # So it is no relay to OpenRouter.
                continue
            if parameter := remedies.refused_parameter(result, body):
                dropped = only_here if remedies.is_the_rows(result) else left_out
                dropped.add(parameter)
                continue
            try:
                patience.wait_or_give_up(result, started, tries)
            except Gone as gone:
                raise self._stop(str(gone), request) from None

    def _call(self, body: dict[str, Any]) -> tuple[float, Reply | Failure]:
        pacer = self._patience_with(body["model"]).pacer
        arrived = time.monotonic()
        pacer.wait_for_turn()
        with self._turn_of(body["model"]) if self._local else nullcontext():
            pause(0)  # The run may have been abandoned while this call queued.
            started, result = time.monotonic(), self._transport.call(body)
        if tab := tabs.current():
            tab.wait(started - arrived)
        if bill := result if isinstance(result, Reply) else result.bill:
            self._on_bill(bill)
        if isinstance(result, Failure):
            pause(0)  # A call that we cut is no fault of the model's.
        return started, result

    @contextmanager
    def _turn_of(self, model: str) -> Iterator[None]:
        self._queued.append(model)
        with self._turn:
            self._queued.remove(model)
            self._served = model
            try:
                yield
            finally:
                self._served = ""

    def _body(
        self, request: Request, left_out: set[str], most_tokens: int
    ) -> dict[str, Any]:
        if request.role == "embedding":  # Its prompt is a list of texts.
            texts = json.loads(request.prompt)
            return {"model": request.model, "input": texts, "encoding_format": "float"}
        limit = "max_completion_tokens" if "max_tokens" in left_out else "max_tokens"
        body = {
            "model": request.model,
            "messages": request.messages,
            "temperature": request.temperature,
            limit: most_tokens,
        }
        if self._is_openrouter or self._is_relay:
            body["plugins"] = _WHOLE_PROMPT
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

    def _remember(self, body: dict[str, Any], left_out: set[str]) -> None:
        """Once a model has taken a parameter, a refusal of it is about one request."""
        model = body["model"]
        self._patience_with(model).answered()
        self._answering.add(model)
        self._takes.update({(model, name): True for name in body})
        for name in left_out:
            if (model, name) not in self._takes:
                self._takes[model, name] = False
                log.warning("the endpoint refuses %s, so calls go without it", name)

    def _was_cut(self, request: Request, reply: Reply) -> bool:
        """Ollama drops the start of a long prompt. Only its token count shows that.

        It keeps the whole context, or half of it and two or three tokens more.
        """
        tokens = reply.tokens_in
        like_a_limit = (tokens + 1) % 512 <= 4 or tokens % 500 <= 3
        too_few = tokens < len(request.prompt.split())
        if tokens < 511 or not (too_few or like_a_limit):
            return False
        # A count can be round by chance, so see whether a longer prompt raises it.
        *earlier, last = request.messages
        padded = {"role": "user", "content": f"{last['content']}{' and so on' * 8}"}
        longer = replace(request, chat=[*earlier, padded], schema=None)
        try:
            return self._ask(longer, _FEWEST_TOKENS).tokens_in == tokens
        except CaseError:
            return too_few

    def _stop_if_hopeless(self, failure: Failure, request: Request) -> None:
        remedy = remedies.for_the_account(failure, self._key_name)
        # Once the model has answered, a 404 is one row's bad luck.
        if request.model not in self._answering and not failure.transient:
            remedy = remedy or remedies.for_the_model(failure, request, self._local)
        if remedy:
            raise _cannot_ask(request, failure.message, remedy)

    def _stop(self, message: str, request: Request) -> EvalError:
        if self._answering:
            remedy = "It has stopped answering. Run again when it is back."
        elif self._local:
            remedy = remedies.GET_OLLAMA.format(model=request.model)
        else:
            remedy = proxy_remedy(self.url) or (
                "Start the server, or check LLM_BASE_URL and the network."
            )
        return _cannot_ask(request, message, remedy)


def _cannot_ask(request: Request, problem: str, remedy: str) -> EvalError:
    return EvalError(f"Cannot ask the model {request.model}: {problem}. {remedy}")
