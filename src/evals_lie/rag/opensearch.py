"""The OpenSearch store. Each ingest builds a new index, then drops its older ones.

Rewriting documents in place would leave stale chunks, and changes their scores.
"""

import logging
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any

from opensearchpy import OpenSearch, exceptions, helpers

from evals_lie.errors import Doubt, EvalError
from evals_lie.rag.stores import MOST_TERMS, searchable, unspaced_terms
from evals_lie.rag.system import Chunk
from evals_lie.settings import Settings
from evals_lie.text import from_server, shorten
from evals_lie.threads import Progress

MADE_BY_US = {"made_by": "evals-lie", "format": 1}
CHUNKS_A_REQUEST, QUESTIONS_A_REQUEST = 2000, 50
BYTES_A_REQUEST = 8_000_000  # A small instance on AWS refuses more than 10 MiB.
MAPPINGS: dict[str, Any] = {
    "_meta": MADE_BY_US,
    "properties": {
        "text": {"type": "text", "analyzer": "english"},
        # A field apart, so English scores stay put. An older index lacks it.
        "unspaced": {"type": "text", "analyzer": "whitespace"},
        "document": {"type": "keyword"},
        "position": {"type": "integer"},
    },
}
_Fields = Iterable[dict[str, str]]  # More fields for each chunk.
_REPLACED = "If another run shares this server, give each its own OPENSEARCH_INDEX."


class OpenSearchStore:
    def __init__(
        self, settings: Settings, suffix: str = "", progress: Progress | None = None
    ) -> None:
        self._settings, self._progress = settings, progress
        self._url = settings.url("OPENSEARCH_URL")
        self._prefix = settings.text("OPENSEARCH_INDEX") + suffix
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", self._prefix):
            raise EvalError("Write OPENSEARCH_INDEX in a-z, 0-9, - and _ only.")
        self._replicas = settings.text("OPENSEARCH_REPLICAS")
        if not re.fullmatch(r"[0-9]{1,4}", self._replicas):
            raise EvalError(
                "Set OPENSEARCH_REPLICAS to a whole number, such as 0 or 2."
            )
        self.index = ""
        logging.getLogger("opensearch").setLevel(logging.CRITICAL)  # See _explained.
        user = settings.text("OPENSEARCH_USER")
        login = (user, settings.text("OPENSEARCH_PASSWORD")) if user else None
        with self._explained():
            self._client = OpenSearch(
                self._url,
                http_auth=login,
                verify_certs=settings.flag("OPENSEARCH_VERIFY_CERTS"),
                ca_certs=settings.text("OPENSEARCH_CA_CERTS") or None,
                ssl_show_warn=False,
                timeout=settings.number("OPENSEARCH_TIMEOUT"),
                max_retries=0,
            )

    def version(self) -> str:
        with self._explained():
            return str(self._client.info()["version"]["number"])

    def ingest(self, chunks: Sequence[Chunk]) -> None:
        self._rebuild(chunks, MAPPINGS, repeat({}))

    def _rebuild(
        self, chunks: Sequence[Chunk], mappings: dict[str, Any], extras: _Fields
    ) -> None:
        self.version()  # Make sure of what is there before writing to it.
        index = f"{self._prefix}-{time.time_ns()}"
        layout = {
            "number_of_shards": 1,
            "number_of_replicas": int(self._replicas),
            "refresh_interval": -1,
        }
        with self._explained():
            older = self._own_indexes()
            self._client.indices.create(
                index=index, body={"settings": layout, "mappings": mappings}
            )
            try:
                self._fill(index, chunks, extras)
            except BaseException:
                with suppress(exceptions.OpenSearchException):
                    self._client.indices.delete(index=index)
                raise
            self.index = index
            for name in older:
                self._client.indices.delete(index=name, ignore_unavailable=True)

    def drop(self) -> None:
        with self._explained():
            for name in self._own_indexes():
                self._client.indices.delete(index=name)

    def search(self, questions: Sequence[str], k: int) -> list[list[Chunk]]:
        return self._ask(list(map(_query, questions)), k)

    def doubts(self) -> list[Doubt]:
        return []

    def _ask(self, queries: list[dict[str, Any]], k: int) -> list[list[Chunk]]:
        top = {"size": k, "sort": ["_score", "position"], "track_total_hits": False}
        found: list[list[Chunk]] = []
        for start in range(0, len(queries), QUESTIONS_A_REQUEST):
            batch = queries[start : start + QUESTIONS_A_REQUEST]
            body = [part for query in batch for part in ({}, top | {"query": query})]
            with self._explained():
                replies = self._client.msearch(index=self.index, body=body)["responses"]
            found += map(_hits, replies)
        return found

    def _own_indexes(self) -> list[str]:
        """Both the name and the mark in the mapping must be ours."""
        mappings = self._client.indices.get_mapping(index=f"{self._prefix}-*")
        return [
            name
            for name, index in mappings.items()
            if re.fullmatch(rf"{self._prefix}-\d+", name)
            and index["mappings"].get("_meta", {}).items() >= MADE_BY_US.items()
        ]

    def _fill(self, index: str, chunks: Sequence[Chunk], extras: _Fields) -> None:
        actions = (
            {
                "position": position,
                "document": chunk.document,
                "text": chunk.text,
                "unspaced": " ".join(unspaced_terms(chunk.text)) or None,
                **extra,
            }
            for position, (chunk, extra) in enumerate(zip(chunks, extras, strict=False))
        )
        stored = helpers.streaming_bulk(
            self._client,
            actions,
            index=index,
            chunk_size=CHUNKS_A_REQUEST,
            max_chunk_bytes=BYTES_A_REQUEST,
        )
        for done, _ in enumerate(stored, 1):
            if self._progress and (done % CHUNKS_A_REQUEST == 0 or done == len(chunks)):
                self._progress(done, len(chunks))
        self._client.indices.refresh(index=index)
        if self._client.count(index=index)["count"] != len(chunks):
            raise EvalError(f"OpenSearch lost chunks during the ingest. {_REPLACED}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (
            exceptions.OpenSearchException,
            exceptions.ImproperlyConfigured,
            KeyError,
            TypeError,
        ) as error:
            cause = shorten(self._settings.scrub(from_server(_cause(error))), 300)
            raise EvalError(
                f"OpenSearch at {self._url} {_remedy(error, cause)}"
            ) from None


def _cause(error: Exception) -> str:
    match error:
        case helpers.BulkIndexError(errors=[{"index": {"error": first}}, *_]):
            return f"{error.args[0]} {_reason(first)}"
        case exceptions.TransportError(args=(_, _, {"error": detail})):
            return _reason(detail)
    return str(getattr(error, "error", error))


def _reason(error: object) -> str:
    """OpenSearch's own words. Those of the root cause say more, if there is one."""
    match error:
        case {"root_cause": [first, *_]}:
            return _reason(first)
        case {"type": kind, "reason": reason}:
            return f"{kind}: {reason}"
    return str(error)


def _remedy(error: Exception, cause: str) -> str:
    match error:
        case exceptions.SSLError() | exceptions.ImproperlyConfigured():
            return (
                f"failed the TLS check ({cause}). Set OPENSEARCH_CA_CERTS to its "
                "authority's certificate, and check the scheme of OPENSEARCH_URL."
            )
        case exceptions.ConnectionTimeout():
            return "took too long to answer. Raise OPENSEARCH_TIMEOUT."
        case exceptions.TransportError(status_code=413):
            return (
                f"refused a request as too large ({cause}). Raise its "
                "http.max_content_length to 10mb, or use smaller chunks."
            )
        case exceptions.ConnectionError():
            return (
                "does not answer. Start it (docs/toolbox/rag-back-ends.md), or check "
                "OPENSEARCH_URL."
            )
        case exceptions.AuthenticationException() | exceptions.AuthorizationException():
            return (
                f"refused the request ({cause}). Check OPENSEARCH_USER and "
                "OPENSEARCH_PASSWORD."
            )
        case exceptions.RequestError() if re.search("awareness|replica", cause):
            return (
                f"refused the index ({cause}). Set OPENSEARCH_REPLICAS to one less "
                "than the number of zones."
            )
    return f"gave an unexpected reply ({cause}). Check OPENSEARCH_URL, and its log."


def _query(question: str) -> dict[str, Any]:
    query: dict[str, Any] = {"match": {"text": searchable(question)}}
    if terms := unspaced_terms(question)[:MOST_TERMS]:
        query = {"bool": {"should": [query, {"match": {"unspaced": " ".join(terms)}}]}}
    return query


def _hits(reply: dict[str, Any]) -> list[Chunk]:
    # A failed search arrives inside an HTTP 200, and must not read as "no match".
    if "error" in reply or reply["timed_out"] or reply["_shards"]["failed"]:
        cause = shorten(_reason(reply.get("error", "a partial result")), 300)
        raise EvalError(f"An OpenSearch query failed ({cause}). {_REPLACED}")
    found = (hit["_source"] for hit in reply["hits"]["hits"])
    return [Chunk(source["document"], source["text"]) for source in found]
