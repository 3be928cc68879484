"""The page of check."""

from collections.abc import Mapping
from itertools import chain

from evals_lie.analysis.checking import CheckReport, Part
from evals_lie.analysis.gate import listed, share
from evals_lie.outcome import FAILS, HOLDS, Outcome
from evals_lie.report.charts import RATE, Chart, Intervals, Line
from evals_lie.report.page import (
    GATE_TONES,
    TONES,
    Entry,
    Page,
    error_cautions,
    gate_page,
)
from evals_lie.report.pages import classes, compare
from evals_lie.report.pages.shared import (
    by_column,
    judge_texts,
    rate_reason,
    with_errors,
    worst_first,
)
from evals_lie.run import Graded
from evals_lie.text import shorten


def page(report: CheckReport) -> Page:
    pairs = report.comparison.pairs if report.comparison is not None else []
    before = {new.id: old for old, new, _ in pairs if old and new}

    def entry(case: Graded) -> Entry:
        tag = "newly broken" if case.id in report.broken_ids else case.outcome.value
        is_a_ban_kept = case.verdict and case.reason.startswith("does not say")
        why = f"rightly {case.reason}" if is_a_ban_kept else None
        tone, old = TONES[case.outcome], before.get(case.id)
        return Entry.of(case, report.reads, tag, tone, why=why, old=old)

    errors = [case for case in report.cases if case.outcome is Outcome.ERROR]
    charts: list[Chart] = [_rates(report)]
    if report.floors:
        charts.append(_floors(report))
    if len(report.criteria) > 1:
        charts.append(_criteria(report))
    facts = [
        ("Groups", report.groups.describe(report.cases) if report.groups else ""),
        *_trials(report.trials),
        ("Flaky", listed([case.id for case in report.cases if case.flaky])),
        ("Errors in", listed([case.id for case in errors])),
    ]
    if report.classes and report.classes.are_shared:
        charts += classes.charts(report.classes)
        facts += classes.facts(report.classes)
    if report.comparison is not None:
        charts.append(compare.changes("Against the baseline", report.comparison))
        charts += compare.of_each_check(report.comparison)
        facts += compare.facts(report.comparison)
        if report.min_pass is None:
            facts.append(("Needed", "no minimum rate, unless you give --min-pass"))
    meaning = ", and ".join(dict.fromkeys(check.demand for check in report.checks))
    passed = (case for case in report.cases if case.outcome is Outcome.PASS)
    return gate_page(
        report,
        summary=compare.slices_first(report.comparison, report.summary()),
        reason=_reason(report),
        source=report.source,
        about=[("A row passes if", meaning), *judge_texts(report.run.judge)],
        cautions=report.cautions + error_cautions(case.reason for case in errors),
        charts=charts,
        facts=facts,
        entries=map(entry, chain(report.not_passed(), passed)),
        total=len(report.cases),
        to_read=report.tally.failed,
    )


def _reason(report: CheckReport) -> str:
    if report.comparison is not None and report.comparison.fails:
        return compare.reason(report.comparison)
    if under := [p.floor.name for p in report.floored if p.exit_code == FAILS]:
        return f"too few rows pass for {shorten(listed(under, 3), 100)}"
    if report.comparison is not None and report.min_pass is None:
        return compare.reason(report.comparison)
    return rate_reason(report.tally, report.fails)


def _floors(report: CheckReport) -> Intervals:
    lines = []
    for part in sorted(report.floored, key=lambda part: part.exit_code == HOLDS):
        line = Line.of(part.floor.name, part.rate, GATE_TONES[part.exit_code])
        note = f"{line.note}; {share(part.floor.needed)} needed"
        lines.append(with_errors(line._replace(note=note), part.tally))
    return Intervals("Floors", lines)


def _criteria(report: CheckReport) -> Intervals:
    parts = worst_first(report.criteria, lambda part: part.rate.value or 0)
    lines = [with_errors(Line.of(name, part.rate), part.tally) for name, part in parts]
    note = "A row must pass each that applies to it."
    if report.judge:
        note += " A judge is not asked about a row that another check fails."
    return Intervals("Each check", lines, note=note)


def _trials(trials: Mapping[str, list[float]]) -> list[tuple[str, str]]:
    names = {"pass_all": "All k tries pass (pass^k)", "pass_any": "Any passes (pass@k)"}
    return [
        (names[key], ", ".join(f"k={k}: {x:.0%}" for k, x in enumerate(shares[:8], 1)))
        for key, shares in trials.items()
        if shares[1:]
    ]


def _rates(report: CheckReport) -> Intervals:
    def line(name: str, part: Part) -> Line:
        tally, needed = part.tally, report.min_pass
        tone = "plain" if needed is None else GATE_TONES[tally.gate(needed)]
        return with_errors(Line.of(name, part.rate, tone), tally)

    slices = worst_first(report.slices, lambda part: part.rate.high)
    lines = [line("All rows" if slices else RATE, report.whole)]
    lines += [line(name, part) for name, part in slices]
    note = ""
    if slices and report.min_pass is not None:
        note = "The share needed applies to all rows together, not to each slice."
    title = by_column("Pass rate", report.by)
    return Intervals(title, lines, report.min_pass, note=note)
