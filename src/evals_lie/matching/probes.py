"""Deterministic checks of one answer: free, instant, and the same every time."""

from collections.abc import Iterable
from functools import lru_cache

from evals_lie.matching import Text
from evals_lie.outcome import Outcome, Result


def says(answer: str, phrase: str) -> Result:
    return probe(Text(answer), phrase, is_a_ban=False)


def phrase_probes(
    answer: str, must_contain: Iterable[str], must_not_contain: Iterable[str]
) -> list[Result]:
    text = Text(answer)
    demands = [probe(text, phrase, is_a_ban=False) for phrase in must_contain]
    return demands + [probe(text, phrase, is_a_ban=True) for phrase in must_not_contain]


def probe(text: Text, phrase: str, is_a_ban: bool) -> Result:
    if (said := text.says(phrase)) or not text.may_say(phrase):
        return _result(phrase, said, is_a_ban)
    return Result(
        Outcome.ERROR,
        f'says "{phrase}" on one reading, but not on all. '
        "Write the phrase as the answer does",
    )


@lru_cache(maxsize=256)  # Rows that ask for the same phrase share one result.
def _result(phrase: str, said: bool, is_a_ban: bool) -> Result:
    reason = f'says "{phrase}"' if said else f'does not say "{phrase}"'
    return Result.of(said != is_a_ban, reason)
