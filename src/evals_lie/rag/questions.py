"""A RAG dataset: what is asked, what is right, and what retrieval must find."""

import logging
from dataclasses import dataclass
from typing import Unpack

from evals_lie.tables import Reading, Rows, read_table
from evals_lie.text import shorten

log = logging.getLogger("evals_lie")
DECLINE = (
    "The documents do not say. A correct answer admits that, and makes nothing up."
)


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    reference: str
    evidence: list[str]  # Empty if the documents cannot answer it.

    @property
    def expected(self) -> str:
        return self.reference if self.evidence else DECLINE


def read_questions(
    source: Rows, need_reference: bool = True, **reading: Unpack[Reading]
) -> list[Question]:
    required = ["question", "evidence"] + ["reference"] * need_reference
    questions, ignored = [], []
    for row in read_table(source, required, **reading).rows:
        evidence = row.phrases("evidence")
        reference = row.filled("reference") if evidence and need_reference else ""
        questions.append(Question(row.id, row.filled("question"), reference, evidence))
        if row.text("reference") and not evidence:
            ignored.append(row.id)
    if ignored:
        log.warning(
            "with no evidence only declining passes, so the reference is not used: %s",
            shorten(", ".join(ignored), 100),
        )
    return questions
