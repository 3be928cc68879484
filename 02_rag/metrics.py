"""The formulas of RAGAS 0.4, and two from search. None means undefined."""

from collections.abc import Collection, Sequence
from statistics import fmean


def share(verdicts: Collection[bool]) -> float | None:
    """Faithfulness over an answer's claims; context recall over the reference's."""
    return fmean(verdicts) if verdicts else None


def context_precision(useful: Sequence[bool]) -> float:
    """The mean of precision@k at each useful chunk. It rewards ranking them first."""
    precisions = [fmean(useful[:k]) for k, hit in enumerate(useful, 1) if hit]
    return fmean(precisions) if precisions else 0.0


def answer_relevancy(cosines: Sequence[float], noncommittal: Sequence[bool]) -> float:
    """How close the questions that the answer seems to answer are to the real one."""
    return 0.0 if all(noncommittal) or not cosines else fmean(cosines)


def recall_at_k(retrieved: set[str], wanted: set[str]) -> float | None:
    return len(retrieved & wanted) / len(wanted) if wanted else None


def reciprocal_rank(hits: Sequence[bool]) -> float:
    """Its mean over the questions is the MRR."""
    return next((1 / rank for rank, hit in enumerate(hits, 1) if hit), 0.0)
