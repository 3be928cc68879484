"""Time `check` on one large table in each format, beside the same rows as CSV.

python benchmarks/reading.py [ROWS]
"""

import csv
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import openpyxl

from timing import in_turns, timed


def write_tables(folder: Path, size: int) -> list[Path]:
    names = ["id", "question", "answer", "must_contain", "topic", "created_at"]
    rows = [
        [n, f"When is order {n} due?", f"Well, in {n % 30} days.", "days", "post", n]
        for n in range(size)
    ]
    paths = [folder / f"table.{kind}" for kind in ("csv", "jsonl", "xlsx")]
    with paths[0].open("w", newline="") as file:
        csv.writer(file).writerows([names, *rows])
    lines = (json.dumps(dict(zip(names, row, strict=True))) for row in rows)
    paths[1].write_text("\n".join(lines))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [names, *rows]:
        sheet.append(row)
    book.save(paths[2])
    return paths


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        paths = write_tables(Path(scratch), size)
        check = sys.executable, "-m", "evals_lie", "check"
        times = in_turns([partial(timed, *check, path) for path in paths], rounds=3)
    for path, its in zip(paths, times, strict=True):
        print(f"{path.suffix:7} {its}\n  beside CSV, {its.over(times[0])}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
