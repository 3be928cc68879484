"""`blame --search meaning`, less the embedding calls: python benchmarks/search_speed.py

It has 10,000 chunks and 1,000 questions, or a share of that, as in `... 0.1`. A server
in this process plays the model, with 384 dimensions. `blame` runs in a process of its
own, and the CPU time that it spends inside `LLM.embed` is taken off.
"""

import json
import sys
import tempfile
import threading
import zlib
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from blame import write_job

from timing import timed

QUESTIONS, DIMENSIONS = 1000, 384
BLAME = """
import time
from evals_lie.cli import main
from evals_lie.llm import LLM
embed, spent = LLM.embed, []
def timed_embed(llm, texts):
    start = time.process_time()
    vectors = embed(llm, texts)
    spent.append(time.process_time() - start)
    return vectors
LLM.embed = timed_embed
try:
    main()
finally:
    print(sum(spent))
"""


@cache
def direction(word: str) -> Any:
    """Random, and longer for a longer word, so that the common ones count less."""
    dice = np.random.default_rng(zlib.crc32(word.encode()))
    return dice.normal(size=DIMENSIONS) * len(word) ** 2


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))[
            "input"
        ]
        sums = np.array([sum(map(direction, set(text.split()))) for text in texts])
        rows = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).round(9).tolist()
        data = [{"index": at, "embedding": row} for at, row in enumerate(rows)]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


def cpu_seconds(folder: Path, search: str, url: str) -> float:
    done = timed(
        *(sys.executable, "-c", BLAME, "blame", folder / "questions.jsonl"),
        *("--docs", folder / "docs", "--search", search, "--retrieval-only"),
        *("--min-pass", 0, "--json"),
        env={"LLM_BASE_URL": url, "EMBEDDING_MODEL": "made-up", "MOCK_MODE": "false"},
    )
    report, embedding = done.output.splitlines()
    missed = 1 - json.loads(report)["recall_at_k"]
    outside = done.cpu_seconds - float(embedding)
    print(f"{search:8} {done}, with {missed:.0%} missed and traced")
    print(f"         {outside:.1f} s of that CPU is outside the embedding calls")
    return outside


if __name__ == "__main__":
    size = round(QUESTIONS * float(sys.argv[1] if sys.argv[1:] else 1))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        write_job(Path(name), 2 * size)  # Each page has five chunks, and one question.
        file = Path(name, "questions.jsonl")
        file.write_text("\n".join(file.read_text().split("\n")[:size]))
        print(f"{10 * size:,} chunks, {size:,} questions")
        url = f"http://127.0.0.1:{server.server_port}/v1"
        spent = {
            s: cpu_seconds(Path(name), s, url) for s in ("words", "meaning", "hybrid")
        }
    print(f"meaning takes {spent['meaning'] / spent['words']:.2f} x as long as words")
