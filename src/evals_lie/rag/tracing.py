"""Follow missing evidence back through the pipeline, as 02_rag/03_prove.py does."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

from evals_lie.matching import Corpus, Text
from evals_lie.rag.knobs import MOST_SOURCES
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question
from evals_lie.rag.stores import Store, spaced
from evals_lie.rag.system import Chunk
from evals_lie.text import shorten, similarity, words

_CANDIDATES, _MORE_CANDIDATES, _NEARLY_ALL = 5, 8, 0.75


class Loss(NamedTuple):
    stage: str  # "documents", "chunks" or "search"
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause}: {self.fix}"


class Tracer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        # A search for mere words must cost no embedding.
        self._by_words: Store = getattr(pipeline.store, "by_words", pipeline.store)
        documents = pipeline.library.documents
        self._nearest = cache(self._mistyped)
        self._chunked = Corpus(chunk.text for chunk in pipeline.chunks)
        self.parsed = Corpus(document.text for document in documents)
        self._unparsed = Corpus(
            d.unparsed for d in documents if d.unparsed and d.unparsed != d.text
        )

    def trace(self, question: str, phrase: str) -> Loss:
        pipeline = self._pipeline
        if holders := self._chunked.saying(phrase):
            [ranked] = pipeline.store.search([question], MOST_SOURCES)
            for rank, chunk in enumerate(ranked, 1):
                if chunk.text in holders:
                    cause = f"ranked at {rank}, below k={pipeline.k}"
                    return Loss("search", cause, "raise k, or improve the ranking")
            cause = "indexed, but the search does not find it"
            return Loss("search", cause, "use the asker's words in the page")
        if self.parsed.saying(phrase):
            return Loss("chunks", "lost in chunking", "use larger chunks")
        if self._unparsed.saying(phrase):
            return Loss("chunks", "lost in parsing", "mend the file")
        if near := self._nearest(phrase):
            cause = (
                f"not found in these exact words; the nearest passage is in "
                f'{near.document} ("{shorten(near.text, 160)}")'
            )
            return Loss("documents", cause, "correct the evidence, or write it down")
        opaque = any(d.unparsed is None for d in pipeline.library.documents)
        if opaque or pipeline.library.skipped:
            cause = "in no document, or lost in parsing a PDF, DOCX or skipped file"
            return Loss("documents", cause, "check those, or write it down")
        return Loss("documents", "in no document", "write it down")

    def nearest_passage(self, question: Question, phrase: str) -> Chunk | None:
        """The sentence that may have replaced evidence which is in no document."""
        if mistyped := self._nearest(phrase):
            return mistyped
        about = f"{phrase} {question.reference or question.text}"
        [found] = self._by_words.search([f"{about} {question.text}"], _MORE_CANDIDATES)
        # "24 months" is near "12 months", but every price would be near "$9".
        if any(map(str.isalpha, phrase)):
            renumbered = re.sub(r"\d+", r"\\d+", re.escape(phrase))
            topic = _stems(f"{about} {question.text}") - _stems(phrase)
            related = [chunk for chunk in found if topic & _stems(chunk.text)]
            for passage in chain(*map(_prose, related)):
                if re.search(renumbered, passage.text, re.I):
                    return passage

        def likeness(passage: Chunk) -> list[float]:
            return [similarity(passage.text, text) for text in (about, question.text)]

        # A search always has a best hit, however little that has to do with the key.
        keys = [_stems(text) for text in (phrase, question.reference, question.text)]
        near = [
            passage
            for passage in chain(*map(_prose, found))
            if any(2 * len(key & _stems(passage.text)) > len(key) for key in keys)
        ]
        return max(near, key=likeness, default=None)

    def _mistyped(self, phrase: str) -> Chunk | None:
        """A sentence with nearly all the words, if the evidence was only mistyped."""
        wanted = set(_terms(phrase))
        [found] = self._by_words.search([phrase], _CANDIDATES)

        def shared(passage: Chunk) -> int:
            return len(wanted.intersection(_terms(passage.text)))

        # Evidence may run over several lines, or sentences. The shortest passage wins.
        for length in range(1, len(_sentences(phrase)) + 3):
            passages = [p for chunk in found for p in _passages(chunk, length)]
            best = max(passages, key=shared, default=None)
            needed = _NEARLY_ALL * len(wanted) if length == 1 else len(wanted)
            if best and shared(best) >= needed:
                return best
        return None


def _terms(text: str) -> list[str]:
    return words(spaced(Text(text).shown.written()))


def _stems(text: str) -> set[str]:
    """How its words begin, less those as short as "the" and "for"."""
    return {term[:4] for term in _terms(text) if len(term) > 3 or not term.isascii()}


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]\s)|(?<=[。\uff01\uff1f\n])", text)


def _passages(chunk: Chunk, length: int) -> Iterator[Chunk]:
    sentences = _sentences(chunk.text)
    for start in range(len(sentences)):
        yield Chunk(chunk.document, "".join(sentences[start : start + length]))


def _prose(chunk: Chunk) -> list[Chunk]:
    """Its sentences, without the headings."""
    return [p for p in _passages(chunk, 1) if p.text.strip() and p.text[0] != "#"]
