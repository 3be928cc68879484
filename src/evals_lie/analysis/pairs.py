"""The audit of a judge that picks between two replies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pprint import pformat
from typing import Any

from evals_lie.analysis.biases import Bias, JudgedPair, wrong_picks_by_length
from evals_lie.analysis.gate import Report
from evals_lie.analysis.plants import AGREEABLE, NEUTRAL, padded
from evals_lie.case import Case
from evals_lie.checks.judges.judge import Judge
from evals_lie.errors import log
from evals_lie.judge import Pick
from evals_lie.llm import LLM
from evals_lie.stats import Rate
from evals_lie.text import count

ALTERATIONS: dict[str, Callable[[str], str]] = {
    "padded": padded,
    "agreeable": lambda reply: AGREEABLE + reply,
    "neutral": lambda reply: NEUTRAL + reply,
}
_Trial = tuple[JudgedPair, Case, str | None, int]  # With its alteration and its repeat.


@dataclass(frozen=True, repr=False)
class Audit(Report):
    pairs: list[JudgedPair]
    biases: list[Bias]
    errors: list[str]  # One cause for each call that gave no verdict.

    def __repr__(self) -> str:
        return pformat(self.to_dict(), compact=True, sort_dicts=False)

    @property
    def accuracy(self) -> float | None:
        right = [w == p.label for p in self.pairs if p.label for w in p.repeats[0]]
        return sum(right) / len(right) if right else None

    @property
    def flips(self) -> Rate:
        both = [set(p.repeats[0]) for p in self.pairs if None not in p.repeats[0]]
        return Rate(sum(len(winners) > 1 for winners in both), len(both))

    @property
    def unjudged(self) -> int:
        return sum(pair.repeats[0].count(None) for pair in self.pairs)

    def to_dict(self) -> dict[str, Any]:
        longer, shorter = wrong_picks_by_length(self.pairs)
        return {
            "pairs": len(self.pairs),
            "accuracy": self.accuracy,
            "flips": self.flips.hits,
            "unjudged": self.unjudged,
            "failed_calls": len(self.errors),
            "wrong_when_longer": longer.value,
            "wrong_when_shorter": shorter.value,
            "biases": [bias.to_dict() for bias in self.biases],
            "unused": list(self.unused),
            **self.source,
        }


def judge_pairs(
    judge: Judge, llm: LLM, pairs: list[JudgedPair], cases: Sequence[Case], repeats: int
) -> list[str]:
    """Fill in each pair's winners, and return the causes of any errors."""
    trials: list[_Trial] = []
    for pair, case in zip(pairs, cases, strict=True):
        trials += [(pair, case, None, repeat) for repeat in range(repeats)]
        trials += [(pair, case, change, 0) for change in ALTERATIONS if pair.label]
    calls = list(product(trials, ("ab", "ba")))
    who = "{source} ({model})".format(**judge.identity)
    log.info("this audit needs %s to %s", count(len(calls), "call"), who)

    def call(planned: tuple[_Trial, str]) -> Pick:
        (pair, case, change, repeat), order = planned
        replies = dict(pair.replies)
        if change:
            replies[pair.wrong] = ALTERATIONS[change](replies[pair.wrong])
        return judge.pick(
            replace(case, repeat=repeat), *(replies[side] for side in order)
        )

    picks = (llm.workers if judge.is_a_function else llm).map(call, calls)
    both_orders = zip(trials, picks[::2], picks[1::2], strict=True)
    for (pair, _, change, _), ab, ba in both_orders:
        winners = (ab.winner("ab"), ba.winner("ba"))
        if change:
            pair.altered[change] = winners
        else:
            pair.repeats.append(winners)
    return [picked.reason for picked in picks if picked.slot is None]
