"""Two questions about each answer, and so four places for the blame.

                     answer correct    answer wrong
evidence retrieved   PASS              GENERATION
evidence missed      LUCKY             RETRIEVAL
"""

from evals_lie.lesson import LLM, Outcome, fill, grade
from evals_lie.rag.stages import NOT_OBSERVABLE, Blame, Finding
from evals_lie.text import has_phrase

from dataset import Question, template
from system import Answer, Chunk, System


def retrieved(question: Question, sources: list[Chunk]) -> bool:
    """Needs no model. An unanswerable question has no evidence, so none to miss."""
    return all(
        any(has_phrase(source.text, phrase) for source in sources)
        for phrase in question.evidence
    )


def blame(llm: LLM, question: Question, answer: Answer) -> tuple[Blame, str]:
    """The stage to blame, and the judge's reason or the cause of an UNKNOWN."""
    if answer.error:
        return Blame.UNKNOWN, answer.error

    prompt = fill(
        template("grade"),
        question=question.text,
        reference=question.expected,  # For an unanswerable question: to decline.
        answer=answer.text,
    )
    correct = grade(llm, prompt)
    if correct.outcome is Outcome.ERROR:
        return Blame.UNKNOWN, correct.reason
    if question.evidence and answer.sources is None:  # Not seen is not "not found".
        return Blame.UNKNOWN, NOT_OBSERVABLE

    stage = {
        (True, True): Blame.PASS,
        (True, False): Blame.GENERATION,
        (False, True): Blame.LUCKY,
        (False, False): Blame.RETRIEVAL,
    }[retrieved(question, answer.sources or []), correct.passed]
    return stage, correct.reason


def ask_and_blame(llm: LLM, rag: System, questions: list[Question]) -> list[Finding]:
    def examine(question: Question) -> Finding:
        [answer] = rag.ask([question.text])
        stage, reason = blame(llm, question, answer)
        return Finding(question, answer, stage, reason)

    return llm.map(examine, questions)  # A loop that makes several live calls at once.
