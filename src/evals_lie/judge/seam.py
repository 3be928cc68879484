"""The one seam to a judge, whether it is a rubric, a whole prompt or a function."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

from evals_lie.errors import EvalError
from evals_lie.judge import Pick
from evals_lie.outcome import Outcome, Result
from evals_lie.scores import PassMark
from evals_lie.tables import Row
from evals_lie.tables._pass_marks import AtMost
from evals_lie.text import shorten
from evals_lie.threads import Done, Item

_MOST_UNREADABLE = 10
_Function = Callable[[dict[str, Any]], object] | str


class JudgeOptions(TypedDict, total=False):
    """Besides a rubric, what a user can say about their judge."""

    judge_prompt: str | os.PathLike[str] | None
    verdict_pattern: str | None
    verdict_key: str | None
    temperature: float | None
    judge: _Function | Sequence[_Function] | None  # Several are criteria.


class _Scored(str):
    """The word for a score, which keeps the score."""

    score: float


def mark_of(pass_at: float | None) -> PassMark | None:
    return None if pass_at is None else PassMark(pass_at, isinstance(pass_at, AtMost))


def word_of(result: Result) -> str:
    if result.score is None:
        return result.outcome.value
    scored = _Scored(result.outcome.value)
    scored.score = result.score
    return scored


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
    identity: dict[str, str]  # Its source, its model, and all that would change it.
    run_all: Map  # Side by side, if there is anything to wait for.

    def grade(self, row: Row, answer: str, repeat: int = 0) -> Result:
        word, reason, prompt, raw = self.ask(row, {"answer": answer}, repeat)
        score = word.score if isinstance(word, _Scored) else None
        return Result(Outcome(word or "error"), reason, prompt, raw, score)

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


def _stopping_early(ask: Ask, remedy: str) -> Ask:
    """A model whose first replies are all unreadable is not paid for the rest."""
    unreadable: list[Ruling] = []
    has_ruled = False

    def watched(row: Row, texts: Mapping[str, str], repeat: int) -> Ruling:
        nonlocal has_ruled
        ruling = ask(row, texts, repeat)
        has_ruled = has_ruled or ruling.word is not None
        if ruling.raw and not has_ruled:
            unreadable.append(ruling)
            if len(unreadable) >= _MOST_UNREADABLE:
                cut_off = "LLM_MAX_TOKENS" in ruling.reason
                raise EvalError(
                    f"No verdict can be read in the judge's first {_MOST_UNREADABLE} "
                    f"replies, so the rest were not asked for. One of them:\n"
                    f"  {shorten(ruling.raw, 400)}\n"
                    + ("It was cut off. Raise LLM_MAX_TOKENS." if cut_off else remedy)
                )
        return ruling

    return watched
