"""Deterministic checks of one answer: free, instant, and the same every time."""

from collections.abc import Iterable
from functools import lru_cache

from evals_lie.matching import said
from evals_lie.outcome import Outcome, Result


def says(answer: str, phrase: str) -> Result:
    return probe(answer, phrase, is_a_ban=False)


def phrase_probes(
    answer: str, must_contain: Iterable[str], must_not_contain: Iterable[str]
) -> list[Result]:
    found = [probe(answer, phrase, is_a_ban=False) for phrase in must_contain]
    return found + [probe(answer, phrase, is_a_ban=True) for phrase in must_not_contain]


def probe(answer: str, phrase: str, is_a_ban: bool) -> Result:
    if (is_said := said(answer, phrase)) is not None:
        return _result(phrase, is_said, is_a_ban)
    return Result(
        Outcome.ERROR,
        f'says "{phrase}" on one reading, but not on all. '
        "Write the phrase as the answer does",
    )


@lru_cache(maxsize=256)  # Rows that ask for the same phrase share one result.
def _result(phrase: str, is_said: bool, is_a_ban: bool) -> Result:
    reason = f'says "{phrase}"' if is_said else f'does not say "{phrase}"'
    return Result.of(is_said != is_a_ban, reason)
