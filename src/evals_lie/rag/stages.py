"""The four-way blame that 02_rag/checker.py teaches, for the command and console."""

from dataclasses import dataclass
from enum import StrEnum

from evals_lie.judge import grade
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.prompts import fill
from evals_lie.rag.overlap import pieces_of
from evals_lie.rag.questions import Question
from evals_lie.rag.system import Answer, Chunk
from evals_lie.text import has_phrase

NOT_OBSERVABLE = "retrieval is not observable: the system showed no retrieved text"


class Blame(StrEnum):
    PASS = "PASS"
    RETRIEVAL = "RETRIEVAL"
    GENERATION = "GENERATION"
    LUCKY = "LUCKY"
    UNKNOWN = "UNKNOWN"

    @property
    def outcome(self) -> Outcome:
        if self is Blame.UNKNOWN:
            return Outcome.ERROR
        return Outcome.PASS if self is Blame.PASS else Outcome.FAIL


ADVICE = {
    Blame.RETRIEVAL: "fix the parse or the index",
    Blame.GENERATION: "remove a source that misleads, or fix the prompt",
    Blame.LUCKY: "fix retrieval anyway",
}
# Of another's retriever we see only what it returned, and not where that went wrong.
ADVICE_FROM_OUTSIDE = ADVICE | {Blame.RETRIEVAL: "fix retrieval"}


@dataclass(frozen=True)
class Finding:
    question: Question
    answer: Answer
    blame: Blame
    reason: str
    decided_by: str = ""  # What decided whether retrieval worked,
    correctness_by: str = ""  # and whether the answer is right.
    retrieved: bool | None = None  # None if that was not decided.
    rank: int | None = None  # Of the first useful chunk: 0 for none, None if unknown.
    cause: str = ""  # What retrieval lacked, and what to do about it.
    doubt: str = ""  # About the key, if no document holds its evidence.


def stage_of(retrieved: bool, correct: bool) -> Blame:
    if retrieved:
        return Blame.PASS if correct else Blame.GENERATION
    return Blame.LUCKY if correct else Blame.RETRIEVAL


def missing_evidence(evidence: list[str], sources: list[Chunk]) -> list[str]:
    """The phrases that are in no chunk, nor in the two sides of a cut."""
    return [p for p in evidence if not first_useful([p], sources)]


def first_rank(evidence: list[str], sources: list[Chunk]) -> int | None:
    """The rank of the first chunk that holds any of the evidence."""
    for rank, source in enumerate(sources, 1):
        if any(has_phrase(source.text, phrase) for phrase in evidence):
            return rank
    return None


def first_useful(evidence: list[str], sources: list[Chunk]) -> int:
    """As `first_rank`, but a piece of retrieved evidence counts too. 0 for none."""
    ranks = [sources.index(c) + 1 for p in evidence for c in pieces_of(p, sources)]
    return min(filter(None, [first_rank(evidence, sources), *ranks]), default=0)


def assign(question: Question, answer: Answer, correct: Result) -> Finding:
    if correct.outcome is Outcome.ERROR:
        return Finding(question, answer, Blame.UNKNOWN, correct.reason)
    if question.evidence and answer.sources is None:
        return Finding(question, answer, Blame.UNKNOWN, NOT_OBSERVABLE)
    found = not missing_evidence(question.evidence, answer.sources or [])
    return Finding(question, answer, stage_of(found, correct.passed), correct.reason)


def grade_answer(llm: LLM, template: str, question: Question, answer: str) -> Result:
    given = {"question": question.text, "reference": question.expected}
    return grade(llm, fill(template, **given, answer=answer))


def examine(llm: LLM, template: str, question: Question, answer: Answer) -> Finding:
    if answer.error:
        return Finding(question, answer, Blame.UNKNOWN, answer.error)
    return assign(question, answer, grade_answer(llm, template, question, answer.text))
