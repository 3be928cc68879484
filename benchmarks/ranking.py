"""Time `compare` on ten runs, beside the same command on two of them.

python benchmarks/ranking.py [ROWS]
"""

import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from evals_lie import check

from timing import in_turns, timed


def save_run(path: Path, size: int, seed: int) -> Path:
    rng = random.Random(seed)
    rows = [
        {
            "id": f"order-{n}",
            "question": f"How long do I have to send order {n} back?",
            "answer": f"You have {14 if rng.random() < 0.6 + seed / 50 else 30} days.",
            "must_contain": "14 days",
            "seconds": rng.lognormvariate(0, 0.5),
            "cost": 0.001 * (seed + 1),
        }
        for n in range(size)
    ]
    check(rows, out=path)
    return path


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        runs = [save_run(Path(scratch, f"{n}.json"), size, n) for n in range(10)]
        compare = partial(timed, sys.executable, "-m", "evals_lie", "compare")
        jobs = [partial(compare, *runs), partial(compare, runs[0], runs[-1])]
        ten, two = in_turns(list(jobs), rounds=1)
    print(f"ten runs {ten}\ntwo runs {two}\n  ten beside two, {ten.over(two)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
