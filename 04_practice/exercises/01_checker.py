"""Write a tolerant checker.

A checker decides whether a bot's answer is right. A bot words its answer anew
each time, so a checker must be tolerant: it takes any wording of the right
answer, and still refuses a wrong one.

Here the right answer is a whole number from 0 to 20. An answer is correct if it
claims that number, and claims no other. With expected = 8:

    "A spider has 8."    True
    "Eight!"             True   a word counts, in upper or lower case
    "It has 18."         False  so are "eighteen", "8.5" and "by weight"
    "6 legs, not 8"      False  a number right after the word "not" is no claim
    "8 legs, not 6"      True
    "6 or 8"             False  it claims another number too

Check it: python 04_practice 1
"""

WORDS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight",
    "nine", "ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen",
    "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
]  # fmt: skip


def is_correct(answer: str, expected: int) -> bool:
    # TODO: this refuses "Eight!", and takes "It has 18."
    return str(expected) in answer
