"""`blame --retrieval-only` beside an older checkout: python benchmarks/blame.py OLD/src

Both get the same 1,000 pages and 1,000 questions, and must give the same ranks.
"""

import itertools
import json
import random
import re
import resource
import sys
import tempfile
from pathlib import Path

from timing import timed

SIZE, VOCABULARY = 1000, 20_000
COMMON = "the of to and a in is for you we can with your on how"
RANK = r"ranked at \d+|does not find it"
BLAME = "from evals_lie.cli import main; main()"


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


def run(source: Path, folder: Path) -> tuple[float, object]:
    """The CPU seconds, and each question's sources, outcome and rank below k."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = timed(
        *(sys.executable, "-c", BLAME, "blame", folder / "questions.jsonl"),
        *("--docs", folder / "docs", "--retrieval-only", "--min-pass", 0, "--json"),
        env={"PYTHONPATH": str(source)},
    )
    after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return after - before, [
        (case["sources"], case["outcome"], re.findall(RANK, case["cause"] or ""))
        for case in json.loads(done.output)["cases"]
    ]


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "evals_lie").is_dir():
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        write_job(Path(name), SIZE)
        old, old_cases = run(Path(sys.argv[1]), Path(name))
        new, new_cases = run(Path(__file__).parents[1] / "src", Path(name))
    print(f"older {old:.1f} s of CPU, this {new:.1f} s: {old / new:.1f} x as fast")
    if old_cases != new_cases:
        sys.exit("The ranks differ.")
    print("Every source, outcome and rank is the same.")
