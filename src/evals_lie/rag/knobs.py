"""What a user chooses for a RAG system: its store, search, k and chunk size."""

from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.files import read_toml
from evals_lie.llm import LLM
from evals_lie.rag.stores import SqliteStore, Store

STORES = ("sqlite", "opensearch")
_SEARCHES = ("words", "meaning", "hybrid")
MOST_SOURCES = 1000


def open_store(name: str, llm: LLM, suffix: str = "", search: str = "words") -> Store:
    """`suffix` keeps the lessons' index apart from the console's, and the user's."""
    if name not in STORES:
        raise EvalError(f"--store is {name!r}. Give {' or '.join(STORES)}.")
    if search not in _SEARCHES:
        raise EvalError(f"The search is {search!r}. Give words, meaning or hybrid.")
    if search != "words":
        from evals_lie.rag.meaning import MeaningStore

        return MeaningStore(llm, name, suffix, hybrid=search == "hybrid")
    if name == "sqlite":
        return SqliteStore()
    from evals_lie.rag.opensearch import OpenSearchStore

    return OpenSearchStore(llm.settings, suffix, llm.on_progress)


def require_k(k: int) -> int:
    if not 1 <= k <= MOST_SOURCES:
        raise EvalError(f"k is {k}. Give a number from 1 to {MOST_SOURCES}.")
    return k


def read_knobs(path: Path) -> tuple[int, int]:
    """k and chunk_words, from the file that the RAG lessons and the console share."""
    match read_toml(path):
        case {"k": int(k), "chunk_words": int(chunk_words)}:
            return k, chunk_words
    raise EvalError(f"{path}: set both k and chunk_words to whole numbers.")


def read_search(path: Path) -> str:
    """The search, from the same file. An older file names none."""
    search = read_toml(path).get("search", "words")
    if search not in _SEARCHES:
        raise EvalError(f'{path}: set search to "words", "meaning" or "hybrid".')
    return str(search)
