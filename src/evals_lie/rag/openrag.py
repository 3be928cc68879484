"""A client for OpenRAG 0.8, as a system under test."""

import mimetypes
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import httpx

from evals_lie.errors import CaseError, EvalError
from evals_lie.files import read_bytes
from evals_lie.llm import LLM
from evals_lie.llm.network import explaining_client_setup, proxy_remedy
from evals_lie.llm.responses import parsed_json
from evals_lie.rag.documents import files_in
from evals_lie.rag.knobs import require_k
from evals_lie.rag.system import Answer, Chunk
from evals_lie.text import from_server, shorten, without_reasoning
from evals_lie.threads import within

BASE_PATHS = ("/v1", "/api/v1")  # The backend's, then the frontend's.
INGEST_SECONDS, POLL_SECONDS = 900, 0.5
# The whole answer is a program's error. One that explains or quotes an error is not.
_UPSTREAM_ERROR = re.compile(
    r"""(?: [\w.]*(?:Error|Exception):\s* | An\ error\ occurred:\s* )*
    (?: Error\ code:\ \d{3} (?:\ -\ \{.*\})?
      | \{\s*["']error["']\s*:.*\}
      | (?:litellm|openai|anthropic|httpx)\.\w+:\ .*
      | Error\ (?:building\ Component\ [\w\ ]+|running\ graph):.*
      | An\ (?:unknown\ error\ occurred|error\ occurred\ while\ generating\ a\ response)
      | Traceback\ \(most\ recent\ call\ last\):\n.*
    )\.?""",
    re.VERBOSE | re.DOTALL,
)


class OpenRAG:
    def __init__(self, llm: LLM, k: int) -> None:
        if llm.source == "mock":
            raise EvalError(
                "OpenRAG runs its own model, so it cannot be mocked. Drop --mock and "
                "MOCK_MODE, or use the embedded pipeline."
            )
        self.k, self._llm = require_k(k), llm
        url, key = llm.settings.url("OPENRAG_URL"), llm.settings.key("OPENRAG_API_KEY")
        self._url = url.removesuffix("/v1").removesuffix("/api")
        self._timeout = llm.settings.number("LLM_TIMEOUT")
        with explaining_client_setup():
            self._http = httpx.Client(
                headers={"X-API-Key": key},
                timeout=self._timeout + 1,
                # After a 500 it drops the connection, which would fail the next call.
                limits=httpx.Limits(max_keepalive_connections=0),
            )
        self._base: str | None = None

    def ask(self, questions: Sequence[str]) -> list[Answer]:
        return self._llm.workers.map(self._chat, questions)

    def search(self, questions: Sequence[str]) -> list[list[Chunk]]:
        """Not what `ask` retrieves: there, OpenRAG's agent words its own query."""
        return self._llm.workers.map(self._search, questions)

    def ingest(self, folder: Path) -> int:
        """Upload the folder, replacing files of the same name. Returns their number."""
        paths, closed = files_in(folder)
        for name, why in closed.items():
            raise EvalError(f"Cannot upload {folder / name}: {why}. Mend or remove it.")
        files = [
            ("file", (path.name, read_bytes(path), mimetypes.guess_type(path)[0]))
            for path in paths
        ]
        if not files:
            raise EvalError(f"{folder} is empty. Add documents to it.")
        form = {"replace_duplicates": "true"}
        started = self._call("POST", "/documents/ingest", files=files, data=form)
        task = self._wait_for(str(started.get("task_id")))
        # A task says "completed" even when every one of its files failed.
        statuses = task.get("files") or {}
        problems = [
            f"{file.get('filename') or name}: {file.get('error') or file.get('status')}"
            for name, file in statuses.items()
            if not _is_stored(file)
        ]
        if problems or task["status"] != "completed" or len(statuses) < len(files):
            causes = "; ".join(problems) or f"{task['status']}, {len(statuses)} files"
            raise EvalError(
                f"OpenRAG did not ingest every file ({causes}). See its log, and "
                "ingest again."
            )
        return len(files)

    def _wait_for(self, task_id: str) -> dict[str, Any]:
        deadline = time.monotonic() + INGEST_SECONDS
        while time.monotonic() < deadline:
            task = self._call("GET", f"/tasks/{task_id}")
            if task.setdefault("status", "unknown") not in ("pending", "running"):
                return task
            time.sleep(POLL_SECONDS)
        raise EvalError(
            f"OpenRAG is still ingesting after {INGEST_SECONDS} s. See its log."
        )

    def _chat(self, question: str) -> Answer:
        try:
            reply = self._call(
                "POST", "/chat", json={"message": question, "limit": self.k}
            )
        except CaseError as error:
            return Answer("", None, str(error))
        text = without_reasoning(str(reply.get("response") or ""))
        if not text:
            return Answer("", None, "OpenRAG sent an empty answer; see Langflow's log")
        if _UPSTREAM_ERROR.fullmatch(text):
            cause = shorten(self._llm.settings.scrub(text), 200)
            return Answer("", None, f"OpenRAG sent an error as its answer: {cause}")
        # An empty list may mean no match, no search, or results lost on the way.
        return Answer(text, _evidence(reply.get("sources")) or None)

    def _search(self, question: str) -> list[Chunk]:
        reply = self._call("POST", "/search", json={"query": question, "limit": self.k})
        results = reply.get("results")
        if not isinstance(results, list) or any(type(r) is not dict for r in results):
            raise CaseError("OpenRAG's search sent no results list; check OPENRAG_URL")
        # Unlike a chat's sources, a search result with no file name is still a chunk.
        named = [r | {"filename": r.get("filename") or "(unnamed)"} for r in results]
        return _evidence(named)

    def _call(self, method: str, path: str, **content: Any) -> dict[str, Any]:
        for base in [self._base] if self._base else BASE_PATHS:
            response = self._send(method, f"{self._url}{base}{path}", content)
            body = parsed_json(response.content)
            own_error = isinstance(body, dict) and "error" in body
            web_page = "html" in response.headers.get("content-type", "")
            wrong_path = response.status_code in (404, 405) and not own_error
            if wrong_path or response.is_redirect or (web_page and response.is_success):
                continue
            self._base = base
            if response.is_success and isinstance(body, dict):
                return body
            raise self._explain(response, body)
        raise EvalError(f"No OpenRAG API at {self._url}. Check OPENRAG_URL.")

    def _send(self, method: str, url: str, content: dict[str, Any]) -> httpx.Response:
        try:
            return within(
                self._timeout, lambda: self._http.request(method, url, **content)
            )
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise self._unreachable(error) from None
        except (TimeoutError, httpx.TimeoutException):
            raise CaseError("OpenRAG timed out; raise LLM_TIMEOUT") from None
        except httpx.HTTPError as error:
            raise CaseError(f"the connection to OpenRAG broke ({error})") from None

    def _unreachable(self, error: Exception) -> EvalError:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "Set SSL_CERT_FILE to its authority's certificate."
        else:
            remedy = proxy_remedy(self._url) or (
                "Start it, or check OPENRAG_URL: its stock compose file publishes "
                "port 3000, not 8000."
            )
        return EvalError(f"OpenRAG at {self._url} does not answer ({error}). {remedy}")

    def _explain(self, response: httpx.Response, body: object) -> Exception:
        cause = self._llm.settings.scrub(_message(body) or from_server(response.text))
        message = f"OpenRAG error {response.status_code}: {shorten(cause, 200)}"
        if response.status_code in (401, 403):
            return EvalError(
                f"{message}. Check OPENRAG_API_KEY, which starts with orag_, and its "
                "permissions."
            )
        return CaseError(message)


def _is_stored(file: dict[str, Any]) -> bool:
    """Content that is there under another name is skipped, and can be retrieved."""
    match file:
        case {"status": "skipped", "result": {"reason": "duplicate_content"}}:
            return True
    return file.get("status") == "completed"


def _evidence(entries: object) -> list[Chunk]:
    """Drop bare citations (no text), other tools' output (no file), and repeats."""
    chunks = (
        Chunk(str(entry["filename"]), str(entry["text"]))
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict)
        and entry.get("filename")
        and str(entry.get("text") or "").strip()
    )
    return list(dict.fromkeys(chunks))


def _message(body: object) -> str:
    if isinstance(body, list):
        return "; ".join(map(_message, body))
    if isinstance(body, dict):
        keys = ("detail", "error", "message", "required", "msg")
        return ": ".join(_message(body[key]) for key in keys if body.get(key))
    return str(body or "")
