"""Slices as rows of text, worst first, for users' programs. Reports use `_pages`."""

from evals_lie.commands.calibrate import Calibration
from evals_lie.commands.check import CheckReport
from evals_lie.commands.compare import Comparison
from evals_lie.commands.gates import ROWS_SHOWN
from evals_lie.report import show
from evals_lie.report._pages.compare import flagged_slices
from evals_lie.report._pages.shared import worst_first
from evals_lie.stats import percent, points


def show_slices(rows: list[list[str]]) -> None:
    headings, *body = rows
    show.say()
    show.table(headings, body[:ROWS_SHOWN])
    show.more(len(body) - ROWS_SHOWN)


def of_check(report: CheckReport) -> list[list[str]]:
    rows = [[str(report.by), "Passed", "Failed", "Errors", "Rate"]]
    for name, part in worst_first(report.slices, lambda p: p.rate.high):
        counts = part.tally.passed, part.tally.failed, part.tally.errors
        rows.append([name, *map(str, counts), str(part.rate)])
    return rows


def of_comparison(report: Comparison) -> list[list[str]]:
    rows = [[str(report.by), "Paired", "Fixed", "Broken", "Points", "p", ""]]
    for name, part, flag in flagged_slices(report):
        counts = len(part.pairs), len(part.fixed), len(part.broken)
        change = points(*part.change) if part.pairs else "all missing"
        figures = [*map(str, counts), change, f"{part.p_value:.2g}"]
        rows.append([name, *figures, flag.upper()])
    return rows


def of_calibration(report: Calibration) -> list[list[str]]:
    last = "Corrected" if report.unlabelled else "Agreement"
    rows = [[str(report.by), "Labels", "TPR", "TNR", last]]
    for name, part in worst_first(report.slices, lambda p: p.rates["agreement"].high):
        figure = str(part.label_rate if report.unlabelled else part.rates["agreement"])
        if part.corrected:
            rate, (low, high) = part.corrected
            figure = f"{percent(rate)} ({percent(low)} to {percent(high)})"
        elif part.unlabelled:
            figure = "too few labels"
        rates = [str(part.rates[key]) for key in ("tpr", "tnr")]
        rows.append([name, str(part.label_rate.total), *rates, figure])
    return rows
