"""Write the eval yourself. It is then tested on cases that you cannot see.

python 04_practice            show progress, and check the first unfinished one
python 04_practice 3          check exercise 3
python 04_practice 3 --hint   get a hint; --solution prints an answer
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evals_lie.outcome import FAILS, HOLDS
from evals_lie.report import running, show

from graders.marking import NAMES, Mark, grader
from graders.sandbox import mark_in_child

HERE = Path(__file__).parent
# As the learner typed it, so that the paths and commands shown work from there.
FOLDER = HERE.relative_to(Path.cwd()) if HERE.is_relative_to(Path.cwd()) else HERE


def check(number: int) -> Mark:
    name = NAMES[number - 1]
    return mark_in_child(name, FOLDER / "exercises" / f"{name}.py")


def show_progress(marks: dict[int, Mark]) -> None:
    rows: list[list[show.Cell]] = []
    for number, name in enumerate(NAMES, 1):
        state = show.mark("done", True) if marks[number].passed else "to do"
        rows.append([number, state, grader(name).TITLE])
    done = sum(mark.passed for mark in marks.values())
    show.table(["", f"{done} of {len(NAMES)}", "Exercise"], rows)
    show.say()


def show_mark(number: int, mark: Mark) -> None:
    if mark.printed:
        show.note("The last lines that your code printed:")
        show.say(mark.printed + "\n")
    show.say(mark.feedback)
    if mark.passed:
        show.conclude(f"Passed. To go on, run: python {FOLDER}", True)
    else:
        show.conclude("Not yet. Your task is at the top of this file:", False)
        show.verbatim(f"  {FOLDER / 'exercises' / NAMES[number - 1]}.py")
        show.verbatim(f"For a hint, run: python {FOLDER} {number} --hint")


def main() -> int:
    flags = argparse.ArgumentParser(
        prog="python 04_practice",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    numbers = range(1, len(NAMES) + 1)
    flags.add_argument(
        "number", metavar="N", type=int, nargs="?", choices=numbers, help="an exercise"
    )
    flags.add_argument("--hint", action="store_true", help="print a hint")
    flags.add_argument("--solution", action="store_true", help="print an answer")
    given = flags.parse_args()
    wants_help = given.hint or given.solution

    # Progress is worked out afresh each time, so it cannot go stale.
    number, marks = given.number, {}
    if number is None:
        with ThreadPoolExecutor() as pool:
            marks = dict(zip(numbers, pool.map(check, numbers), strict=True))
        if not wants_help:
            show_progress(marks)
        number = next((n for n in numbers if not marks[n].passed), None)
    if number is None:
        show.say(show.mark(f"All {len(NAMES)} exercises pass.", True))
        show.say(f"Compare your answers with ours: python {FOLDER} 1 --solution")
        show.say("Then build an eval from real traces: docs/your-first-eval.md")
        return HOLDS

    name = NAMES[number - 1]
    show.heading(f"Exercise {number}: {grader(name).TITLE}")
    show.note(f"source: {grader(name).SOURCE}")
    show.say()
    if given.hint:
        show.say(grader(name).HINT)
    if given.solution:
        show.verbatim((HERE / "solutions" / f"{name}.py").read_text("utf-8").rstrip())
    if wants_help:
        return HOLDS

    mark = marks.get(number) or check(number)
    show_mark(number, mark)
    return HOLDS if mark.passed else FAILS


if __name__ == "__main__":
    running.exit_with(main)
