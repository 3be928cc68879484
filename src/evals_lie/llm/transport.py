"""One HTTP call to an OpenAI-compatible endpoint, with a real deadline."""

import time
from contextlib import closing, nullcontext
from typing import Any
from urllib.parse import urlsplit

from evals_lie.llm.messages import Reply
from evals_lie.llm.network import explaining_client_setup
from evals_lie.llm.responses import Failure, read_response
from evals_lie.runner import within


class Transport:
    def __init__(self, url: str, key: str, timeout: float, use_proxy: bool) -> None:
        import openai  # Takes a second, which an offline run should not pay.

        self._url, self._timeout = url, timeout
        with explaining_client_setup() if use_proxy else nullcontext():
            self._client = openai.OpenAI(
                base_url=url,
                api_key=key or "none",
                max_retries=0,
                timeout=openai.Timeout(timeout + 1, connect=10),
                http_client=None
                if use_proxy
                else openai.DefaultHttpxClient(trust_env=False),
            )
        if urlsplit(url).hostname != "api.openai.com":
            # The SDK takes these from OPENAI_* variables, and would send them anywhere.
            self._client.organization = self._client.project = None
            self._client._custom_headers = {}

    def call(self, body: dict[str, Any]) -> Reply | Failure:
        deadline = time.monotonic() + self._timeout
        try:
            return within(self._timeout, lambda: self._post(body, deadline))
        except TimeoutError:
            return Failure(
                f"timed out after {self._timeout:g} s; raise LLM_TIMEOUT or lower "
                "--concurrency",
                timed_out=True,
            )

    def _post(self, body: dict[str, Any], deadline: float) -> Reply | Failure:
        import openai

        try:
            # Not chat.completions.create: its typed models cost CPU on every call,
            # and we must read the raw body anyway.
            stream = self._client.post(
                f"{self._url}/chat/completions",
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
                f"the connection to {self._url} failed ({cause})",
                transient=True,
                server_wide=True,
                unreachable=type(cause).__name__.startswith(("Connect", "Proxy")),
            )
