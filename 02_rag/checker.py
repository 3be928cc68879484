"""Two questions about each answer, and so four places for the blame.

                     answer correct    answer wrong
evidence retrieved   PASS              GENERATION
evidence missed      LUCKY             RETRIEVAL

That trusts the answer key. If no page holds the evidence, no search could find it.
"""

from itertools import permutations

from evals_lie.lesson import (
    LLM,
    NOT_OBSERVABLE,
    Blame,
    Finding,
    Outcome,
    Tracer,
    fill,
    grade,
    has_phrase,
    shorten,
    similarity,
)

from dataset import Question, template
from system import Answer, Chunk, Pipeline, System


def retrieved(question: Question, sources: list[Chunk]) -> bool:
    """Needs no model. An unanswerable question has no evidence, so none to miss."""
    texts = [source.text for source in sources]
    # A cut between two chunks can split a phrase. With both halves, the model has it.
    for one, other in permutations(sources, 2):
        if one.document == other.document:
            texts.append(f"{one.text} {other.text}")
    return all(
        any(has_phrase(text, phrase) for text in texts) for phrase in question.evidence
    )


def doubt_about_key(rag: System, question: Question) -> str:
    """Empty if the pages hold the evidence, or if we cannot see the pages."""
    if not isinstance(rag, Pipeline):
        return ""
    pages = [f"{page.text}\n\n{page.unparsed or ''}" for page in rag.library.documents]
    for phrase in question.evidence:
        if not any(has_phrase(page, phrase) for page in pages):
            doubt = f'No page holds "{phrase}": the key is stale, or a page is missing.'
            if near := Tracer(rag).nearest_passage(question, phrase):
                doubt += f' Nearest, in {near.document}: "{shorten(near.text, 100)}"'
            return doubt
    return ""


def closest_source(answer: Answer) -> Chunk | None:
    """The source that shares most words with the answer, if any shares enough."""
    scores = {s: similarity(s.text, answer.text) for s in answer.sources or []}
    close = [source for source in scores if scores[source] >= 0.3]
    return max(close, key=lambda source: scores[source], default=None)


def misleading_page(found: Finding) -> str:
    """The page that a wrong answer echoes, if the evidence came from another."""
    closest = closest_source(found.answer)
    if found.blame is not Blame.GENERATION or not closest:
        return ""
    its_chunks = [
        s for s in found.answer.sources or [] if s.document == closest.document
    ]
    return "" if retrieved(found.question, its_chunks) else closest.document


def needs_no_sources(rag: System, found: Finding) -> bool:
    """PASS says that the evidence was there, and not that the model read it."""
    if found.blame is not Blame.PASS or not found.question.evidence:
        return False
    if not isinstance(rag, Pipeline):  # We cannot take away another system's sources.
        return False
    return rag.generate(found.question.text, []).text == found.answer.text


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
