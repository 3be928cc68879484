"""Does a text say a phrase? One answer, for probes, evidence and highlighting."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from evals_lie.matching.form import Form, whole_word_starts
from evals_lie.matching.latex import COMMAND
from evals_lie.matching.markup import MARKUP, rendered
from evals_lie.matching.numbers import Number

# In ASCII, all that needs more than a search: markup, a unit, a dash that is no hyphen,
# a number that is not just digits. The one set at the front makes the scan fast.
_NOT_SIMPLE = re.compile(
    r"""[-*_`~\[\]<>\\&$%{0-9]
    (?: (?<=[^-0-9]) | (?<=-)(?![a-z]) | (?<=--)
      | [.,/' ][0-9] | (?<=\.[0-9]) | (?<=0)(?<![0-9]0)[0-9] )""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"\w\.[a-z]{2}|/[a-z/]|mailto:|tel:", re.I)
_LETTERS = re.compile("[a-z]+")
_MAYBE_A_SPACE = re.compile("[\u200b\u2060\ufeff]")


class Text:
    """A text or a phrase. Each of its forms is made once, when first needed."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._simple = None
        if raw.isascii():
            plain = " ".join(raw.lower().split())
            self._simple = None if _NOT_SIMPLE.search(plain) else plain

    def says(self, phrase: str) -> bool:
        """Whether it surely does."""
        wanted = _text(phrase)
        if self._simple is not None and wanted._simple is not None:
            return next(whole_word_starts(self._simple, wanted._simple), -1) >= 0
        return any(
            next(form.starts(part), -1) >= 0 for form, part in self.pairings(phrase)
        )

    def may_say(self, phrase: str) -> bool:
        """Whether it does on any reading: "1.500" may say 1500, and may say 1.5."""
        if self.says(phrase):
            return True
        wanted = _text(phrase)
        if self._simple is not None and wanted._simple is not None:
            return False
        forms = self._readings
        if any(map(str.isalpha, phrase)):  # Digits in an address are no number.
            forms = [*forms, self._links]
        return any(
            next(form.starts(part, Number.may_equal), -1) >= 0
            for form in forms
            for part in wanted._readings
            if wanted._is_prose
        )

    def pairings(self, phrase: str) -> list[tuple[Form, Form]]:
        """Each form of this text to search, with the form of the phrase to look for."""
        wanted = _text(phrase)
        pairs = [(self.shown, wanted.shown)] if wanted._is_prose else []
        if wanted._may_be_source:
            pairs += [(self._source, wanted._source), (self.shown, wanted._source)]
        return pairs

    @cached_property
    def shown(self) -> Form:
        return Form.of(self._rendered[0])

    @cached_property
    def _letters(self) -> str:
        """Without markup, ASCII has the same letters as its slower normal form."""
        is_plain = self.raw.isascii() and not MARKUP.search(self.raw)
        return self.raw.lower() if is_plain else self.shown.words

    @cached_property
    def _rendered(self) -> tuple[str, list[str]]:
        return rendered(self.raw)

    @cached_property
    def _source(self) -> Form:
        return self.shown if self._rendered[0] == self.raw else Form.of(self.raw)

    @cached_property
    def _links(self) -> Form:
        return Form.of(" ".join(self._rendered[1]))

    @cached_property
    def _readings(self) -> list[Form]:
        text, forms = self._rendered[0], [self.shown]
        if not all(number.written.isdigit() for number in self.shown.numbers):
            forms.append(Form.of(text, apart=True))
        if _MAYBE_A_SPACE.search(text):
            forms.append(Form.of(_MAYBE_A_SPACE.sub(" ", text)))
        return forms

    @cached_property
    def _may_be_source(self) -> bool:
        return bool(MARKUP.search(self.raw) or _ADDRESS.search(self.raw))

    @cached_property
    def _is_prose(self) -> bool:
        """Markup around words is style. `](`, `__init__` and LaTeX count as typed."""
        if not MARKUP.search(self.raw):
            return True
        has_words = any(map(str.isalnum, self.shown.words))
        is_code = re.fullmatch(r"__[a-z]+__", self.raw) or COMMAND.search(self.raw)
        return has_words and not is_code


class Corpus:
    """Many texts, indexed once, as one run may look for thousands of phrases."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [Text(text) for text in texts]

    @cached_property
    def _by_word(self) -> dict[str, list[Text]]:
        index = defaultdict(list)
        for text in self._texts:
            for word in set(_LETTERS.findall(text._letters)):
                index[word].append(text)
        return index

    def saying(self, phrase: str) -> set[str]:
        """The texts that surely say it."""
        wanted, texts = _text(phrase), self._texts
        if not wanted._may_be_source:
            # A text without one of the phrase's words needs no closer look.
            runs = re.findall(r"[^\W\d]+", wanted.shown.words)
            latin = _LETTERS.findall(wanted.shown.words)
            holders = (self._by_word.get(word, []) for word in latin)
            texts = min(holders, key=len, default=texts)
            for word in [*latin, *(run for run in runs if not run.isascii())]:
                texts = [text for text in texts if word in text._letters]
        return {text.raw for text in texts if text.says(phrase)}


# The same phrases and chunks come up row after row.
_text = lru_cache(maxsize=256)(Text)


def has_phrase(text: str, phrase: str) -> bool:
    """Match whole words and numbers: 8 is in "8-legged", but not in "18" or "8.5"."""
    return _text(text).says(phrase)
