"""The page of check."""

from collections.abc import Mapping
from itertools import chain

from evals_lie.commands.cases import Case
from evals_lie.commands.check import CheckReport
from evals_lie.commands.gates import listed
from evals_lie.outcome import Outcome, Tally
from evals_lie.report.charts import RATE, Chart, Intervals, Line
from evals_lie.report.page import (
    GATE_TONES,
    TONES,
    Entry,
    Page,
    error_cautions,
    gate_page,
)
from evals_lie.report.pages import compare
from evals_lie.report.pages.shared import (
    by_column,
    judge_texts,
    with_errors,
    worst_first,
)


def page(report: CheckReport) -> Page:
    def entry(case: Case) -> Entry:
        tag = "newly broken" if case.id in report.broken_ids else case.outcome.value
        is_a_ban_kept = case.verdict and case.reason.startswith("does not say")
        why = f"rightly {case.reason}" if is_a_ban_kept else None
        return Entry.of(case, tag, TONES[case.outcome], why=why)

    errors = [case for case in report.cases if case.outcome is Outcome.ERROR]
    charts: list[Chart] = [_rates(report)]
    if report._criteria:
        charts.append(_criteria(report))
    facts = [
        ("Groups", report.groups.describe(report.cases) if report.groups else ""),
        *_trials(report._trials),
        ("Flaky", listed([case.id for case in report.cases if case.flaky])),
        ("Errors in", listed([case.id for case in errors])),
    ]
    if report.comparison is not None:
        charts.append(compare.changes("Against the baseline", report.comparison))
        facts += compare.facts(report.comparison)
        if report.min_pass is None:
            facts.append(("Needed", "no minimum rate, unless you give --min-pass"))
    meaning = ", and ".join(report._demands) or "it passes every check"
    passed = (case for case in report.cases if case.outcome is Outcome.PASS)
    return gate_page(
        report,
        summary=compare.slices_first(report.comparison, report.summary()),
        source=report.run.judge,
        about=[("A row passes if", meaning), *judge_texts(report.run.judge)],
        cautions=report.cautions + error_cautions(case.reason for case in errors),
        charts=charts,
        facts=facts,
        entries=map(entry, chain(report.not_passed(), passed)),
        total=len(report.cases),
        to_read=report.tally.failed,
    )


def _criteria(report: CheckReport) -> Intervals:
    lines = []
    for name, ends in worst_first(report._criteria, lambda e: e.count(Outcome.PASS)):
        rate = report.groups.rate([e is Outcome.PASS if e else None for e in ends])
        lines.append(with_errors(Line.of(name, rate), Tally.of(filter(None, ends))))
    note = "A row must meet all. One that fails a probe is not judged, or counted here."
    return Intervals("Each criterion", lines, note=note)


def _trials(trials: Mapping[str, list[float]]) -> list[tuple[str, str]]:
    names = {"pass_all": "All k tries pass (pass^k)", "pass_any": "Any passes (pass@k)"}
    return [
        (names[key], ", ".join(f"k={k}: {x:.0%}" for k, x in enumerate(shares[:8], 1)))
        for key, shares in trials.items()
        if shares[1:]
    ]


def _rates(report: CheckReport) -> Intervals:
    def line(name: str, part: CheckReport) -> Line:
        tally, needed = part.tally, report.min_pass
        tone = "plain" if needed is None else GATE_TONES[tally.gate(needed)]
        return with_errors(Line.of(name, part.rate, tone), tally)

    slices = worst_first(report.slices, lambda part: part.rate.high)
    lines = [line("All rows" if slices else RATE, report)]
    lines += [line(name, part) for name, part in slices]
    note = "The share needed applies to all rows together, not to each slice."
    note *= bool(slices) and report.min_pass is not None
    title = by_column("Pass rate", report.by)
    return Intervals(title, lines, report.min_pass, note=note)
