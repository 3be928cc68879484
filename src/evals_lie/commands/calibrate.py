"""`evals-lie calibrate`: how far a pass/fail judge can be trusted, given labels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from evals_lie.commands._calibration import WIDEST_USEFUL_INTERVAL, Calibration
from evals_lie.commands._frame import Frame, places_by
from evals_lie.commands._options import CalibrateOptions
from evals_lie.commands._scores import Scores
from evals_lie.commands.against import read_other_judge, recorded_verdict
from evals_lie.commands.cases import Case
from evals_lie.commands.splits import places_in
from evals_lie.errors import CaseError, EvalError, log
from evals_lie.judge.choosing import choose_judge, split_options
from evals_lie.judge.rubric import SHOWN
from evals_lie.judge.seam import Judge
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result, require_share
from evals_lie.tables import Row, Rows, read_table
from evals_lie.tables._agent_rows import in_place_of_a_reply
from evals_lie.tables._labellers import among_labellers
from evals_lie.tables._pass_marks import score_in
from evals_lie.tables._traces import unanswered
from evals_lie.text import _note_reasoning, without_reasoning

__all__ = ["WIDEST_USEFUL_INTERVAL", "Calibration", "Marked", "calibrate"]
_WAYS_TO_PICK = "label", "verdict", None


class Marked(Case):
    """A case from only its label and its verdict."""

    __slots__ = ()

    def __init__(
        self,
        id: str,
        answer: str,
        label: bool | None,
        verdict: bool | None,
        reason: str = "",
    ) -> None:
        super().__init__(id, _result(verdict).outcome, "", answer, reason, label=label)


def calibrate(
    rows: Rows,
    *,
    rubric: str | Sequence[str] | None = None,
    split: str | None = None,
    min_pass: float | None = None,
    against: Rows | None = None,
    by: str | None = None,
    group: str | None = None,
    out: str | Path | None = None,
    llm: LLM | None = None,
    **options: Unpack[CalibrateOptions],
) -> Calibration:
    """See `evals_lie.calibrate`."""
    if min_pass is not None:
        require_share(min_pass)
        if split == "dev":
            raise EvalError(
                "--split dev gives no corrected rate, so --min-pass has nothing to "
                "gate. Use --split test."
            )
    if (chosen_by := options.pop("labels_chosen_by", None)) not in _WAYS_TO_PICK:
        raise EvalError(f'--labels-chosen-by is "{chosen_by}". Give label or verdict.')
    own, reading = split_options(options)
    # The user's own prompt or function may take the answer from any column.
    graded = "verdict" if rubric is None else "answer"
    required = ["label"] if own else ["label", graded]
    table = read_table(rows, required, SHOWN, unique_ids=against is not None, **reading)
    inputs = [rows, against, reading.get("labels"), own.get("judge_prompt")]
    frame = Frame(table, by=by, group=group, out=out, inputs=inputs)
    frame.use("label_blind")
    if {row.label("label") for row in table.rows} == {None}:
        why = ", as the labellers tie on each" if table._votes else ""
        raise EvalError(f"No row has a label{why}. Add some with: evals-lie label FILE")

    chosen, groups, other = table.rows, frame.groups, None
    places: Sequence[int] = range(len(chosen))
    tuned_on, ledger = [], table.origin._ledger
    if split is not None:
        together = frame.group or ledger.run_options.get("group")
        frame.use("split", together)
        places = places_in(split, frame.blank, together)
        chosen, groups = [table.rows[p] for p in places], groups.at(places)
        left_out = sorted(set(range(len(table.rows))) - set(places))
        tuned_on = [c for p in left_out if (c := frame.blank[p]).label is not None]
        if frame.is_numbered and together is None and not table.has("split"):
            log.warning(
                "with no id column, moving or inserting a row changes the split"
            )
        places_by([frame.blank[p] for p in places], frame.by)  # Before any paid call.
    if against is not None:
        other = read_other_judge(against, [frame.blank[p] for p in places], reading)

    judge = choose_judge(llm or LLM(), table, rubric, own, needs_answer=False)
    if judge is None:
        numbers = [score_in(row.text("verdict")) for row in chosen]
    else:
        _note_reasoning(row.text("answer") for row in chosen)
        for caution in unanswered(chosen):
            log.warning("%s", caution)
        judged = judge.map(partial(_judged, judge), chosen)
        cases, numbers = [case for case, _ in judged], [score for _, score in judged]
    split = split or ledger.run_options.get("split")  # A saved run keeps its own.
    scores = Scores.of(chosen, numbers, reading, is_hidden=split == "test")
    if needs_a_mark := scores is not None and scores.mark is None:
        ledger.use("--lower-is-better")
        ledger.idle(out=out)  # With no verdicts, there is no run to save.
    if judge is None:
        cases = [_recorded(row, needs_a_mark) for row in chosen]
    report = Calibration(
        cases,
        judge.source if judge else {},
        split,
        min_pass,
        groups,
        frame.by,
        other,
        _chosen_by=chosen_by,
        _tuned_on=tuned_on,
        _labellers=among_labellers(table, chosen),
        _scores=scores,
        _has_pass_mark=reading.get("pass_at") is not None,
        _labels_in=Path(reading.get("labels") or "").name,
        _judge=judge.identity if judge else ledger.run_judge,
        _unused=frame.unused,
    )
    if needs_a_mark:
        return report
    if not sum(report.matrix):
        cause = report.unjudged[0].reason or "fill in the verdict column"
        raise EvalError(f"No labelled row has a verdict: {cause}")
    frame.save(frame.run_of(cases, judge.identity if judge else {}, split=split))
    return report


def _result(verdict: bool | None) -> Result:
    return Result(Outcome.ERROR) if verdict is None else Result.of(verdict)


def _recorded(row: Row, needs_a_mark: bool) -> Case:
    verdict = None if needs_a_mark else recorded_verdict(row)
    return Case.of(row, row.text("answer"), _result(verdict))


def _judged(judge: Judge, row: Row) -> tuple[Case, float | None]:
    try:
        answer = without_reasoning(row.answer())
    except CaseError as error:
        return Case.of(row, "", Result(Outcome.ERROR, str(error))), None
    result = judge.grade(row, answer or in_place_of_a_reply(row))
    case = Case.of(row, answer, result)
    if result.score is not None:  # So that another pass mark costs no call.
        case.columns["judge_score"] = result.score
    return case, result.score
