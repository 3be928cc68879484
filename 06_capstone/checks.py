"""Your checks. Each runs once its name is in the `check` list of eval.toml.

A check gets the answer, and returns True if it is good. It may also name `question`,
and `reference`, which is YES, NO or STAFF.
"""


def is_short(answer: str) -> bool:
    return len(answer.split()) <= 60
