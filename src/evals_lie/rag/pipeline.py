"""A whole RAG system: chunk, index, retrieve, generate."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evals_lie.errors import CaseError, Doubt, EvalError
from evals_lie.llm import LLM, tabs
from evals_lie.prompts import fill
from evals_lie.rag.chunking import chunk
from evals_lie.rag.documents import Library
from evals_lie.rag.knobs import require_k
from evals_lie.rag.stores import Store
from evals_lie.rag.system import Answer, Chunk


@dataclass
class Pipeline:
    """Making one fills its store, so `dataclasses.replace` gives a rebuilt system."""

    llm: LLM
    store: Store
    library: Library
    template: str
    k: int
    chunk_words: int
    chunks: list[Chunk] = field(init=False)

    def __post_init__(self) -> None:
        require_k(self.k)
        if self.chunk_words < 1:
            raise EvalError(f"The chunk size is {self.chunk_words}. Give 1 or more.")
        documents = self.library.documents
        self.chunks = [c for one in documents for c in chunk(one, self.chunk_words)]
        self.store.ingest(self.chunks)

    @property
    def doubts(self) -> list[Doubt]:
        """About text that was not read, or was cut. It may ask the embedding model."""
        return [*self.library.doubts, *self.store.doubts()]

    def search(self, questions: Sequence[str]) -> list[list[Chunk]]:
        return self.store.search(questions, self.k)

    def retrieve(self, questions: Sequence[str]) -> list[Answer]:
        """All are searched for at once, so each has an even share of the time."""
        start = time.perf_counter()
        with tabs.opened() as tab:
            found = self.search(questions)
        spent = tab.own_time(time.perf_counter() - start)
        return [Answer("", one, seconds=spent and spent / len(found)) for one in found]

    def ask(self, questions: Sequence[str]) -> list[Answer]:
        def answer(question: str, found: Answer) -> Answer:
            written = self.generate(question, found.sources or [])
            if found.seconds is None or written.seconds is None:
                return replace(written, seconds=None)
            return replace(written, seconds=found.seconds + written.seconds)

        retrieved = list(zip(questions, self.retrieve(questions), strict=True))
        return self.llm.map(lambda pair: answer(*pair), retrieved)

    def generate(self, question: str, sources: list[Chunk]) -> Answer:
        context = "\n\n".join(f"[{c.document}]\n{c.text}" for c in sources)
        prompt = fill(self.template, question=question, context=context or "(none)")
        start = time.perf_counter()
        with tabs.opened() as tab:
            try:
                answer = Answer(self.llm.answer(prompt), sources)
            except CaseError as error:
                answer = Answer("", sources, str(error))
        seconds = tab.own_time(time.perf_counter() - start)
        return replace(answer, cost=tab.cost, seconds=seconds)
