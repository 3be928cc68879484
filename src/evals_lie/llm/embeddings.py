"""Embeddings: a vector for each text, asked for in batches and recorded text by text.

A vector is kept as 16-bit floats in base64, an eighth of its size as JSON. A live run
rounds its vectors in the same way, so that a replay ranks exactly as the run did.
"""

import json
import re
import threading
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evals_lie.errors import CaseError, EvalError
from evals_lie.llm.messages import Reply, Request
from evals_lie.llm.responses import Failure, billed, parsed_json, read_response
from evals_lie.text import shorten

if TYPE_CHECKING:
    from evals_lie.llm import LLM

Vectors = NDArray[np.float32]  # One row a text, of length 1: a dot product is a cosine.
TEXTS_A_CALL = 64
_TOO_MANY = re.compile(r"(?i)error 413|batch|too many (inputs|texts)")
_HALF = "<f2"
_CHECK = "Check EMBEDDING_MODEL and LLM_BASE_URL."
_NO_MODEL = {
    "mock": "Meaning needs a recording or a model: the mock stand-in has no "
    "embeddings. Give --replay recordings/granite.jsonl, or set EMBEDDING_MODEL and "
    "ask a real model.",
    "replay": "Meaning needs embeddings, and this recording holds none. Set "
    "EMBEDDING_MODEL, and record again with --record.",
    "live": "Meaning needs an embedding model. Set EMBEDDING_MODEL, such as to "
    "nomic-embed-text on Ollama, or openai/text-embedding-3-small on OpenRouter.",
}


class CannotEmbed(EvalError):
    """These texts were refused, or are not in the recording. Others may still work."""


class Embedder:
    """Asks for each text once, for as long as its LLM lives."""

    def __init__(self, llm: "LLM") -> None:
        self._llm, self._model = llm, llm.model("embedding")
        if not self._model:
            raise EvalError(_NO_MODEL[llm.source])
        llm.open()
        self._packed: dict[str, str] = {}
        self._dimensions = 0
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if not self._is_known(text)]
        if new and self._llm.source == "replay":
            raise CannotEmbed(
                f'The embedding of "{shorten(new[0], 60)}" is not in the recording. '
                "Undo the edit, or set EMBEDDING_MODEL and ask a real model."
            )
        starts = range(0, len(new), TEXTS_A_CALL)
        if new:
            self._llm.map(self._ask, [new[at : at + TEXTS_A_CALL] for at in starts])
        data = b"".join(b64decode(self._packed[text]) for text in texts)
        vectors = np.frombuffer(data, _HALF).reshape(len(texts), self._dimensions)
        return _of_length_one(vectors.astype(np.float32))

    def _is_known(self, text: str) -> bool:
        if text not in self._packed:
            packed = self._llm.reuse(Request("embedding", self._model, text))
            if packed is not None:
                self._accept(text, packed)
        return text in self._packed

    def _ask(self, texts: list[str]) -> None:
        batch = Request("embedding", self._model, json.dumps(texts))
        try:
            reply = self._llm.fetch(batch)
        except CaseError as error:
            if texts[1:] and _TOO_MANY.search(str(error)):
                self._ask(texts[: len(texts) // 2])
                self._ask(texts[len(texts) // 2 :])
                return
            # An index with a hole in it would shift the blame.
            raise CannotEmbed(
                f"Cannot embed with {self._model}: {error}. If a text is too long for "
                f"it, use smaller chunks. {_CHECK}"
            ) from None
        vectors = reply.text.split()
        if len(vectors) != len(texts):
            raise EvalError(
                f"The number of vectors from {self._model} is {len(vectors)}, but the "
                f"number of texts was {len(texts)}. {_CHECK}"
            )
        for text, packed in zip(texts, vectors, strict=True):
            self._accept(text, packed)
        for text in texts:
            self._llm.keep(Request("embedding", self._model, text), self._packed[text])

    def _accept(self, text: str, packed: str) -> None:
        about = f'The vector from {self._model} for "{shorten(text, 60)}"'
        try:
            vector = np.frombuffer(b64decode(packed, validate=True), _HALF)
        except ValueError:
            raise EvalError(f"{about} is damaged. Record to a new file.") from None
        if not (vector.any() and np.isfinite(vector).all()):
            raise EvalError(f"{about} is zero, or holds a non-number. {_CHECK}")
        with self._lock:
            self._dimensions = self._dimensions or len(vector)
            if len(vector) != self._dimensions:
                raise EvalError(
                    f"{about} has {len(vector)} dimensions, but earlier ones have "
                    f"{self._dimensions}. If the model has changed, run again, and "
                    "record to a new file."
                )
            self._packed.setdefault(text, packed)


def read_vectors(status: int, headers: Mapping[str, str], text: str) -> Reply | Failure:
    """The reply's text is the packed vectors in order, with spaces between them."""
    body = parsed_json(text)
    if status >= 300 or not isinstance(body, dict) or body.get("error"):
        return read_response(status, headers, text)  # It fails as a chat call does.
    try:
        items = body["data"]
        # Some servers send no index, and some leave out only an index of 0.
        in_order = all(item.get("index") is None for item in items)
        by_index = {
            at if in_order else item.get("index", 0): item["embedding"]
            for at, item in enumerate(items)
        }
        packed = " ".join(_pack(by_index[at]) for at in range(len(items)))
    except (ValueError, KeyError, TypeError, AttributeError):
        return Failure("the reply is not a list of numbers for each index from 0 up")
    return billed(packed, body.get("usage"))


def _pack(numbers: list[Any]) -> str:
    [vector] = _of_length_one(np.array(numbers, np.float32).reshape(1, len(numbers)))
    return b64encode(vector.astype(_HALF).tobytes()).decode()


def _of_length_one(vectors: Vectors) -> Vectors:
    with np.errstate(all="ignore"):  # A zero vector is reported, with its text, later.
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
