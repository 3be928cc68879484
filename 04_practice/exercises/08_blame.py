"""Blame the stage, from the sources.

A RAG system answers from your documents in two stages. Retrieval searches them
for a few passages, called the sources. Generation has a model write an answer
from those. A wrong answer can come from either stage. For one question, you get:

    evidence  the phrases that a right answer rests on, such as ["14 days"]
    sources   the passages that retrieval found, or None if nobody logged them
    correct   whether the answer was right, or None if it could not be graded

The evidence was retrieved if every phrase is in the sources. Each phrase must
lie within one source, as whole words: "4 days" is not in "14 days", and "$6" is
in "It costs $6." Upper and lower case do not matter, and any run of spaces or
line breaks is one space.

                         correct   wrong
    evidence retrieved   "PASS"    "GENERATION"
    evidence missed      "LUCKY"   "RETRIEVAL"

If sources or correct is None, return "UNKNOWN". An empty list of sources is not
unknown: the search ran, and found nothing.

Check it: python 04_practice 8
"""


def blame(
    evidence: list[str],
    sources: list[str] | None,
    correct: bool | None,
) -> str:
    # TODO: this reads only the answer, and blames the model for everything.
    return "PASS" if correct else "GENERATION"
