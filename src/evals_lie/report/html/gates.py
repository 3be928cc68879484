"""The pages of check and compare."""

from itertools import chain

from evals_lie.commands.cases import Case
from evals_lie.commands.check import CheckReport
from evals_lie.commands.compare import Comparison
from evals_lie.commands.gates import listed
from evals_lie.commands.slices import slice_name
from evals_lie.outcome import Outcome
from evals_lie.report.html.parts import (
    GATE_TONES,
    TONES,
    Change,
    Changes,
    Chart,
    Entry,
    Intervals,
    Line,
    Page,
    Tone,
    error_cautions,
)
from evals_lie.stats import ALPHA, points

PASS, FAIL, ERROR = Outcome.PASS, Outcome.FAIL, Outcome.ERROR
_MOVES: dict[str, Tone] = {  # In the order shown.
    "newly broken": "bad",
    "error": "unsure",
    "now missing": "unsure",
    "new, not passing": "bad",
    "still failing": "bad",
    "fixed": "good",
    "still passing": "good",
}


def of_check(report: CheckReport) -> Page:
    def line(name: str, part: CheckReport) -> Line:
        if report.min_pass is None:
            return Line.of(name, part.rate)
        return Line.of(name, part.rate, GATE_TONES[part.tally.gate(report.min_pass)])

    def entry(case: Case) -> Entry:
        tag = "newly broken" if case.id in report.broken_ids else case.outcome.value
        return Entry.of(case, tag, TONES[case.outcome])

    worst_first = sorted(report.slices.items(), key=lambda s: s[1].rate.high)
    lines = [line("All rows", report)]
    lines += [line(slice_name(value), part) for value, part in worst_first]
    note = "The share needed applies to all rows together, not to each slice."
    note *= bool(report.slices) and report.min_pass is not None
    title = _by("Pass rate", report.by)
    charts: list[Chart] = [Intervals(title, lines, report.min_pass, note=note)]
    facts = [
        ("Groups", report.groups.describe(report.cases) if report.groups else ""),
        ("Flaky", listed([case.id for case in report.cases if case.flaky])),
    ]
    if report.comparison is not None:
        charts.append(_changes("Against the baseline", report.comparison))
        facts += _facts(report.comparison)
    errors = error_cautions(c.reason for c in report.cases if c.outcome is ERROR)
    passed = (case for case in report.cases if case.outcome is PASS)
    return Page(
        report.verdict,
        GATE_TONES[report.exit_code],
        _slices_first(report.comparison, report.summary()),
        report.run.judge,
        report.cautions + errors,
        charts,
        facts,
        map(entry, chain(report.not_passed(), passed)),
        len(report.cases),
    )


def of_comparison(report: Comparison) -> Page:
    rows: list[tuple[str, Case | None, Case]] = [
        *((_move(old, new), old, new) for old, new in report.pairs),
        *(("now missing", None, case) for case in report.missing),
        *(("new, not passing", None, case) for case in report.new_failures),
    ]
    order = list(_MOVES)
    rows.sort(key=lambda row: order.index(row[0]))
    facts = _facts(report)
    for run, judge in zip(("Old", "New"), report.judges, strict=False):
        if "model" in judge:
            facts.append((f"{run} judge", f"{judge.get('source')} ({judge['model']})"))
    if report.groups:
        facts.append(("Groups", report.groups.describe([b for _, b in report.pairs])))
    return Page(
        report.verdict,
        GATE_TONES[report.exit_code],
        _slices_first(report, report.summary()),
        {},
        report.cautions,
        [_changes("Rows broken and fixed", report)],
        facts,
        (_entry(*row) for row in rows),
        len(rows),
    )


def _slices_first(report: Comparison | None, summary: str) -> str:
    """One slice can fail the gate while the figures for all rows look harmless."""
    if report is None or not report.regressed_slices:
        return summary
    names = listed([slice_name(value) for value in report.regressed_slices], 3)
    return f"A regression in {report.by} = {names}. Over all rows: {summary}"


def _move(old: Case, new: Case) -> str:
    return {
        (PASS, FAIL): "newly broken",
        (FAIL, FAIL): "still failing",
        (FAIL, PASS): "fixed",
        (PASS, PASS): "still passing",
    }.get((old.outcome, new.outcome), "error")


def _entry(move: str, old: Case | None, new: Case) -> Entry:
    before = []
    if old and old.answer != new.answer:
        before.append(("Old answer", old.answer))
    if old and old.outcome not in (PASS, new.outcome):
        before.append((f"Old {old.outcome}", old.reason or "no reason was given"))
    return Entry.of(new, move, _MOVES[move], before)


def _changes(title: str, report: Comparison) -> Changes:
    def line(name: str, part: Comparison, flag: str = "") -> Change:
        text = f"{points(*part.change)} points" if part.pairs else "all missing"
        note = f"{flag}{len(part.pairs):,} paired, p = {part.p_value:.2g}"
        tone: Tone = "bad" if flag else "plain"
        return Change(name, len(part.broken), len(part.fixed), text, note, tone)

    flags = dict.fromkeys(report.regressed_slices, "Regressed: ")
    flags |= dict.fromkeys(report.undecided_slices, "Undecided: ")
    worst_first = sorted(
        report.slices.items(), key=lambda s: (s[0] not in flags, s[1].change[0])
    )
    lines = [line(slice_name(v), part, flags.get(v, "")) for v, part in worst_first]
    return Changes(_by(title, report.by), [line("All rows", report), *lines])


def _facts(report: Comparison) -> list[tuple[str, str]]:
    meaning = "The change cannot be told from noise, which does not prove it harmless."
    if report.p_value < ALPHA:
        up, down = report.up_and_down
        among = " among the rows without an error" if report.errors else ""
        meaning = f"A significant {'gain' if up > down else 'regression'}{among}."
    return [
        ("Over all rows", meaning),
        ("Only in the old run", listed(report.only_old)),
        ("Only in the new run", listed(report.only_new)),
    ]


def _by(title: str, column: str | None) -> str:
    return f"{title}, by {column}" if column else title
