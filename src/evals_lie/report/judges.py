"""The terminal report of calibrate."""

from functools import partial
from typing import TYPE_CHECKING

from evals_lie import stats
from evals_lie._moved import moved_name
from evals_lie.commands.calibrate import Calibration
from evals_lie.commands.gates import ROWS_SHOWN
from evals_lie.report import show, slice_tables
from evals_lie.report.gates import show_verdict
from evals_lie.stats import percent
from evals_lie.text import count, shorten


def show_calibration(report: Calibration) -> None:
    if report.split == "dev":
        show.say(f"The dev split: {count(len(report.rows), 'labelled row')}.\n")
    elif report.split:
        labels = count(len(report.rows) - report.unlabelled, "label")
        show.say(f"The test split: {labels}. The rows used for tuning are left out.")
        show.say("Its disagreements are hidden, so that you do not tune on them.\n")
    if wrong := report.disagreements:
        show.table(
            ["Disagreement", "The judge", "Answer"],
            [
                [
                    r.id,
                    "failed good" if r.label else "passed bad",
                    shorten(r.answer, 100),
                ]
                for r in wrong[:ROWS_SHOWN]
            ],
        )
        show.more(len(wrong) - ROWS_SHOWN)
        show.say()
    tp, fn, fp, tn = report.matrix
    show.table(
        ["", "Judge: pass", "Judge: fail"],
        [["Label: pass", tp, fn], ["Label: fail", fp, tn]],
    )

    kappa, spread = stats.kappa(tp, fn, fp, tn), report.kappa_interval
    kappa_text = "undefined" if kappa is None else f"{kappa:.2f}"
    if spread:
        kappa_text += f" ({spread[0]:.2f} to {spread[1]:.2f})"
    raw = report.raw_rate if report.groups else percent(report.raw_rate.value or 0)
    lines = [
        ("Agreement", str(report.rates["agreement"])),
        ("Kappa", kappa_text),
        ("TPR: good passed", str(report.rates["tpr"])),
        ("TNR: bad caught", str(report.rates["tnr"])),
        ("Judge's pass rate", f"{raw} of all {len(report.rows):,}"),
    ]
    if corrected := report.corrected:
        rate, (low, high) = corrected
        lines.append(
            ("Corrected rate", f"{percent(rate)} ({percent(low)} to {percent(high)})")
        )
    elif not report.unlabelled and (
        report.min_pass is not None or report.split == "test"
    ):
        lines.append(("Labels' pass rate", str(report.label_rate)))
    if report.min_pass is not None:
        lines.append(("Needed", f"{report.min_pass * 100:g}%"))
    if report.groups:
        lines.append(("Groups", report.groups.describe(report.rows)))
    if report.against:
        lines.append(("Against the other", report.against.summary()))
    if report.unjudged:
        lines.append(
            ("Unjudged", f"{count(len(report.unjudged), 'row')}, not in the matrix")
        )
    show.say()
    show.fields(*lines)
    if report.against:
        show.say(report.against.conclusion)
    if report.slices:
        slice_tables.show_slices(slice_tables.of_calibration(report))
    show.errors(row.reason for row in report.unjudged if row.reason)
    show.note("Brackets hold 95% intervals.")
    for caution in filter(None, [*report.cautions, report.tuning_caution]):
        show.conclude(caution)
    if report.min_pass is not None:
        show_verdict(report)


if not TYPE_CHECKING:
    __getattr__ = partial(moved_name, __name__)
