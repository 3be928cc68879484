"""The page of compare, whose parts check also shows against a baseline."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from evals_lie.commands.cases import Case
from evals_lie.commands.compare import FAIL, PASS, Comparison
from evals_lie.commands.gates import listed
from evals_lie.commands.slices import slice_name
from evals_lie.report.charts import Change, Changes, Tone
from evals_lie.report.page import Entry, Page, gate_page
from evals_lie.report.pages.shared import by_column, judge_texts
from evals_lie.stats import ALPHA, percent, points
from evals_lie.text import count

_MOVES: dict[str, Tone] = {  # In the order shown.
    "newly broken": "bad",
    "error": "unsure",
    "now missing": "unsure",
    "new, not passing": "bad",
    "still failing": "bad",
    "fixed": "good",
    "still passing": "good",
}
_FLAGS: dict[str, Tone] = {"Regressed": "bad", "Undecided": "unsure", "": "plain"}


def page(report: Comparison) -> Page:
    rows: list[tuple[str, Case | None, Case]] = [
        *((_move(old, new), old, new) for old, new in report.pairs),
        *(("now missing", None, case) for case in report.missing),
        *(("new, not passing", None, case) for case in report.new_failures),
    ]
    order = list(_MOVES)
    rows.sort(key=lambda row: order.index(row[0]))
    about = [("What is compared", "each row's verdict in the old run and in the new")]
    for run, judge in zip(("Old", "New"), report.judges, strict=False):
        about += judge_texts(judge, f"{run} judge")
    new_cases = [new for _, new in report.pairs]
    groups = report.groups.describe(new_cases) if report.groups else ""
    return gate_page(
        report,
        summary=slices_first(report, report.summary()),
        about=about,
        cautions=report.cautions,
        charts=[changes("Change", report)],
        facts=[("Groups", groups), *facts(report)],
        entries=(_entry(*row) for row in rows),
        total=len(rows),
    )


def slices_first(report: Comparison | None, summary: str) -> str:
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


def changes(title: str, report: Comparison) -> Changes:
    def line(name: str, part: Comparison, flag: str = "") -> Change:
        text = f"{points(*part.change)} points" if part.pairs else "all missing"
        rates = f"from {part._from_and_to}\n" if part.pairs else ""
        test = f"{len(part.pairs):,} paired, p = {part.p_value:.2g}"
        note = rates + (f"{flag}: {test}" if flag else test)
        return Change(name, len(part.broken), len(part.fixed), text, note, _FLAGS[flag])

    lines = [line(*flagged) for flagged in flagged_slices(report)]
    return Changes(by_column(title, report.by), [line("All rows", report), *lines])


def flagged_slices(report: Comparison) -> list[tuple[str, Comparison, str]]:
    flags = dict.fromkeys(report.regressed_slices, "Regressed")
    flags |= dict.fromkeys(report.undecided_slices, "Undecided")
    worst_first = sorted(
        report.slices.items(), key=lambda s: (s[0] not in flags, s[1].change[0])
    )
    return [(slice_name(v), part, flags.get(v, "")) for v, part in worst_first]


def _ids(cases: list[Case]) -> str:
    """A bare "3" would read as three rows."""
    return listed([f"#{c.id}" if c.id.isdigit() else c.id for c in cases])


def facts(report: Comparison) -> list[tuple[str, str]]:
    return [
        ("Broken", _ids(report.broken)),
        ("Fixed", _ids(report.fixed)),
        ("With an error", _ids(report.errors)),
        ("Only in old", listed(report.only_old)),
        ("Only in new", listed(report.only_new)),
        *(_stage_facts(report._stages) if report._stages else []),
        ("Over all rows", _meaning(report)),
    ]


def _meaning(report: Comparison) -> str:
    if report._direction:
        return f"A significant {'gain' if report._direction > 0 else 'regression'}."
    if report.p_value < ALPHA:
        return "Cannot tell: errors, missing rows or repeats could explain the change."
    meaning = "The change cannot be told from noise, which does not prove it harmless."
    if needed := report._rows_needed:
        meaning += f" About {needed:,} rows would probably confirm a change this big."
    return meaning


def _stage_facts(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if (recall := found["recall"])["paired"]:
        rates = f"{percent(recall['old'])} to {percent(recall['new'])}"
        test = "p = {p_value:.2g}: {conclusion}".format(**recall)
        yield "Recall", f"{rates} of {count(recall['paired'], 'row')}; {test}"
    old, new = (Counter(found["stages"][run]) for run in ("old", "new"))
    counts = (f"{s.upper()} {old[s]:,} to {new[s]:,}" for s in old | new)
    yield "Stages", ", ".join(counts)
    for move in found["stage_changes"]:
        way = f"{move['old'].upper()} to {move['new'].upper()}"
        yield "Changed stage", f"{way}: {listed(move['ids'])}"
