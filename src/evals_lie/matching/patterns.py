"""A user's regular expression, which cannot hang the run."""

import re
from functools import lru_cache

from evals_lie.errors import CaseError
from evals_lie.text import shorten

SECONDS = 1.0
# One that keeps running away gets less time, or a large file would take a day.
_PATIENCE, _SECONDS_AFTER = 3, 0.02


class Pattern:
    def __init__(self, text: str) -> None:
        import regex  # Unlike `re`, it can give up.

        self._text, self._runaways = text, 0
        if "\b" in text:
            raise ValueError(r"holds a backspace. In JSON, write \b as \\b.")
        if re.search(r"\{\d{7,}[,}]", text):
            raise ValueError("repeats a part a million times or more. Use + instead.")
        try:
            self._compiled = regex.compile(text)
        except (regex.error, RecursionError, OverflowError, KeyError) as error:
            raise ValueError(
                f"holds {self}, which is no regular expression ({error}). To match a "
                "mark such as ( or [ itself, put a backslash before it."
            ) from None

    def __str__(self) -> str:
        return shorten(self._text, 80)

    def find(self, text: str) -> str | None:
        """The first part of the text that matches."""
        seconds = SECONDS if self._runaways < _PATIENCE else _SECONDS_AFTER
        try:
            found = self._compiled.search(text, timeout=seconds, concurrent=False)
        except (TimeoutError, MemoryError):
            self._runaways += 1
            raise CaseError(
                f"the pattern {self} took too long; rewrite it with no repeat inside "
                "another"
            ) from None
        return None if found is None else found[0]


@lru_cache(maxsize=1024)
def pattern_of(text: str) -> Pattern:
    """Raises ValueError, with words that follow the column's name."""
    return Pattern(text)
