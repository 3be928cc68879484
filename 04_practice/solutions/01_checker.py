"""Why: find what the answer claims, and only then compare.

A search for the right text is wrong both ways. It misses "Eight", so a good bot
looks bad. It finds the 8 in "18" and in "not 8", so a bad bot looks good. Real
answers have more ways to say no than this; past that point, you need a judge.
"""

import re

WORDS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight",
    "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen",
    "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
]  # fmt: skip


def is_correct(answer: str, expected: int) -> bool:
    claims: set[float] = set()
    previous = ""
    for word in re.findall(r"\d+(?:\.\d+)?|[a-z]+", answer.lower()):
        if previous != "not":
            if word in WORDS:
                claims.add(WORDS.index(word))
            elif word[0].isdigit():
                claims.add(float(word))
        previous = word
    return claims == {expected}
