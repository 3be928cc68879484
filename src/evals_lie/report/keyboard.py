"""Labelling in the terminal, blind to the judge's verdict."""

from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from evals_lie.commands.label import DEFAULT_SAMPLE, Labelling
from evals_lie.errors import CaseError
from evals_lie.judge.rubric import background
from evals_lie.report import show
from evals_lie.tables import Reading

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
    **reading: Unpack[Reading],
) -> int:
    """Offer `sample` unlabelled rows, save each mark at once, and return how many.

    `ask` returns True for pass, False for fail or None to skip, and raises EOFError
    to stop.
    """
    labelling = Labelling(Path(path), **reading)
    chosen, marked = labelling.sample(sample, seed), 0
    for number, row in enumerate(chosen, 1):
        shown = {"row": f"{number} of {len(chosen)}", **background(row)}
        try:
            shown["answer"] = row.answer()
        except CaseError:
            shown["answer"] = row.text("answer")
        try:
            mark = ask(shown)
        except EOFError:
            break
        if mark is not None:
            marked += labelling.save(row, mark)
    return marked
