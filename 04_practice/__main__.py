"""Write the eval yourself. It is then tested on cases that you cannot see.

python 04_practice             show progress, and check the first unfinished one
python 04_practice 3           check exercise 3
python 04_practice 3 --watch   check it again each time that you save
python 04_practice 3 --hint    get a hint; --solution prints an answer
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from evals_lie.lesson import FAILS, HOLDS, EvalError, running, show

from graders.attempt import attempt
from graders.marking import NAMES, Mark, grader
from graders.sandbox import mark_in_child

if TYPE_CHECKING:
    from evals_lie.lesson import LLM

HERE = Path(__file__).parent
# As the learner typed it, so that the paths and commands shown work from there.
FOLDER = HERE.relative_to(Path.cwd()) if HERE.is_relative_to(Path.cwd()) else HERE
NUMBERS = range(1, len(NAMES) + 1)


def check(number: int, live: "LLM | None" = None) -> Mark:
    name = NAMES[number - 1]
    file = FOLDER / "exercises" / f"{name}.py"
    # A model takes longer than the child's time limit allows.
    return attempt(name, file, live) if live else mark_in_child(name, file)


def live_model(number: int | None, local: str | None) -> "LLM":
    from evals_lie.lesson import LLM, Settings

    if not (number and hasattr(grader(NAMES[number - 1]), "TAKES_A_MODEL")):
        raise EvalError("Only exercise 13 can ask a model. Name it, or drop the flag.")
    llm = LLM(local=local, settings=Settings(course_folder=HERE.resolve().parent))
    llm.require_real()
    return llm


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


def show_hints(number: int, wanted: int) -> None:
    its = grader(NAMES[number - 1])
    hints = [its.HINT, *getattr(its, "MORE_HINTS", [])]
    for stage, hint in enumerate(hints[:wanted], 1):
        show.say(f"Hint {stage} of {len(hints)}: {hint}\n")
    further = " --hint" * (wanted + 1) if wanted < len(hints) else " --solution"
    show.verbatim(f"Still stuck? Run: python {FOLDER} {number}{further}")


def read_flags() -> argparse.Namespace:
    flags = argparse.ArgumentParser(
        prog="python 04_practice",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = flags.add_argument
    add("number", metavar="N", type=int, nargs="?", choices=NUMBERS, help="an exercise")
    add("--hint", action="count", help="print a hint; repeat it for a stronger one")
    add("--solution", action="store_true", help="print an answer")
    add("--watch", action="store_true", help="check again on each save")
    add("--local", metavar="MODEL", help="exercise 13: ask this model, on Ollama")
    add("--live", action="store_true", help="exercise 13: ask the judge in .env")
    return flags.parse_args()


def run_once(given: argparse.Namespace, live: "LLM | None") -> int:
    wants_help = given.hint or given.solution

    # Progress is worked out afresh each time, so it cannot go stale.
    number, marks = given.number, {}
    if number is None:
        with ThreadPoolExecutor() as pool:
            marks = dict(zip(NUMBERS, pool.map(check, NUMBERS), strict=True))
        if not wants_help:
            show_progress(marks)
        number = next((n for n in NUMBERS if not marks[n].passed), None)
    if number is None:
        show.say(show.mark(f"All {len(NAMES)} exercises pass.", True))
        show.say(f"Compare your answers with ours: python {FOLDER} 1 --solution")
        show.say("Then build an eval of your own: 06_capstone/README.md")
        return HOLDS

    name = NAMES[number - 1]
    show.heading(f"Exercise {number}: {grader(name).TITLE}")
    show.note(f"source: {live.describe() if live else grader(name).SOURCE}")
    show.say()
    if given.hint:
        show_hints(number, given.hint)
    if given.solution:
        show.verbatim((HERE / "solutions" / f"{name}.py").read_text("utf-8").rstrip())
    if wants_help:
        return HOLDS

    mark = marks.get(number) or check(number, live)
    show_mark(number, mark)
    return HOLDS if mark.passed else FAILS


def main() -> int:
    given = read_flags()
    wants_model = given.live or given.local is not None
    live = live_model(given.number, given.local) if wants_model else None
    if not given.watch:
        return run_once(given, live)

    from watchfiles import PythonFilter, watch

    # It starts to watch before the first check, so a save during one is not lost.
    saves = watch(
        HERE / "exercises",
        watch_filter=PythonFilter(),
        rust_timeout=300,
        yield_on_timeout=True,
    )
    next(saves)
    while True:
        run_once(given, live)
        show.note("\nWaiting for you to save. Ctrl-C stops.\n")
        next(filter(None, saves))


if __name__ == "__main__":
    running.exit_with(main)
