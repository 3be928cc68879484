"""The page of calibrate."""

from evals_lie import stats
from evals_lie.commands.calibrate import Calibration
from evals_lie.commands.cases import Case
from evals_lie.commands.slices import slice_name
from evals_lie.report.html.parts import (
    GATE_TONES,
    Cell,
    Chart,
    Entry,
    Intervals,
    Line,
    Matrix,
    Page,
    Tone,
    error_cautions,
)
from evals_lie.stats import percent
from evals_lie.text import count

_KINDS: dict[str, Tone] = {  # In the order shown.
    "passed bad": "bad",
    "failed good": "bad",
    "unjudged": "unsure",
    "caught bad": "good",
    "passed good": "good",
    "unlabelled": "plain",
}


def of_calibration(report: Calibration) -> Page:
    tp, fn, fp, tn = report.matrix
    labels = count(sum(report.matrix), f"{report.split or ''} label".strip())
    verdict = f"The judge agrees with {tp + tn:,} of {labels}"
    summary = f"It passed {fp:,} of {count(fp + tn, 'bad answer')}, and failed "
    summary += f"{fn:,} of {count(tp + fn, 'good one')}"
    tone: Tone = "plain"  # With no gate, nobody has said what is good enough.
    if report.min_pass is not None:
        verdict, summary = report.verdict, f"{report.summary()}. {verdict}"
        tone = GATE_TONES[report.exit_code]

    cautions = [*report.cautions, *filter(None, [report.tuning_caution])]
    cautions += error_cautions(row.reason for row in report.unjudged if row.reason)
    # To list only the rows that agree would give the others away.
    hidden = report.split == "test"
    order = list(_KINDS)
    rows = [] if hidden else sorted(report.rows, key=lambda r: order.index(_kind(r)))
    why_hidden = "The test split's rows are hidden, so that you do not tune on them."
    return Page(
        verdict,
        tone,
        summary,
        report.source,
        cautions,
        _charts(report),
        _facts(report),
        map(_entry, rows),
        len(rows),
        why_hidden if hidden else "",
    )


def _charts(report: Calibration) -> list[Chart]:
    tp, fn, fp, tn = report.matrix
    matrix = Matrix(
        "The judge against your labels",
        ("Judge: pass", "Judge: fail"),
        ("Label: pass", "Label: fail"),
        [
            Cell("passed good", tp, "good"),
            Cell("failed good", fn, "bad"),
            Cell("passed bad", fp, "bad"),
            Cell("caught bad", tn, "good"),
        ],
    )
    passing = [Line.of("By the judge", report.raw_rate), _true_rate(report)]
    charts: list[Chart] = [
        matrix,
        Intervals("How often the judge is right", _rates(report)),
        Intervals("Pass rate", passing, report.min_pass),
    ]
    if report.slices:
        charts.append(_slices(report))
    return charts


def _rates(report: Calibration) -> list[Line]:
    names = {
        "agreement": "Agreement",
        "tpr": "Good passed (TPR)",
        "tnr": "Bad caught (TNR)",
    }
    return [Line.of(name, report.rates[key]) for key, name in names.items()]


def _true_rate(report: Calibration) -> Line:
    if not report.unlabelled:
        return Line.of("By your labels", report.label_rate)
    if not report.corrected:
        return Line("Corrected", "too few labels")
    rate, (low, high) = report.corrected
    text = f"{percent(rate)} ({percent(low)} to {percent(high)})"
    labels = count(report.label_rate.total, "label")
    return Line("Corrected", text, rate, (low, high), note=f"by {labels}")


def _slices(report: Calibration) -> Intervals:
    lines = []
    for value, part in sorted(
        report.slices.items(), key=lambda s: s[1].rates["agreement"].high
    ):
        line = Line.of(slice_name(value), part.rates["agreement"])
        figures = [f"TPR {part.rates['tpr']}", f"TNR {part.rates['tnr']}"]
        if part.unlabelled:
            figures.append(f"Corrected rate: {_true_rate(part).text}")
        lines.append(line._replace(note="\n".join([line.note, *figures])))
    return Intervals(f"Agreement, by {report.by}", lines)


def _facts(report: Calibration) -> list[tuple[str, str]]:
    kappa, spread = stats.kappa(*report.matrix), report.kappa_interval
    text = "undefined" if kappa is None else f"{kappa:.2f}"
    if spread:
        text += f" ({spread[0]:.2f} to {spread[1]:.2f})"
    facts = [("Kappa", f"{text}, where 0 is chance and 1 is full agreement")]
    if report.unjudged:
        rows = count(len(report.unjudged), "row")
        facts.append(("Unjudged", f"{rows}, not in the matrix"))
    if report.groups:
        facts.append(("Groups", report.groups.describe(report.rows)))
    if other := report.against:
        facts.append(("Against the other", f"{other.summary()}. {other.conclusion}"))
    return facts


def _kind(row: Case) -> str:
    if row.verdict is None:
        return "unjudged"
    if row.label is None:
        return "unlabelled"
    if row.label:
        return "passed good" if row.verdict else "failed good"
    return "passed bad" if row.verdict else "caught bad"


def _entry(row: Case) -> Entry:
    label = {True: "pass", False: "fail", None: "none"}[row.label]
    why = f"Label: {label}. Judge: {row.outcome}. {row.reason}"
    return Entry.of(row, _kind(row), _KINDS[_kind(row)], why=why)
