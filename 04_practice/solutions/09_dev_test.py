"""Why: a score means something only on rows that played no part in earning it.

Pasted rows shaped a prompt, so they cannot choose between prompts. Dev chose
the winner, so it flatters the winner. Test did neither, so report that figure,
even when it is lower. If you then tune again, you need new test rows.
"""

from collections.abc import Callable

Judge = Callable[[str], bool]
Rows = list[tuple[str, bool]]


def agreement(judge: Judge, rows: Rows) -> float:
    return sum(judge(reply) == label for reply, label in rows) / len(rows)


def choose_and_report(
    judges: dict[str, Judge],
    pasted: dict[str, list[str]],
    dev: Rows,
    test: Rows,
) -> tuple[str, float]:
    seen = {reply for replies in pasted.values() for reply in replies}
    fresh = [(reply, label) for reply, label in dev if reply not in seen]
    best = max(judges, key=lambda name: agreement(judges[name], fresh))
    return best, agreement(judges[best], test)
