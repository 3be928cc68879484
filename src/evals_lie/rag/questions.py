"""A RAG dataset: what is asked, what is right, and what retrieval must find."""

from dataclasses import dataclass
from pathlib import Path

from evals_lie.read.rows import read_rows

DECLINE = (
    "The documents do not say. A correct answer admits that, and makes nothing up."
)
TWO_READINGS = (
    "the row has a reference, but no evidence. Add the evidence or, if the documents "
    "cannot answer it, write [] there"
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


@dataclass(frozen=True)
class Unquoted(Question):
    """A question that has an answer, though nobody wrote down its evidence."""

    passages: tuple[str, ...] = ()  # The gold passages, if there are any.
    documents: tuple[str, ...] = ()  # The gold documents' names.
    are_paths: bool = False  # Each is a whole path in the folder of documents.
    accepted: tuple[str, ...] = ()  # The right answers that `reference` spells out.
    is_unclear: bool = False  # Its evidence is empty, as an unanswerable one's is.

    @property
    def expected(self) -> str:
        return self.reference


def is_unanswerable(question: Question) -> bool:
    return not (question.evidence or isinstance(question, Unquoted))


def read_questions(file: Path) -> list[Question]:
    questions = []
    for row in read_rows(file, ["question", "evidence", "reference"]):
        if evidence := row.phrases("evidence"):
            row.filled("reference")
        elif row.text("reference") and "evidence" not in row.cells:
            raise row.error(f"{TWO_READINGS}.")
        text = row.filled("question")
        questions.append(Question(row.id, text, row.text("reference"), evidence))
    return questions
