"""The page of compare, whose parts check also shows against a baseline."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from evals_lie.analysis.change import FAIL, PASS
from evals_lie.analysis.change import Change as Moved
from evals_lie.analysis.comparison import Comparison
from evals_lie.analysis.gate import listed
from evals_lie.analysis.ranking import Ranking
from evals_lie.analysis.slices import slice_name
from evals_lie.report.charts import Change, Changes, Tone
from evals_lie.report.page import Entry, Page, gate_page
from evals_lie.report.pages import ranking
from evals_lie.report.pages.shared import by_column, judge_texts
from evals_lie.run import Graded
from evals_lie.stats import ALPHA, percent, points
from evals_lie.text import count, shorten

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


def page(report: Comparison | Ranking) -> Page:
    if isinstance(report, Ranking):
        return ranking.page(report)
    rows: list[tuple[str, Graded | None, Graded]] = [
        *((_move(old, new), old, new) for old, new, _ in report.pairs if old and new),
        *(("now missing", None, case) for case in report.missing),
        *(("new, not passing", None, case) for case in report.new_failures),
    ]
    order = list(_MOVES)
    rows.sort(key=lambda row: order.index(row[0]))
    about = [("What is compared", "each row's verdict in the old run and in the new")]
    for run, judge in zip(
        ("Old", "New"), (report.old.judge, report.new.judge), strict=True
    ):
        about += judge_texts(judge, f"{run} judge")
    paired = [n for n, pair in enumerate(report.pairs) if pair.old and pair.new]
    tasks = report.whole.groups.at(paired)
    groups = tasks.describe([report.pairs[n].row for n in paired]) if tasks else ""
    return gate_page(
        report,
        summary=slices_first(report, report.summary()),
        reason=reason(report),
        about=about,
        cautions=report.cautions,
        charts=[changes("Change", report), *of_each_check(report)],
        facts=[("Groups", groups), *facts(report)],
        entries=(_entry(*row, report.reads) for row in rows),
        total=len(rows),
        to_read=sum(move == "newly broken" for move, _, _ in rows),
    )


def reason(report: Comparison) -> str:
    if report.direction < 0:
        return "the new version is worse"
    if report.regressed:
        return (
            f"the new version is worse in {shorten(listed(report.regressed, 3), 100)}"
        )
    if report.direction > 0:
        return "the new version is better"
    if (lost := report.whole.net_loss) > 0:
        return f"it loses {count(lost, 'row')} on balance, which is within the limit"
    return "no rows are lost on balance"


def slices_first(report: Comparison | None, summary: str) -> str:
    """One slice or check can fail the gate while the whole looks harmless."""
    if report is None or not report.regressed:
        return summary
    names = listed([shorten(name, 60) for name in report.regressed], 3)
    return f"A regression in {names}. Over all rows: {summary}"


def _move(old: Graded, new: Graded) -> str:
    return {
        (PASS, FAIL): "newly broken",
        (FAIL, FAIL): "still failing",
        (FAIL, PASS): "fixed",
        (PASS, PASS): "still passing",
    }.get((old.outcome, new.outcome), "error")


def _entry(move: str, old: Graded | None, new: Graded, reads: Collection[str]) -> Entry:
    before = []
    if old and old.outcome not in (PASS, new.outcome):
        before.append((f"Old {old.outcome}", old.reason or "no reason was given"))
    return Entry.of(new, reads, move, _MOVES[move], before, old=old)


def changes(title: str, report: Comparison) -> Changes:
    titled = {slice_name(value): report.slice_title(value) for value in report.slices}
    lines = [_line("All rows", report.whole), *_worst_first(report, titled)]
    return Changes(by_column(title, report.by), lines)


def of_each_check(report: Comparison) -> list[Changes]:
    titled = {shorten(name, 40): report.check_title(name) for name in report.checks}
    return [Changes("Each check", _worst_first(report, titled))] if titled else []


def _worst_first(report: Comparison, titled: dict[str, str]) -> list[Change]:
    flags = dict.fromkeys(report.regressed, "Regressed")
    flags |= dict.fromkeys(report.undecided, "Undecided")
    parts = [(name, report.parts[t], flags.get(t, "")) for name, t in titled.items()]
    parts.sort(key=lambda part: (not part[2], part[1].size[0]))
    return [_line(*part) for part in parts]


def _line(name: str, part: Moved, flag: str = "") -> Change:
    text = f"{points(*part.size)} points" if part.paired else "all missing"
    rates = f"from {part.from_and_to}\n" if part.paired else ""
    test = f"{len(part.paired):,} paired, p = {part.p_value:.2g}"
    note = rates + (f"{flag}: {test}" if flag else test)
    return Change(name, len(part.broken), len(part.fixed), text, note, _FLAGS[flag])


def _ids(ids: list[str]) -> str:
    """A bare "3" would read as three rows."""
    return listed([f"#{name}" if name.isdigit() else name for name in ids])


def facts(report: Comparison) -> list[tuple[str, str]]:
    whole = report.whole
    return [
        ("Broken", _ids(whole.broken)),
        ("Fixed", _ids(whole.fixed)),
        ("With an error", _ids(whole.errors)),
        ("Only in old", _ids([move.id for move in whole.moves if not move.new])),
        ("Only in new", _ids([move.id for move in whole.moves if not move.old])),
        *(_stage_facts(report.stages) if report.stages else []),
        ("Over all rows", _meaning(report)),
    ]


def _meaning(report: Comparison) -> str:
    if report.direction:
        return f"A significant {'gain' if report.direction > 0 else 'regression'}."
    if not any(move.as_gated for move in report.whole.moves):
        return "No row changed its verdict."
    if report.whole.p_value < ALPHA:
        return "Cannot tell: errors, or rows that cannot be compared, could explain it."
    meaning = "The change cannot be told from noise, which does not prove it harmless."
    if needed := report.whole.rows_needed:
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
