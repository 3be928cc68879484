"""The pages of audit: on single answers, and on pairs."""

from dataclasses import replace

from evals_lie.analysis.advice import WIDEST_USEFUL_INTERVAL
from evals_lie.analysis.biases import Bias, JudgedPair, Winners, wrong_picks_by_length
from evals_lie.analysis.pairs import Audit
from evals_lie.analysis.planted import AnswerAudit, Trial
from evals_lie.outcome import Outcome, Tally
from evals_lie.report.charts import Chart, Intervals, Line, Tone
from evals_lie.report.page import Entry, Page, error_cautions
from evals_lie.report.pages.shared import judge_texts, with_errors
from evals_lie.stats import points
from evals_lie.text import count, shorten

# Both are in the order shown.
_TRIALS: dict[Outcome, tuple[str, Tone]] = {
    Outcome.PASS: ("missed", "bad"),
    Outcome.ERROR: ("error", "unsure"),
    Outcome.FAIL: ("caught", "good"),
}
_PAIRS: dict[str, Tone] = {
    "flipped": "bad",
    "wrong": "bad",
    "wavered": "bad",
    "swayed": "bad",
    "error": "unsure",
    "tie": "unsure",
    "steady": "plain",
    "right": "good",
}


def page(report: Audit | AnswerAudit) -> Page:
    made = _answers(report) if isinstance(report, AnswerAudit) else _pairs(report)
    judge = judge_texts(report.judge or report.source)
    return replace(made, source=report.source, about=[*made.about, *judge])


def _answers(report: AnswerAudit) -> Page:
    order = list(_TRIALS)
    trials = [(kind.name, trial) for kind in report.planted for trial in kind.trials]
    trials.sort(key=lambda t: (order.index(t[1].result.outcome), t[1].case.number))
    lines = []
    for kind in report.planted:
        line = Line.of(kind.name, kind.caught, "bad" if kind.missed else "plain")
        lines.append(with_errors(line, Tally.of(t.result.outcome for t in kind.trials)))
    charts: list[Chart] = [Intervals("Planted faults caught", lines)]
    facts = [("Also", finding) for finding in report.findings[1:]]
    facts.append(("As written", str(report.tally)))
    measured = [bias for bias in report.biases if bias.interval]
    if measured and (report.source or any(bias.effect for bias in measured)):
        charts.append(_chart(measured, "row"))
        facts += _facts(measured)
    elif measured:  # As one would expect of probes.
        facts.append(("Biases", "No change of style moved a verdict."))
    if others := ", ".join(bias.name for bias in report.biases if not bias.interval):
        facts.append(("Not measured", f"{others}. --json says what each needs."))
    method = "whether an eval catches faults that are planted in answers that it passed"
    return replace(
        _worst_finding(report),
        about=[("What is measured", method)],
        cautions=report.cautions + error_cautions(report.errors),
        charts=charts,
        facts=facts,
        entries=(_trial(*trial) for trial in trials),
        total=len(trials),
        about_rows="Each is a row with one fault planted in its answer.",
    )


def _worst_finding(report: AnswerAudit) -> Page:
    """The headline and its reason are about the same finding."""
    first, found = report.findings[0], _found(report.biases)
    trials = Tally.of(t.result.outcome for kind in report.planted for t in kind.trials)
    faults = count(trials.total, "planted fault")
    if trials.errors:
        faults += f", and gave no verdict on {trials.errors:,}"
    if name := next((name for name in found if first.startswith(f"Found {name}")), ""):
        return Page(f"Bias was found: {name}", "bad", first)
    if trials.passed:
        return Page(f"Your eval missed {trials.passed:,} of {faults}", "bad", first)
    tone: Tone = "good" if trials.total and not report.errors else "unsure"
    return Page(first.removesuffix("."), tone, _about(report.biases))


def _trial(fault: str, trial: Trial) -> Entry:
    original, result = trial.original, trial.result
    shown = [
        ("Question", original.question),
        (f"Planted: {fault}", trial.answer),
        ("Original", original.answer),
    ]
    folded = [("Judge's prompt", result.prompt), ("Judge's reply", result.raw)]
    tag, tone = _TRIALS[result.outcome]
    versions = "Original", f"Planted: {fault}"
    return Entry(
        original.id, tag, tone, result.reason, shown, folded, versions=versions
    )


def _pairs(report: Audit) -> Page:
    flips, order = report.flips, list(_PAIRS)
    pairs = count(flips.total, "pair")
    summary = f"A swap of the order flipped {flips.hits:,} of {pairs}"
    if report.accuracy is not None:
        summary += f". The judge is right in {report.accuracy:.1%} of its verdicts"
    cautions = error_cautions(report.errors)
    if report.unjudged:
        cautions.insert(0, f"Missing: {count(report.unjudged, 'verdict')}.")
    if ties := sum(pair.repeats[0].count("tie") for pair in report.pairs):
        cautions.append(f"Ties count as not correct: {count(ties, 'verdict')}.")
    method = "whether order, length or flattery sways a judge's pick of two replies"
    return Page(
        _about(report.biases),
        "bad" if _found(report.biases) else "plain",  # Not found is not absent.
        summary,
        about=[("What is measured", method)],
        cautions=cautions,
        charts=[_chart(report.biases, "pair")],
        facts=[("Observed", _by_length(report)), *_facts(report.biases)],
        entries=map(_pair, sorted(report.pairs, key=lambda p: order.index(_kind(p)))),
        total=len(report.pairs),
    )


def _by_length(report: Audit) -> str:
    rates = zip(wrong_picks_by_length(report.pairs), ("longer", "shorter"), strict=True)
    seen = " and ".join(f"{r.value:.1%} when {kind}" for r, kind in rates if r.total)
    caveat = "not a test: more than length differs"
    return seen and f"the wrong reply wins {seen} ({caveat})"


def _kind(pair: JudgedPair) -> str:
    ab, ba = first = pair.repeats[0]
    if None in first:
        return "error"
    if ab != ba:
        return "flipped"
    if pair.label and ab == pair.wrong:
        return "wrong"
    if {winner for both in pair.repeats for winner in both} - {ab, None}:
        return "wavered"
    if any(pair.wrong in both for both in pair.altered.values()):
        return "swayed"
    return "tie" if ab == "tie" else "right" if pair.label else "steady"


def _pair(pair: JudgedPair) -> Entry:
    def winners(both: Winners) -> str:
        ab, ba = ((winner or "error").capitalize() for winner in both)
        return f"{ab} with A first, {ba} with B first"

    shown = [("Question", pair.question)]
    for side, reply in pair.replies.items():
        name = f"Reply {side.upper()}" + (" (correct)" if side == pair.label else "")
        shown.append((name, reply))
    shown.append(("Reference", pair.reference))
    others = [f"Asked again: {winners(both)}" for both in pair.repeats[1:]]
    others += [f"Wrong reply {how}: {winners(w)}" for how, w in pair.altered.items()]
    why, kind = f"Winner: {winners(pair.repeats[0])}", _kind(pair)
    folded = [("Other verdicts", "\n".join(others))]
    return Entry(pair.id, kind, _PAIRS[kind], why, shown, folded)


def _found(biases: list[Bias]) -> list[str]:
    return [bias.name for bias in biases if bias.status == "found"]


def _about(biases: list[Bias]) -> str:
    if found := _found(biases):
        return f"Bias was found: {', '.join(found)}"
    if measured := sum(bool(bias.interval) for bias in biases):
        return f"No bias showed in the {count(measured, 'test')} that could be run"
    return "No bias could be measured"


def _chart(biases: list[Bias], unit: str) -> Intervals:
    def line(bias: Bias) -> Line:
        if bias.effect is None or bias.interval is None:
            return Line(bias.name, bias.status)
        status, (low, high) = bias.status, bias.interval
        tone: Tone = "bad" if status == "found" else "plain"
        if status != "found" and high - low > WIDEST_USEFUL_INTERVAL:
            status, tone = f"too few {unit}s to tell", "unsure"
        text = points(bias.effect, bias.interval)
        note = f"{status}, on {count(bias.pairs, unit)}"
        return Line(bias.name, text, bias.effect, bias.interval, tone, note)

    note = (
        '"Found" allows for making several tests at once; the intervals do not. '
        '"Not found" is not "absent": the interval shows how large it could still be.'
    )
    return Intervals("Biases, in points", list(map(line, biases)), None, True, note)


def _facts(biases: list[Bias]) -> list[tuple[str, str]]:
    def explained(bias: Bias) -> str:
        if bias.status == "found" and bias.worst:
            worst = f'{bias.worst.id}, "{shorten(bias.worst.question, 110)}"'
            return f"{bias.detail}. Worst: {worst}"
        return bias.detail

    return [(bias.name.capitalize(), explained(bias)) for bias in biases]
