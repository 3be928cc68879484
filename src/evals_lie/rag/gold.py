"""Did retrieval find the part of the gold passages that answers the question?

Another chunker returns a piece of a passage, or more than one. So a share of the
passage says little: what counts is the place where the reference stands in it.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from evals_lie.rag.overlap import Passage, words_of
from evals_lie.rag.questions import Unquoted
from evals_lie.rag.system import Chunk

_ENOUGH = 0.7  # Of a sentence's key words, where the reference is no quotation.
_MINOR = 0.4  # A sentence that adds less than this share of the best is not needed.


class _Need(NamedTuple):
    passage: Passage
    places: list[int]
    share: float  # How many of those places must have been retrieved.


def missing_passage(question: Unquoted, sources: Sequence[Chunk]) -> tuple[str, int]:
    """A needed sentence that is missing, or "". And the first useful rank, or 0."""
    passages = [p for p in map(Passage, question.passages) if p.words]
    if not passages:
        return question.passages[0], 0
    chunks = [words_of(source.text) for source in sources]
    by_rank = [{p: p.held_by(chunk) for p in passages} for chunk in chunks]
    asked = set(words_of(question.text))
    answers = list(map(words_of, question.accepted or [question.reference]))
    # Any one answer will do. It takes all its choices, and any one need of each.
    ways = (
        [way for a in answers if (way := _quoted(passages, a, asked))]
        or [way for a in answers if (way := _reworded(passages, set(a) - asked, asked))]
        or [[_closest(passage, asked) for passage in passages]]
    )

    def is_met(need: _Need) -> bool:
        found = set().union(*(held[need.passage] for held in by_rank))
        return len(found.intersection(need.places)) >= need.share * len(need.places)

    met = (way for way in ways if all(any(map(is_met, choice)) for choice in way))
    choices = next(met, ways[0])

    def is_useful(held: dict[Passage, set[int]]) -> bool:
        # A gold passage is relevant because the user says so, needed or not.
        if any(len(held[p]) >= _ENOUGH * len(p.words) for p in passages):
            return True
        return any(held[n.passage].intersection(n.places) for n in chain(*choices))

    unmet = (choice[0] for choice in choices if not any(map(is_met, choice)))
    lacking = next(unmet, None)
    sentence = lacking.passage.quote(lacking.places) if lacking else ""
    ranks = (rank for rank, held in enumerate(by_rank, 1) if is_useful(held))
    return sentence, next(ranks, 0)


def _quoted(
    passages: list[Passage], reference: list[str], asked: set[str]
) -> list[list[_Need]]:
    """Where the reference stands word for word, in a sentence on the question."""
    if reference in ([], ["yes"], ["no"]):
        return []
    found = []
    for passage in passages:
        for sentence in passage.sentences:
            for at in sentence:
                if passage.words[at : at + len(reference)] == reference:
                    places = list(range(at, at + len(reference)))
                    fit = _weight(_words(passage, sentence) & asked)
                    found.append((fit, _Need(passage, places, 1.0)))
    best = max((fit for fit, _ in found), default=0)
    return [[need for fit, need in found if fit == best]] if found else []


def _reworded(
    passages: list[Passage], wanted: set[str], asked: set[str]
) -> list[list[_Need]]:
    """The few sentences that between them hold the reference's own words."""
    sentences = [(p, s, _words(p, s)) for p in passages for s in p.sentences]
    choices: list[list[_Need]] = []
    floor = 0.0
    while True:
        scores = [(_weight(w & wanted), _weight(w & asked)) for _, _, w in sentences]
        best = max(scores)
        if best[0] <= floor:
            return choices
        floor = floor or best[0] * _MINOR
        tied = [one for one, its in zip(sentences, scores, strict=True) if its == best]
        key = {word for word in tied[0][2] & wanted if _weight({word})}
        choices.append(
            [
                _Need(p, [at for at in sentence if p.words[at] in key], _ENOUGH)
                for p, sentence, words in tied
                if key <= words
            ]
        )
        wanted = wanted - key


def _closest(passage: Passage, asked: set[str]) -> list[_Need]:
    """With no reference to go by: the sentence most like the question, or all."""
    best = max(passage.sentences, key=lambda s: _weight(_words(passage, s) & asked))
    if not _weight(_words(passage, best) & asked):
        best = range(len(passage.words))
    return [_Need(passage, list(best), 0.5)]


def _words(passage: Passage, sentence: range) -> set[str]:
    return {passage.words[at] for at in sentence}


def _weight(words: set[str]) -> int:
    """Numbers and long words tell sentences apart. "The" and "of" do not."""
    return sum(
        8 if word[0].isdigit() else len(word)
        for word in words
        if len(word) > 3 or word[0].isdigit() or not word.isascii()
    )
