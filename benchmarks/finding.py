"""Find one row of 20,000 by its text: python benchmarks/finding.py

It times the labelling page and a report in Chromium, from the key to the row on screen.
For another number of rows, give it: python benchmarks/finding.py 2000
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

ROWS, TRIES = int(sys.argv[1]) if sys.argv[1:] else 20_000, 5
COMMAND = [sys.executable, "-m", "evals_lie"]


def write_rows(path: Path) -> None:
    """Each has about 1,000 characters, and fails its check."""
    chance = random.Random(1)
    words = [f"{chance.getrandbits(24):x}" for _ in range(5000)]
    with path.open("w") as file:
        for n in range(ROWS):
            question, answer = (" ".join(chance.choices(words, k=k)) for k in (20, 120))
            answer += f" ticket T{n}Z"
            row = {"question": question, "answer": answer, "must_contain": "sorry"}
            print(json.dumps({"id": f"row-{n}", **row}), file=file)


def report_on(name: str, page: Page, address: str, shown_in: str) -> None:
    start = time.perf_counter()
    page.goto(address)
    page.locator(shown_in).first.wait_for()
    opening, times = time.perf_counter() - start, []
    for n in range(ROWS - TRIES, ROWS):
        start = time.perf_counter()
        page.get_by_role("searchbox").fill(f"ticket t{n}z")
        page.keyboard.press("Enter")
        page.locator(shown_in, has_text=f"T{n}Z").wait_for()
        times.append(time.perf_counter() - start)
    print(
        f"{name}: found in {median(times):.2f} s, and at worst {max(times):.2f} s; "
        f"{median(times) / opening:.2f} x the time that the page takes to open"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        rows, report = Path(folder, "rows.jsonl"), Path(folder, "report.html")
        write_rows(rows)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        label = [*COMMAND, "label", str(rows), "--web", "--port", "0"]
        with subprocess.Popen(label, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                [address] = re.findall(r"http\S+", server.stdout.readline())
                report_on("The labelling page", browser.new_page(), address, ".graded")
            finally:
                server.kill()
        check = [*COMMAND, "check", str(rows), "--html", str(report)]
        subprocess.run(check, stdout=subprocess.DEVNULL, check=False)
        name = f"A report of {report.stat().st_size / 1e6:.0f} MB"
        report_on(name, browser.new_page(), report.as_uri(), "article")


if __name__ == "__main__":
    main()
