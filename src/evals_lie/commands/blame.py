"""`evals-lie blame`: which stage of a RAG system failed, on a user's own questions."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

from evals_lie.commands.gates import Gate
from evals_lie.errors import EvalError
from evals_lie.judge import templates
from evals_lie.llm import LLM
from evals_lie.outcome import Tally, require_share
from evals_lie.rag.documents import read_library
from evals_lie.rag.knobs import open_store
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question, read_questions
from evals_lie.rag.stages import Blame, Finding, examine, first_rank, missing_evidence
from evals_lie.rag.system import Answer, System
from evals_lie.rag.tracing import Tracer
from evals_lie.stats import Rate
from evals_lie.tables import Reading, Rows

DEFAULT_K, DEFAULT_CHUNK_WORDS = 3, 200


@dataclass(frozen=True, repr=False)
class BlameReport(Gate):
    findings: list[Finding]
    causes: dict[str, str]  # By id: where the missing evidence was lost.
    skipped_documents: dict[str, str]
    not_applicable: int  # Unanswerable questions, which test no retrieval.
    system: str
    k: int
    min_pass: float
    retrieval_only: bool
    source: dict[str, str]

    @property
    def tally(self) -> Tally:
        return Tally.of(finding.blame.outcome for finding in self.findings)

    @property
    def exit_code(self) -> int:
        return self.tally.gate(self.min_pass)

    @property
    def recall(self) -> Rate:
        hits = [
            not missing_evidence(f.question.evidence, f.answer.sources or [])
            for f in self._observed()
        ]
        return Rate(sum(hits), len(hits))

    @property
    def mrr(self) -> float | None:
        ranks = [
            first_rank(f.question.evidence, f.answer.sources or [])
            for f in self._observed()
        ]
        return fmean(1 / rank if rank else 0 for rank in ranks) if ranks else None

    def _observed(self) -> list[Finding]:
        return [
            finding
            for finding in self.findings
            if finding.question.evidence and finding.answer.sources is not None
        ]

    def problems(self) -> list[str]:
        return [
            f"{f.blame} {f.question.id}: {self.causes.get(f.question.id, f.reason)}"
            for f in self.findings
            if f.blame is not Blame.PASS
        ]

    def summary(self) -> str:
        return str(self.tally)

    def to_dict(self) -> dict[str, Any]:
        seen = Counter(finding.blame for finding in self.findings)
        return {
            "total": len(self.findings) + self.not_applicable,
            **{b.lower(): None if self.retrieval_only else seen[b] for b in Blame},
            "unknown": seen[Blame.UNKNOWN],
            "not_applicable": self.not_applicable,
            "recall_at_k": self.recall.value,
            "mrr": self.mrr,
            "k": self.k,
            "system": self.system,
            "skipped_documents": self.skipped_documents,
            **self.source,
            "cases": [
                {
                    "id": f.question.id,
                    "outcome": f.blame.outcome.value,
                    "blame": None if self.retrieval_only else f.blame.lower(),
                    "reason": f.reason,
                    "cause": self.causes.get(f.question.id),
                    "answer": None if self.retrieval_only else f.answer.text,
                    "sources": f.answer.sources
                    and [c.document for c in f.answer.sources],
                }
                for f in self.findings
            ],
        }


def blame(
    rows: Rows,
    *,
    docs: str | Path | None = None,
    openrag: bool = False,
    store: str = "sqlite",
    k: int = DEFAULT_K,
    chunk_words: int = DEFAULT_CHUNK_WORDS,
    min_pass: float = 1.0,
    retrieval_only: bool = False,
    llm: LLM | None = None,
    **reading: Unpack[Reading],
) -> BlameReport:
    """Ask each question, and name the stage that failed."""
    require_share(min_pass)
    if bool(docs) == openrag or (openrag and store != "sqlite"):
        raise EvalError("Give either --docs DIR (with any --store), or --openrag.")
    everything = read_questions(rows, need_reference=not retrieval_only, **reading)
    questions = [q for q in everything if q.evidence or not retrieval_only]
    if not questions:
        raise EvalError('No row has "evidence", so there is no retrieval to check.')
    llm = llm or LLM()
    if not retrieval_only:
        llm.require_real()

    system: System
    if docs:
        library = read_library(Path(docs))
        index = open_store(store, llm)
        system = Pipeline(llm, index, library, templates.RAG_ANSWER, k, chunk_words)
    else:
        from evals_lie.rag.openrag import OpenRAG

        system = OpenRAG(llm, k)

    findings = (
        _retrieve(system, questions) if retrieval_only else _ask(llm, system, questions)
    )
    return BlameReport(
        findings,
        _causes(system, findings) if isinstance(system, Pipeline) else {},
        library.skipped if docs else {},
        len(everything) - len(questions),
        "openrag" if openrag else store,
        k,
        min_pass,
        retrieval_only,
        {} if retrieval_only else llm.provenance(),
    )


def _ask(llm: LLM, system: System, questions: list[Question]) -> list[Finding]:
    answers = system.ask([question.text for question in questions])
    pairs = list(zip(questions, answers, strict=True))
    return llm.map(lambda pair: examine(llm, templates.RAG_GRADE, *pair), pairs)


def _retrieve(system: System, questions: list[Question]) -> list[Finding]:
    findings = []
    for question, found in zip(
        questions, system.search([q.text for q in questions]), strict=True
    ):
        missing = missing_evidence(question.evidence, found)
        stage = Blame.RETRIEVAL if missing else Blame.PASS
        reason = f'"{missing[0]}" was not retrieved' if missing else ""
        findings.append(Finding(question, Answer("", found), stage, reason))
    return findings


def _causes(pipeline: Pipeline, findings: list[Finding]) -> dict[str, str]:
    missed = [f for f in findings if f.blame in (Blame.RETRIEVAL, Blame.LUCKY)]
    if not missed:
        return {}
    tracer = Tracer(pipeline)
    return {
        f.question.id: "; ".join(
            f'"{phrase}" is {tracer.trace(f.question.text, phrase)}'
            for phrase in missing_evidence(f.question.evidence, f.answer.sources or [])
        )
        for f in missed
    }
