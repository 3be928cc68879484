"""Recall of each search on XQuAD: python benchmarks/search_recall.py xquad.en.json

Each paragraph is a document, cut as `blame` cuts it, and a hit is any chunk of the
question's own paragraph. It needs EMBEDDING_MODEL, and takes the lessons' flags, such
as --record FILE. With --opensearch it also asks the server at OPENSEARCH_URL, and fails
if the stores differ by more than a point.
"""

import json
from pathlib import Path

from evals_lie.commands.blame_source import DEFAULT_CHUNK_WORDS
from evals_lie.lesson import LLM, run_step, show, step_flags
from evals_lie.rag.chunking import chunk
from evals_lie.rag.documents import Document
from evals_lie.rag.knobs import open_store

DEPTHS = (1, 3, 5)
SEARCHES = ("words", "meaning", "hybrid")


def main(llm: LLM, file: Path, opensearch: bool) -> int:
    articles = json.loads(file.read_text("utf-8"))["data"]
    paragraphs = [one for article in articles for one in article["paragraphs"]]
    chunks, questions, own = [], [], []
    for number, paragraph in enumerate(paragraphs):
        chunks += chunk(
            Document(str(number), paragraph["context"]), DEFAULT_CHUNK_WORDS
        )
        questions += [asked["question"] for asked in paragraph["qas"]]
        own += [str(number)] * len(paragraph["qas"])

    def recalls(store_name: str, search: str) -> list[float]:
        store = open_store(store_name, llm, "-benchmark", search)
        store.ingest(chunks)
        found = store.search(questions, max(DEPTHS))
        names = [[piece.document for piece in ranking] for ranking in found]
        pairs = list(zip(own, names, strict=True))
        return [sum(name in its[:k] for name, its in pairs) / len(own) for k in DEPTHS]

    rows, widest = [], 0.0
    for search in SEARCHES:
        stores = ["sqlite", "opensearch"] if opensearch else ["sqlite"]
        found = {name: recalls(name, search) for name in stores}
        rows += [[search, n, *(f"{r:.1%}" for r in its)] for n, its in found.items()]
        gaps = (max(at) - min(at) for at in zip(*found.values(), strict=True))
        widest = max(widest, *gaps)
    show.table(["Search", "Store", *(f"Recall@{k}" for k in DEPTHS)], rows)
    show.say(f"{len(questions):,} questions; embeddings from {llm.model('embedding')}")
    if opensearch:
        show.say(f"The stores differ by at most {widest * 100:.1f} points.")
    return int(widest > 0.01)


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("file", type=Path)
    flags.add_argument("--opensearch", action="store_true")
    run_step(main, flags)
