"""`check --schema` and must_equal on JSON answers, by size: json_fields.py [ROWS...]"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from timing import Timed, in_turns, timed

TYPES = {"order": "string", "wants": "string", "paid": "number", "to": "object"}
SCHEMA = {
    "type": "object",
    "required": list(TYPES),
    "properties": {name: {"type": kind} for name, kind in TYPES.items()},
}


def write_rows(rows: int, folder: Path) -> Path:
    """One answer in ten has a wrong field."""
    path = folder / f"{rows}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        for n in range(rows):
            right = {"order": f"A{n}", "wants": "refund", "paid": n / 4}
            right["to"] = {"city": "Oslo", "zip": n}
            answer = json.dumps(right if n % 10 else right | {"paid": -1})
            row = {"question": f"Order {n}?", "answer": answer, "must_equal": right}
            print(json.dumps(row), file=file)
    return path


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:] or ["25000", "100000"]))
    with tempfile.TemporaryDirectory() as folder:
        (schema := Path(folder, "schema.json")).write_text(json.dumps(SCHEMA))
        command = sys.executable, "-m", "evals_lie", "check", "--min-pass", 0.8
        jobs: list[Callable[[], Timed]] = [
            partial(timed, *command, "--schema", schema, write_rows(n, Path(folder)))
            for n in sizes
        ]
        runs = in_turns(jobs, rounds=3)
    for rows, run in zip(sizes, runs, strict=True):
        print(f"{rows:,} rows  {run}")
    print(f"{sizes[-1] / sizes[0]:g} x the rows: {runs[-1].over(runs[0])}")
