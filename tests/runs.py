"""Rows that are already graded, for tests of the arithmetic."""

from evals_lie.case import Case
from evals_lie.outcome import Outcome, Result
from evals_lie.run import Graded

OUTCOMES = {"p": Outcome.PASS, "f": Outcome.FAIL, "e": Outcome.ERROR}


def graded(name, letter, **columns):
    case = Case(name, f"{name}?", "a", "a", columns=columns)
    return Graded(case, Result(OUTCOMES[letter]))


def marked(name, label, verdict):
    letter = {True: "p", False: "f", None: "e"}[verdict]
    return Graded(Case(name, label=label), Result(OUTCOMES[letter]))
