"""The page of calibrate, when it corrects logs by a saved calibration."""

from dataclasses import replace

from evals_lie.analysis.correction import Correction
from evals_lie.report.charts import Chart, Intervals, Line
from evals_lie.report.page import Page, error_cautions, gate_page
from evals_lie.report.pages.shared import judge_texts, true_rate_reason, worst_first
from evals_lie.stats import percent
from evals_lie.text import count


def page(report: Correction) -> Page:
    truth, rates = _true_rate("Corrected", report), report.labelled.rates
    decision = gate_page(report, reason=true_rate_reason(report.fails))
    if report.min_pass is None and report.corrected:
        rate, (low, high) = report.corrected
        verdict = f"The true pass rate is {percent(low)} to {percent(high)}"
        raw = percent(report.raw_rate.value or 0)
        summary = (
            f"The judge passes {raw} of the rows. Corrected, that is {percent(rate)}"
        )
        decision = Page(verdict, "plain", summary, conclusion=verdict)
    passing = [Line.of("By the judge", report.raw_rate), truth]
    errs = [
        Line.of("TPR: good passed", rates["tpr"]),
        Line.of("TNR: bad caught", rates["tnr"]),
    ]
    charts: list[Chart] = [
        Intervals("Pass rate of these rows", passing, report.min_pass),
        Intervals("The judge, as calibrated", errs),
    ]
    if report.slices:
        parts = worst_first(report.slices, lambda part: part.raw_rate.high)
        lines = [_true_rate(name, part) for name, part in parts]
        charts.append(Intervals(f"Corrected, by {report.logs.by}", lines))
    method = "the pass rate of these rows, corrected for the judge's known mistakes"
    judge = judge_texts(report.judge) or [("Judge", "the verdicts in the file")]
    reasons = (row.reason for row in report.logs.unjudged if row.reason)
    return replace(
        decision,
        source=report.source,
        about=[("What is measured", method), *judge],
        cautions=[*report.cautions, *error_cautions(reasons)],
        charts=charts,
    )


def _true_rate(name: str, report: Correction) -> Line:
    if not report.corrected:
        return Line(name, "cannot tell", tone="unsure")
    rate, (low, high) = report.corrected
    text = f"{percent(rate)} ({percent(low)} to {percent(high)})"
    labels = count(sum(report.labelled.matrix), "label")
    return Line(name, text, rate, (low, high), note=f"by {labels}")
