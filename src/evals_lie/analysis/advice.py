"""What a calibration means, and what to do next, in plain words."""

from statistics import fmean
from typing import TYPE_CHECKING

from evals_lie.analysis.against import OTHER_SCALE
from evals_lie.analysis.gate import listed
from evals_lie.analysis.slices import places_by
from evals_lie.errors import Doubt
from evals_lie.marks import was_found
from evals_lie.stats import percent
from evals_lie.text import count

if TYPE_CHECKING:
    from evals_lie.analysis.calibration import Calibration

WIDEST_USEFUL_INTERVAL = 0.3

FEWEST_TEST_LABELS = 5  # A smaller slice would point at its disagreements.

_SIDES = ("TPR", True, "pass", "good"), ("TNR", False, "fail", "bad")


def conclusion(found: "Calibration") -> str:
    if found.beats_chance:
        rows = " on the rows that it was tuned on" if found.split == "dev" else ""
        return f"This judge is shown to beat chance{rows}"
    if found.side_of_chance < 0:
        return "This judge does worse than chance"
    return "This judge is not shown to beat chance"


def next_step(found: "Calibration") -> str:
    good, bad = found.passed_by_label
    is_vague = any(r.high - r.low > WIDEST_USEFUL_INTERVAL for r in (good, bad))
    scarce = "bad" if bad.total <= good.total else "good"
    if found.side_of_chance < 0:
        return "Check that a pass means a good answer, to both you and the judge."
    if not found.beats_chance and found.side_of_chance:
        return "Label more rows, blind, and ones that differ from each other."
    if not found.beats_chance and is_vague:
        return f"Label more rows before you rely on it, above all {scarce} answers."
    if not found.beats_chance:
        rows = "dev rows" if found.split == "test" else "rows"
        return f"Read the {rows} that it gets wrong, and ask it a narrower question."
    if found.split == "dev":
        return "When you have finished tuning, measure it once on the test rows."
    if is_vague:
        return f"Label more rows to learn by how much, above all {scarce} answers."
    return (
        f"It still passes {percent(bad.value or 0)} of bad answers. If you can "
        "accept that, save this run, and correct later logs by it."
    )


def notes(found: "Calibration") -> list[str]:
    notes = found.scores.cautions if found.scores else []
    if ties := found.labellers.get("ties"):
        notes.append(f"Left out, as the labellers tie: {listed(ties)}.")
    if found.needs_a_mark:
        return notes
    vague, left_out = [], []
    for name, label, word, kind in _SIDES:
        rate = found.rates[name.lower()]
        if not rate.total:
            why = f'no judged row is labelled "{word}"'
            notes.append(f"{name} is undefined: {why}.")
        elif rate.high - rate.low > WIDEST_USEFUL_INTERVAL:
            vague.append(name)
        # The rows on which a judge gives up are seldom its easy ones.
        if unjudged := found.seen[label, None]:
            total = rate.total + unjudged
            low, high = rate.hits / total, (rate.hits + unjudged) / total
            left_out.append(
                f"{name} leaves out {unjudged:,} of the {total:,} {kind} rows, "
                "which are unjudged. With them it could be anywhere from "
                f"{percent(low)} to {percent(high)}."
            )
    if vague:
        notes.append(
            f"Too few labels to tell: {' and '.join(vague)} could lie anywhere in "
            "a range of over 30 points. Add more with `evals-lie label`."
        )
    notes += left_out + found.groups.cautions(found.rows)
    if found.against:
        notes += found.against.cautions
        verdicts = set(found.against.other.values()) - {None}
        if found.has_pass_mark and len(verdicts) == 1:
            notes.append(OTHER_SCALE)
    if hidden := len(places_by(found.cases, found.by)) - len(found.slices):
        notes.append(
            f"Left out: {count(hidden, 'slice')} with under {FEWEST_TEST_LABELS} "
            "test labels, as so few would give the disagreements away."
        )
    if swayed := len(found.swayed):
        notes.append(
            f"Labels that are not blind: {swayed:,}. They were changed with the "
            "judge's verdict in view, which flatters the judge."
        )
    if found.unlabelled and (searched := sum(map(was_found, found.cases))):
        notes.append(
            f"Labels that are not random: {searched:,}. Their rows were searched for, "
            "so the corrected rate leaves them out. The other figures do not."
        )
    if found.split == "dev":
        notes.append(
            "These are the dev rows, for tuning, so they flatter the judge and "
            "give no corrected rate. When done, run --split test once."
        )
    if found.corrected:
        notes.append(_assumption(found))
    elif found.unlabelled or found.chosen_by:
        notes.append(str(no_correction(found)))
    return notes


def _assumption(found: "Calibration") -> str:
    if not found.chosen_by:
        return (
            "The corrected rate holds only if the labelled rows are a random "
            "sample. Hand-picked labels break it."
        )
    also = ", TPR, TNR" if found.chosen_by == "verdict" else ""
    return (
        f"Agreement{also} and kappa are those of the picked rows, and may be "
        "far from the judge's true ones. The corrected rate holds only if the "
        f"rows were picked by their {found.chosen_by} alone, and not for being "
        "hard or clear."
    )


def no_correction(found: "Calibration") -> Doubt:
    if found.looks_picked:
        ours = fmean(bool(r.verdict) for r in found.sampled if r.label is not None)
        rest = fmean(bool(r.verdict) for r in found.sampled if r.label is None)
        return Doubt(
            f"The labelled rows are no random sample: the judge passes {ours:.0%} "
            f"of them and {rest:.0%} of the rest. So there is no corrected rate.",
            "If you picked them, give --labels-chosen-by label or verdict.",
        )
    if not found.unlabelled:
        return Doubt(
            "Picked labels give no pass rate alone.", "Add the unlabelled rows."
        )
    if found.chosen_by == "label":
        return Doubt(
            "There is no corrected rate: the judge must pass more of the good "
            "rows than of the bad, and its overall rate must lie between the two.",
            "Improve the judge, or label rows at random.",
        )
    return Doubt(
        "Too few labels for a corrected rate: it needs some on rows that the "
        "judge passed, and some on rows that it failed.",
        "Add more with: evals-lie label FILE",
    )
