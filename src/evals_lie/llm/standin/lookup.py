"""Look a text up among the known phrases. What is not there is declined."""

import re
from pathlib import Path
from typing import NamedTuple

from evals_lie.errors import Declined
from evals_lie.files import read_toml
from evals_lie.llm.standin.reading import Fact, facts
from evals_lie.text import normalise, shorten, words

KNOWN = read_toml(Path(__file__).with_name("phrases.toml"))


class Phrase(NamedTuple):
    text: str
    topic: str
    says_yes: bool | None
    value: Fact | None


def split(text: str) -> list[str]:
    """Every piece, with a closing mark or not, so that none goes unchecked."""
    pieces = re.split(r"(?<=[.!?])\s+|\n\s*\n", text)
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def shape(text: str) -> str:
    """The same for two texts that differ in digits, case, commas or the last mark."""
    plain = re.sub(r"\d+(\.\d+)?", "0", normalise(text))
    return plain.replace(", ", " ").rstrip(".!?")


def unreadable(sentence: str, because: str = "") -> Declined:
    quoted = shorten(sentence, 200)
    return Declined(f'{because}cannot read this sentence: "{quoted}"')


def _by_shape(topics: dict[str, str]) -> dict[str, tuple[str, bool | None]]:
    return {
        shape(line.lstrip("+-")): (topic, {"+": True, "-": False}.get(line[0]))
        for topic, lines in topics.items()
        for line in map(str.strip, lines.strip().splitlines())
    }


_QUESTIONS, _STATEMENTS = _by_shape(KNOWN["questions"]), _by_shape(KNOWN["statements"])


def _find(text: str, known: dict[str, tuple[str, bool | None]]) -> Phrase:
    if shape(text) not in known:
        raise unreadable(text)
    first = re.search(r"\$?\d[\d.]*[ -]?\w*", text)
    value = min(facts(first[0]), default=(first[0], "")) if first else None
    return Phrase(text, *known[shape(text)], value)


def question(text: str) -> Phrase:
    return _find(text, _QUESTIONS)


def statements(text: str) -> list[Phrase]:
    return [_find(sentence, _STATEMENTS) for sentence in split(text)]


def policy(text: str) -> list[Phrase]:
    """Statements of fact. A yes or a thank-you is no part of a policy."""
    lines, topics = statements(text), [*KNOWN["questions"], "aside"]
    for line in lines:
        if line.topic not in topics or line.says_yes is not None:
            raise unreadable(line.text)
    return lines


def pages(context: str) -> list[Phrase]:
    """The whole statements in retrieved chunks, without names, headings and stubs."""
    vocabulary = set(words(" ".join([KNOWN["headings"], *_QUESTIONS, *_STATEMENTS])))
    found = []
    for piece in split(re.sub(r"(?m)^(\[\S+\]|\(none\))$", "\n", context)):
        if piece.startswith("#") and set(words(shape(piece))) <= vocabulary:
            continue
        if shape(piece) in _STATEMENTS or not _is_stub(piece):
            found += policy(piece)
    return found


def _is_stub(piece: str) -> bool:
    """Is it what a chunk's edge left of a known statement?"""
    end = "\n" if piece.endswith((".", "!", "?")) else " "
    return any(f" {shape(piece)}{end}" in f" {known}\n" for known in _STATEMENTS)
