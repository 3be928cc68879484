"""The terminal reports of audit: on pairs, and on single answers."""

from evals_lie import stats
from evals_lie.commands.audit import Audit
from evals_lie.commands.calibrate import WIDEST_USEFUL_INTERVAL
from evals_lie.commands.planted import AnswerAudit
from evals_lie.judge.biases import Bias, wrong_picks_by_length
from evals_lie.report import show
from evals_lie.text import count, shorten


def show_audit(report: Audit | AnswerAudit) -> None:
    if isinstance(report, AnswerAudit):
        _show_answers(report)
    else:
        _show_pairs(report)


def _show_answers(report: AnswerAudit) -> None:
    for finding in report.findings:
        show.say(show.mark(finding, None))
    show.say(f"\nAs written: {report.tally}.\n")
    show.table(
        ["Planted fault", "Caught", "Rate (95% interval)"],
        [
            [
                kind.name,
                f"{kind.caught.hits:,} of {kind.caught.total:,}",
                str(kind.caught),
            ]
            for kind in report.planted
        ],
    )
    show.errors(report.errors)
    show.say()
    measured = [bias for bias in report.biases if bias.interval]
    if measured and (report.source or any(bias.effect for bias in measured)):
        _show_biases(measured, "row")
    elif measured:  # As one would expect of probes.
        show.say("No change of style moved a verdict.")
    if others := [bias.name for bias in report.biases if not bias.interval]:
        show.note(f"Not measured: {', '.join(others)}. --json says what each needs.")
    for caution in report.cautions:
        show.note(caution)


def _show_pairs(report: Audit) -> None:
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
    _show_biases(report.biases, "pair")


def _show_biases(biases: list[Bias], unit: str) -> None:
    counted = f"{unit.capitalize()}s"
    show.table(
        ["Bias", "Status", "Points (95% interval)", counted, f"Worst {unit}"],
        map(_bias_line, biases),
    )
    show.say()
    show.fields(*[(bias.name, _explanation(bias)) for bias in biases])
    show.say()
    show.note(
        '"found" allows for making several tests at once; the intervals do not. '
        '"not found" is not "absent": the interval shows how large it could still be.'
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
