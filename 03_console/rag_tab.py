"""The RAG tab: 02_rag's dataset, prompts and documents, read afresh for every run."""

import threading
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from evals_lie.lesson import (
    ADVICE,
    LLM,
    NOT_OBSERVABLE,
    Blame,
    Chunk,
    Declined,
    Document,
    EvalError,
    Library,
    Loss,
    OpenRAG,
    Pipeline,
    Question,
    Tracer,
    examine,
    has_phrase,
    missing_evidence,
    open_store,
    read_knobs,
    read_library,
    read_questions,
    read_search,
    read_text,
)

from evidence import marked, phrases_in

COURSE = Path(__file__).resolve().parents[1]
LESSON, DOCS = COURSE / "02_rag", COURSE / "sample_docs"
MOST_K = 20
SEARCHES = ("words", "meaning", "hybrid")
_shared_index = threading.Lock()


class Ask(BaseModel, extra="forbid", str_strip_whitespace=True):
    question: str = Field(min_length=1)
    reference: str = ""
    evidence: list[str] = Field([], max_length=20)
    unanswerable: bool = False
    store: Literal["sqlite", "opensearch", "openrag"] = "sqlite"
    search: Literal["words", "meaning", "hybrid"] = "words"
    k: int = Field(ge=1, le=MOST_K)
    without: list[str] = []


def setup() -> dict[str, Any]:
    return {
        "questions": list(map(asdict, read_questions(LESSON / "questions.csv"))),
        "documents": [document.name for document in read_library(DOCS).documents],
        "k": read_knobs(LESSON / "pipeline.toml")[0],
        "search": read_search(LESSON / "pipeline.toml"),
    }


def origin(llm: LLM, ask: Ask) -> dict[str, str]:
    system = "OpenRAG, live" if ask.store == "openrag" else llm.model("system")
    return {"source": llm.source, "model": llm.model("judge"), "system": system}


def diagnose(llm: LLM, ask: Ask) -> dict[str, Any]:
    *_, last = _steps(llm, ask)
    return last


def recorded_ks(llm: LLM, ask: Ask) -> dict[str, list[int]]:
    """For each search, every k at which a recording can play this question."""

    def plays(search: str, k: int) -> bool:
        setting = ask.model_copy(update={"store": "sqlite", "search": search, "k": k})
        *_, last = events(llm, setting)
        return last["blame"] is not Blame.UNKNOWN

    if llm.source != "replay":
        return {}
    ks = range(1, MOST_K + 1)
    return {search: [k for k in ks if plays(search, k)] for search in SEARCHES}


def events(llm: LLM, ask: Ask) -> Iterator[dict[str, Any]]:
    """Each step as it comes. A failure does not take back what was found before it."""
    step: dict[str, Any] = {}
    try:
        for step in _steps(llm, ask):
            yield step | origin(llm, ask)
    except EvalError as error:
        yield step | {"waiting_for": None, "blame": Blame.UNKNOWN, "reason": str(error)}


def _steps(llm: LLM, ask: Ask) -> Iterator[dict[str, Any]]:
    """What is known so far, and who is awaited."""
    shown: dict[str, Any] = {"answer": "", "blame": None}
    try:
        for awaited, model in _fill_in(shown, llm, ask):
            yield shown | {"waiting_for": awaited, "awaited_model": model}
    except Declined as refusal:
        shown["declined"] = refusal.problem
    yield shown


def _fill_in(shown: dict[str, Any], llm: LLM, ask: Ask) -> Iterator[tuple[str, str]]:
    """Before each wait, yields what is awaited, and the model's name if it is one."""
    evidence = [] if ask.unanswerable else phrases_in(ask.evidence)
    question = Question("", ask.question, ask.reference, evidence)
    lost: dict[str, Any] = {}
    if ask.store == "openrag":
        yield "OpenRAG", ""
        [answer] = OpenRAG(llm, ask.k).ask([ask.question])
        shown["sources"] = marked(answer.sources, evidence)
    else:
        awaited, embedder = [], ""
        if ask.search != "words":
            awaited, embedder = ["the embedding model"], llm.model("embedding")
        if ask.store == "opensearch":
            awaited.append("OpenSearch")
        yield " or ".join(awaited) or "the search", embedder
        rag, sources, lost = _retrieve(llm, ask, question)
        shown |= {"sources": marked(sources, evidence), "embedding_model": embedder}
        yield "the model", llm.model("system")
        answer = rag.generate(question.text, sources)  # No lock is held for this call.
    shown["answer"] = answer.text
    if answer.error:
        reason = f"No answer from {origin(llm, ask)['system']}: {answer.error}"
        shown |= {"blame": Blame.UNKNOWN, "reason": reason}
        return
    if not (ask.unanswerable or (ask.reference and evidence)):
        return

    yield "the judge", llm.model("judge")
    found = examine(llm, read_text(LESSON / "prompts" / "grade.txt"), question, answer)
    reason = found.reason
    if found.blame is Blame.UNKNOWN and reason != NOT_OBSERVABLE:
        reason = f"No verdict from {llm.model('judge')}: {reason}"
    shown |= {
        "blame": found.blame,
        "advice": ADVICE.get(found.blame),
        "reason": reason,
        "guilty": "model" if found.blame is Blame.GENERATION else None,
        "loss": None,
        "missing": missing_evidence(evidence, answer.sources or []),
    }
    if found.blame in (Blame.RETRIEVAL, Blame.LUCKY):
        shown |= {"guilty": "search"} | lost


def _retrieve(
    llm: LLM, ask: Ask, question: Question
) -> tuple[Pipeline, list[Chunk], dict[str, Any]]:
    documents = read_library(DOCS).documents
    kept = [d for d in documents if d.name not in ask.without]
    if not kept:
        raise EvalError("Every document is taken out. Put at least one back.")
    if ask.search != "words" and llm.source != "live" and not llm.model("embedding"):
        raise EvalError(
            "Meaning needs embeddings, from a recording or a model. Choose another "
            "Source, or set Search to Words."
        )
    _, chunk_words = read_knobs(LESSON / "pipeline.toml")
    template = read_text(LESSON / "prompts" / "answer.txt")
    # Each embedded index is new, so it need not wait for an OpenSearch that hangs.
    with _shared_index if ask.store == "opensearch" else nullcontext():
        store = open_store(ask.store, llm, "-console", ask.search)
        rag = Pipeline(llm, store, Library(kept), template, ask.k, chunk_words)
        [sources] = rag.search([question.text])
        missing = missing_evidence(question.evidence, sources)
        unticked = [d for d in documents if d.name in ask.without]
        return rag, sources, _where_lost(rag, unticked, question, missing)


def _where_lost(
    rag: Pipeline, unticked: list[Document], question: Question, missing: list[str]
) -> dict[str, Any]:
    tracer, lost = Tracer(rag), []
    for phrase in missing:
        loss = tracer.trace(question.text, phrase)
        holders = [d.name for d in unticked if has_phrase(d.text, phrase)]
        if loss.stage == "documents" and holders:
            cause = f"in {holders[0]}, which is unticked"
            loss = Loss("documents", cause, "tick it again")
        lost.append({"guilty": loss.stage, "loss": str(loss)})
        if loss.stage == "documents" and not holders:  # The key itself is in doubt.
            near = tracer.nearest_passage(question, phrase)
            no_page = {"phrase": phrase, "nearest": near and asdict(near)}
            return lost[0] | {"guilty": "documents", "no_page": no_page}
    return lost[0] if lost else {}
