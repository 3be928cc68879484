"""`evals-lie check` with probes only: in line with the file, and with the release?"""

import csv
import sys
import tempfile
from pathlib import Path

from old_release import unpack_release
from timing import Timed, median, timed

ANSWER = (
    "Thank you for asking. You can return order {} within 14 days of delivery. " * 3
)


def check(rows: int, folder: Path, released: dict[str, str]) -> tuple[Timed, Timed]:
    """This checkout's time, and the release's."""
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
    command = [
        sys.executable,
        "-m",
        "evals_lie",
        "check",
        path,
        "--out",
        folder / "run.json",
    ]
    ours: list[Timed] = []
    theirs: list[Timed] = []
    for _ in range(3):  # In turns, so that a busy machine slows both.
        for runs, env in ((ours, None), (theirs, released)):
            (folder / "run.json").unlink(missing_ok=True)
            runs.append(timed(*command, env=env))
    return median(ours), median(theirs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        released = unpack_release(Path(folder, "release"))
        runs = {n: check(n, Path(folder), released) for n in (10_000, 100_000)}
    for rows, (run, release) in runs.items():
        growth = run.seconds / runs[10_000][0].seconds
        print(
            f"{rows:>7,} rows  {run}  {growth:4.1f} x   7894d96: {release}  "
            f"ratio {run.seconds / release.seconds:.2f}"
        )
