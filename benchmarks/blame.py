"""`blame --retrieval-only` on as many pages as questions, at two sizes."""

import itertools
import json
import random
import sys
import tempfile
from pathlib import Path

from timing import Timed, timed

SIZE, VOCABULARY = 1000, 20_000
COMMON = "the of to and a in is for you we can with your on how"


def write_job(folder: Path, size: int) -> None:
    dice = random.Random(0)
    rare = ["".join(dice.choices("bdegiklmnoprtuv", k=7)) for _ in range(VOCABULARY)]
    words = COMMON.split() + rare
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length: int) -> str:
        return " ".join(dice.choices(words, cum_weights=zipf, k=length))

    (folder / "docs").mkdir()
    rows = []
    for n in range(size):
        topic, fact = text(8), f"{text(4)} within {dice.randint(2, 90)} days"
        bodies = [f"{text(40)}. It costs ${n}.50. {text(40)}." for _ in range(5)]
        bodies[n % 5] += f" {topic} {fact}."
        page = "\n\n".join(f"## {text(3)}\n\n{body}" for body in bodies)
        (folder / "docs" / f"{n}.md").write_text(page)
        # One in ten is asked in other words, one is mistyped, and one is in no page.
        question = f"How can you {text(8) if n % 10 == 0 else topic}?"
        evidence = {1: f"{fact} or", 2: text(6)}.get(n % 10, fact)
        rows.append(json.dumps({"question": question, "evidence": evidence}))
    (folder / "questions.jsonl").write_text("\n".join(rows))


def run(size: int) -> Timed:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_job(folder, size)
        return timed(
            *(sys.executable, "-m", "evals_lie", "blame", folder / "questions.jsonl"),
            *("--docs", folder / "docs", "--retrieval-only", "--min-pass", 0),
        )


if __name__ == "__main__":
    half, whole = run(SIZE // 2), run(SIZE)
    print(f"{SIZE:,} questions  {whole}\n  beside half as many, {whole.over(half)}")
