"""The normal form of a text, and where one form occurs in another."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from evals_lie.matching.characters import evenly_spaced, folded, splits_word
from evals_lie.matching.numbers import Number, take_numbers


class Form(NamedTuple):
    words: str  # Each number is a 0 here, so that no match can start inside one.
    numbers: list[Number]

    @classmethod
    def of(cls, text: str, *, apart: bool = False) -> "Form":
        words, numbers = take_numbers(folded(text), apart=apart)
        return cls(evenly_spaced(words), numbers)

    def starts(
        self, phrase: "Form", same: Callable[[Number, Number], bool] = Number.equals
    ) -> Iterator[int]:
        passed = last = 0
        for start in _whole_word_starts(self.words, phrase.words):
            passed += self.words.count("0", last, start)
            last = start
            here = self.numbers[passed : passed + len(phrase.numbers)]
            if all(map(same, here, phrase.numbers)):
                yield start

    def holds(
        self, phrase: "Form", same: Callable[[Number, Number], bool] = Number.equals
    ) -> bool:
        return next(self.starts(phrase, same), None) is not None

    def written(self, end: int | None = None) -> str:
        """The words up to `end`, with their numbers back in place."""
        first, *rest = self.words[:end].split("0")
        pairs = zip(self.numbers, rest, strict=False)
        return first + "".join(number.written + words for number, words in pairs)


def _whole_word_starts(text: str, phrase: str) -> Iterator[int]:
    start = text.find(phrase) if phrase else -1
    while start >= 0:
        if not (splits_word(text, start) or splits_word(text, start + len(phrase))):
            yield start
        start = text.find(phrase, start + 1)
