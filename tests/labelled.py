"""What the labelling tests share."""

from pathlib import Path

from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark


def marks(path="a.csv", **reading):
    """Each row's mark by its id, as one who opens the file afresh finds it."""
    cases = Labelling(Path(path), reading).cases
    return {case.id: Mark.on(case) for case in cases if Mark.on(case) != Mark()}
