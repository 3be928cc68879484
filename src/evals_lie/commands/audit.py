"""`evals-lie audit`: a report card on an eval."""

import random
from dataclasses import replace
from typing import Annotated, Unpack

from evals_lie.analysis.biases import JudgedPair, all_five
from evals_lie.analysis.pairs import Audit, judge_pairs
from evals_lie.analysis.planted import AnswerAudit
from evals_lie.analysis.planting import audit_answers
from evals_lie.case import Case
from evals_lie.checks import judges
from evals_lie.checks.calls import CallRules
from evals_lie.commands.command import command
from evals_lie.commands.evals import EvalOptions, eval_for, table_for, unused_by
from evals_lie.errors import EvalError, log
from evals_lie.judge import templates
from evals_lie.llm import LLM
from evals_lie.options import JUDGING, MEASURING, Flag, idle
from evals_lie.read import accounts
from evals_lie.read.answers import set_answer
from evals_lie.read.formats import Rows
from evals_lie.read.table import Table
from evals_lie.text import count
from evals_lie.values import as_text

_REPEATS = 2
_RECORDED = "winner_ab", "winner_ba"
_PAIR_COLUMNS = "reply_a", "reply_b", "author_a", "author_b", *_RECORDED


@command
def audit(
    rows: Rows,
    *,
    repeats: Annotated[
        int, Flag(MEASURING, "N", "Ask the same this often.")
    ] = _REPEATS,
    sample: Annotated[
        int | None, Flag(MEASURING, "N", "Audit only this many rows.")
    ] = None,
    seed: Annotated[int, Flag(MEASURING, "N", "Draw other rows and faults.")] = 0,
    judge_name: Annotated[
        str | None, Flag(JUDGING, "NAME", "The judge in the author columns.")
    ] = None,
    llm: LLM | None = None,
    **options: Unpack[EvalOptions],
) -> Audit | AnswerAudit:
    """Test your eval, by planting faults and changing styles.

    It takes whatever check takes, and needs no labels. For a judge of pairs, give
    question, reply_a and reply_b; with winner_ab and winner_ba, no judge is called.
    """
    if not 1 <= repeats <= 100:
        raise EvalError(f"--repeats is {repeats}. Give 1 to 100.")
    if sample is not None and sample < 1:
        raise EvalError(f"--sample is {sample}. Give 1 or more.")
    table = table_for(rows, options, "author", *_PAIR_COLUMNS, with_labels=True)
    total, llm = len(table.cases), llm or LLM()
    has_authors = table.has("author") or table.has("author_a")
    unused = idle(
        judge_name=judge_name and not has_authors, sample=(sample or 0) >= total
    )
    if sample and sample < total:
        log.info(f"auditing {sample} of the {count(total, 'row')}, at random")
        table.left_out["rows", "outside the sample"] = total - sample
        table.cases = random.Random(seed).sample(table.cases, sample)
    if table.has("reply_a") or table.has("reply_b"):
        pairs = _audit_pairs(table, options, llm, repeats, judge_name)
        unused += pairs.unused + idle(seed=seed and not sample)
        return replace(pairs, unused=unused)

    if not table.gets_new_answers:
        table.layout.require("answer")
    reads = {"reference"}  # A planted fault must contradict it.
    if table.has("author") and table.has("label"):  # For self-preference.
        reads |= {"author", "label", "--labels"}
    the_eval = eval_for(table, options, llm, also_read=reads)
    reads |= the_eval.reads
    unused += idle(repeats=repeats != _REPEATS and not the_eval.judges)
    found = audit_answers(
        table.cases, the_eval, CallRules.of(options), repeats, seed, judge_name
    )
    return replace(
        found, unused=unused_by(the_eval, table, reads) + unused, reads=reads
    )


def _audit_pairs(
    table: Table, options: EvalOptions, llm: LLM, repeats: int, judge_name: str | None
) -> Audit:
    table.layout.require("reply_a", "reply_b")
    if (
        table.gets_new_answers
        or options.get("checks")
        or CallRules.of(options) != CallRules()
    ):
        raise EvalError("A system and checks are for a file of answers, not pairs.")
    pairs = [_pair(table, case) for case in table.cases]
    reads = {"question", "label", "--labels", *_PAIR_COLUMNS}
    errors, unused, identity = list[str](), [], {}
    if any(map(table.has, _RECORDED)):
        table.layout.require(*_RECORDED)
        table.settle(reads, accounts.unread_names(table, reads, is_kept=False))
        if judges.names_a_judge(options):
            raise EvalError(
                "The file holds the winners, so your judge would not be asked. To ask "
                "it, give --ignore-column winner_ab --ignore-column winner_ba."
            )
        unused = idle(repeats=repeats != _REPEATS)
        winners = {"a": "a", "b": "b", "tie": "tie"}
        hint = "a, b or tie: the original reply, not the slot"
        for pair, case in zip(pairs, table.cases, strict=True):
            ab, ba = (table.row(case).choice(c, winners, hint) for c in _RECORDED)
            pair.repeats.append((ab, ba))
    else:
        if not judges.names_a_judge(options):
            options = options | {"rubric": templates.DEFAULT_PAIR_RUBRIC}
        [judge] = judges.judges_for(table, options, llm, pairs=True)
        reads, identity = reads | set(judge.reads), judge.identity
        table.settle(reads, accounts.unread_names(table, reads, judge.is_a_function))
        errors = judge_pairs(judge, llm, pairs, table.cases, repeats)
    if not any(any(pair.repeats[0]) for pair in pairs):
        cause = errors[0] if errors else "fill in the winner columns, or remove them"
        raise EvalError(f"No pair has a verdict: {cause}")
    source = {key: identity[key] for key in ("source", "model") if identity}
    name = judge_name or source.get("model") or llm.settings.text("JUDGE_MODEL")
    unused += accounts.not_used(table, reads)
    biases = all_five(pairs, name)
    return Audit(pairs, biases, errors, unused=unused, source=source, judge=identity)


def _pair(table: Table, case: Case) -> JudgedPair:
    if not case.question:
        raise table.error(case, '"question" is empty. Fill it in, or remove the row.')
    hint, row = "a or b, or leave it empty", table.row(case)
    if case.label is not None:
        raise table.error(case, f'"label" is a pass or a fail. Use {hint}.')
    return JudgedPair(
        case.id,
        case.question,
        {side: _reply(table, case, f"reply_{side}") for side in "ab"},
        {side: row.text(f"author_{side}") for side in "ab"},
        row.choice("label", {"a": "a", "b": "b"}, hint),
        as_text(case.reference),
    )


def _reply(table: Table, case: Case, column: str) -> str:
    set_answer(reply := Case(case.id), case.columns.get(column))
    if reply.error:
        raise table.error(case, f"{column}: {reply.error}.")
    return reply.text
