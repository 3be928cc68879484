"""Labelling in the terminal, blind to the judge's verdict."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from evals_lie.commands.label import DEFAULT_SAMPLE, Labelling
from evals_lie.errors import CaseError, log
from evals_lie.judge.rubric import background
from evals_lie.tables import Reading
from evals_lie.tables.labels import fingerprint
from evals_lie.tables.marks import Mark
from evals_lie.terminal import show

Said = bool | tuple[bool | None, str] | None
Ask = Callable[[dict[str, str]], Said]
MARKS = {"p": True, "pass": True, "y": True, "f": False, "fail": False, "n": False}
_PROMPT = "[p]ass, [f]ail, [s]kip or [q]uit, and any note (f wrong number): "


def ask_for_label(row: dict[str, str]) -> Said:
    show.say()
    show.fields(*[(name.capitalize(), text) for name, text in row.items()])
    note = ""
    while True:
        typed = input(_PROMPT).strip()
        word, _, rest = typed.partition(" ")
        word = word.lower().rstrip(":,")
        if word in ("q", "quit") and not rest:
            raise EOFError
        if word in (*MARKS, "s", "skip"):
            note = f"{note} {rest}".strip()
            return (MARKS.get(word), note) if note else MARKS.get(word)
        if rest:  # A note that came before its mark.
            note = f"{note} {typed}"
            show.note("Kept as a note. Now give the mark.")


def label(
    path: str | Path,
    *,
    sample: int = DEFAULT_SAMPLE,
    seed: int | None = None,
    ask: Ask = ask_for_label,
    **reading: Unpack[Reading],
) -> int:
    """Offer `sample` unlabelled rows, save each mark at once, and return how many.

    `ask` returns True for pass, False for fail or None to skip, or that and a
    note. It raises EOFError to stop.
    """
    labelling = Labelling(Path(path), **reading)
    chosen, marked = labelling.sample(sample, seed), 0
    for number, row in enumerate(chosen, 1):
        shown = {"row": f"{number} of {len(chosen)}", **background(row)}
        try:
            shown["answer"] = row.answer()
        except CaseError:
            shown["answer"] = row.text("answer")
        read, was = fingerprint(row), Mark.of(row)
        try:
            said = ask(shown)
        except EOFError:
            break
        good, note = said if isinstance(said, tuple) else (said, "")
        mark = replace(
            was, label=None if good is None else bool(good), note=note or was.note
        )
        if mark == was:
            continue
        if was.label is None and labelling.save(row.number, read, was, mark):
            marked += good is not None
        else:
            log.warning("row %s was labelled meanwhile, and keeps that label", row.id)
    return marked
