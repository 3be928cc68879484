"""Deterministic checks of one answer: free, instant, and the same every time."""

from collections.abc import Iterable
from functools import lru_cache

from evals_lie.matching import Text
from evals_lie.outcome import Outcome, Result


class _Unclear(Result):
    """The answer reads both ways, so it fails a demand for the phrase and a ban."""

    def negated(self) -> Result:
        return self


def says(answer: str, phrase: str) -> Result:
    return _says(Text(answer), phrase)


def phrase_probes(
    answer: str, must_contain: Iterable[str], must_not_contain: Iterable[str]
) -> list[Result]:
    text = Text(answer)
    return [_says(text, phrase) for phrase in must_contain] + [
        _says(text, phrase, banned=True) for phrase in must_not_contain
    ]


def _says(text: Text, phrase: str, banned: bool = False) -> Result:
    if (said := text.says(phrase)) or not text.may_say(phrase):
        return _result(phrase, said, banned)
    return _Unclear(Outcome.FAIL, f'says "{phrase}" on one reading, but not on all')


@lru_cache(maxsize=256)  # Rows that ask for the same phrase share one result.
def _result(phrase: str, said: bool, banned: bool) -> Result:
    reason = f'says "{phrase}"' if said else f'does not say "{phrase}"'
    return Result.of(said != banned, reason)
