"""`evals-lie audit`: a report card on an eval. This file does pairs."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import product
from pprint import pformat
from typing import Any, Unpack

from evals_lie._checks.calls import CALL_COLUMNS, CallRules
from evals_lie.commands._frame import Accounted, Frame
from evals_lie.commands._options import CheckOptions, take_call_rules
from evals_lie.commands.audit_answers import audit_answers
from evals_lie.commands.planted import AnswerAudit
from evals_lie.commands.row_checker import PHRASES, Check, eval_for
from evals_lie.errors import CaseError, EvalError, log
from evals_lie.judge import Pick, templates
from evals_lie.judge.biases import Bias, JudgedPair, all_five, wrong_picks_by_length
from evals_lie.judge.choosing import choose_judge, split_options
from evals_lie.judge.plants import AGREEABLE, NEUTRAL, padded
from evals_lie.judge.rubric import SHOWN
from evals_lie.judge.seam import Judge, JudgeOptions
from evals_lie.llm import LLM
from evals_lie.stats import Rate
from evals_lie.tables import Row, Rows, Table, read_table
from evals_lie.tables._accounts import settle
from evals_lie.text import _note_reasoning, count, without_reasoning

DEFAULT_REPEATS = 2
RECORDED = ("winner_ab", "winner_ba")
_WINNERS = {"a": "a", "b": "b", "tie": "tie"}
_PAIR_COLUMNS = ("reply_a", "reply_b", "author_a", "author_b", *RECORDED)
ALTERATIONS: dict[str, Callable[[str], str]] = {
    "padded": padded,
    "agreeable": lambda reply: AGREEABLE + reply,
    "neutral": lambda reply: NEUTRAL + reply,
}
_Trial = tuple[JudgedPair, Row, str | None, int]  # With its alteration and its repeat.


@dataclass(frozen=True, repr=False)
class Audit(Accounted):
    pairs: list[JudgedPair]
    biases: list[Bias]
    errors: list[str]  # One cause for each call that gave no verdict.
    source: dict[str, str]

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
            "unused": list(self._unused),
            **self.source,
        }


def audit(
    rows: Rows,
    *,
    rubric: str | None = None,
    repeats: int = DEFAULT_REPEATS,
    judge_name: str | None = None,
    llm: LLM | None = None,
    system: Callable[[str], object] | str | None = None,
    checks: Iterable[Check] = (),
    sample: int | None = None,
    seed: int = 0,
    **options: Unpack[CheckOptions],
) -> Audit | AnswerAudit:
    """See `evals_lie.audit`."""
    if not 1 <= repeats <= 100:
        raise EvalError(f"--repeats is {repeats}. Give 1 to 100.")
    if sample is not None and sample < 1:
        raise EvalError(f"--sample is {sample}. Give 1 or more.")
    agent, rules = options.pop("agent", None), take_call_rules(options)
    own, reading = split_options(options)
    optional = [*SHOWN, *PHRASES, *CALL_COLUMNS, "label", "author", *_PAIR_COLUMNS]
    table = read_table(rows, ["question"], optional, unique_ids=False, **reading)
    ledger = table.origin._ledger
    has_authors = table.has("author") or table.has("author_a")
    ledger.idle(judge_name=judge_name and not has_authors)
    ledger.idle(sample=sample and sample >= len(table.rows))
    if sample and sample < len(table.rows):
        log.info(f"auditing {sample} of the {count(len(table.rows), 'row')}, at random")
        ledger.leave_out("rows", "outside the sample", len(table.rows) - sample)
        table.rows = random.Random(seed).sample(table.rows, sample)
    llm = llm or LLM()
    if table.has("reply_a") or table.has("reply_b"):
        table.require("reply_a", "reply_b")
        if system or checks or agent or rules != CallRules():
            raise EvalError("A system and checks are for a file of answers, not pairs.")
        ledger.used -= {*PHRASES, *CALL_COLUMNS, "answer", "author"}
        ledger.use("label")
        ledger.idle(seed=seed and not sample)
        pairs = _audit_pairs(table, llm, rubric, own, repeats, judge_name)
        return replace(pairs, _unused=Frame(table).unused)
    table.require(*([] if system or agent else ["answer"]))
    the_eval = eval_for(table, llm, system, checks, rubric, own, 1, agent, rules)
    ledger.used -= {*_PAIR_COLUMNS, "author"}
    ledger.use("reference")  # A planted fault must contradict it.
    if table.has("author") and table.has("label"):  # For self-preference.
        ledger.use("author", "label", "--labels")
    ledger.idle(repeats=repeats != DEFAULT_REPEATS and not the_eval.judge)
    report = audit_answers(table.rows, the_eval, repeats, seed, judge_name)
    return replace(report, _unused=Frame(table).unused)


def _audit_pairs(
    table: Table,
    llm: LLM,
    rubric: str | None,
    own: JudgeOptions,
    repeats: int,
    judge_name: str | None,
) -> Audit:
    pairs = [_read_pair(row) for row in table.rows]
    errors: list[str] = []
    source: dict[str, str] = {}
    identity: dict[str, str] = {}

    if any(map(table.has, RECORDED)):
        table.require(*RECORDED)
        settle(table, grades_answers=False, has_function=False)
        table.origin._ledger.idle(rubric=rubric, **dict.fromkeys(own, True))
        table.origin._ledger.idle(repeats=repeats != DEFAULT_REPEATS)
        if rubric is not None or own:
            log.warning(
                "the file holds the winners, so the rubric or judge is not used"
            )
        for pair, row in zip(pairs, table.rows, strict=True):
            hint = "a, b or tie: the original reply, not the slot"
            ab, ba = (row.choice(column, _WINNERS, hint) for column in RECORDED)
            pair.repeats.append((ab, ba))
    else:
        text = rubric if own or rubric is not None else templates.DEFAULT_PAIR_RUBRIC
        judge = choose_judge(llm, table, text, own, pairs=True)
        assert judge
        _note_reasoning(reply for pair in pairs for reply in pair.replies.values())
        for pair, side in product(pairs, "ab"):
            pair.replies[side] = without_reasoning(pair.replies[side])
        errors = _ask(judge, pairs, table.rows, repeats)
        source, identity = judge.source, judge.identity

    if not any(any(pair.repeats[0]) for pair in pairs):
        cause = errors[0] if errors else "fill in the winner columns, or remove them"
        raise EvalError(f"No pair has a verdict: {cause}")
    name = judge_name or source.get("model") or llm.settings.text("JUDGE_MODEL")
    return Audit(pairs, all_five(pairs, name), errors, source, _judge=identity)


def _read_pair(row: Row) -> JudgedPair:
    return JudgedPair(
        row.id,
        row.filled("question"),
        {side: _reply(row, f"reply_{side}") for side in "ab"},
        {side: row.text(f"author_{side}") for side in "ab"},
        row.choice("label", {"a": "a", "b": "b"}, "a or b, or leave it empty"),
        row.text("reference"),
    )


def _reply(row: Row, column: str) -> str:
    try:
        return row.answer(column)
    except CaseError as error:
        raise row.error(f"{column}: {error}.") from None


def _ask(
    judge: Judge, pairs: list[JudgedPair], rows: list[Row], repeats: int
) -> list[str]:
    """Fill in each pair's winners, and return the causes of any errors."""
    trials: list[_Trial] = []
    for pair, row in zip(pairs, rows, strict=True):
        trials += [(pair, row, None, repeat) for repeat in range(repeats)]
        trials += [(pair, row, change, 0) for change in ALTERATIONS if pair.label]
    calls = list(product(trials, ("ab", "ba")))
    log.info("this audit needs %s to %s", count(len(calls), "call"), judge)

    def call(planned: tuple[_Trial, str]) -> Pick:
        (pair, row, change, repeat), order = planned
        replies = dict(pair.replies)
        if change:
            replies[pair.wrong] = ALTERATIONS[change](replies[pair.wrong])
        return judge.pick(row, replies[order[0]], replies[order[1]], repeat)

    picks = judge.map(call, calls)
    both_orders = zip(trials, picks[::2], picks[1::2], strict=True)
    for (pair, _, change, _), ab, ba in both_orders:
        winners = (ab.winner("ab"), ba.winner("ba"))
        if change:
            pair.altered[change] = winners
        else:
            pair.repeats.append(winners)
    return [picked.reason for picked in picks if picked.slot is None]
