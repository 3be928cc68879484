"""`evals-lie calibrate`: how far a pass/fail judge can be trusted, given labels."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from pprint import pformat
from typing import Any, Unpack

from evals_lie import stats
from evals_lie.commands.cases import Case, repeated_rows
from evals_lie.errors import CaseError, EvalError
from evals_lie.judge.choosing import Options, choose_judge, split_options
from evals_lie.judge.rubric import SHOWN
from evals_lie.judge.seam import Judge
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.stats import Interval, Rate, percent
from evals_lie.tables import Row, Rows, read_table
from evals_lie.text import without_reasoning

WIDEST_USEFUL_INTERVAL = 0.3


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


@dataclass(frozen=True, repr=False)
class Calibration:
    rows: list[Case]
    source: dict[str, str]

    def __repr__(self) -> str:
        return pformat(self.to_dict(), compact=True, sort_dicts=False)

    @cached_property
    def _seen(self) -> Counter[tuple[bool | None, bool | None]]:
        return Counter((row.label, row.verdict) for row in self.rows)

    @property
    def matrix(self) -> tuple[int, int, int, int]:
        """tp, fn, fp, tn."""
        seen = self._seen
        return (
            seen[True, True],
            seen[True, False],
            seen[False, True],
            seen[False, False],
        )

    @property
    def rates(self) -> dict[str, Rate]:
        tp, fn, fp, tn = self.matrix
        return {
            "agreement": Rate(tp + tn, tp + fn + fp + tn),
            "tpr": Rate(tp, tp + fn),
            "tnr": Rate(tn, tn + fp),
        }

    @property
    def raw_rate(self) -> Rate:
        return Rate(sum(row.verdict is True for row in self.rows), len(self.rows))

    @property
    def unlabelled(self) -> int:
        return sum(row.label is None for row in self.rows)

    @property
    def unjudged(self) -> list[Case]:
        return [row for row in self.rows if row.verdict is None]

    @property
    def disagreements(self) -> list[Case]:
        return [row for row in self.rows if {row.label, row.verdict} == {True, False}]

    @property
    def corrected(self) -> tuple[float, Interval] | None:
        """None with nothing to correct, or with no label on one of the verdicts."""
        strata = []
        for verdict in (True, False, None):
            good, bad, unknown = (self._seen[x, verdict] for x in (True, False, None))
            if unknown and not good + bad and verdict is not None:
                return None
            strata.append((good + bad + unknown, Rate(good, good + bad)))
        return stats.stratified_rate(strata) if self.unlabelled else None

    @property
    def cautions(self) -> list[str]:
        notes, vague = [], []
        for name, kind in (("tpr", "pass"), ("tnr", "fail")):
            if not (interval := self.rates[name].interval):
                notes.append(
                    f'{name.upper()} is undefined: no judged row is labelled "{kind}".'
                )
            elif interval[1] - interval[0] > WIDEST_USEFUL_INTERVAL:
                vague.append(name.upper())
        if vague:
            notes.append(
                f"Too few labels to tell: {' and '.join(vague)} could lie anywhere in "
                "a range of over 30 points. Add more with `evals-lie label`."
            )
        notes += self._unjudged_cautions() + repeated_rows(self.rows)
        if self.corrected:
            notes.append(
                "The corrected rate holds only if the labelled rows are a random "
                "sample. Hand-picked labels break it."
            )
        elif self.unlabelled:
            notes.append(
                "Too few labels for a corrected rate: it needs some on rows that the "
                "judge passed, and some on rows that it failed."
            )
        return notes

    def _unjudged_cautions(self) -> list[str]:
        """The rows on which a judge gives up are seldom its easy ones."""
        notes = []
        for name, label, kind in (("tpr", True, "good"), ("tnr", False, "bad")):
            rate, unjudged = self.rates[name], self._seen[label, None]
            if unjudged:
                total = rate.total + unjudged
                low, high = rate.hits / total, (rate.hits + unjudged) / total
                notes.append(
                    f"{name.upper()} leaves out {unjudged:,} of the {total:,} {kind} "
                    f"rows, which are unjudged. With them it could be anywhere from "
                    f"{percent(low)} to {percent(high)}."
                )
        return notes

    def to_dict(self) -> dict[str, Any]:
        rate, interval = self.corrected or (None, None)
        return {
            "total": len(self.rows),
            **dict(zip(("tp", "fn", "fp", "tn"), self.matrix, strict=True)),
            "unjudged": len(self.unjudged),
            "unlabelled": self.unlabelled,
            **{name: share.value for name, share in self.rates.items()},
            **{
                f"{name}_interval": share.interval for name, share in self.rates.items()
            },
            "kappa": stats.kappa(*self.matrix),
            "kappa_interval": stats.kappa_interval(*self.matrix),
            "raw_rate": self.raw_rate.value,
            "corrected_rate": rate,
            "corrected_interval": interval,
            "disagreements": [row.id for row in self.disagreements],
            "cautions": self.cautions,
            **self.source,
        }


def calibrate(
    rows: Rows,
    *,
    rubric: str | None = None,
    llm: LLM | None = None,
    **options: Unpack[Options],
) -> Calibration:
    """Set the `verdict` column, or a judge's verdicts by `rubric`, against `label`."""
    own, reading = split_options(options)
    # The user's own prompt or function may take the answer from any column.
    required = [
        "label",
        *([] if own else ["verdict"] if rubric is None else ["answer"]),
    ]
    table = read_table(rows, required, SHOWN, unique_ids=False, **reading)
    if {row.label("label") for row in table.rows} == {None}:
        raise EvalError("No row has a label. Add some with: evals-lie label FILE")

    judge = choose_judge(llm or LLM(), table, rubric, own, needs_answer=False)
    if judge is None:
        report = Calibration([_recorded(row) for row in table.rows], {})
    else:
        report = Calibration(
            judge.map(partial(_judged, judge), table.rows), judge.source
        )
    if not sum(report.matrix):
        cause = report.unjudged[0].reason or "fill in the verdict column"
        raise EvalError(f"No labelled row has a verdict: {cause}")
    return report


def _result(verdict: bool | None) -> Result:
    return Result(Outcome.ERROR) if verdict is None else Result.of(verdict)


def _recorded(row: Row) -> Case:
    verdict = None if row.text("verdict").lower() == "error" else row.label("verdict")
    return Case.of(row, row.text("answer"), _result(verdict))


def _judged(judge: Judge, row: Row) -> Case:
    try:
        answer = without_reasoning(row.answer())
    except CaseError as error:
        return Case.of(row, "", Result(Outcome.ERROR, str(error)))
    return Case.of(row, answer, judge.grade(row, answer))
