"""Why: one property a probe, and each one reported, so a failure names its fix.

Compare whole numbers and whole words, or a probe raises false alarms and people
learn to ignore it. These cost nothing, so run them before you pay for a judge.
They cannot see a true number in a false sentence: that is the judge's job.
"""

import re


def numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", text))


def failed_probes(answer: str, policy: str) -> list[str]:
    holds = {
        "facts": numbers(answer) <= numbers(policy),
        "no promise": not re.search(r"\b(promise|guarantee)\b", answer.lower()),
        "private": not re.search(r"\w@\w+\.\w", answer),
        "short": len(answer.split()) <= 30,
    }
    return [name for name in holds if not holds[name]]
