"""The one seam to a judge, whether it is a rubric, a whole prompt or a function."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from evals_lie.judge import Pick
from evals_lie.outcome import Outcome, Result
from evals_lie.runner import Done, Item
from evals_lie.tables import Row


class JudgeOptions(TypedDict, total=False):
    """Besides a rubric, what a user can say about their judge."""

    judge_prompt: str | os.PathLike[str] | None
    verdict_pattern: str | None
    temperature: float | None
    judge: Callable[[dict[str, Any]], object] | str | None


class Ruling(NamedTuple):
    word: str | None  # pass or fail; for a pair 1, 2 or tie. None is an error.
    reason: str = ""
    prompt: str = ""
    raw: str = ""


# A row, the texts to judge (`answer`, or `reply_1` and `reply_2`), and the repeat.
Ask = Callable[[Row, Mapping[str, str], int], Ruling]
Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


@dataclass(frozen=True)
class Judge:
    ask: Ask
    identity: dict[
        str, str
    ]  # Its source, its model, and all else that would change it.
    run_all: Map  # Side by side, if there is anything to wait for.

    def grade(self, row: Row, answer: str, repeat: int = 0) -> Result:
        word, reason, prompt, raw = self.ask(row, {"answer": answer}, repeat)
        return Result(Outcome(word or "error"), reason, prompt, raw)

    def pick(self, row: Row, first: str, second: str, repeat: int = 0) -> Pick:
        ruling = self.ask(row, {"reply_1": first, "reply_2": second}, repeat)
        return Pick(ruling.word, ruling.reason, ruling.raw)

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        return self.run_all(work, items)

    @property
    def source(self) -> dict[str, str]:
        return {name: self.identity[name] for name in ("source", "model")}

    def __str__(self) -> str:
        return "{source} ({model})".format(**self.identity)
