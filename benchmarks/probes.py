"""`check --out` with probes only, beside a bare loop: probes.py [ROWS...]"""

import csv
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import Timed, in_turns, timed

ANSWER = (
    "Thank you for asking. You can return order {} within 14 days of delivery. " * 3
)
BARE = """
import csv, json, sys
rows = list(csv.DictReader(open(sys.argv[1])))
for row in rows:
    says = all(phrase in row["answer"] for phrase in json.loads(row["must_contain"]))
    row["passed"] = says and row["must_not_contain"] not in row["answer"]
json.dump(rows, open(sys.argv[2], "w"))
"""


def check(rows: int, folder: Path) -> list[Timed]:
    """Our time, and that of a loop which only looks for substrings."""
    path = folder / f"{rows}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["id", "question", "answer", "must_contain", "must_not_contain"]
        )
        for n in range(rows):
            phrases = f'["order {n}", "14 days"]'
            writer.writerow(
                [
                    n,
                    f"Can I return order {n}?",
                    ANSWER.format(n, n, n),
                    phrases,
                    "30 days",
                ]
            )

    def run(*command: object) -> Timed:
        (out := folder / "run.json").unlink(missing_ok=True)
        return timed(sys.executable, *command, out)

    ours = partial(run, "-m", "evals_lie", "check", path, "--out")
    return in_turns([ours, partial(run, "-c", BARE, path)], rounds=3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for rows in map(int, sys.argv[1:] or ["100000"]):
            ours, bare = check(rows, Path(folder))
            print(f"{rows:,} rows  {ours}\n  beside a bare loop, {ours.over(bare)}")
