"""`calibrate --calibration RUN`: open that run, if it measured these logs' judge."""

from collections.abc import Mapping
from pathlib import Path

from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.pairing import judge_changed
from evals_lie.analysis.slices import column_values
from evals_lie.commands.saving import doubt_if_stale
from evals_lie.errors import EvalError, stop_for
from evals_lie.evaluate import Eval
from evals_lie.read.table import Table
from evals_lie.run import Run, load_run
from evals_lie.scores import score_in
from evals_lie.values import as_text

_SAVE = "Save one with: evals-lie calibrate LABELLED_FILE --out RUN"


def grader_of(table: Table, the_eval: Eval) -> Run:
    """A run with no rows, which says what gives this table's verdicts."""
    if the_eval.checks:
        return Run([], judge=the_eval.judge)
    judge, saved = dict(table.saved.get("judge", {})), table.saved.get("options", {})
    options = {"pass_at": saved.get("pass_at"), "beside": saved.get("beside")}
    if "checks" in saved:  # From check or blame, whose verdict is more than a judge's.
        its_own = {"reference", judge.get("verdict_key")}
        columns = (c for c in table.saved.get("expects") or () if c not in its_own)
        repeats = saved.get("repeats", "1")
        more = [
            saved["checks"],
            *columns,
            "" if repeats == "1" else f"{repeats} repeats",
        ]
        options["beside"] = "; ".join(filter(None, more))
    if "verdict" in table.layout.given and "judge_score" not in table.headings(
        ["verdict"]
    ):
        judge, options = {}, {}  # Another column's, and not the run's own.
    if (mark := table.pass_mark()) is not None and _has_scores(table):
        (judge if "pass_at" in judge else options)["pass_at"] = str(mark)
    return Run([], judge=judge, options={k: str(v) for k, v in options.items() if v})


def _has_scores(table: Table) -> bool:
    cells = (as_text(case.columns.get("verdict")) for case in table.cases)
    return any(score_in(cell) is not None for cell in cells)


def open_calibration(path: Path, grader: Run, minds_blindness: bool) -> Calibration:
    run = load_run(path)
    stop_for(doubt_if_stale(path))
    if "checks" in run.options or all(row.label is None for row in run.rows):
        raise EvalError(f"{path} is no calibration of a judge against labels. {_SAVE}")
    if run.options.get("split") == "dev":
        raise EvalError(
            f"{path} is of the dev rows, on which the judge was tuned, so it flatters "
            "the judge. Save it again with --split test."
        )
    _require_the_same_judge(path, run, grader)
    groups = Groups()
    if column := run.options.get("group"):
        groups = Groups.of(column, column_values(run.cases, column))
    found = Calibration(
        Calibration(run.rows).sampled,  # A row that was searched for skews both rates.
        run.options.get("split"),
        groups=groups,
        chosen_by=run.options.get("labels_chosen_by"),
        minds_blindness=minds_blindness,
        judge=run.judge,
    )
    if found.chosen_by == "verdict" or found.looks_picked:
        raise EvalError(
            f"The labelled rows of {path} may have been picked by the judge's verdict, "
            "which skews its TPR and TNR. Label rows at random. If you picked them by "
            "their label, save it again with --labels-chosen-by label."
        )
    if not all(rate.total for rate in found.passed_by_label):
        raise EvalError(
            f"{path} needs both good and bad rows that were judged, to give a TPR and "
            "a TNR. Label more rows, and save it again."
        )
    return found


def _require_the_same_judge(path: Path, run: Run, grader: Run) -> None:
    marks = {one.options.get("pass_at") for one in (run, grader)} - {None}
    if judge_changed(run, grader) or len(marks) > 1:
        raise EvalError(
            f"{path} measured another judge than that of these logs: "
            f"{_difference(run.judge, grader.judge)}. A TPR and a TNR belong to one "
            "judge. Give both commands the same judge flags, or else a verdict column "
            "from the same judge."
        )
    if run.options.get("beside") != grader.options.get("beside"):
        raise EvalError(
            f"These verdicts and those in {path} come from different checks beside the "
            "judge. Give both commands the judge's own flags, so that it alone decides."
        )


def _difference(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    if bool(then) != bool(now):
        name = (then or now).get("model", "a judge")
        return f"one asks {name}, and the other takes verdicts from a file"
    keys = (then.keys() | now.keys()) - {"source"}
    differing = sorted(key for key in keys if then.get(key) != now.get(key))
    return f"they differ in {' and '.join(differing) or 'pass_at'}"
