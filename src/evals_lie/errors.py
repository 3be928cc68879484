"""How trouble is told: in a note, as one case's error, or by ending the run."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

log = logging.getLogger("evals_lie")


class EvalError(Exception):
    """The run cannot measure. The message gives the cause and the remedy."""


class CaseError(Exception):
    """One case cannot be measured. It counts as an error, and the rest go on."""

    def __init__(self, message: str, raw: str = "") -> None:
        super().__init__(message)
        self.raw = raw


class Doubt(NamedTuple):
    """Something that could turn a pass into a fail. While one stands, no exit is 0."""

    problem: str  # A sentence.
    remedy: str  # A sentence, with the flag that settles it.
    rows: tuple[str, ...] = ()  # The ids of those that it is about.

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}".strip()


def stop_for(doubts: Iterable[Doubt]) -> None:
    """Before any paid call. One message gives all that must be settled."""
    if said := list(dict.fromkeys(map(str, doubts))):
        raise EvalError("\n".join(said))


class Declined(EvalError):
    """The mock stand-in gives no result, as it would have to make one up."""

    def __init__(self, problem: str) -> None:
        stop = "" if problem.rstrip('"').endswith((".", "!", "?")) else "."
        super().__init__(
            f"The mock stand-in {problem}{stop} Ask a real model: in "
            "place of --mock or MOCK_MODE, give --local MODEL (such as --local "
            "granite3.3:2b, on Ollama), or set a key as in docs/toolbox/settings.md."
        )
        self.problem = problem
