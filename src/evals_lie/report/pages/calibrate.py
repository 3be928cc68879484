"""The page of calibrate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evals_lie import stats
from evals_lie.analysis import advice
from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.correction import Correction
from evals_lie.report.charts import Cell, Chart, Intervals, Line, Matrix, Tone
from evals_lie.report.page import Entry, Page, error_cautions, gate_page
from evals_lie.report.pages import correction
from evals_lie.report.pages.shared import judge_texts, true_rate_reason, worst_first
from evals_lie.run import Graded
from evals_lie.stats import percent
from evals_lie.text import count

_RATES = {"agreement": "Agreement", "tpr": "TPR: good passed", "tnr": "TNR: bad caught"}
_KINDS: dict[str, Tone] = {  # In the order shown.
    "passed bad": "bad",
    "failed good": "bad",
    "unjudged": "unsure",
    "caught bad": "good",
    "passed good": "good",
    "unlabelled": "plain",
}
_MATRIX = "passed good", "failed good", "passed bad", "caught bad"
_BY_MARKS = dict(zip(stats.CELLS, _MATRIX, strict=True))  # By label and verdict.


def page(report: Calibration | Correction) -> Page:
    if isinstance(report, Correction):
        return correction.page(report)
    tp, fn, fp, tn = report.matrix
    labels = count(sum(report.matrix), f"{report.split or ''} label".strip())
    verdict = f"The judge agrees with {tp + tn:,} of {labels}"
    summary = f"It passed {fp:,} of {count(fp + tn, 'bad answer')}, and failed "
    summary += f"{fn:,} of {count(tp + fn, 'good one')}"
    decision = Page(verdict, "plain", summary)  # Nobody has said what is good enough.
    if report.needs_a_mark:
        [doubt] = report.own_doubts()
        decision = Page(doubt.problem.rstrip("."), "unsure", doubt.remedy, exit_code=2)
        charts, facts = _thresholds(report), _score_facts(report)
        return replace(decision, cautions=report.notes(), charts=charts, facts=facts)
    if report.min_pass is not None:
        summary = f"{report.summary()}. {verdict}"
        reason = true_rate_reason(report.fails)
        decision = gate_page(report, summary=summary, reason=reason)
    elif report.baseline_caution or not report.beats_chance:
        decision = replace(decision, tone="unsure")

    cautions = [*report.cautions, *report.problems()]
    cautions += error_cautions(row.reason for row in report.unjudged if row.reason)
    # To list only the rows that agree would give the others away.
    hidden = report.split == "test"
    order = list(_KINDS)
    rows = [] if hidden else sorted(report.rows, key=lambda r: order.index(_kind(r)))
    judge = judge_texts(report.judge or report.source) or [
        ("Judge", "the verdicts in the file")
    ]
    method = "how often a judge agrees with the labels"
    return replace(
        decision,
        conclusion=advice.conclusion(report),
        advice=advice.next_step(report),
        source=report.source,
        about=[("What is measured", method), *judge, ("Labels", report.labels_in)],
        cautions=cautions,
        charts=_charts(report),
        facts=_facts(report),
        entries=(_entry(row, report) for row in rows),
        total=len(rows),
        to_read=len(report.disagreements),
    )


def _charts(report: Calibration) -> list[Chart]:
    counts = zip(_MATRIX, report.matrix, strict=True)
    cells = [Cell(kind, rows, _KINDS[kind]) for kind, rows in counts]
    across, down = ("Judge: pass", "Judge: fail"), ("Label: pass", "Label: fail")
    rates = [Line.of(name, report.rates[key]) for key, name in _RATES.items()]
    rates.insert(1, Line.of('Always saying "pass"', report.always_pass))
    passing = [Line.of("By the judge", report.raw_rate), _true_rate(report)]
    charts: list[Chart] = [
        Matrix("Judge against labels", across, down, cells),
        Intervals("How often the judge is right", rates),
        Intervals("Pass rate", passing, report.min_pass),
        *_thresholds(report),
    ]
    if report.slices:
        charts.append(_slices(report))
    return charts


def _thresholds(report: Calibration) -> list[Chart]:
    if not (report.scores and report.scores.thresholds):
        return []
    lines = [
        Line.of(f"--pass-at {mark}", tnr)._replace(note=f"good passed: {tpr}")
        for mark, (tpr, tnr) in report.scores.thresholds.items()
    ]
    return [Intervals("TNR: bad caught", lines)]


def _score_facts(report: Calibration) -> list[tuple[str, str]]:
    scale = "where 0.5 is chance and 1 ranks every good row above every bad one"
    return [("AUC", f"{report.scores.auc:.2f}, {scale}")] if report.scores else []


def _true_rate(report: Calibration) -> Line:
    if not report.unlabelled:
        return Line.of("By your labels", report.label_rate)
    if report.looks_picked:
        return Line("Corrected", "cannot tell", tone="unsure", note="picked labels")
    if not report.corrected:
        return Line("Corrected", "too few labels")
    rate, (low, high) = report.corrected
    text = f"{percent(rate)} ({percent(low)} to {percent(high)})"
    labels = count(sum(row.label is not None for row in report.sampled), "label")
    return Line("Corrected", text, rate, (low, high), note=f"by {labels}")


def _slices(report: Calibration) -> Intervals:
    lines = []
    for name, part in worst_first(report.slices, lambda p: p.rates["agreement"].high):
        line = Line.of(name, part.rates["agreement"])
        figures = [f"TPR {part.rates['tpr']}", f"TNR {part.rates['tnr']}"]
        if part.unlabelled:
            figures.append(f"Corrected rate: {_true_rate(part).text}")
        lines.append(line._replace(note="\n".join([line.note, *figures])))
    return Intervals(f"Agreement, by {report.by}", lines)


def _facts(report: Calibration) -> list[tuple[str, str]]:
    kappa, spread = stats.kappa(*report.matrix), report.kappa_interval
    text = "undefined" if kappa is None else f"{kappa:.2f}"
    if spread:
        text += f" ({spread[0]:.2f} to {spread[1]:.2f})"
    facts = [("Kappa", f"{text}, where 0 is chance and 1 is full agreement")]
    facts += _score_facts(report)
    if people := report.labellers:
        facts.append((f"{people['count']} labellers", _among(people)))
    if report.split == "dev":
        facts.append(("The dev split", count(len(report.rows), "labelled row")))
    elif report.split:
        labels = count(len(report.rows) - report.unlabelled, "label")
        why = "Its rows are hidden, so that you do not tune on them."
        facts.append(("The test split", f"{labels}, without those for tuning. {why}"))
    if report.unjudged:
        rows = count(len(report.unjudged), "row")
        facts.append(("Unjudged", f"{rows}, not in the matrix"))
    if report.groups:
        facts.append(("Groups", report.groups.describe(report.rows)))
    if other := report.against:
        facts.append(("Against the other", f"{other.summary()}. {other.conclusion}"))
    return facts


def _among(labellers: Mapping[str, Any]) -> str:
    if not labellers["pairs"]:
        return "no two of them labelled the same row"
    kappa = "" if labellers["kappa"] is None else f" (kappa {labellers['kappa']:.2f})"
    return (
        f"agree in {percent(labellers['agreement'])} of "
        f"{count(labellers['pairs'], 'pair')} of labels{kappa}. The majority is used."
    )


def _kind(row: Graded) -> str:
    if row.verdict is None:
        return "unjudged"
    return "unlabelled" if row.label is None else _BY_MARKS[row.label, row.verdict]


def _entry(row: Graded, report: Calibration) -> Entry:
    label = {True: "pass", False: "fail", None: "none"}[row.label]
    why = f"Label: {label}. Judge: {row.outcome}. {row.reason}"
    return Entry.of(row, report.reads, _kind(row), _KINDS[_kind(row)], why=why)
