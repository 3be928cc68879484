"""Labelling in the terminal, blind to the judge's verdict."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

from evals_lie.checks.judges.rubric import background
from evals_lie.errors import log
from evals_lie.labels.labelling import DEFAULT_SAMPLE, Labelling
from evals_lie.marks import Mark, fingerprint
from evals_lie.options import MEASURING, Flag
from evals_lie.read.options import Reading
from evals_lie.saved_eval import EvalFile, takes_a_saved_eval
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


class LabelOptions(Reading, EvalFile, total=False):
    pass


@takes_a_saved_eval
def label(
    path: str | Path,
    *,
    sample: Annotated[
        int, Flag(MEASURING, "N", "How many rows to offer.")
    ] = DEFAULT_SAMPLE,
    seed: Annotated[int | None, Flag(MEASURING, "N", "Repeat a sample.")] = None,
    ask: Ask = ask_for_label,
    **reading: Unpack[LabelOptions],
) -> int:
    """Offer `sample` unlabelled rows, save each mark at once, and return how many.

    `ask` returns True for pass, False for fail or None to skip, or that and a
    note. It raises EOFError to stop.
    """
    for unknown in reading.keys() - Reading.__annotations__.keys():
        raise TypeError(f"label() got an unexpected keyword argument {unknown!r}")
    labelling = Labelling(Path(path), reading)
    chosen, marked = labelling.sample(sample, seed), 0
    for place, case in enumerate(chosen, 1):
        shown = {"row": f"{place} of {len(chosen)}", **background(case)}
        shown["answer"] = case.raw_answer or case.reply or case.error
        read, was = fingerprint(case), Mark.on(case)
        try:
            said = ask(shown)
        except EOFError:
            break
        good, note = said if isinstance(said, tuple) else (said, "")
        mark = replace(was, note=f"{was.note}\n{note}".strip())
        if good is not None:
            mark = mark.with_label_of(Mark(bool(good), blind=was.blind))
        if mark == was:
            continue
        if labelling.save(case.number, read, was, mark):
            marked += good is not None
        else:
            log.warning("row %s was labelled meanwhile, and keeps that label", case.id)
    return marked
