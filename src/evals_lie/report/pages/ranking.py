"""The page of compare, when it ranks three or more runs."""

from collections.abc import Iterator, Sequence

from evals_lie.analysis.change import Change, Move
from evals_lie.analysis.gate import listed
from evals_lie.analysis.ranking import Candidate, Ranking
from evals_lie.analysis.slices import slice_name
from evals_lie.matching.references import reference_text
from evals_lie.report.charts import (
    MOST_LINES,
    Chart,
    Intervals,
    Line,
    Table,
    Toned,
)
from evals_lie.report.page import TONES, Entry, Page, Side
from evals_lie.report.pages.shared import judge_texts
from evals_lie.report.plots import Dot, Plot
from evals_lie.run import Graded
from evals_lie.stats import points
from evals_lie.text import count, shorten

_UNKNOWN = "-"


def page(report: Ranking) -> Page:
    first, tied = report.candidates[0], report.tied
    verdict = (
        f"No winner: {len(tied):,} of the {len(report.candidates):,} runs are tied"
    )
    if report.best:
        verdict = f'"{report.best}" beats every other run'
    differing = report.disagreements
    compared = f"{len(report.candidates):,} runs, on {count(len(report.rows), 'row')}"
    plots = list(_plots(report))
    return Page(
        verdict,
        "good" if report.best else "plain",
        _summary(report),
        conclusion=verdict,
        about=[("What is compared", compared), *judge_texts(first.run.judge)],
        cautions=list(report.notes()),
        charts=[_table(report), *_history(report), *_slices(report)],
        plots=plots,
        facts=[
            ("Judge's cost", _judges_cost(report)),
            ("Runs disagree on", _disagreeing(differing)),
        ],
        entries=(_entry(report, rows) for rows in differing),
        total=len(differing),
        rows_title="Rows on which the runs disagree",
        about_rows="" if differing else "There are none.",
    )


def _summary(report: Ranking) -> str:
    if report.best:
        return f"It passes {report.tied[0].rate}, and its lead is more than luck"
    names = listed([one.name for one in report.tied], 8)
    said = f"These rows cannot tell which is best among {names}"
    if not (cheapest := report.cheapest):
        return f"{said}. More rows could"
    least = [one.name for one in report.contenders if one.cost == cheapest.cost]
    if len(least) == len(report.tied):
        return f"{said}. They cost the same"
    among = "those" if report.contenders == report.tied else "those with no doubt"
    return f"{said}. The cheapest of {among} is {cheapest.name}"


def _disagreeing(differing: Sequence[Sequence[Graded]]) -> str:
    ids = listed([rows[0].id for rows in differing], 5)
    return ids and f"{count(len(differing), 'row')}: {ids}"


def _judges_cost(report: Ranking) -> str:
    costs = [one.run.judge_cost for one in report.candidates]
    if not (known := [cost for cost in costs if cost is not None]):
        return ""
    return (
        f"{_dollars(sum(known))} for {count(len(known), 'run')}, and not in the table"
    )


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${_digits(amount)}"


def _seconds(amount: float) -> str:
    digits = 1 if amount >= 1 else 2 if amount >= 0.1 else 3
    return f"{amount:,.{digits}f} s"


def _digits(amount: float) -> str:
    """Two significant ones and at least cents, with no exponent."""
    exponent = int(f"{amount:e}".partition("e")[2])
    return f"{amount:.{max(2, 1 - exponent)}f}"


def _standing(report: Ranking, one: Candidate) -> Toned:
    if not one.is_tied:
        return "behind", "bad"
    if one.is_tied_by_doubt:
        return "in doubt", "unsure"
    if report.best:
        return "best", "good"
    is_cheapest = report.cheapest and one.cost == report.cheapest.cost
    differ = len({other.cost for other in report.contenders}) > 1
    return "tied, cheapest" if is_cheapest and differ else "tied", "good"


def _table(report: Ranking) -> Table:
    rows = []
    for number, one in enumerate(report.candidates, 1):
        times = map(_seconds, one.seconds) if one.seconds else [_UNKNOWN] * 2
        cost = _UNKNOWN if one.cost is None else _dollars(one.cost)
        texts = str(number), shorten(one.name, 60), str(one.rate), *times, cost
        cells: list[Toned] = [(text, "plain") for text in texts]
        rows.append([*cells, _standing(report, one)])
    note = (
        "Median and p95 are the times that half, and 95%, of the rows stayed within. "
        f'Cost is for all {count(len(report.rows), "row")}. "Tied" means that it '
        "cannot be told from the best, and not that it is as good."
    )
    if any(cell[0] == _UNKNOWN for row in rows for cell in row):
        note += " A dash means that not every row recorded it."
    headings = "#", "Run", "Pass rate", "Median", "p95", "Cost", "Standing"
    return Table("Ranking", headings, rows, note)


def _plots(report: Ranking) -> Iterator[Plot]:
    """Against cost or, where fewer than two runs have one, against time."""
    costs = [one.cost for one in report.candidates]
    times = [one.seconds and one.seconds[0] for one in report.candidates]
    for title, axis, spelt, amounts in (
        ("Quality against cost", "Cost of all rows", "${}", costs),
        ("Quality against time", "Median time for a row", "{} s", times),
    ):
        dots = [
            Dot(n, one.name, amount, one.rate, _standing(report, one)[1])
            for n, (one, amount) in enumerate(
                zip(report.candidates, amounts, strict=True), 1
            )
            if amount is not None
        ]
        if len(dots) > 1:
            yield Plot(title, axis, spelt, dots)
            return


def _history(report: Ranking) -> Iterator[Chart]:
    for system, runs in report.history.items():
        runs, lines = runs[-MOST_LINES:], []
        for one in runs:
            when = one.run.time[:16].replace("T", " ")
            line = Line.of(shorten(one.name, 40), one.rate)
            lines.append(line._replace(note=f"{when} UTC, {one.run.commit[:7]}"))
        ends = zip(runs[0].rows, runs[-1].rows, strict=True)
        moves = [Move(new.id, old.outcome, new.outcome, True) for old, new in ends]
        note = f"First to last: {points(*Change(moves, report.groups).size)} points."
        yield Intervals(f"{shorten(system, 40)}, oldest first", lines, note=note)


def _slices(report: Ranking) -> Iterator[Chart]:
    for value, rates in list(report.slices.items())[:MOST_LINES]:
        lines = [Line.of(shorten(name, 40), rate) for name, rate in rates.items()]
        yield Intervals(f"{report.by} = {slice_name(value)}", lines)


def _entry(report: Ranking, rows: Sequence[Graded]) -> Entry:
    case, passed = rows[0].case, sum(row.result.passed for row in rows)
    reference = reference_text(case.reference) if "reference" in report.reads else ""
    sides = [
        Side(one.name, row.outcome, TONES[row.outcome], row.case.reply, _why(row))
        for one, row in zip(report.candidates, rows, strict=True)
    ]
    shown = [("Question", case.question), ("Reference", reference)]
    return Entry(
        case.id, f"{passed} of {len(rows)} pass", "plain", "", shown, sides=sides
    )


def _why(row: Graded) -> str:
    return "" if row.result.passed else row.reason
