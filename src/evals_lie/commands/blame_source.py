"""Where blame's answers come from: the file, a function, our pipeline or OpenRAG."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evals_lie.commands import blame_rows
from evals_lie.commands.command import (
    File,
)
from evals_lie.errors import EvalError
from evals_lie.judge import templates
from evals_lie.llm import LLM
from evals_lie.options import idle
from evals_lie.rag.documents import read_library
from evals_lie.rag.knobs import open_store
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question
from evals_lie.rag.system import Answer, System

DEFAULT_K, DEFAULT_CHUNK_WORDS = 3, 200


@dataclass(frozen=True)
class Source:
    docs: File | None
    openrag: bool
    has_function: bool
    store: str
    search: str
    k: int
    chunk_words: int
    allow_unread: Sequence[str]

    def __post_init__(self) -> None:
        is_tuned = (self.store, self.search) != ("sqlite", "words")
        if len(self._flags) > 1 or (is_tuned and not self.docs):
            raise EvalError(
                "Give either --docs DIR (with any --store and --search), or --openrag, "
                "or --system."
            )
        is_sized = (self.k, self.chunk_words) != (DEFAULT_K, DEFAULT_CHUNK_WORDS)
        if is_sized and not self.is_ours:
            raise EvalError(
                "--k and --chunk-words are for --docs and --openrag. Every context "
                "that your own system gives counts, so drop them, or cut the contexts "
                "there."
            )

    @property
    def _flags(self) -> list[str]:
        given = self.docs, self.openrag, self.has_function
        flags = zip(("--docs", "--openrag", "--system"), given, strict=True)
        return [flag for flag, is_given in flags if is_given]

    @property
    def flag(self) -> str:
        """Empty if the answers are the file's own."""
        return "".join(self._flags)

    @property
    def is_ours(self) -> bool:
        return bool(self.docs or self.openrag)

    @property
    def name(self) -> str:
        if self.docs:
            return self.store
        return "openrag" if self.openrag else ""

    @property
    def idle_flags(self) -> list[dict[str, Any]]:
        if self.docs:
            return []
        is_sized = self.chunk_words != DEFAULT_CHUNK_WORDS
        return idle(chunk_words=is_sized, allow_unread=self.allow_unread)

    def open(self, llm: LLM) -> System | None:
        if self.openrag:
            from evals_lie.rag.openrag import OpenRAG

            return OpenRAG(llm, self.k)
        if not self.docs:
            return None
        library = read_library(Path(self.docs), self.allow_unread)
        index = open_store(self.store, llm, search=self.search)
        template = templates.RAG_ANSWER
        return Pipeline(llm, index, library, template, self.k, self.chunk_words)


def ask(system: System, questions: Sequence[Question], generates: bool) -> list[Answer]:
    texts = [question.text for question in questions]
    if generates:
        answers = system.ask(texts)
    elif isinstance(system, Pipeline):
        answers = system.retrieve(texts)
    else:
        answers = [Answer("", found) for found in system.search(texts)]
    return list(map(blame_rows.with_names, answers))
