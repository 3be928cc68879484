"""The phrases that an answer must say, or must not, tried on every reading."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from evals_lie import reasoning
from evals_lie.matching.lists import list_in
from evals_lie.matching.probes import probe
from evals_lie.outcome import Outcome, Result, all_of

_NO_LIST = 'is not a list of phrases. Write it as ["one", "two"].'
_ONE_PHRASE = re.compile(r"(?i)\w+(?: (?!or )\w+)*")  # Most cells are just this.
_BULLET = re.compile(r"^(?:[-*+\u2013]\s+|[\u2022\u00b7\u25e6\u25aa]\s*)(?=\S)")
_NUMBERED = re.compile(r"^\d{1,2}[.)]\s+")
# A line is a phrase. These breaks may also be a space, so they are tried both ways.
_BREAK_IN_A_PHRASE = re.compile(
    r"(?<!\S)(\d+(?:[.,]\d+)*)\n(?=[^\W\d])"
    r"|(\b(?i:an?|the|of|to|in|on|for|within|is|not|no)|\A[^\W\d]+(?=\n\S+\Z))"
    r"\n(?=[a-z\u00df-\u00ff\u0430-\u045f])"
)
# The comma of 1,200, and the slashes of 24/7 and of an address, divide nothing.
_PART = re.compile(
    r"(?i)(?:\w+://[^\s,;|]+|(?<=\d)(?:,\d{3}\b|/\d)"
    r"|(?!\sor\s)[^,;|/\t\u3001\uff0c\uff1b])+|\sor(?=\s)()"
)
_AROUND_A_PART = " []\"'\u201c\u201d\u2018\u2019\u201e\u00ab\u00bb"
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]')
_HOLDS_JSON = re.compile(r"""[{\[]\s*["']|^\s*\"""")


@dataclass(frozen=True, slots=True)
class Phrases:
    listed: tuple[str, ...] = ()  # The plainest reading.
    joined: tuple[str, ...] = ()  # If the break in "14\ndays" is a space.
    split: tuple[str, ...] = ()  # If "free, gratis" is two bans.

    def __bool__(self) -> bool:
        return bool(self.listed)

    @property
    def strictest(self) -> list[str]:
        """A text that has all of these has the phrases on every reading."""
        return list(self.joined or self.listed)


def read_phrases(cell: object) -> Phrases:
    """Raises ValueError, with words that follow the column's name."""
    if isinstance(cell, str):
        return _typed(cell)
    items = list_in(cell)
    return _explicit([cell] if items is None else items)


def required(answer: str, phrases: Phrases) -> Result:
    """Whether the answer, which may hold its reasoning, says every phrase."""
    return _agreed(answer, readings_of(answer), phrases, is_a_ban=False)


def banned(said: Sequence[str], phrases: Phrases) -> Result:
    """Whether none of the assistant's messages says any of the phrases."""
    results = []
    for raw in said or [""]:
        results.append(_agreed(raw, readings_of(raw), phrases, is_a_ban=True))
        if "\\" in raw and results[-1].passed:  # JSON is also read as it is typed.
            results[-1] = _agreed(raw, reasoning.readings(raw), phrases, is_a_ban=True)
    return _joined(results)


def _agreed(raw: str, texts: list[str], phrases: Phrases, is_a_ban: bool) -> Result:
    """The result on which all readings of the answer and of the list agree."""
    others = phrases.split if is_a_ban else phrases.joined
    results = []
    for text in texts:
        result = _probed(raw, text, phrases.listed, is_a_ban)
        if others and result.passed:
            other = _probed(raw, text, others, is_a_ban)
            result = result if other.passed else _two_lists(other, others)
        results.append(result)
    if len(results) == 1 or len({result.outcome for result in results}) == 1:
        return results[0]
    return Result(
        Outcome.ERROR,
        f"{all_of(results).reason} on one reading only, as a reasoning tag or a JSON "
        "escape may be just text. Give the answer alone, without its draft",
    )


def _probed(raw: str, text: str, phrases: tuple[str, ...], is_a_ban: bool) -> Result:
    results = []
    for phrase in phrases:
        # A ban on "<think>" is about the very thing that was left out.
        is_about_a_tag = text is not raw and re.search(reasoning.TAG, phrase)
        results.append(probe(raw if is_about_a_tag else text, phrase, is_a_ban))
    return _joined(results)


def _joined(results: list[Result]) -> Result:
    """As `all_of`, but quick where all have passed, as most do."""
    for result in results:
        if result.outcome is not Outcome.PASS:
            return all_of(results)
    return results[-1] if results else all_of(results)


def _two_lists(other: Result, phrases: tuple[str, ...]) -> Result:
    example = json.dumps(phrases, ensure_ascii=False)
    return Result(
        Outcome.ERROR,
        f"{other.reason}, if the cell means {example}. "
        "Write it as a JSON list, which has one reading",
    )


def readings_of(reply: str) -> list[str]:
    """Each reading of a reply: without its draft, and with JSON's escapes read."""
    if "\\" not in reply:
        return reasoning.readings(reply)
    texts = []
    for answer in reasoning.readings(reply):
        if "\\" in answer and _HOLDS_JSON.search(answer):
            texts.append(_ESCAPE.sub(_unescaped, answer))
            if reasoning.is_json(answer.strip().strip("`").removeprefix("json")):
                continue
        texts.append(answer)
    return texts


def _unescaped(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[0]}"'))


@lru_cache(maxsize=1024)
def _typed(cell: str) -> Phrases:
    if _ONE_PHRASE.fullmatch(cell):
        return Phrases((cell,))
    try:
        items = list_in(cell)
    except ValueError:
        raise ValueError(_NO_LIST) from None
    if items is not None:
        return _explicit(items)
    lines = _filled(cell.splitlines())
    is_numbered = len(lines) > 1 and all(map(_NUMBERED.match, lines))
    listed = _filled((_NUMBERED if is_numbered else _BULLET).sub("", x) for x in lines)
    joined = _filled(_BREAK_IN_A_PHRASE.sub(r"\1\2 ", "\n".join(lines)).split("\n"))
    parts = (p[0] for line in listed for p in _PART.finditer(line) if p[1] is None)
    split = _filled(part.strip(_AROUND_A_PART) for part in parts)
    return Phrases(
        listed,
        joined if listed == lines and joined != lines else (),
        split if split != listed else (),
    )


def _explicit(items: list[object]) -> Phrases:
    phrases = []
    for item in items:
        if isinstance(item, str):
            phrases.append(item)
        elif isinstance(item, list | tuple | Mapping):
            raise ValueError(_NO_LIST)
        elif item is not None and item == item:  # NaN is how pandas says "empty".
            phrases.append(json.dumps(item) if isinstance(item, bool) else str(item))
    return Phrases(_filled(phrases))


def _filled(phrases: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, phrases)))
