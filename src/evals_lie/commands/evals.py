"""A user's eval, from their table and their options. check and audit share it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from evals_lie.checks import COLUMNS, CheckOptions, checks_for
from evals_lie.commands.command import (
    Reports,
    note_if_stale,
    reading_in,
    without_flags,
)
from evals_lie.errors import EvalError
from evals_lie.evaluate import Eval
from evals_lie.llm import LLM
from evals_lie.options import AGENTS, JUDGING, Flag
from evals_lie.read import accounts
from evals_lie.read.cases import read_table
from evals_lie.read.columns import looks_like_a_check
from evals_lie.read.dialogues import TURNS
from evals_lie.read.formats import Rows
from evals_lie.read.options import Reading
from evals_lie.read.table import STANDARD, Table
from evals_lie.run import Graded, Run
from evals_lie.system import system_for

Function = Callable[..., object] | str


class EvalOptions(CheckOptions, Reading, Reports, total=False):
    """Of check, and of audit, which takes whatever check takes."""

    system: Annotated[
        Function | None, Flag(JUDGING, "MODULE:FUNCTION", "Get the answers from this.")
    ]
    agent: Annotated[
        Function | None,
        Flag(AGENTS, "MODULE:FUNCTION", "Gets the chat, and returns what it adds."),
    ]


def table_for(
    rows: Rows, options: EvalOptions, *more: str, with_labels: bool = False
) -> Table:
    is_asked = options.get("system") is not None or options.get("agent") is not None
    table = read_table(
        rows,
        ["question"] if is_asked or more else ["question", "answer"],
        [*COLUMNS, *more],
        reading_in(options),
        with_labels=with_labels,
        gets_new_answers=is_asked,
    )
    note_if_stale(table)
    return table


def eval_for(
    table: Table,
    options: EvalOptions,
    llm: LLM,
    repeats: int = 1,
    also_read: set[str] | None = None,
    is_saved: bool = False,
) -> Eval:
    """The user's whole eval. Whatever is doubtful stops here, before any paid call."""
    system = system_for(table, llm, options.get("system"), options.get("agent"))
    the_eval = Eval(checks_for(table, options, llm), llm, system, repeats)
    reads = the_eval.reads | (also_read or set())
    if system:
        reads.add("answer")  # Its own are left aside, whichever column they are in.
    is_kept = is_saved or the_eval.hands_over_the_row
    handed_over = {"reference"} if the_eval.hands_over_the_row else set()
    table.settle(
        reads,
        accounts.unread_checks(table, reads | handed_over),
        accounts.buried_checks(table, reads),
        accounts.unread_names(table, reads, is_kept),
        () if system else accounts.rival_answers(table, reads),
    )
    if not the_eval.checks:
        raise EvalError(
            f"No check applies to any row of {table.name}. Fill one of the columns "
            f"{', '.join(column.name for column in COLUMNS)}, or give --rubric, "
            "--judge-prompt, --judge, --check or --schema."
        )
    for case in table.cases:
        if not (case.question or case.error):
            raise table.error(
                case, '"question" is empty. Fill it in, or remove the row.'
            )
    return the_eval


def unused_by(the_eval: Eval, table: Table, reads: set[str]) -> list[dict[str, Any]]:
    if the_eval.hands_over_the_row:
        reads = reads | table.every_column
    if the_eval.system:
        reads = reads - {"answer", "tool_calls", "seconds", "cost"}
    unused = accounts.not_used(table, reads)
    sees_calls = the_eval.system or reads & {"conversation", "messages"}
    rows = 0 if sees_calls else sum(bool(c.trace and c.calls) for c in table.cases)
    if rows:  # Phrases alone say nothing of what was done.
        unused.append({"kind": "block", "name": "tool call", "rows": rows})
    return unused


def run_of(rows: list[Graded], table: Table, the_eval: Eval, group: str | None) -> Run:
    identities = [check.identity for check in the_eval.checks if not check.column]
    identities = sorted(identities) + [c.identity for c in the_eval.checks if c.column]
    options = {
        "repeats": str(the_eval.repeats),
        "checks": "; ".join(filter(None, identities)),
        "group": group,
        "split": table.saved.get("options", {}).get("split"),
    }
    run = Run(rows, table.is_numbered, the_eval.judge)
    checked = {name for one in the_eval.checks for name in one.reads if table.has(name)}
    checked |= the_eval.reads & {TURNS}  # They are part of the question.
    return replace(
        run,
        system=the_eval.system.name if the_eval.system else "",
        judge_cost=the_eval.tab.cost,
        options={name: value for name, value in options.items() if value is not None},
        reads=without_flags(the_eval.reads),
        expects=tuple(sorted(name for name in checked if _is_expected(name, the_eval))),
    )


def _is_expected(column: str, the_eval: Eval) -> bool:
    """Beside saved answers, another column may be an output too, which varies."""
    if column in STANDARD:
        return column == "reference"
    is_a_key = column == the_eval.judge.get("verdict_key")
    return is_a_key or bool(the_eval.system) or looks_like_a_check(column)
