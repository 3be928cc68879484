"""Search by meaning, alone or fused with the search by words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from evals_lie.errors import Doubt
from evals_lie.llm import LLM
from evals_lie.llm.embeddings import Vectors
from evals_lie.rag.cut_chunks import doubts_about_cuts
from evals_lie.rag.stores import SqliteStore, Store
from evals_lie.rag.system import Chunk

FUSED_DEPTH = 100  # The same for every k, so that raising k never reorders the ranks.
RRF_CONSTANT = 60  # The usual one.
_QUESTIONS_AT_ONCE = 100


class VectorIndex(Store, Protocol):
    """A store that searches by words, and can also hold a vector for each chunk."""

    def hold(self, chunks: Sequence[Chunk], vectors: Vectors, model: str) -> None: ...

    def nearest(self, vectors: Vectors, k: int, model: str) -> list[list[Chunk]]: ...


class InMemory(SqliteStore):
    def hold(self, chunks: Sequence[Chunk], vectors: Vectors, model: str) -> None:
        self.ingest(chunks)
        # Equal texts share a row, as `@` may round two differently and break their tie.
        texts = np.array([chunk.text for chunk in chunks], object)
        _, firsts, self._rows = np.unique(texts, return_index=True, return_inverse=True)
        self._distinct = vectors[firsts]

    def nearest(self, vectors: Vectors, k: int, model: str) -> list[list[Chunk]]:
        found = []
        for start in range(0, len(vectors), _QUESTIONS_AT_ONCE):
            cosines = vectors[start : start + _QUESTIONS_AT_ONCE] @ self._distinct.T
            found += [self._highest(row[self._rows], k) for row in cosines]
        return found

    def _highest(self, scores: NDArray[Any], k: int) -> list[Chunk]:
        kth = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
        [contenders] = np.nonzero(scores >= kth)
        best = contenders[np.argsort(-scores[contenders], kind="stable")]
        return [self._chunks[position] for position in best[:k].tolist()]


class MeaningStore:
    def __init__(self, llm: LLM, store: str, suffix: str, hybrid: bool) -> None:
        self._llm, self._model, self._hybrid = llm, llm.model("embedding"), hybrid
        self._positions: dict[Chunk, int] = {}
        self.by_words: VectorIndex
        if store == "sqlite":
            self.by_words = InMemory()
        else:
            from evals_lie.rag.opensearch_vectors import OnOpenSearch

            self.by_words = OnOpenSearch(llm.settings, suffix, llm.on_progress)

    def ingest(self, chunks: Sequence[Chunk]) -> None:
        vectors = self._llm.embed([chunk.text for chunk in chunks])
        self.by_words.hold(chunks, vectors, self._model)
        self._positions = {chunk: at for at, chunk in enumerate(chunks)}

    def search(self, questions: Sequence[str], k: int) -> list[list[Chunk]]:
        depth = max(k, FUSED_DEPTH) if self._hybrid else k
        nearest = self.by_words.nearest(self._llm.embed(questions), depth, self._model)
        if not self._hybrid:
            return nearest
        matches = self.by_words.search(questions, FUSED_DEPTH)
        return [self._fused(*pair)[:k] for pair in zip(matches, nearest, strict=True)]

    def doubts(self) -> list[Doubt]:
        return doubts_about_cuts(self._llm, list(self._positions))

    def _fused(self, matches: list[Chunk], nearest: list[Chunk]) -> list[Chunk]:
        """Reciprocal rank fusion. Below its depth, the order is that by meaning."""
        scores: dict[Chunk, float] = defaultdict(float)
        for ranking in (matches, nearest[:FUSED_DEPTH]):
            for rank, chunk in enumerate(dict.fromkeys(ranking), 1):
                scores[chunk] += 1 / (RRF_CONSTANT + rank)
        fused = sorted(scores, key=lambda c: (-scores[c], self._positions.get(c, 0)))
        return fused + [chunk for chunk in nearest if chunk not in scores]
