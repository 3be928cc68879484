"""Cut documents into chunks. There is no overlap, so a cut can split a fact."""

import re
import unicodedata
from collections.abc import Iterator

from evals_lie.matching.characters import UNSPACED
from evals_lie.rag.documents import Document
from evals_lie.rag.system import Chunk

# Where a script has no spaces, each character counts as a word.
_WORD = rf"(?:[{UNSPACED}][^\w\s]*|[^\s{UNSPACED}]+)\s*"
_UNSPACED_STOP = rf"[。\uff01\uff1f]|[{UNSPACED}] "


def chunk(document: Document, size: int) -> list[Chunk]:
    """Whole paragraphs, up to `size` words. A heading starts a new chunk."""
    groups: list[list[str]] = []
    room = 0
    for piece in _pieces(unicodedata.normalize("NFC", document.text), size):
        length = len(_words(piece))
        new_section = piece.startswith("#") and groups and groups[-1][-1][0] != "#"
        if length > room or new_section:
            groups.append([])
            room = size
        groups[-1].append(piece)
        room -= length
    return [Chunk(document.name, "\n\n".join(group)) for group in groups]


def _pieces(text: str, size: int) -> Iterator[str]:
    """Paragraphs. One longer than `size` words is cut wherever the count runs out."""
    for paragraph in re.split(r"\n\s*\n", text):
        words, start = _words(paragraph), 0
        while start < len(words):
            taken = words[start : start + size]
            if start + size < len(words):
                taken = _whole_sentences(taken)
            yield "".join(taken).strip()
            start += len(taken)


def _words(text: str) -> list[str]:
    return re.findall(r"\S+\s*" if text.isascii() else _WORD, text)


def _whole_sentences(words: list[str]) -> list[str]:
    """With no spaces, a cut by the count alone would fall inside a word."""
    if not all(map(str.isascii, words)):
        for end in range(len(words), len(words) // 2, -1):
            if re.search(_UNSPACED_STOP, words[end - 1]):
                return words[:end]
    return words
