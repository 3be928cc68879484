"""The terminal reports of the gates check and compare."""

from functools import partial
from typing import TYPE_CHECKING

from evals_lie._moved import moved_name
from evals_lie.commands.check import CheckReport
from evals_lie.commands.compare import Comparison
from evals_lie.commands.gates import ROWS_SHOWN, Gate, listed
from evals_lie.outcome import FAILS, HOLDS, Outcome
from evals_lie.report import show, slice_tables
from evals_lie.stats import ALPHA
from evals_lie.text import shorten

WITH_INTERVAL = "with its 95% interval"


def show_check(report: CheckReport) -> None:
    failures = [case for case in report.not_passed() if case.outcome is Outcome.FAIL]
    for case in failures[:ROWS_SHOWN]:
        show.fields(
            (case.outcome, f"{case.id}: {shorten(report.reason_for(case), 400)}"),
            ("Question", shorten(case.question, 200)),
            ("Answer", shorten(case.answer, 400)),
        )
        show.say()
    show.more(len(failures) - ROWS_SHOWN)
    if errors := [case for case in report.cases if case.outcome is Outcome.ERROR]:
        show.errors(case.reason for case in errors)
        show.say(f"In rows: {listed([case.id for case in errors])}\n")

    lines = [
        ("Cases", str(report.tally)),
        ("Rate", f"{report.rate}, {WITH_INTERVAL}"),
    ]
    if report.groups:
        lines.append(("Groups", report.groups.describe(report.cases)))
    if report.min_pass is not None:
        lines.append(("Needed", f"{report.min_pass * 100:g}%"))
    if flaky := [case.id for case in report.cases if case.flaky]:
        lines.append(("Flaky", listed(flaky)))
    show.fields(*lines)
    if report.slices:
        slice_tables.show_slices(slice_tables.of_check(report))
    if report.comparison is not None:
        show.say()
        _show_changes(report.comparison)
    close(report)


def show_comparison(report: Comparison) -> None:
    if report.groups:
        show.fields(("Groups", report.groups.describe([b for _, b in report.pairs])))
    _show_changes(report)
    close(report)


def _show_changes(report: Comparison) -> None:
    groups = {
        "Broken": [case.id for case in report.broken],
        "Fixed": [case.id for case in report.fixed],
        "With an error": [case.id for case in report.errors],
        "Only in old": report.only_old,
        "Only in new": report.only_new,
    }
    lines = [(name, listed(ids)) for name, ids in groups.items() if ids]
    show.fields(
        *lines, ("Change", report.summary()), ("Pass rate", report.describe_change())
    )
    that = "Over all rows, that" if report.slices else "That"
    if report.p_value >= ALPHA:
        show.say(f"{that} cannot be told from noise, which does not prove it harmless.")
    else:
        up, down = report.up_and_down
        kind = "gain" if up > down else "regression"
        among = " among the rows without an error" if report.errors else ""
        show.say(f"{that} is a significant {kind}{among}.")
    if report.slices:
        slice_tables.show_slices(slice_tables.of_comparison(report))


def close(gate: Gate) -> None:
    for caution in gate.cautions:
        show.conclude(caution)
    show_verdict(gate)


def show_verdict(gate: Gate) -> None:
    code = gate.exit_code
    show.conclude(
        f"{gate.verdict}: exit {code}.", {HOLDS: True, FAILS: False}.get(code)
    )


if not TYPE_CHECKING:
    __getattr__ = partial(moved_name, __name__)
