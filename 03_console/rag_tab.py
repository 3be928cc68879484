"""The RAG tab: 02_rag's dataset, prompts and documents, read afresh for every run."""

import re
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from evals_lie.errors import EvalError
from evals_lie.files import read_text
from evals_lie.llm import LLM
from evals_lie.rag.documents import Library, read_library
from evals_lie.rag.knobs import open_store, read_knobs
from evals_lie.rag.openrag import OpenRAG
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question, read_questions
from evals_lie.rag.stages import ADVICE, Blame, examine, missing_evidence
from evals_lie.rag.system import Answer
from evals_lie.rag.tracing import Loss, Tracer
from evals_lie.text import has_phrase

COURSE = Path(__file__).resolve().parents[1]
LESSON, DOCS = COURSE / "02_rag", COURSE / "sample_docs"
_index_in_use = threading.Lock()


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
    evidence = [] if ask.unanswerable else [phrase for phrase in ask.evidence if phrase]
    question = Question("", ask.question, ask.reference, evidence)
    if ask.store == "openrag":
        [answer], loss = OpenRAG(llm, ask.k).ask([ask.question]), None
    else:
        answer, loss = _run_pipeline(llm, ask, question)

    shown: dict[str, Any] = {
        "answer": answer.text,
        "sources": answer.sources
        and [
            {"document": source.document, "pieces": highlight(source.text, evidence)}
            for source in answer.sources
        ],
        "blame": None,
    }
    if not (ask.unanswerable or (ask.reference and evidence) or answer.error):
        return shown

    found = examine(llm, read_text(LESSON / "prompts" / "grade.txt"), question, answer)
    guilty = "model" if found.blame is Blame.GENERATION else None
    if found.blame in (Blame.RETRIEVAL, Blame.LUCKY):
        guilty = loss.stage if loss else "search"
    return shown | {
        "blame": found.blame,
        "advice": ADVICE.get(found.blame),
        "reason": found.reason,
        "guilty": guilty,
        "loss": loss and str(loss),
    }


def _run_pipeline(llm: LLM, ask: Ask, question: Question) -> tuple[Answer, Loss | None]:
    kept = [d for d in read_library(DOCS).documents if d.name not in ask.without]
    if not kept:
        raise EvalError("Every document is taken out. Put at least one back.")
    _, chunk_words = read_knobs(LESSON / "pipeline.toml")
    template = read_text(LESSON / "prompts" / "answer.txt")
    with _index_in_use:  # Not held during the model call, which may be slow.
        store = open_store(ask.store, llm, "-console")
        rag = Pipeline(llm, store, Library(kept), template, ask.k, chunk_words)
        [sources] = rag.search([question.text])
        missing = missing_evidence(question.evidence, sources)
        loss = Tracer(rag).trace(question.text, missing[0]) if missing else None
    return rag.generate(question.text, sources), loss


def highlight(text: str, evidence: list[str]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is evidence."""
    pieces, done = [], 0
    patterns = (r"\s+".join(map(re.escape, phrase.split())) for phrase in evidence)
    for found in re.finditer("|".join(patterns), text, re.I):
        start, end = found.span()
        if has_phrase(text[max(0, start - 2) : end + 3], found[0]):
            pieces += [(text[done:start], False), (found[0], True)]
            done = end
    return [*pieces, (text[done:], False)]
