"""The store interface, and the embedded store: SQLite's FTS5, ranked by BM25."""

import re
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence
from typing import Protocol

from evals_lie.errors import Doubt, EvalError
from evals_lie.matching.characters import UNSPACED
from evals_lie.rag.system import Chunk

MOST_TERMS = 500  # OpenSearch refuses a query of over 1,024.
_UNSPACED_RUN = f"[{UNSPACED}]+"


class Store(Protocol):
    def ingest(self, chunks: Sequence[Chunk]) -> None:
        """Replace all that the store holds."""

    def search(self, questions: Sequence[str], k: int) -> list[list[Chunk]]:
        """Each question's best `k` chunks. Ties keep the order of ingestion."""

    def doubts(self) -> list[Doubt]:
        """About text that it holds, but that its search cannot see."""


def searchable(question: str) -> str:
    """Its first words, with each accent joined to its letter, as in the documents."""
    word = r"\w+\W*" if question.isascii() else rf"(?:[{UNSPACED}]|[^\W{UNSPACED}]+)\W*"
    pieces = re.findall(word, unicodedata.normalize("NFC", question))
    return "".join(pieces[:MOST_TERMS])


def unspaced_terms(text: str) -> list[str]:
    """With no spaces to go by, each character and each pair stands for a word."""
    if text.isascii():
        return []
    terms = []
    for run in re.findall(_UNSPACED_RUN, text):
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", run)))
        for at, letter in enumerate(letters):
            terms += [letter, letters[at - 1 : at + 1]] if at else [letter]
    return terms


def spaced(text: str) -> str:
    """The text, with those terms in the place of each run that has no spaces."""
    if text.isascii():
        return text
    return re.sub(
        _UNSPACED_RUN, lambda run: f" {' '.join(unspaced_terms(run[0]))} ", text
    )


class SqliteStore:
    def __init__(self) -> None:
        self._chunks: Sequence[Chunk] = []
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._one_at_a_time = threading.Lock()  # Questions come from several threads.
        try:
            self._db.execute(
                "CREATE VIRTUAL TABLE chunks USING "
                "fts5(text, content='', tokenize='porter unicode61')"
            )
        except sqlite3.OperationalError:
            raise EvalError(
                "This Python's SQLite lacks FTS5. Use a Python from python.org, or "
                "--store opensearch."
            ) from None

    def __del__(self) -> None:
        self._db.close()

    def ingest(self, chunks: Sequence[Chunk]) -> None:
        self._chunks = chunks
        with self._db:
            self._db.execute("INSERT INTO chunks(chunks) VALUES ('delete-all')")
            self._db.executemany(
                "INSERT INTO chunks(rowid, text) VALUES (?, ?)",
                enumerate(spaced(chunk.text) for chunk in chunks),
            )

    def search(self, questions: Sequence[str], k: int) -> list[list[Chunk]]:
        return [self._best(question, k) for question in questions]

    def doubts(self) -> list[Doubt]:
        return []

    def _best(self, question: str, k: int) -> list[Chunk]:
        words = re.findall(r"\w+(?:[.,]\d+)*", spaced(searchable(question)))
        if not words:
            return []
        # Quoted, so that nothing in a question can act as an operator.
        query = " OR ".join(f'"{word}"' for word in words)
        with self._one_at_a_time:
            found = self._db.execute(
                "SELECT rowid FROM chunks WHERE chunks MATCH ? "
                "ORDER BY bm25(chunks), rowid LIMIT ?",
                (query, k),
            ).fetchall()
        return [self._chunks[position] for (position,) in found]
