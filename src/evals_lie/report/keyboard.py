"""Labelling in the terminal, blind to the judge's verdict."""

from collections.abc import Callable
from pathlib import Path

from evals_lie.commands.label import DEFAULT_SAMPLE, Labelling
from evals_lie.judge.rubric import BACKGROUND
from evals_lie.report import show

Ask = Callable[[dict[str, str]], bool | None]
MARKS = {"p": True, "pass": True, "y": True, "f": False, "fail": False, "n": False}


def ask_for_label(row: dict[str, str]) -> bool | None:
    show.say()
    show.fields(*[(name.capitalize(), text) for name, text in row.items()])
    while True:
        typed = input("[p]ass, [f]ail, [s]kip or [q]uit, then Enter: ").strip().lower()
        if typed in ("q", "quit"):
            raise EOFError
        if typed in (*MARKS, "s", "skip"):
            return MARKS.get(typed)


def label(
    path: str | Path,
    *,
    sample: int = DEFAULT_SAMPLE,
    seed: int | None = None,
    ask: Ask = ask_for_label,
) -> int:
    """Offer `sample` unlabelled rows, save each mark at once, and return how many.

    `ask` returns True for pass, False for fail or None to skip, and raises EOFError
    to stop.
    """
    labelling = Labelling(Path(path))
    chosen, marked = labelling.sample(sample, seed), 0
    for number, row in enumerate(chosen, 1):
        shown = {"row": f"{number} of {len(chosen)}"}
        shown |= {name: row.text(name) for name in BACKGROUND if row.text(name)}
        try:
            mark = ask(shown | {"answer": row.text("answer")})
        except EOFError:
            break
        if mark is not None:
            labelling.save(row, mark)
            marked += 1
    return marked
