"""One HTTP call to an OpenAI-compatible endpoint, with a real deadline."""

import json
import time
from contextlib import nullcontext
from typing import Any
from urllib.parse import urlsplit

from evals_lie.llm.abandoning import Caller, current_caller
from evals_lie.llm.messages import Reply
from evals_lie.llm.network import explaining_client_setup
from evals_lie.llm.responses import Failure, read_response
from evals_lie.threads import within

_JSON = "application/json"


class Transport:
    def __init__(self, url: str, key: str, timeout: float, use_proxy: bool) -> None:
        import openai  # Takes a second, which an offline run should not pay.

        self._url, self._timeout = url, timeout
        with explaining_client_setup() if use_proxy else nullcontext():
            self._http = openai.DefaultHttpxClient(
                timeout=openai.Timeout(timeout + 1, connect=10), trust_env=use_proxy
            )
        sdk = openai.OpenAI(base_url=url, api_key=key or "none", http_client=self._http)
        headers = {"Content-Type": _JSON, "Accept": _JSON, "User-Agent": sdk.user_agent}
        # The SDK takes more from OPENAI_* variables, and would send them anywhere.
        if urlsplit(url).hostname == "api.openai.com":
            headers |= {
                k: v for k, v in sdk.default_headers.items() if isinstance(v, str)
            }
        self._http.headers.update({"Authorization": f"Bearer {sdk.api_key}"} | headers)

    def call(self, body: dict[str, Any]) -> Reply | Failure:
        deadline, caller = time.monotonic() + self._timeout, current_caller.get()
        try:
            return within(self._timeout, lambda: self._post(body, deadline, caller))
        except TimeoutError:
            return Failure(
                f"timed out after {self._timeout:g} s; raise LLM_TIMEOUT or lower "
                "--concurrency",
                timed_out=True,
            )

    def _post(
        self, body: dict[str, Any], deadline: float, caller: Caller | None
    ) -> Reply | Failure:
        path, read = "chat/completions", read_response
        if "input" in body:
            from evals_lie.llm.embeddings import read_vectors

            path, read = "embeddings", read_vectors
        options: dict[str, Any] = {}
        if caller:  # A connection of its own, so that a hang-up cuts no other call.
            options["headers"] = {"Connection": "close"}
            options["extensions"] = {"trace": caller.note_connection}
        try:
            # Straight on the SDK's connections. Its own calls spend two fifths of their
            # CPU on building the same headers and types, and we need the raw body.
            url, content = f"{self._url}/{path}", json.dumps(body)
            with self._http.stream("POST", url, content=content, **options) as response:
                data = b""
                for piece in response.iter_bytes():
                    if time.monotonic() > deadline:  # Hang up on a dripping server.
                        raise TimeoutError
                    data += piece
            text = data.decode("utf-8-sig", "replace")
            return read(response.status_code, response.headers, text)
        except TimeoutError:
            raise
        except Exception as error:  # Of the types of the SDK's HTTP library.
            return Failure(
                f"the connection to {self._url} failed ({error})",
                transient=True,
                server_wide=True,
                unreachable=type(error).__name__.startswith(("Connect", "Proxy")),
            )
