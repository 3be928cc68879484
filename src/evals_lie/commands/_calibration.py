"""A judge's verdicts beside the labels: the figures, the gate, and the cautions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pprint import pformat
from statistics import fmean
from typing import Any

from evals_lie import stats
from evals_lie.commands._frame import Accounted, places_by
from evals_lie.commands._scores import Scores
from evals_lie.commands._statistics import independence_test, kappa_interval
from evals_lie.commands.against import _OTHER_SCALE, Against
from evals_lie.commands.cases import Case
from evals_lie.commands.corrected import _corrected_by_label, corrected_rate
from evals_lie.commands.gates import _UNDECIDED, Gate, listed
from evals_lie.commands.groups import Groups
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED
from evals_lie.stats import Interval, Rate, percent
from evals_lie.tables.row import LABELS
from evals_lie.text import count

WIDEST_USEFUL_INTERVAL = 0.3
_FEWEST_TEST_LABELS = 5  # A smaller slice would point at its disagreements.
_PLAINLY = 0.005  # How often random labels may be taken for picked ones.
_SIDES = ("TPR", True, "pass", "good"), ("TNR", False, "fail", "bad")


@dataclass(frozen=True, repr=False)
class Calibration(Gate, Accounted):
    rows: list[Case]
    source: dict[str, str]
    split: str | None = None
    min_pass: float | None = None
    groups: Groups = field(default_factory=Groups)
    by: str | None = None
    other: Mapping[str, bool | None] | None = None  # Another judge's verdicts, by id.
    _chosen_by: str | None = None  # "label" or "verdict", if the labels were picked.
    _tuned_on: Sequence[Case] = ()  # The labelled rows that the test split left out.
    _labellers: Mapping[str, Any] = field(default_factory=dict)
    _scores: Scores | None = None
    _has_pass_mark: bool = False  # It is applied to the other judge's scores too.
    _labels_in: str = ""  # The file, if they were kept apart.

    def __repr__(self) -> str:
        if self.min_pass is not None:
            return super().__repr__()
        return pformat(self.to_dict(), compact=True, sort_dicts=False)

    @cached_property
    def _seen(self) -> Counter[tuple[bool | None, bool | None]]:
        return Counter((row.label, row.verdict) for row in self.rows)

    @property
    def matrix(self) -> tuple[int, int, int, int]:
        """tp, fn, fp, tn."""
        tp, fn, fp, tn = (self._seen[cell] for cell in stats._CELLS)
        return tp, fn, fp, tn

    @cached_property
    def rates(self) -> dict[str, Rate]:
        among = {"agreement": (True, False), "tpr": (True,), "tnr": (False,)}
        marks = [(row.label, row.verdict) for row in self.rows]
        return {
            name: self.groups.rate(
                [a == b if a in labels and b is not None else None for a, b in marks]
            )
            for name, labels in among.items()
        }

    @property
    def kappa_interval(self) -> Interval | None:
        marks = {
            place: (row.label, row.verdict)
            for place, row in enumerate(self.rows)
            if row.label is not None and row.verdict is not None
        }
        return kappa_interval(list(marks.values()), self.groups.at(marks).keys)

    @property
    def raw_rate(self) -> Rate:
        rows = [] if self._needs_a_mark else self.rows
        return self.groups.rate([row.verdict is True for row in rows])

    @property
    def label_rate(self) -> Rate:
        return self.groups.rate([row.label for row in self.rows])

    @property
    def unlabelled(self) -> int:
        return sum(row.label is None for row in self.rows)

    @property
    def unjudged(self) -> list[Case]:
        return [row for row in self.rows if row.verdict is None]

    @property
    def disagreements(self) -> list[Case]:
        """Hidden on the test split: to read them is to start tuning on them."""
        if self.split == "test":
            return []
        return [row for row in self.rows if {row.label, row.verdict} == {True, False}]

    @cached_property
    def corrected(self) -> tuple[float, Interval] | None:
        """None with nothing to correct, or with no label on one of the verdicts."""
        correct = _corrected_by_label if self._chosen_by == "label" else corrected_rate
        can_tell = self.unlabelled and not self._needs_a_mark
        found = correct(self.rows, self.groups) if can_tell else None
        if not (found and self._chosen_by and self._tuned_on):
            return found
        # Picked rows are no fair share of the file, so the rest alone would be skewed.
        good, rest = sum(bool(row.label) for row in self._tuned_on), len(self.rows)
        value, low, high = (
            (good + rest * share) / (len(self._tuned_on) + rest)
            for share in (found[0], *found[1])
        )
        return value, (low, high)

    @cached_property
    def _looks_picked(self) -> bool:
        """Of a random sample, the judge passes about as many as it does of the rest."""
        if self._chosen_by or not self.unlabelled:
            return False
        marks = [(row.label is None, bool(row.verdict)) for row in self.rows]
        return independence_test(marks, self.groups.keys) < _PLAINLY

    @property
    def _needs_a_mark(self) -> bool:
        return self._scores is not None and self._scores.mark is None

    @cached_property
    def against(self) -> Against | None:
        if self.other is None or self._needs_a_mark:
            return None
        return Against(self.rows, self.other, self.groups)

    @cached_property
    def slices(self) -> dict[str, "Calibration"]:
        tuned = places_by([*self.rows, *self._tuned_on], self.by)
        fewest, size = _FEWEST_TEST_LABELS * (self.split == "test"), len(self.rows)
        parts = {
            value: Calibration(
                [self.rows[place] for place in places],
                self.source,
                self.split,
                groups=self.groups.at(places),
                other=self.other,
                _chosen_by=self._chosen_by,
                _tuned_on=[self._tuned_on[p - size] for p in tuned[value] if p >= size],
            )
            for value, places in places_by(self.rows, self.by).items()
        }
        return {value: p for value, p in parts.items() if sum(p.matrix) >= fewest}

    @property
    def _gated(self) -> Interval | None:
        if not (self.unlabelled or self._chosen_by):
            return self.label_rate.interval
        return self.corrected[1] if self.corrected and not self._looks_picked else None

    @property
    def exit_code(self) -> int:
        if self.min_pass is None:
            return NOT_MEASURED if self._needs_a_mark else HOLDS
        if self._gated is None or self._needs_a_mark:
            return NOT_MEASURED
        low, high = self._gated
        if low >= self.min_pass:
            return HOLDS
        return FAILS if high < self.min_pass else NOT_MEASURED

    @property
    def verdict(self) -> str:
        return _UNDECIDED if self.exit_code == NOT_MEASURED else super().verdict

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {self.min_pass * 100:g}% needed"
        if self._gated is None:
            return f"there is no corrected rate{needed}"
        low, high = map(percent, self._gated)
        return f"the true pass rate is {low} to {high}{needed}"

    def problems(self) -> list[str]:
        return list(filter(None, [self._baseline_caution, self.tuning_caution]))

    @property
    def _always_pass(self) -> Rate:
        """The agreement of a judge that reads nothing."""
        return Rate(self.rates["tpr"].total, self.rates["agreement"].total)

    @property
    def _baseline_caution(self) -> str | None:
        always, agreed = self._always_pass, self.rates["agreement"].hits
        hits, word = max((always.hits, "pass"), (always.total - always.hits, "fail"))
        if not always.total or agreed > hits or self._chosen_by == "verdict":
            return None
        return (
            f'By agreement, this judge is no better than always saying "{word}", which '
            f"scores {percent(hits / always.total)}. Go by TPR, TNR and kappa."
        )

    @property
    def tuning_caution(self) -> str | None:
        """Apart from `cautions`, whose released JSON stays word for word."""
        if self.split or not self.corrected:
            return None
        return (
            "Tuning the judge on these labels breaks the corrected rate too. Tune "
            "with --split dev, and then measure once with --split test."
        )

    @property
    def cautions(self) -> list[str]:
        notes = self._scores.cautions if self._scores else []
        if ties := self._labellers.get("ties"):
            notes.append(f"Left out, as the labellers tie: {listed(ties)}.")
        if self._needs_a_mark:
            return notes
        vague, left_out = [], []
        for name, label, word, kind in _SIDES:
            rate = self.rates[name.lower()]
            if not rate.total:
                why = f'no judged row is labelled "{word}"'
                notes.append(f"{name} is undefined: {why}.")
            elif rate.high - rate.low > WIDEST_USEFUL_INTERVAL:
                vague.append(name)
            # The rows on which a judge gives up are seldom its easy ones.
            if unjudged := self._seen[label, None]:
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
        notes += left_out + self.groups.cautions(self.rows)
        if self.against:
            notes += self.against.cautions
            verdicts = set(self.against.other.values()) - {None}
            if self._has_pass_mark and len(verdicts) == 1:
                notes.append(_OTHER_SCALE)
        if hidden := len(places_by(self.rows, self.by)) - len(self.slices):
            notes.append(
                f"Left out: {count(hidden, 'slice')} with under {_FEWEST_TEST_LABELS} "
                "test labels, as so few would give the disagreements away."
            )
        blind = (r.columns.get("label_blind") for r in self.rows if r.label is not None)
        if swayed := sum(LABELS.get(str(c).strip().lower()) is False for c in blind):
            notes.append(
                f"Labels that are not blind: {swayed:,}. They were changed with the "
                "judge's verdict in view, which flatters the judge."
            )
        if self.split == "dev":
            notes.append(
                "These are the dev rows, for tuning, so they flatter the judge and "
                "give no corrected rate. When done, run --split test once."
            )
        if self.exit_code == NOT_MEASURED and self._gated:
            notes.append(
                "The interval lies on both sides of --min-pass. More labels narrow it."
            )
        return notes + list(filter(None, [self._correction_caution]))

    @property
    def _correction_caution(self) -> str:
        if self._looks_picked:
            ours = fmean(bool(r.verdict) for r in self.rows if r.label is not None)
            rest = fmean(bool(r.verdict) for r in self.rows if r.label is None)
            return (
                f"The labelled rows are no random sample: the judge passes {ours:.0%} "
                f"of them and {rest:.0%} of the rest. The corrected rate may be far "
                "out. If you picked them, give --labels-chosen-by label or verdict."
            )
        if self._chosen_by and not self.unlabelled:
            return "Picked labels give no pass rate alone. Add the unlabelled rows."
        if self.corrected and self._chosen_by:
            also = ", TPR, TNR" if self._chosen_by == "verdict" else ""
            return (
                f"Agreement{also} and kappa are those of the picked rows, and may be "
                "far from the judge's true ones. The corrected rate holds only if the "
                f"rows were picked by their {self._chosen_by} alone, and not for being "
                "hard or clear."
            )
        if self.corrected:
            return (
                "The corrected rate holds only if the labelled rows are a random "
                "sample. Hand-picked labels break it."
            )
        if self._chosen_by == "label":
            return (
                "There is no corrected rate: the judge must pass more of the good "
                "rows than of the bad, and its overall rate must lie between the two."
            )
        return (
            "Too few labels for a corrected rate: it needs some on rows that the "
            "judge passed, and some on rows that it failed."
        ) * bool(self.unlabelled)

    def to_dict(self) -> dict[str, Any]:
        rate, interval = self.corrected or (None, None)
        marks = self._scores.thresholds if self._scores else {}
        slices = [{"value": v, **part.to_dict()} for v, part in self.slices.items()]
        return {
            "total": len(self.rows),
            **dict(zip(("tp", "fn", "fp", "tn"), self.matrix, strict=True)),
            "unjudged": len(self.unjudged),
            "unlabelled": self.unlabelled,
            **{name: share.value for name, share in self.rates.items()},
            **{f"{name}_interval": r.interval for name, r in self.rates.items()},
            "kappa": stats.kappa(*self.matrix),
            "kappa_interval": self.kappa_interval,
            "always_pass_agreement": self._always_pass.value,
            "always_pass_caution": self._baseline_caution,
            "auc": self._scores.auc if self._scores else None,
            "thresholds": [
                {"pass_at": mark, "tpr": tpr.value, "tnr": tnr.value}
                for mark, (tpr, tnr) in marks.items()
            ],
            "labellers": dict(self._labellers) or None,
            "labels_chosen_by": self._chosen_by,
            "labels_look_picked": self._looks_picked,
            "raw_rate": self.raw_rate.value,
            "raw_interval": self.raw_rate.interval,
            "label_rate": self.label_rate.value,
            "label_interval": self.label_rate.interval,
            "corrected_rate": rate,
            "corrected_interval": interval,
            "disagreements": [row.id for row in self.disagreements],
            "cautions": self.cautions,
            "unused": list(self._unused),
            "tuning_caution": self.tuning_caution,
            "split": self.split,
            **({"against": self.against.to_dict()} if self.against else {}),
            **self.groups.to_dict(self.rows),
            **({"slices": slices} if slices else {}),
            **self.source,
        }
