"""Comparing and tidying text. Phrases are matched in `matching`."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from evals_lie.reasoning import readings
from evals_lie.redaction import redact

_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def normalise(text: str) -> str:
    """Ignore case, runs of white space, and the shape of quotes and ligatures."""
    plain = unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES)
    return " ".join(plain.casefold().split())


def has_phrase(text: str, phrase: str) -> bool:
    """Match whole words and numbers: 8 is in "8-legged", but not in "18" or "8.5"."""
    from evals_lie import matching  # Most lesson steps match no phrase.

    return matching.has_phrase(text, phrase)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", normalise(text))


def similarity(one: str, other: str) -> float:
    """The cosine of two texts' word counts: 1 for the same words, 0 for none shared."""
    a, b = Counter(words(one)), Counter(words(other))
    lengths = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[word] * b[word] for word in a) / lengths if lengths else 0.0


def without_reasoning(reply: str) -> str:
    """Drop a reasoning model's draft, such as <think>: it is not the answer."""
    return readings(reply)[0].strip()


def shorten(text: str, limit: int) -> str:
    line = " ".join(redact(text).split())  # Half a key would not be found later.
    return line if len(line) <= limit else line[: limit - 3].rstrip() + "..."


def alike_at_the_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many characters, or words, the two share before they part."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def from_server(reply: str) -> str:
    """What a server said, for a message. Of a proxy's web page, only the title."""
    if not re.search(r"<(!doctype|html|head|body|h1|title)\b", reply[:2000], re.I):
        return reply
    title = re.search(r"<(?:title|h1)[^<>]*>([^<>]+)<", reply, re.I)
    return "a web page" + (f' that says "{shorten(title[1], 80)}"' if title else "")


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"
