"""`evals-lie check`: run the checks over a user's own answers, and gate on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack

from evals_lie.analysis.checking import CheckReport
from evals_lie.analysis.comparison import compare_runs
from evals_lie.analysis.floors import floor_of
from evals_lie.checks import COLUMNS, CheckOptions, checks_for
from evals_lie.commands.baselines import baseline_at, may_replace
from evals_lie.commands.command import (
    By,
    File,
    Group,
    MaxDrop,
    Out,
    Reports,
    column_in,
    command,
    groups_in,
    named,
    note_if_stale,
    reading_in,
)
from evals_lie.commands.saving import save
from evals_lie.errors import EvalError, log
from evals_lie.evaluate import Eval
from evals_lie.llm import LLM
from evals_lie.options import AGENTS, JUDGING, MEASURING, SAVING, Flag, idle
from evals_lie.outcome import Outcome, Result, require_share
from evals_lie.read.columns import looks_like_a_check
from evals_lie.read.dialogues import TURNS
from evals_lie.read.formats import Rows
from evals_lie.read.rows import Reading
from evals_lie.read.table import STANDARD, Table, read_table, require_unique_ids
from evals_lie.run import Graded, Run
from evals_lie.system import system_for
from evals_lie.text import count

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


@command
def check(
    rows: Rows,
    *,
    min_pass: Annotated[
        float | None,
        Flag(MEASURING, "X", "Share that must pass: 1.0, or none with --baseline."),
    ] = None,
    floor: Annotated[
        Sequence[str] | None,
        Flag(
            MEASURING, "NAME=X", "Least rate of a CHECK or a COLUMN:VALUE. Repeatable."
        ),
    ] = None,
    repeats: Annotated[
        int, Flag(MEASURING, "N", "Try each row this often; all must pass.")
    ] = 1,
    baseline: Annotated[
        File | None, Flag(MEASURING, "RUN", "Go ahead only if no worse than this run.")
    ] = None,
    max_drop: MaxDrop = None,
    by: By = None,
    group: Group = None,
    out: Out = None,
    junit: Annotated[File | None, Flag(SAVING, "FILE", "Write JUnit XML.")] = None,
    llm: LLM | None = None,
    **options: Unpack[EvalOptions],
) -> CheckReport:
    """Gate your own answers, by checks and a judge.

    Columns: question, answer. Optional: id, reference, context, must_contain,
    must_not_contain, must_equal, must_match, must_not_match. For an agent: messages,
    expected_tool_calls, must_not_call.
    """
    if min_pass is not None or baseline is None:
        min_pass = require_share(1.0 if min_pass is None else min_pass)
    old = baseline_at(baseline, max_drop)
    table = table_for(rows, options, with_labels=bool(out))
    by, groups = column_in(table, by), groups_in(table, group)
    floor = [floor] if isinstance(floor, str) else list(floor or ())
    floored = (
        table.layout.in_cases(f.partition(":")[0].strip()) for f in floor if ":" in f
    )
    sliced_by = named(by, groups.column, *floored)
    the_eval = eval_for(
        table, options, llm or LLM(), repeats, sliced_by, is_saved=bool(out)
    )
    asked = the_eval.as_asked(table.cases) if floor else []
    floors = [floor_of(f, the_eval.checks, asked, table.layout.in_cases) for f in floor]
    sliced_by |= named(*(one.column for one in floors))

    def against_the_baseline(run: Run) -> Any:
        return old and compare_runs(
            old, run, by=by, group=groups.column, max_drop=max_drop
        )

    if old:  # A dry run, so that a wrong baseline costs no paid call.
        require_unique_ids(table)
        blank = [
            Graded(case, Result(Outcome.ERROR))
            for case in the_eval.as_asked(table.cases)
        ]
        against_the_baseline(run_of(blank, table, the_eval, groups.column))

    run = run_of(the_eval.run(table.cases), table, the_eval, groups.column)
    if drafts := sum(bool(row.case.raw_answer) for row in run.rows):
        log.warning("a reasoning block was left out of %s", count(drafts, "answer"))
    reads = the_eval.reads | sliced_by
    is_free = not (the_eval.system or the_eval.judges or options.get("checks"))
    # A saved answer is one try at its group's task, however often it is checked.
    tries_a_row = repeats if the_eval.system or not groups else 1
    report = CheckReport(
        run,
        the_eval.checks,
        min_pass,
        against_the_baseline(run),
        groups,
        by,
        groups.trials(run.rows, tries_a_row),
        floors,
        unused=unused_by(
            the_eval, table, reads | ({"label", "--labels"} if out else set())
        )
        + idle(repeats=repeats > 1 and is_free),
        reads=reads,
        judge=run.judge,
        source=the_eval.source,
    )
    if out and may_replace(out, baseline, report, report.comparison):
        save(run, table, out)
    return report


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
        table.unread_checks(reads | handed_over),
        table.unread_names(reads, is_kept),
        () if system else table.rival_answers(reads),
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
        reads = reads | {*table.layout.sheet.names, *table.layout.sources}
    if the_eval.system:
        reads = reads - {"answer", "tool_calls", "seconds", "cost"}
    unused = table.unused(reads)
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
        reads=tuple(sorted(name for name in the_eval.reads if name[:2] != "--")),
        expects=tuple(sorted(name for name in checked if _is_expected(name, the_eval))),
    )


def _is_expected(column: str, the_eval: Eval) -> bool:
    """Beside saved answers, another column may be an output too, which varies."""
    if column in STANDARD:
        return column == "reference"
    is_a_key = column == the_eval.judge.get("verdict_key")
    return is_a_key or bool(the_eval.system) or looks_like_a_check(column)
