"""What blame found: each row's stage, the counts, and the gate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from evals_lie.analysis.comparison import Comparison
from evals_lie.analysis.gate import Gate, errors_doubt, share, share_rule
from evals_lie.analysis.groups import Groups
from evals_lie.errors import Doubt
from evals_lie.outcome import FAILS, Tally
from evals_lie.rag.gold import missing_passage
from evals_lie.rag.names import Shelf
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Unquoted
from evals_lie.rag.stages import Blame, Finding, missing_evidence
from evals_lie.rag.system import System
from evals_lie.rag.tracing import Tracer
from evals_lie.run import Run
from evals_lie.stats import Rate
from evals_lie.text import count, shorten


@dataclass(frozen=True, repr=False)
class BlameReport(Gate):
    findings: list[Finding]
    run: Run
    skipped_documents: dict[str, str]
    not_applicable: int  # Unanswerable questions, which test no retrieval.
    system: str
    k: int
    min_pass: float | None
    retrieval_only: bool
    left_unused: str = ""  # Says so, if the file's own outputs were not the ones used.
    by: str | None = None
    slices: dict[str, "BlameReport"] = field(default_factory=dict)
    search: str = ""  # Empty if the retriever is not ours.
    embedder: str = ""
    generator: str = ""  # The model that wrote the answers, if it is not the judge.
    advice: Mapping[Blame, str] = field(default_factory=dict)
    comparison: Comparison | None = None  # With the baseline.

    @property
    def tally(self) -> Tally:
        return Tally.of(finding.blame.outcome for finding in self.findings)

    @property
    def fails(self) -> bool:
        """A document that was not read may hold what was missed."""
        if self.input_doubts:
            return False
        if self.comparison is not None and self.comparison.fails:
            return True
        return self.min_pass is not None and self.tally.gate(self.min_pass) == FAILS

    @property
    def rule(self) -> str:
        rules = [] if self.min_pass is None else [share_rule(self.min_pass)]
        if self.comparison is not None:
            rules.append(self.comparison.rule)
        return ", and ".join(rules)

    def own_doubts(self) -> Iterator[Doubt]:
        if self.min_pass is not None:
            unknown = (f.question.id for f in self.findings if f.blame is Blame.UNKNOWN)
            yield from errors_doubt(self.tally, self.min_pass, unknown)
        if self.comparison is not None:
            yield from self.comparison.doubts

    def notes(self) -> list[str]:
        notes = [self.left_unused] if self.left_unused else []
        judged = (f for f in self.findings if f.decided_by == "judge")
        if vouched := sum(bool(finding.retrieved) for finding in judged):
            notes.append(
                f"In {count(vouched, 'row')}, only a judge says that retrieval worked. "
                "A small judge says so of almost any context, which hides RETRIEVAL "
                "and LUCKY. Read a few, or add evidence or reference_contexts."
            )
        by_name = (f for f in self.findings if f.decided_by == "expected_sources")
        if unsure := sum(finding.blame is Blame.GENERATION for finding in by_name):
            notes.append(
                f"In {count(unsure, 'row')} blamed on GENERATION, only a document's "
                "name was checked. The chunk may have been the wrong part of it."
            )
        if self.comparison is not None:
            notes += self.comparison.notes()
        return notes + Groups().cautions(self.run.rows)

    @property
    def recall(self) -> Rate:
        hits = [f.retrieved for f in self.findings if f.retrieved is not None]
        return Rate(sum(hits), len(hits))

    @property
    def mrr(self) -> float | None:
        ranks = [f.rank for f in self.findings if f.rank is not None]
        return fmean(1 / rank if rank else 0 for rank in ranks) if ranks else None

    def problems(self) -> list[str]:
        return [
            f"{f.blame} {f.question.id}: {f.cause or f.reason}"
            + (f". {f.doubt}" if f.doubt else "")
            for f in self.findings
            if f.blame is not Blame.PASS
        ]

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {share(self.min_pass)} needed"
        change = "" if self.comparison is None else f"; {self.comparison.summary()}"
        return f"{self.tally}{needed}{change}"

    def counts(self) -> dict[str, Any]:
        seen = Counter(finding.blame for finding in self.findings)
        return {
            "total": len(self.findings) + self.not_applicable,
            **{b.lower(): None if self.retrieval_only else seen[b] for b in Blame},
            "unknown": seen[Blame.UNKNOWN],
            "not_applicable": self.not_applicable,
            "recall_at_k": self.recall.value,
            "mrr": self.mrr,
        }

    def to_dict(self) -> dict[str, Any]:
        slices = [{"value": v, **part.counts()} for v, part in self.slices.items()]
        return {
            **self.counts(),
            "k": self.k,
            "system": self.system,
            "search": self.search or None,
            "embedding_model": self.embedder or None,
            "skipped_documents": self.skipped_documents,
            **self.source,
            "baseline": None if self.comparison is None else self.comparison.to_dict(),
            **self.gate_keys(),
            **({"slices": slices} if self.by else {}),
            "cases": [
                {
                    "id": f.question.id,
                    "outcome": f.blame.outcome.value,
                    "blame": None if self.retrieval_only else f.blame.lower(),
                    "decided_by": f.decided_by or None,
                    "correctness_by": f.correctness_by or None,
                    "reason": f.reason,
                    "cause": f.cause or None,
                    "doubt": f.doubt or None,
                    "answer": None if self.retrieval_only else f.answer.text,
                    "sources": f.answer.sources
                    and [c.document for c in f.answer.sources],
                }
                for f in self.findings
            ],
        }


def with_causes(system: System | None, findings: list[Finding]) -> list[Finding]:
    """In our own pipeline, missing evidence is traced to where it was lost."""
    if system is None or not any(found.cause for found in findings):
        return findings
    if not isinstance(system, Pipeline):
        return [replace(f, cause="") if f.question.evidence else f for f in findings]
    tracer = Tracer(system)
    shelf = Shelf([document.name for document in system.library.documents])
    return [
        _traced(tracer, shelf, found) if found.cause else found for found in findings
    ]


def _traced(tracer: Tracer, shelf: Shelf, finding: Finding) -> Finding:
    question, sources = finding.question, finding.answer.sources or []
    if isinstance(question, Unquoted) and finding.decided_by == "expected_sources":
        unknown = (name for name in question.documents if not shelf.holds(name))
        name = next(unknown, "")
        doubt = name and f'No document is named "{name}", so the key may be stale.'
        return replace(finding, doubt=doubt)
    if isinstance(question, Unquoted):
        gold = missing_passage(question, sources)[0] if question.passages else ""
        absent = [gold] if gold and not tracer.parsed.saying(gold) else []
    else:
        missing = missing_evidence(question.evidence, sources)
        losses = {phrase: tracer.trace(question.text, phrase) for phrase in missing}
        causes = (f'"{phrase}" is {loss}' for phrase, loss in losses.items())
        finding = replace(finding, cause="; ".join(causes))
        absent = [phrase for phrase in losses if losses[phrase].stage == "documents"]
    if not absent:
        return finding
    doubt = "No page holds it, so the key may be stale."
    if near := tracer.nearest_passage(question, absent[0]):
        doubt += f' Nearest, in {near.document}: "{shorten(near.text, 160)}"'
    return replace(finding, doubt=doubt)
