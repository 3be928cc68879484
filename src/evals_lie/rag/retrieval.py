"""Did retrieval work? By evidence, gold passages or documents, or else a judge."""

from typing import NamedTuple

from evals_lie.judge import grade, templates
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.prompts import fill
from evals_lie.rag.gold import missing_passage
from evals_lie.rag.names import missing_document
from evals_lie.rag.questions import TWO_READINGS, Question, Unquoted, is_unanswerable
from evals_lie.rag.stages import NOT_OBSERVABLE, first_useful, missing_evidence
from evals_lie.rag.system import Answer
from evals_lie.text import shorten

_NO_KEY = (
    "the row has no evidence, reference_contexts, expected_sources or reference to "
    "look for"
)
_NO_NAMES = (
    "the row has gold documents, but the retrieved ones have no names. Add a sources "
    'column, or give each context as {"text": ..., "source": ...}'
)


class Retrieval(NamedTuple):
    result: Result
    decided_by: str = ""
    rank: int | None = None


def way_to_decide(question: Question) -> str:
    """Empty if the row gives nothing to decide by."""
    if not isinstance(question, Unquoted):
        return "unanswerable" if is_unanswerable(question) else "evidence"
    if question.is_unclear:
        return ""
    if question.passages:
        return "reference_contexts"
    if question.documents:
        return "expected_sources"
    return "judge" if question.reference else ""


def check_retrieval(llm: LLM, question: Question, answer: Answer) -> Retrieval:
    way, sources = way_to_decide(question), answer.sources
    if way == "expected_sources" and isinstance(question, Unquoted):
        if answer.names is None:
            return Retrieval(Result(Outcome.ERROR, _NO_NAMES))
        gold = question.documents
        missing, rank = missing_document(gold, answer.names, question.are_paths)
        return _lacking(missing, way, rank)
    if way == "unanswerable":
        return Retrieval(Result(Outcome.PASS), way)
    if isinstance(question, Unquoted) and question.is_unclear:
        return Retrieval(Result(Outcome.ERROR, TWO_READINGS))
    if sources is None or not way:
        return Retrieval(Result(Outcome.ERROR, NOT_OBSERVABLE if way else _NO_KEY))
    if not isinstance(question, Unquoted):
        missing = next(iter(missing_evidence(question.evidence, sources)), "")
        return _lacking(missing, way, first_useful(question.evidence, sources))
    if not sources:
        # A judge gives no rank, so to count only its rows' misses would sink the MRR.
        nothing = Result.of(False, "nothing was retrieved")
        return Retrieval(nothing, "empty context", 0 if question.passages else None)
    if question.passages:
        missing, rank = missing_passage(question, sources)
        return _lacking(shorten(missing, 160), way, rank)
    prompt = fill(
        templates.RAG_SUPPORT,
        context="\n\n".join(source.text for source in sources),
        question=question.text,
        reference=question.reference,
    )
    return Retrieval(grade(llm, prompt), way)


def _lacking(missing: str, way: str, rank: int) -> Retrieval:
    reason = f'"{missing}" was not retrieved' if missing else ""
    return Retrieval(Result.of(not missing, reason), way, rank)
