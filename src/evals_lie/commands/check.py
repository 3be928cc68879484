"""`evals-lie check`: run the checks over a user's own answers, and gate on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Unpack

from evals_lie.analysis.checking import CheckReport
from evals_lie.analysis.comparison import Comparison, compare_runs
from evals_lie.analysis.floors import floor_of
from evals_lie.commands.baselines import baseline_at, may_replace
from evals_lie.commands.command import (
    By,
    File,
    Group,
    MaxDrop,
    Out,
    column_in,
    command,
    groups_in,
    named,
    note_drafts,
)
from evals_lie.commands.evals import EvalOptions, eval_for, run_of, table_for, unused_by
from evals_lie.commands.saving import save
from evals_lie.llm import LLM
from evals_lie.options import MEASURING, SAVING, Flag, idle
from evals_lie.outcome import require_share
from evals_lie.read.formats import Rows
from evals_lie.read.table import require_unique_ids
from evals_lie.run import Graded, Run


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
    the_eval = replace(the_eval, floored={n for one in floors for n in one.checks})

    def against_the_baseline(run: Run) -> Comparison | None:
        if old is None:
            return None
        return compare_runs(old, run, by=by, group=groups.column, max_drop=max_drop)

    if old:  # A dry run, so that a wrong baseline costs no paid call.
        require_unique_ids(table)
        blank = list(map(Graded.blank, the_eval.as_asked(table.cases)))
        against_the_baseline(run_of(blank, table, the_eval, groups.column))

    run = run_of(the_eval.run(table.cases), table, the_eval, groups.column)
    note_drafts(run.cases)
    reads = the_eval.reads | sliced_by
    unused = unused_by(the_eval, table, reads | {"label"} if out else reads)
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
        unused=unused + idle(repeats=repeats > 1 and is_free),
        reads=reads,
        judge=run.judge,
        source=the_eval.source,
    )
    if out and may_replace(out, baseline, report, report.comparison):
        save(run, table, out)
    return report
