"""`evals-lie calibrate`: how far a pass/fail judge can be trusted, given labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Unpack

from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.correction import Correction
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.labellers import among_labellers
from evals_lie.analysis.slices import places_by
from evals_lie.analysis.splits import places_in, without_found_dev_labels
from evals_lie.analysis.thresholds import Scores
from evals_lie.case import Case
from evals_lie.checks import judges, named_apart
from evals_lie.commands.command import (
    By,
    File,
    Group,
    Out,
    Reports,
    column_in,
    command,
    groups_in,
    named,
    note_drafts,
    note_if_stale,
    reading_in,
    without_flags,
)
from evals_lie.commands.other_judge import read_other_judge
from evals_lie.commands.saved_calibration import grader_of, open_calibration
from evals_lie.commands.saving import save
from evals_lie.errors import Doubt, EvalError, log
from evals_lie.evaluate import Eval
from evals_lie.llm import LLM
from evals_lie.marks import NOTE_COLUMNS, SCORE
from evals_lie.options import MEASURING, Flag, idle
from evals_lie.outcome import Outcome, Result, require_share
from evals_lie.read import accounts
from evals_lie.read.cases import read_table
from evals_lie.read.formats import Rows
from evals_lie.read.options import Reading
from evals_lie.read.table import Table, require_unique_ids
from evals_lie.run import Graded, Run
from evals_lie.scores import score_in
from evals_lie.values import as_text


class CalibrateOptions(judges.Options, Reading, Reports, total=False):
    labels_chosen_by: Annotated[
        Literal["label", "verdict"] | None,
        Flag(MEASURING, "label|verdict", "If rows were picked for labelling by this."),
    ]


@command
def calibrate(
    rows: Rows,
    *,
    split: Annotated[
        str | None, Flag(MEASURING, "dev|test", "Tune on dev; measure on test.")
    ] = None,
    min_pass: Annotated[
        float | None, Flag(MEASURING, "X", "Gate on the corrected interval.")
    ] = None,
    against: Annotated[
        Rows | None, Flag(MEASURING, "FILE", "Another judge's verdicts.")
    ] = None,
    calibration: Annotated[
        File | None, Flag(MEASURING, "RUN", "Correct these logs by that saved run.")
    ] = None,
    by: By = None,
    group: Group = None,
    out: Out = None,
    llm: LLM | None = None,
    **options: Unpack[CalibrateOptions],
) -> Calibration | Correction:
    """Measure your pass/fail judge against your labels.

    Columns: label and verdict; or, with --rubric, label and answer. If some labels
    are empty, it also corrects the judge's pass rate. With --calibration, the rows
    need no label.
    """
    if min_pass is not None:
        require_share(min_pass)
    if (chosen_by := options.get("labels_chosen_by")) not in ("label", "verdict", None):
        raise EvalError(f'--labels-chosen-by is "{chosen_by}". Give label or verdict.')
    if calibration is not None and (split or against is not None or chosen_by):
        raise EvalError(
            "--split, --against and --labels-chosen-by are about labels, so give them "
            "when you save the calibration, and not with --calibration."
        )
    table = _read(rows, options, needs_labels=calibration is None)
    if against is not None:
        require_unique_ids(table)
    by, groups = column_in(table, by), groups_in(table, group)
    saved_split = table.saved.get("options", {}).get("split")  # A run keeps its own.
    if min_pass is not None and "dev" in (split, saved_split):
        raise EvalError(
            "The dev split gives no corrected rate, so --min-pass has nothing to gate. "
            "Use --split test."
        )
    cases, tuned_on = table.cases, list[Case]()
    if split is not None:
        cases, tuned_on, groups = _in_split(table, split, groups)
        places_by(cases, by)  # A wrong column costs no paid call.
    other = None if against is None else read_other_judge(against, cases, table.how)

    llm = llm or LLM()
    the_eval = Eval(named_apart(judges.build(table, options, llm)), llm)
    reads = named(by, groups.column)
    if calibration is None:
        reads |= {"label", "label_blind", "label_random", SCORE, "--labels"}
    reads |= the_eval.reads if the_eval.checks else {"verdict", "question", "answer"}
    if split is not None:
        reads.add("split")
    table.settle(
        reads,
        accounts.unread_names(
            table, reads, is_kept=bool(out) or the_eval.hands_over_the_row
        ),
        accounts.rival_answers(table, reads) if the_eval.checks else (),
        _shows_the_label(the_eval),
    )
    minds_blindness = "label_blind" not in (options.get("ignore_column") or ())
    grader, measured = grader_of(table, the_eval), None
    if calibration is not None:
        measured = open_calibration(Path(calibration), grader, minds_blindness)
        cases = [replace(case, label=None) for case in cases]
    graded = _judged(the_eval, cases) if the_eval.checks else []
    numbers = [row.result.score for row in graded] or [
        score_in(as_text(case.columns.get("verdict"))) for case in cases
    ]
    split = split or saved_split
    scores = Scores.of(cases, numbers, table.how, is_hidden=split == "test")
    needs_a_mark = scores is not None and scores.mark is None
    graded = graded or _recorded(table, cases, needs_a_mark)
    if any(number is not None for number in numbers):
        reads |= {"--pass-at", "--lower-is-better"}
    given = table.every_column if the_eval.hands_over_the_row else set()
    # With no pass mark there are no verdicts, and so no run to save.
    unused = accounts.not_used(table, reads | given) + idle(out=out and needs_a_mark)
    report = Calibration(
        graded,
        split,
        min_pass,
        groups,
        by,
        other,
        chosen_by=chosen_by,
        tuned_on=tuned_on,
        labellers=among_labellers(table.votes, cases),
        scores=scores,
        has_pass_mark=table.how.get("pass_at") is not None,
        minds_blindness=minds_blindness,
        labels_in=Path(table.how.get("labels") or "").name,
        input_doubts=table.label_doubts if min_pass is not None else (),
        unused=unused,
        reads=reads | {*NOTE_COLUMNS, *table.saved.get("reads", ())},
        judge=grader.judge,
        source=the_eval.source,
    )
    if needs_a_mark:
        return report
    measured_rows = (
        sum(report.matrix) if measured is None else len(graded) - len(report.unjudged)
    )
    if not measured_rows:
        cause = report.unjudged[0].reason or "fill in the verdict column"
        which = "labelled row" if measured is None else "row"
        raise EvalError(f"No {which} has a verdict: {cause}")
    if out:
        how = {"split": split, "group": groups.column, "labels_chosen_by": chosen_by}
        chosen = {name: value for name, value in how.items() if value}
        made_with = grader.options | chosen
        columns = without_flags(reads)
        run = Run(graded, table.is_numbered, grader.judge, made_with, reads=columns)
        save(replace(run, judge_cost=the_eval.tab.cost), table, out)
    if measured is None:
        return report
    return Correction(
        replace(report, split=None),
        measured,
        min_pass,
        unused=report.unused,
        judge=report.judge,
        source=report.source,
    )


def _read(rows: Rows, options: CalibrateOptions, needs_labels: bool) -> Table:
    required = ["verdict"]
    if judges.names_a_judge(options):
        # The user's own prompt or function may take the answer from any column.
        required = [] if options.get("rubric") is None else ["answer"]
    if needs_labels:
        required.insert(0, "label")
    table = read_table(rows, required, NOTE_COLUMNS, reading_in(options))
    note_if_stale(table)
    if needs_labels and all(case.label is None for case in table.cases):
        why = ", as the labellers tie on each" if any(table.votes.values()) else ""
        stale = "".join(f"\n{doubt}" for doubt in table.label_doubts)
        raise EvalError(
            f"No row has a label{why}. Add some with: evals-lie label FILE{stale}"
        )
    return table


def _in_split(
    table: Table, split: str, groups: Groups
) -> tuple[list[Case], list[Case], Groups]:
    """Its cases, the labelled ones that it leaves out, and its groups."""
    cases = table.cases
    if split == "test":
        cases = without_found_dev_labels(cases, groups.column)
    places = places_in(split, cases, groups.column)
    rest = (cases[place] for place in sorted(set(range(len(cases))) - set(places)))
    tuned_on = [case for case in rest if case.label is not None]
    if table.is_numbered and not (groups or table.has("split")):
        log.warning("with no id column, moving or inserting a row changes the split")
    return [cases[place] for place in places], tuned_on, groups.at(places)


def _shows_the_label(the_eval: Eval) -> Iterator[Doubt]:
    for judge in the_eval.checks:
        if "label" in judge.reads and not judge.waits:
            problem = (
                f"{judge.name} shows the judge the label, so it can just copy that."
            )
            yield Doubt(problem, "Take the label out of the prompt.")


def _judged(the_eval: Eval, cases: Sequence[Case]) -> list[Graded]:
    """Each judge sees every row, as it is the judge that is being measured."""

    def judged(case: Case) -> Graded:
        if case.error:
            return Graded(case, Result(Outcome.ERROR, case.error))
        results = {judge.name: judge.run(case) for judge in the_eval.checks}
        given = {name: result for name, result in results.items() if result is not None}
        return Graded(case, the_eval.together(given), given)

    note_drafts(cases)
    return the_eval.map(judged, cases)


def _recorded(table: Table, cases: Sequence[Case], needs_a_mark: bool) -> list[Graded]:
    mark, unjudged = table.pass_mark(), Result(Outcome.ERROR)
    verdicts = (None if needs_a_mark else table.verdict(case, mark) for case in cases)
    return [
        Graded(case, unjudged if verdict is None else Result(verdict.outcome))
        for case, verdict in zip(cases, verdicts, strict=True)
    ]
