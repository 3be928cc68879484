"""The terminal reports of audit: on pairs, and on single answers."""

from evals_lie import stats
from evals_lie.commands.audit import Audit
from evals_lie.commands.calibrate import WIDEST_USEFUL_INTERVAL
from evals_lie.judge.biases import Bias, wrong_picks_by_length
from evals_lie.report import show
from evals_lie.text import count, shorten


def show_audit(report: Audit) -> None:
    accuracy = "needs labels" if report.accuracy is None else f"{report.accuracy:.1%}"
    lines = [
        (
            "Pairs",
            f"{len(report.pairs):,}, with {count(report.unjudged, 'verdict')} missing",
        ),
        ("Accuracy", f"{accuracy}, over both orders"),
        ("Flips", f"{report.flips.hits:,} of {report.flips.total:,}: {report.flips}"),
    ]
    if ties := sum(pair.repeats[0].count("tie") for pair in report.pairs):
        lines.append(("Ties", f"{count(ties, 'verdict')}, which count as not correct"))
    by_length = zip(
        wrong_picks_by_length(report.pairs), ("longer", "shorter"), strict=True
    )
    if seen := [
        f"{rate.value:.1%} when {kind}" for rate, kind in by_length if rate.total
    ]:
        wins = f"the wrong reply wins {' and '.join(seen)}"
        lines.append(("Observed", f"{wins} (not a test: more than length differs)"))
    show.fields(*lines)
    show.errors(report.errors)
    show.say()
    show.table(
        ["Bias", "Status", "Points (95% interval)", "Pairs", "Worst pair"],
        map(_bias_line, report.biases),
    )
    show.say()
    show.fields(*[(bias.name, _explanation(bias)) for bias in report.biases])
    show.say()
    show.note(
        '"found" allows for five tests (Holm); the intervals do not. "not found" is '
        'not "absent": the interval shows how large the bias could still be.'
    )


def _bias_line(bias: Bias) -> list[show.Cell]:
    if bias.effect is None or bias.interval is None:
        return [bias.name, show.mark(bias.status, None), "", "", ""]
    return [
        bias.name,
        _status(bias.status, bias.interval),
        stats.points(bias.effect, bias.interval),
        bias.pairs,
        shorten(bias.worst.id, 20) if bias.worst else "",
    ]


def _status(status: str, interval: stats.Interval) -> show.Cell:
    if status == "found":
        return show.mark(status, False)
    if interval[1] - interval[0] > WIDEST_USEFUL_INTERVAL:
        return show.mark("too few pairs to tell", None)
    return status


def _explanation(bias: Bias) -> str:
    if bias.status == "found" and bias.worst:
        return f'{bias.detail}\nworst: "{shorten(bias.worst.question, 110)}"'
    return bias.detail
