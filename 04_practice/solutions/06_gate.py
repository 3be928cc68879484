"""Why: an error is not a pass, is not a fail, and must not be dropped.

Drop the errors, and one pass among 99 timeouts scores 100%. Count them as
fails, and an outage sends someone to debug a good prompt. So work out the worst
and the best that the score could be, and decide only when both agree.
"""


def gate(results: list[str], min_pass: float) -> int:
    if not results:
        return 2
    worst = results.count("pass") / len(results)
    best = (len(results) - results.count("fail")) / len(results)
    if worst >= min_pass:
        return 0
    return 1 if best < min_pass else 2
