"""Ingest and query times at two sizes: python benchmarks/stores.py sqlite opensearch

The peak memory is this side's. OpenSearch's own is set by its heap.
"""

import itertools
import json
import random
import sys
import time

from evals_lie import LLM
from evals_lie.rag.knobs import open_store
from evals_lie.rag.opensearch import OpenSearchStore
from evals_lie.rag.system import Chunk

from timing import timed

SIZES, QUERIES, VOCABULARY = (10_000, 100_000), 200, 30_000


def measure(name: str, size: int) -> dict[str, float]:
    dice = random.Random(0)
    words = [f"w{rank}" for rank in range(VOCABULARY)]
    zipf = list(itertools.accumulate(1 / (rank + 1) for rank in range(VOCABULARY)))

    def text(length: int) -> str:
        return " ".join(dice.choices(words, cum_weights=zipf, k=length))

    chunks = [Chunk(f"{n // 20}.md", text(50)) for n in range(size)]
    questions = [text(8) for _ in range(QUERIES)]
    store = open_store(name, LLM(), "-benchmark")
    start = time.perf_counter()
    store.ingest(chunks)
    ingested = time.perf_counter()
    found = store.search(questions, 3)
    searched = time.perf_counter()
    if isinstance(store, OpenSearchStore):
        store.drop()
    assert all(len(hits) == 3 for hits in found)
    return {"ingest": ingested - start, "query": (searched - ingested) / QUERIES}


def report(name: str) -> None:
    timed(sys.executable, __file__, "--one", name, SIZES[1])  # Warms the server's JIT.
    runs = [timed(sys.executable, __file__, "--one", name, size) for size in SIZES]
    times = [json.loads(run.output) for run in runs]
    for size, run, taken in zip(SIZES, runs, times, strict=True):
        print(
            f"{name:<10} {size:>7,} chunks  ingest {taken['ingest']:5.2f} s "
            f"({taken['ingest'] / times[0]['ingest']:4.1f} x)  "
            f"query {1000 * taken['query']:5.1f} ms  peak {run.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]))))
    else:
        for store_name in sys.argv[1:] or ["sqlite"]:
            report(store_name)
