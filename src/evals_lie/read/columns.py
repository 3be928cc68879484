"""Column names as people and other tools spell them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from evals_lie.files import read_toml

_NAMES = read_toml(Path(__file__).with_name("columns.toml"))
ALIASES = {ours: tuple(names) for ours, names in _NAMES["aliases"].items()}
SECOND_CHOICES = {c: tuple(names) for c, names in _NAMES["second_choices"].items()}
_CANONICAL: dict[str, str] = {
    alias.replace("_", ""): name for name in ALIASES for alias in ALIASES[name]
}

# Each is matched against a name's words, in lower case and with one space between.
_A_CHECK = re.compile(
    r"^(must|should|never)(\b|n[o']?t|contain|include|say|mention|call|equal|match)"
    r"|^(expected|(expect(s|ations?)?|assert(s|ions?)?|do ?n[o']?t)\b)"
    r"|\b(bans?|banned|forbid\w*|prohibit\w*|disallow\w*|avoid|taboo|not allowed)\b"
    r"|\b(ban|black|block|deny) ?list|\bcontains?$|^(not )?contain\b"
    r"|\bkeywords?\b|regex|\b(rubrics?|criteria)$"
    r"|^(required?|excluded?|include|blocked|unwanted|bad|illegal) "
    r"(phrase|word|term|string|substring|text|tool)|^(exclude|blocked|unwanted)$"
)
_AN_ANSWER = re.compile(
    r"(model|llm|lm|ai|bot|chatbot|assistant|agent|system|rag|student|candidate"
    r"|generated|actual|pred|predicted|new|final"
    r"|(gpt|claude|gemini|llama|mistral|qwen)[\w.]*)"
    r"(answer|output|response|reply|completion|pred|prediction|generation)s?"
    r"|(pred|prediction|predicted|completion|generation|generated(text)?|hypothesis"
    r"|reply|actual)s?|(response|output|predicted|prediction|completion|reply)text"
    r"|(answer|output|response)\.?\d+|outputs|responses"
)
_BOOKKEEPING = re.compile(
    r"\b(id|uuid|idx|index|date|time|timestamp|latency|duration|tokens|usage|cost|ms"
    r"|at|version|seconds)$|^(unnamed.*)?$"
)


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """One key for "Must Contain", "must_contain" and "mustContain"."""
    key = _squeezed(name)
    return _CANONICAL.get(key, key)


def keys_for(columns: Iterable[str]) -> set[str]:
    """The keys of all the names that these columns are known by."""
    names = (n for column in columns for n in (column, *SECOND_CHOICES.get(column, ())))
    return set(map(column_key, names))


def looks_like_a_check(name: str) -> bool:
    return bool(_A_CHECK.search(_words(name)))


def may_be_the_answer(name: str) -> bool:
    return bool(_AN_ANSWER.fullmatch(_squeezed(name)))


def is_bookkeeping(name: str) -> bool:
    """Ids, timestamps and the like."""
    return bool(_BOOKKEEPING.search(_words(name)))


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", name).casefold()


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_\-.:\ufeff\u200b]+", " ", name)
    return spaced.casefold().strip()
