"""Take-home: should the search match words, or meaning?

Run:      python 02_rag/05_meaning.py --replay recordings/granite.jsonl
You see:  where each search ranks each question's evidence. Words miss a "guarantee"
          that the page calls "replaced free of charge". Meaning confuses part numbers.
Try this: set k = 1 in pipeline.toml. Hybrid now finds no more than words do.

An embedding is a list of numbers that a model makes of a text. Texts that mean much
the same get embeddings that point the same way. Mock has none, so it shows only words.
"""

from collections import defaultdict
from math import inf

from evals_lie.lesson import (
    LLM,
    EvalError,
    SqliteStore,
    chunk,
    first_rank,
    read_knobs,
    read_library,
    read_text,
    run_step,
    show,
)

from dataset import DOCS, HERE, questions
from system import NO_EMBEDDINGS, Chunk, Document

DEPTH = 100


def by_meaning(llm: LLM, question: str, chunks: list[Chunk]) -> list[Chunk]:
    """Rank by the cosine: 1 if two embeddings point the same way, 0 if unrelated."""
    asked, *vectors = llm.embed([question, *(c.text for c in chunks)])
    # Each embedding has length 1, so the dot product (@) is the cosine.
    cosines = {c: float(v @ asked) for c, v in zip(chunks, vectors, strict=True)}
    return sorted(chunks, key=lambda c: -cosines[c])[:DEPTH]


def fuse(chunks: list[Chunk], *rankings: list[Chunk]) -> list[Chunk]:
    """Reciprocal rank fusion: a chunk scores for how high each search puts it."""
    scores = dict.fromkeys(chunks, 0.0)
    for ranking in rankings:
        for rank, found in enumerate(ranking, 1):
            scores[found] += 1 / (60 + rank)  # 60 keeps one first place from deciding.
    return sorted(chunks, key=lambda c: -scores[c])


def main(llm: LLM) -> int:
    # The shop's pages and questions, and for this step a list of spare parts.
    k, chunk_words = read_knobs(HERE / "pipeline.toml")
    parts = Document("spare-parts.md", read_text(HERE / "spare-parts.md"))
    pages = [*read_library(DOCS).documents, parts]
    chunks = [piece for page in pages for piece in chunk(page, chunk_words)]
    asked = questions() + questions("spare-parts.csv")
    findable = [question for question in asked if first_rank(question.evidence, chunks)]
    if not findable:
        raise EvalError("No chunk holds any question's evidence. Raise chunk_words.")
    by_words, embedder = SqliteStore(), llm.model("embedding")
    by_words.ingest(chunks)
    if embedder:
        llm.embed([c.text for c in chunks])  # Each text is embedded only once.

    # Rank the chunks in each way, and see where the evidence comes.
    ranks: dict[str, list[float]] = defaultdict(list)
    misses: list[list[show.Cell]] = []
    for question in findable:
        found = {"Words": by_words.search([question.text], DEPTH)[0]}
        if embedder:
            try:
                found["Meaning"] = by_meaning(llm, question.text, chunks)
            except EvalError as error:  # As for a question that is not recorded.
                show.errors([f"Left out of every search. {error}"])
                continue
            found["Hybrid"] = fuse(chunks, found["Words"], found["Meaning"])
        for search, ranking in found.items():
            ranks[search].append(first_rank(question.evidence, ranking) or inf)
        if max(its := [ranks[search][-1] for search in found]) > k:
            cells = ["none" if rank == inf else str(rank) for rank in its]
            marks = [show.mark(c, r <= k) for c, r in zip(cells, its, strict=True)]
            misses.append([question.text, *marks])

    # Measure each search. Hybrid is not always the best of both.
    if not ranks:
        raise EvalError("No question has an embedding.")
    hits = {search: sum(rank <= k for rank in its) for search, its in ranks.items()}
    total: list[show.Cell] = [
        f"Found in the top {k}, of {len(ranks['Words'])}",
        *hits.values(),
    ]
    show.table(["Rank of the evidence", *ranks], [*misses, [], total])
    show.note(
        "Only questions that a search misses are listed. Not counted: "
        f"{len(asked) - len(findable)} whose evidence is in no single chunk."
    )
    if not embedder:
        show.conclude(NO_EMBEDDINGS)
        return 0 if llm.source == "mock" else 2
    best = [search for search in hits if hits[search] == max(hits.values())]
    show.conclude(
        f"With embeddings from {embedder}, the most is found by: {', '.join(best)}. "
        "These are few questions, chosen to make a point, so measure on your own."
    )
    return 0


if __name__ == "__main__":
    run_step(main)
