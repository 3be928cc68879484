"""What blame found: each row's stage, the counts, and the gate."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from evals_lie.commands._frame import Accounted
from evals_lie.commands.cases import repeated_rows
from evals_lie.commands.gates import Gate
from evals_lie.commands.runs import Run
from evals_lie.outcome import Tally
from evals_lie.rag.stages import Blame, Finding, first_useful, missing_evidence
from evals_lie.stats import Rate
from evals_lie.text import count


@dataclass(frozen=True, repr=False)
class BlameReport(Gate, Accounted):
    findings: list[Finding]
    causes: dict[str, str]  # By id: where the missing evidence was lost.
    skipped_documents: dict[str, str]
    not_applicable: int  # Unanswerable questions, which test no retrieval.
    system: str
    k: int
    min_pass: float
    retrieval_only: bool
    source: dict[str, str]
    run: Run = field(default_factory=lambda: Run([], False, {}))
    left_unused: str = ""  # Says so, if the file's own outputs were not the ones used.
    by: str | None = None
    slices: dict[str, "BlameReport"] = field(default_factory=dict)
    _search: str = ""  # Empty if the retriever is not ours.
    _embedder: str = ""
    _generator: str = ""  # The model that wrote the answers, if it is not the judge.

    @property
    def tally(self) -> Tally:
        return Tally.of(finding.blame.outcome for finding in self.findings)

    @property
    def exit_code(self) -> int:
        return self.tally.gate(self.min_pass)

    @property
    def cautions(self) -> list[str]:
        notes = [self.left_unused] if self.left_unused else []
        judged = (f for f in self.findings if f.decided_by == "judge")
        if vouched := sum(bool(finding.retrieved) for finding in judged):
            notes.append(
                f"In {count(vouched, 'row')}, only a judge says that retrieval worked. "
                "A small judge says so of almost any context, which hides RETRIEVAL "
                "and LUCKY. Read a few, or add evidence or reference_contexts."
            )
        return notes + repeated_rows(self.run.cases)

    @property
    def recall(self) -> Rate:
        hits = [hit for hit, _ in map(_retrieval, self.findings) if hit is not None]
        return Rate(sum(hits), len(hits))

    @property
    def mrr(self) -> float | None:
        ranks = [rank for _, rank in map(_retrieval, self.findings) if rank is not None]
        return fmean(1 / rank if rank else 0 for rank in ranks) if ranks else None

    def cause_of(self, finding: Finding) -> str:
        """A finding knows its own, which matters where two rows share an id."""
        if self.run.cases:
            return finding.cause
        return self.causes.get(finding.question.id, "")

    def problems(self) -> list[str]:
        return [
            f"{f.blame} {f.question.id}: {self.cause_of(f) or f.reason}"
            + (f". {f.doubt}" if f.doubt else "")
            for f in self.findings
            if f.blame is not Blame.PASS
        ]

    def summary(self) -> str:
        return str(self.tally)

    def _counts(self) -> dict[str, Any]:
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
        slices = [{"value": v, **part._counts()} for v, part in self.slices.items()]
        return {
            **self._counts(),
            "k": self.k,
            "system": self.system,
            "search": self._search or None,
            "embedding_model": self._embedder or None,
            "skipped_documents": self.skipped_documents,
            **self.source,
            "cautions": self.cautions,
            "unused": list(self._unused),
            **({"slices": slices} if self.by else {}),
            "cases": [
                {
                    "id": f.question.id,
                    "outcome": f.blame.outcome.value,
                    "blame": None if self.retrieval_only else f.blame.lower(),
                    "decided_by": f.decided_by or None,
                    "correctness_by": f.correctness_by or None,
                    "reason": f.reason,
                    "cause": self.cause_of(f) or None,
                    "doubt": f.doubt or None,
                    "answer": None if self.retrieval_only else f.answer.text,
                    "sources": f.answer.sources
                    and [c.document for c in f.answer.sources],
                }
                for f in self.findings
            ],
        }


def _retrieval(finding: Finding) -> tuple[bool | None, int | None]:
    """Whether it worked, and the rank. A lesson's findings carry neither."""
    evidence, sources = finding.question.evidence, finding.answer.sources
    if finding.decided_by or not evidence or sources is None:
        return finding.retrieved, finding.rank
    return not missing_evidence(evidence, sources), first_useful(evidence, sources)
