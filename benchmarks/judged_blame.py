"""How often a judge decides retrieval as the known stage does, on XQuAD.

    python benchmarks/judged_blame.py xquad.en.json 60 --local MODEL --record FILE

Retrieval is known to have worked if the retrieved chunks cover the very place that
XQuAD marks as the answer. Half of the sample did, and half did not. It costs one
call a row.
"""

import argparse
import json
import random
import re
import sys
from pathlib import Path
from typing import Any

from evals_lie import LLM, EvalError, blame
from evals_lie.rag.stores import SqliteStore
from evals_lie.rag.system import Chunk
from evals_lie.stats import Rate
from evals_lie.terminal.progress import ProgressLine
from evals_lie.text import has_phrase

K, CHUNK_WORDS, SEED = 2, 50, 0


def export(path: Path, chunk_words: int, k: int) -> list[dict[str, Any]]:
    """A row a question. Each article is cut by the count, across its paragraphs."""
    chunks, asked = [], []
    for number, article in enumerate(json.loads(path.read_text("utf-8"))["data"]):
        text = ""
        for passage in article["paragraphs"]:
            asked += [(number, len(text), passage, qa) for qa in passage["qas"]]
            text += passage["context"] + "\n\n"
        for cut in re.finditer(rf"(?:\S+\s*){{1,{chunk_words}}}", text):
            chunks.append(Chunk(f"{number} {cut.start()} {cut.end()}", cut[0]))
    store = SqliteStore()
    store.ingest(chunks)
    results = store.search([qa["question"] for *_, qa in asked], k)

    rows = []
    for (number, offset, passage, qa), found in zip(asked, results, strict=True):
        answer = qa["answers"][0]
        start = offset + answer["answer_start"]
        missing = set(range(start, start + len(answer["text"])))
        for chunk in found:
            article, first, last = map(int, chunk.document.split())
            if article == number:
                missing = {at for at in missing if not first <= at < last}
        rows.append(
            {
                "id": qa["id"],
                "question": qa["question"],
                "reference": answer["text"],
                "reference_contexts": [passage["context"]],
                "contexts": [chunk.text for chunk in found],
                "verdict": "fail",
                "known": "RETRIEVAL" if missing else "GENERATION",
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xquad", type=Path, help="xquad.en.json, or its folder")
    parser.add_argument("size", type=int, help="rows in the sample")
    parser.add_argument("--local", metavar="MODEL")
    parser.add_argument("--record", metavar="FILE")
    parser.add_argument("--replay", metavar="FILE")
    parser.add_argument("--concurrency", type=int, default=1)
    given = parser.parse_args()
    path = given.xquad / "xquad.en.json" if given.xquad.is_dir() else given.xquad

    rows = [row for row in export(path, CHUNK_WORDS, K) if row["contexts"]]
    random.Random(SEED).shuffle(rows)
    stages = ("RETRIEVAL", "GENERATION")
    halves = [[row for row in rows if row["known"] == stage] for stage in stages]
    # In turns, so that a larger sample reuses the recording of a smaller one.
    sample = [row for pair in zip(*halves, strict=False) for row in pair][: given.size]
    for row in sample:
        del row["reference_contexts"]

    llm = LLM(
        local=given.local,
        record=given.record,
        replay=given.replay,
        concurrency=given.concurrency,
    )
    llm.on_progress = ProgressLine()
    findings = blame(sample, llm=llm).findings
    pairs = list(zip(sample, findings, strict=True))

    def show(name: str, agreed: list[bool]) -> None:
        rate = Rate(sum(agreed), len(agreed))
        print(f"{name:<22}{rate.hits} of {rate.total} agree: {rate}")

    print(f"source: {llm.describe()}; k={K}, {CHUNK_WORDS} words a chunk")
    show("All rows", [f.blame == row["known"] for row, f in pairs])
    for stage in stages:
        show(
            f"Known {stage}",
            [f.blame == stage for r, f in pairs if r["known"] == stage],
        )
    print(f"{sum(f.blame == 'UNKNOWN' for f in findings)} errors count as disagreeing.")
    elsewhere = sum(
        row["known"] == "RETRIEVAL"
        and any(has_phrase(text, row["reference"]) for text in row["contexts"])
        for row in sample
    )
    print(f"{elsewhere} known RETRIEVAL rows hold the answer's words in another place.")


if __name__ == "__main__":
    try:
        main()
    except EvalError as error:
        sys.exit(str(error))
