"""Does a text say a phrase? One answer, for probes, evidence and highlighting."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

from evals_lie.matching.form import Form
from evals_lie.matching.glance import at_a_glance
from evals_lie.matching.latex import COMMAND
from evals_lie.matching.markup import MARKUP, rendered
from evals_lie.matching.numbers import Number

_ADDRESS = re.compile(r"\w\.[a-z]{2}|/[a-z/]|mailto:|tel:", re.I)
_LETTERS = re.compile("[a-z]+")
_MAYBE_A_SPACE = re.compile("[\u200b\u2060\ufeff]")


def has_phrase(text: str, phrase: str) -> bool:
    """Match whole words and numbers: 8 is in "8-legged", but not in "18" or "8.5"."""
    return said(text, phrase) is True


def said(text: str, phrase: str) -> bool | None:
    """None if the text reads both ways: "1.500" may say 1500, and may say 1.5."""
    if (quick := at_a_glance(text, phrase)) is not None:
        return quick
    return _text(text).says(phrase)


class Text:
    """A text or a phrase. Each of its forms is made once, when first needed."""

    def __init__(self, raw: str) -> None:
        self.raw = raw

    def says(self, phrase: str) -> bool | None:
        if not any(map(str.isalnum, phrase)):  # A mark, such as a dash, is only itself.
            mark = _marks(phrase).strip()
            return bool(mark) and mark in _marks(f"{self.raw}\n{self._rendered[0]}")
        if any(form.holds(part) for form, part in self.pairings(phrase)):
            return True
        forms, wanted = self.readings, _text(phrase)
        if any(map(str.isalpha, phrase)):  # Digits in an address are no number.
            forms = [*forms, *map(Form.of, self._rendered[1])]
        parts = wanted.readings if wanted.is_prose else []
        may = any(form.holds(one, Number.may_equal) for form in forms for one in parts)
        return None if may else False

    def pairings(self, phrase: str) -> list[tuple[Form, Form]]:
        """Each form of this text to search, with the form of the phrase to look for."""
        wanted, pairs = _text(phrase), []
        if wanted.is_prose:
            pairs.append((self.shown, wanted.shown))
            if ", " in wanted.shown.words:  # "May 5 2024" says "May 5, 2024".
                words = wanted.shown.words.replace(", ", " ")
                pairs.append((self.shown, Form(words, wanted.shown.numbers)))
        if wanted.may_be_source:
            pairs += [(self.source, wanted.source), (self.shown, wanted.source)]
        return pairs

    @cached_property
    def shown(self) -> Form:
        return Form.of(self._rendered[0])

    @cached_property
    def source(self) -> Form:
        return self.shown if self._rendered[0] == self.raw else Form.of(self.raw)

    @cached_property
    def readings(self) -> list[Form]:
        text, forms = self._rendered[0], [self.shown]
        if not all(number.written.isdigit() for number in self.shown.numbers):
            forms.append(Form.of(text, apart=True))
        if _MAYBE_A_SPACE.search(text):
            forms.append(Form.of(_MAYBE_A_SPACE.sub(" ", text)))
        return forms

    @cached_property
    def letters(self) -> str:
        """Without markup, ASCII has the same letters as its slower normal form."""
        is_plain = self.raw.isascii() and not MARKUP.search(self.raw)
        return self.raw.lower() if is_plain else self.shown.words

    @cached_property
    def may_be_source(self) -> bool:
        return bool(MARKUP.search(self.raw) or _ADDRESS.search(self.raw))

    @cached_property
    def is_prose(self) -> bool:
        """Markup around words is style. `](`, `__init__` and LaTeX count as typed."""
        if not MARKUP.search(self.raw):
            return True
        has_words = any(map(str.isalnum, self.shown.words))
        is_code = re.fullmatch(r"__\w+__", self.raw) or COMMAND.search(self.raw)
        return has_words and not is_code

    @cached_property
    def _rendered(self) -> tuple[str, list[str]]:
        return rendered(self.raw)


class Corpus:
    """Many texts, indexed once, as one run may look for thousands of phrases."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [Text(text) for text in texts]

    @cached_property
    def _by_word(self) -> dict[str, list[Text]]:
        index = defaultdict(list)
        for text in self._texts:
            for word in set(_LETTERS.findall(text.letters)):
                index[word].append(text)
        return index

    def saying(self, phrase: str) -> set[str]:
        """The texts that surely say it."""
        wanted, texts = _text(phrase), self._texts
        if not wanted.may_be_source:
            # A text without one of the phrase's words needs no closer look.
            runs = re.findall(r"[^\W\d]+", wanted.shown.words)
            latin = _LETTERS.findall(wanted.shown.words)
            holders = (self._by_word.get(word, []) for word in latin)
            texts = min(holders, key=len, default=texts)
            for word in [*latin, *(run for run in runs if not run.isascii())]:
                texts = [text for text in texts if word in text.letters]
        return {t.raw for t in texts if at_a_glance(t.raw, phrase) or t.says(phrase)}


# The same phrases and chunks come up row after row.
_text = lru_cache(maxsize=256)(Text)


def _marks(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\ufe0f", "")
