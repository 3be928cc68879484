"""Why: the answer says that something failed, and only the sources say where.

No prompt can mend a passage that the model never got. LUCKY matters too: the
model guessed, and will guess the same after your policy changes. Without the
sources or a grade, say UNKNOWN, as a wrong blame sends someone to the wrong
stage.
"""

import re


def contains(source: str, phrase: str) -> bool:
    words = r"\s+".join(re.escape(word) for word in phrase.split())
    # Not \b, which would miss a phrase that starts with a sign, such as "$6".
    return bool(re.search(rf"(?<!\w){words}(?!\w)", source, re.IGNORECASE))


def blame(
    evidence: list[str],
    sources: list[str] | None,
    correct: bool | None,
) -> str:
    if sources is None or correct is None:
        return "UNKNOWN"
    if all(any(contains(s, phrase) for s in sources) for phrase in evidence):
        return "PASS" if correct else "GENERATION"
    return "LUCKY" if correct else "RETRIEVAL"
