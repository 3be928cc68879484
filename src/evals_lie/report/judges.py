"""The terminal report of calibrate."""

from functools import partial
from typing import TYPE_CHECKING

from evals_lie import stats
from evals_lie._moved import moved_name
from evals_lie.commands.calibrate import Calibration
from evals_lie.commands.gates import ROWS_SHOWN
from evals_lie.report import show
from evals_lie.stats import percent
from evals_lie.text import count, shorten


def show_calibration(report: Calibration) -> None:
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

    kappa, spread = stats.kappa(tp, fn, fp, tn), stats.kappa_interval(tp, fn, fp, tn)
    kappa_text = "undefined" if kappa is None else f"{kappa:.2f}"
    if spread:
        kappa_text += f" ({spread[0]:.2f} to {spread[1]:.2f})"
    lines = [
        ("Agreement", str(report.rates["agreement"])),
        ("Kappa", kappa_text),
        ("TPR: good passed", str(report.rates["tpr"])),
        ("TNR: bad caught", str(report.rates["tnr"])),
        (
            "Judge's pass rate",
            f"{percent(report.raw_rate.value or 0)} of all {len(report.rows):,}",
        ),
    ]
    if corrected := report.corrected:
        rate, (low, high) = corrected
        lines.append(
            ("Corrected rate", f"{percent(rate)} ({percent(low)} to {percent(high)})")
        )
    if report.unjudged:
        lines.append(
            ("Unjudged", f"{count(len(report.unjudged), 'row')}, not in the matrix")
        )
    show.say()
    show.fields(*lines)
    show.errors(row.reason for row in report.unjudged if row.reason)
    show.note("Brackets hold 95% intervals.")
    for caution in report.cautions:
        show.conclude(caution)


if not TYPE_CHECKING:
    __getattr__ = partial(moved_name, __name__)
