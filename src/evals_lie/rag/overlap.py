"""Which words of a passage a chunk holds, wherever a chunker made its cuts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from evals_lie.matching.characters import UNSPACED, folded
from evals_lie.rag.system import Chunk
from evals_lie.text import has_phrase

_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)+|[^\W_{UNSPACED}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?\u0964])[\"')\]*]*\s|。|\n\s*[\n*#|-]")
_NAMELESS = re.compile(r"context \d+")  # An export does not name its documents.
_SHORTEST_RUN = 3
_LONG_RUN = 12  # So many words in a row are the same text, and no stock phrase.


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


class Passage:
    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self._edges = {0}
        for sentence in _SENTENCE_END.split(text):
            self.words += words_of(sentence)
            self._edges.add(len(self.words))
        self.sentences = [range(a, b) for a, b in pairwise(sorted(self._edges))]
        self.text = text

    def quote(self, places: list[int]) -> str:
        """The sentence that holds the first of these places, as it was written."""
        seen = 0
        for sentence in _SENTENCE_END.split(self.text):
            seen += len(words_of(sentence))
            if seen > places[0]:
                return sentence
        return self.text

    def held_by(self, chunk: list[str]) -> set[int]:
        """The places of the words that the chunk took from this passage."""
        held: set[int] = set()
        for start, at, length in self._shared_runs(chunk):
            end, rest = start + length, chunk[at + length : at + length + 2]
            # Two cuts of one text differ only where one of them stops, perhaps in
            # the middle of a word. "Laptops have a warranty of two years" is no
            # cut of "Phones have a warranty of two years".
            opens = start in self._edges or (
                at <= 1 and self.words[start - 1].endswith("".join(chunk[:at]))
            )
            closes = end in self._edges or (
                len(rest) <= 1 and self.words[end].startswith("".join(rest))
            )
            if (opens and closes) or length >= _LONG_RUN:
                held.update(range(start, end))
        return held

    def _shared_runs(self, chunk: list[str]) -> Iterator[tuple[int, int, int]]:
        """Each run's start in the passage, its start in the chunk, and its length."""
        words, size = self.words, min(_SHORTEST_RUN, len(self.words))
        places = defaultdict(list)
        for at in range(len(chunk) - size + 1):
            places[tuple(chunk[at : at + size])].append(at)
        for start in range(len(words) - size + 1):
            for at in places.get(tuple(words[start : start + size]), ()):
                if start and at and words[start - 1] == chunk[at - 1]:
                    continue  # The middle of a run that was already found.
                length, most = size, min(len(words) - start, len(chunk) - at)
                while length < most and words[start + length] == chunk[at + length]:
                    length += 1
                yield start, at, length


def pieces_of(phrase: str, sources: list[Chunk]) -> list[Chunk]:
    """Chunks of one document that say the phrase when put end to end, or none."""
    wanted, pages = words_of(phrase), Counter(map(_page, sources))
    cut = [(c, words_of(c.text)) for c in sources if pages[_page(c)] > 1]
    # For each count of the phrase's first words, the runs of chunks that end in them.
    runs: dict[int, dict[str, list[Chunk]]] = {n: {} for n in range(1, len(wanted))}
    for said, begun in runs.items():
        begun |= {_page(c): [c] for c, words in cut if words[-said:] == wanted[:said]}
        rest = wanted[said:]
        for chunk, words in cut:
            if not (words and (run := begun.get(_page(chunk)))):
                continue
            run = [*run, chunk]
            if len(words) < len(rest) and words == rest[: len(words)]:
                runs[said + len(words)][_page(chunk)] = run
            is_next = words[: len(rest)] == rest and _says(run, phrase)
            overlaps = chunk != run[-2] and _starts_inside(words, wanted, said)
            if (is_next or overlaps) and not _opens_a_sentence(chunk, phrase):
                return run
    return []


def _starts_inside(words: list[str], wanted: list[str], said: int) -> bool:
    """As when chunks overlap: it says some of the `said` words again, then the rest."""
    return any(words[: len(wanted) - at] == wanted[at:] for at in range(1, said))


def _page(chunk: Chunk) -> str:
    return _NAMELESS.sub("", chunk.document)


def _opens_a_sentence(chunk: Chunk, phrase: str) -> bool:
    """The chunks "... Main Street 14" and "Days off are ..." say no "14 days"."""
    opening = chunk.text.split()[0]
    return opening.istitle() and opening.lower() in phrase.split()


def _says(run: list[Chunk], phrase: str) -> bool:
    texts = [chunk.text for chunk in run]
    return any(has_phrase(gap.join(texts), phrase) for gap in (" ", ""))
