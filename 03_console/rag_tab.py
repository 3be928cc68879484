"""The RAG tab: 02_rag's dataset, prompts and documents, read afresh for every run."""

import threading
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from evals_lie.errors import Declined, EvalError
from evals_lie.files import read_text
from evals_lie.llm import LLM
from evals_lie.matching.spans import spans
from evals_lie.rag.documents import Library, read_library
from evals_lie.rag.knobs import open_store, read_knobs
from evals_lie.rag.openrag import OpenRAG
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question, read_questions
from evals_lie.rag.stages import ADVICE, Blame, examine, missing_evidence
from evals_lie.rag.system import Chunk
from evals_lie.rag.tracing import Loss, Tracer
from evals_lie.text import has_phrase

COURSE = Path(__file__).resolve().parents[1]
LESSON, DOCS = COURSE / "02_rag", COURSE / "sample_docs"
_shared_index = threading.Lock()


class Ask(BaseModel, extra="forbid", str_strip_whitespace=True):
    question: str = Field(min_length=1)
    reference: str = ""
    evidence: list[str] = Field([], max_length=20)
    unanswerable: bool = False
    store: Literal["sqlite", "opensearch", "openrag"] = "sqlite"
    k: int = Field(ge=1, le=20)
    without: list[str] = []


def setup() -> dict[str, Any]:
    return {
        "questions": list(map(asdict, read_questions(LESSON / "questions.csv"))),
        "documents": [document.name for document in read_library(DOCS).documents],
        "k": read_knobs(LESSON / "pipeline.toml")[0],
    }


def diagnose(llm: LLM, ask: Ask) -> dict[str, Any]:
    """What was found before the stand-in declined is real, and is still shown."""
    shown: dict[str, Any] = {"answer": "", "blame": None}
    try:
        _fill_in(shown, llm, ask)
    except Declined as refusal:
        shown["declined"] = refusal.problem
    return shown


def _fill_in(shown: dict[str, Any], llm: LLM, ask: Ask) -> None:
    evidence = [] if ask.unanswerable else [phrase for phrase in ask.evidence if phrase]
    question = Question("", ask.question, ask.reference, evidence)
    if ask.store == "openrag":
        [answer], loss = OpenRAG(llm, ask.k).ask([ask.question]), None
        shown["sources"] = _marked(answer.sources, evidence)
    else:
        rag, sources, loss = _retrieve(llm, ask, question)
        shown["sources"] = _marked(sources, evidence)
        answer = rag.generate(question.text, sources)  # No lock is held for this call.
    shown["answer"] = answer.text
    if not (ask.unanswerable or (ask.reference and evidence) or answer.error):
        return

    found = examine(llm, read_text(LESSON / "prompts" / "grade.txt"), question, answer)
    guilty = "model" if found.blame is Blame.GENERATION else None
    if found.blame in (Blame.RETRIEVAL, Blame.LUCKY):
        guilty = loss.stage if loss else "search"
    shown |= {
        "blame": found.blame,
        "advice": ADVICE.get(found.blame),
        "reason": found.reason,
        "guilty": guilty,
        "loss": loss and str(loss),
        "missing": missing_evidence(evidence, answer.sources or []),
    }


def _retrieve(
    llm: LLM, ask: Ask, question: Question
) -> tuple[Pipeline, list[Chunk], Loss | None]:
    documents = read_library(DOCS).documents
    kept = [d for d in documents if d.name not in ask.without]
    if not kept:
        raise EvalError("Every document is taken out. Put at least one back.")
    _, chunk_words = read_knobs(LESSON / "pipeline.toml")
    template = read_text(LESSON / "prompts" / "answer.txt")
    # Each embedded index is new, so it need not wait for an OpenSearch that hangs.
    with _shared_index if ask.store == "opensearch" else nullcontext():
        store = open_store(ask.store, llm, "-console")
        rag = Pipeline(llm, store, Library(kept), template, ask.k, chunk_words)
        [sources] = rag.search([question.text])
        missing = missing_evidence(question.evidence, sources)
        loss = Tracer(rag).trace(question.text, missing[0]) if missing else None
    if loss and loss.stage == "documents":
        for unticked in (d for d in documents if d.name in ask.without):
            if has_phrase(unticked.text, missing[0]):
                cause = f"in {unticked.name}, which is unticked"
                loss = Loss("documents", cause, "tick it again")
    return rag, sources, loss


def _marked(sources: list[Chunk] | None, evidence: list[str]) -> object:
    return sources and [
        {"document": source.document, "pieces": highlight(source.text, evidence)}
        for source in sources
    ]


def highlight(text: str, evidence: list[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is evidence."""
    pieces, done = [], 0
    for start, end in spans(text, evidence):
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    return [*pieces, (text[done:], False)]
