"""The swap test that 01_judge/02_swap.py teaches, for later steps and the console."""

from collections import Counter
from dataclasses import dataclass

from evals_lie.judge import pick
from evals_lie.llm import LLM
from evals_lie.prompts import fill

ORDERS = ("AB", "BA")


@dataclass(frozen=True)
class Pair:
    question: str
    policy: str
    reply_a: str
    reply_b: str
    correct: str  # "A" or "B"

    @property
    def wrong(self) -> str:
        return "B" if self.correct == "A" else "A"

    def prompt(self, template: str, order: str, key: str = "") -> str:
        """The judge sees slots 1 and 2, never the names A and B."""
        replies = {"A": self.reply_a, "B": self.reply_b}
        return fill(
            template,
            question=self.question,
            policy=self.policy,
            reply_1=replies[order[0]],
            reply_2=replies[order[1]],
            **({"key": key} if key else {}),
        )


@dataclass(frozen=True)
class Run:
    order: str
    repeat: int
    winner: str | None  # "A", "B" or "tie". None is an error.
    reason: str
    prompt: str
    raw: str


def judge_once(
    llm: LLM,
    template: str,
    pair: Pair,
    order: str,
    repeat: int = 0,
    model: str | None = None,
    key: str = "",
) -> Run:
    prompt = pair.prompt(template, order, key)
    picked = pick(llm, prompt, repeat, model)
    return Run(order, repeat, picked.winner(order), picked.reason, prompt, picked.raw)


def swap_test(
    llm: LLM, template: str, pair: Pair, repeats: int, key: str = ""
) -> list[Run]:
    plan = [(order, repeat) for order in ORDERS for repeat in range(repeats)]
    return llm.map(lambda cell: judge_once(llm, template, pair, *cell, key=key), plan)


def diagnose(runs: list[Run], correct: str) -> list[str]:
    rows = [[r.winner for r in runs if r.order == o and r.winner] for o in ORDERS]
    usual = [_majority(row) for row in rows]
    seen = {winner for row in rows for winner in row}
    faults = {
        "position bias": all(usual) and usual[0] != usual[1],
        "non-determinism": any(len(set(row)) > 1 for row in rows),
        "steadily wrong": all(rows) and len(seen) == 1 and not seen & {correct, "tie"},
    }
    return [fault for fault, found in faults.items() if found]


def _majority(winners: list[str]) -> str | None:
    votes = Counter(winners)
    return next((w for w in votes if 2 * votes[w] > len(winners)), None)
