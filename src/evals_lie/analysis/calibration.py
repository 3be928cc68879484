"""A judge's verdicts beside the labels: the figures, and the gate on them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pprint import pformat
from typing import Any

from evals_lie import stats
from evals_lie.analysis import advice
from evals_lie.analysis.against import Against
from evals_lie.analysis.corrected import corrected_by_label, corrected_rate
from evals_lie.analysis.gate import Gate, share
from evals_lie.analysis.groups import Groups, copies_among
from evals_lie.analysis.slices import places_by
from evals_lie.analysis.statistics import (
    independence_test,
    kappa_interval,
    rate_is_above,
)
from evals_lie.analysis.thresholds import Scores
from evals_lie.case import Case
from evals_lie.errors import Doubt
from evals_lie.marks import Mark, as_drawn, was_found
from evals_lie.run import Graded
from evals_lie.stats import Interval, Rate, percent

_PLAINLY = 0.005  # How often random labels may be taken for picked ones.


@dataclass(frozen=True, repr=False)
class Calibration(Gate):
    rows: list[Graded]
    split: str | None = None
    min_pass: float | None = None
    groups: Groups = field(default_factory=Groups)
    by: str | None = None
    other: Mapping[str, bool | None] | None = None  # Another judge's verdicts, by id.
    chosen_by: str | None = None  # "label" or "verdict", if the labels were picked.
    tuned_on: Sequence[Case] = ()  # The labelled rows that the test split left out.
    labellers: Mapping[str, Any] = field(default_factory=dict)
    scores: Scores | None = None
    has_pass_mark: bool = False  # It is applied to the other judge's scores too.
    minds_blindness: bool = True
    labels_in: str = ""  # The file, if they were kept apart.

    def __repr__(self) -> str:
        if self.min_pass is not None:
            return super().__repr__()
        return pformat(self.to_dict(), compact=True, sort_dicts=False)

    @property
    def cases(self) -> list[Case]:
        return [row.case for row in self.rows]

    @cached_property
    def seen(self) -> Counter[tuple[bool | None, bool | None]]:
        return Counter((row.label, row.verdict) for row in self.rows)

    @property
    def matrix(self) -> tuple[int, int, int, int]:
        """tp, fn, fp, tn."""
        tp, fn, fp, tn = (self.seen[cell] for cell in stats.CELLS)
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

    @cached_property
    def kappa_interval(self) -> Interval | None:
        marks = {
            place: (row.label, row.verdict)
            for place, row in enumerate(self.rows)
            if row.label is not None and row.verdict is not None
        }
        return kappa_interval(list(marks.values()), self.groups.at(marks).keys)

    @property
    def raw_rate(self) -> Rate:
        rows = [] if self.needs_a_mark else self.rows
        return self.groups.rate([row.verdict is True for row in rows])

    @property
    def label_rate(self) -> Rate:
        return self.groups.rate([row.label for row in self.rows])

    @property
    def unlabelled(self) -> int:
        return sum(row.label is None for row in self.rows)

    @property
    def unjudged(self) -> list[Graded]:
        return [row for row in self.rows if row.verdict is None]

    @property
    def disagreements(self) -> list[Graded]:
        """Hidden on the test split: to read them is to start tuning on them."""
        if self.split == "test":
            return []
        return [row for row in self.rows if {row.label, row.verdict} == {True, False}]

    @cached_property
    def sampled(self) -> list[Graded]:
        """The rows, without the labels of those that someone searched for."""
        return [
            replace(row, case=as_drawn(row.case)) if was_found(row.case) else row
            for row in self.rows
        ]

    @cached_property
    def corrected(self) -> tuple[float, Interval] | None:
        """None with nothing to correct, or where the figure is known to be wrong."""
        correct = corrected_by_label if self.chosen_by == "label" else corrected_rate
        can_tell = self.unlabelled and not (self.needs_a_mark or self.looks_picked)
        found = correct(self.sampled, self.groups) if can_tell else None
        if not (found and self.chosen_by and self.tuned_on):
            return found
        # Picked rows are no fair share of the file, so the rest alone would be skewed.
        good, rest = sum(bool(row.label) for row in self.tuned_on), len(self.rows)
        value, low, high = (
            (good + rest * share) / (len(self.tuned_on) + rest)
            for share in (found[0], *found[1])
        )
        return value, (low, high)

    @cached_property
    def looks_picked(self) -> bool:
        """Of a random sample, the judge passes about as many as it does of the rest."""
        if self.chosen_by or not self.unlabelled:
            return False
        marks = [(row.label is None, bool(row.verdict)) for row in self.sampled]
        return independence_test(marks, self.groups.keys) < _PLAINLY

    @property
    def needs_a_mark(self) -> bool:
        return self.scores is not None and self.scores.mark is None

    @cached_property
    def against(self) -> Against | None:
        if self.other is None or self.needs_a_mark:
            return None
        return Against(self.rows, self.other, self.groups)

    @cached_property
    def slices(self) -> dict[str, "Calibration"]:
        tuned = places_by([*self.cases, *self.tuned_on], self.by)
        fewest = advice.FEWEST_TEST_LABELS if self.split == "test" else 0
        size = len(self.rows)
        parts = {
            value: Calibration(
                [self.rows[place] for place in places],
                self.split,
                groups=self.groups.at(places),
                other=self.other,
                chosen_by=self.chosen_by,
                tuned_on=[self.tuned_on[p - size] for p in tuned[value] if p >= size],
            )
            for value, places in places_by(self.cases, self.by).items()
        }
        return {value: p for value, p in parts.items() if sum(p.matrix) >= fewest}

    @property
    def _gated(self) -> Interval | None:
        if not (self.unlabelled or self.chosen_by):
            return self.label_rate.interval
        return self.corrected[1] if self.corrected else None

    @property
    def fails(self) -> bool:
        if self.min_pass is None or self._gated is None or self.needs_a_mark:
            return False
        return self._gated[1] < self.min_pass and not self.input_doubts

    @property
    def clears_the_bar(self) -> bool:
        return self._gated is not None and self._gated[0] >= (self.min_pass or 0)

    @property
    def rule(self) -> str:
        if self.min_pass is None:
            return ""
        bar = share(self.min_pass)
        return f"the whole interval of the true pass rate is {bar} or more"

    def own_doubts(self) -> Iterator[Doubt]:
        if self.needs_a_mark:
            where = " with --split dev" if self.split == "test" else ""
            remedy = f"Choose a threshold{where}, and give it as --pass-at."
            yield Doubt("The scores need a pass mark.", remedy)
        elif self.min_pass is None or self.fails:
            return
        elif self._gated is None:
            yield advice.no_correction(self)
        elif not self.clears_the_bar:
            problem = "The interval is not wholly on one side of --min-pass."
            yield Doubt(problem, "More labels narrow it.")
        else:
            yield from (
                d for d, other in self.other_readings() if not other.clears_the_bar
            )

    def other_readings(self) -> Iterator[tuple[Doubt, "Calibration"]]:
        """The same rows read less kindly. The gate has to hold on each reading."""
        if not self.groups:
            problem = (
                "The gate holds only if rows that are copies count as new evidence."
            )
            remedy = "Remove the copies. If they are separate cases, give --group id."
            if len(set((copies := copies_among(self.rows)).keys)) < len(self.rows):
                yield Doubt(problem, remedy), replace(self, groups=copies)
        elif self.groups.too_few():
            problem = "The groups are too few, or too uneven, to trust the interval."
            strict = replace(self.groups, are_copies=True)
            yield (
                Doubt(problem, "Label rows of more groups."),
                replace(self, groups=strict),
            )
        if ties := tuple(self.labellers.get("ties", ())):
            problem = "The gate holds only if the labellers' ties are left out."
            doubt = Doubt(problem, "Settle them with: evals-lie label FILE", ties)
            yield doubt, self._relabelled(dict.fromkeys(ties, False))
        if swayed := {row.id: not row.verdict for row in self.swayed}:
            problem = "The gate holds only by labels that are not blind."
            remedy = "If those labels are right, give --ignore-column label_blind."
            yield Doubt(problem, remedy, tuple(swayed)), self._relabelled(swayed)

    def _relabelled(self, labels: Mapping[str, bool]) -> "Calibration":
        cases = (replace(r.case, label=labels.get(r.id, r.label)) for r in self.rows)
        rows = [replace(r, case=c) for r, c in zip(self.rows, cases, strict=True)]
        return replace(self, rows=rows)

    @property
    def swayed(self) -> list[Graded]:
        labelled = (row for row in self.rows if row.label is not None)
        return [
            row
            for row in labelled
            if self.minds_blindness and not Mark.on(row.case).blind
        ]

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {share(self.min_pass)} needed"
        if self._gated is None:
            return f"there is no corrected rate{needed}"
        low, high = map(percent, self._gated)
        return f"the true pass rate is {low} to {high}{needed}"

    def problems(self) -> list[str]:
        return list(filter(None, [self.baseline_caution, self.tuning_caution]))

    @cached_property
    def passed_by_label(self) -> tuple[Rate, Rate]:
        """How often the judge passes a good row, and a bad one."""
        good, bad = (
            self.groups.rate(
                [r.verdict if r.label is label else None for r in self.rows]
            )
            for label in (True, False)
        )
        return good, bad

    @cached_property
    def side_of_chance(self) -> int:
        """1 or -1 if the judge favours good rows, or bad ones, by more than luck."""
        (good, bad), kappa = self.passed_by_label, self.kappa_interval
        if good.value is None or bad.value is None or kappa is None:
            return 0
        for side, high, low in ((1, good, bad), (-1, bad, good)):
            if rate_is_above(high, low) and min(side * end for end in kappa) > 0:
                return side
        return 0

    @cached_property
    def beats_chance(self) -> bool:
        others = (other for _, other in self.other_readings())
        return all(one.side_of_chance > 0 for one in chain([self], others))

    @property
    def always_pass(self) -> Rate:
        """The agreement of a judge that reads nothing."""
        return Rate(self.rates["tpr"].total, self.rates["agreement"].total)

    @property
    def baseline_caution(self) -> str | None:
        always, agreed = self.always_pass, self.rates["agreement"].hits
        hits, word = max((always.hits, "pass"), (always.total - always.hits, "fail"))
        if not always.total or agreed > hits or self.chosen_by == "verdict":
            return None
        return (
            f'By agreement, this judge is no better than always saying "{word}", which '
            f"scores {percent(hits / always.total)}. Go by TPR, TNR and kappa."
        )

    @property
    def tuning_caution(self) -> str | None:
        if self.split or not self.corrected:
            return None
        return (
            "Tuning the judge on these labels breaks the corrected rate too. Tune "
            "with --split dev, and then measure once with --split test."
        )

    def notes(self) -> list[str]:
        return advice.notes(self)

    def to_dict(self) -> dict[str, Any]:
        rate, interval = self.corrected or (None, None)
        marks = self.scores.thresholds if self.scores else {}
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
            "beats_chance": self.beats_chance,
            "conclusion": None if self.needs_a_mark else f"{advice.conclusion(self)}.",
            "next_step": None if self.needs_a_mark else advice.next_step(self),
            "always_pass_agreement": self.always_pass.value,
            "always_pass_caution": self.baseline_caution,
            "auc": self.scores.auc if self.scores else None,
            "thresholds": [
                {"pass_at": mark, "tpr": tpr.value, "tnr": tnr.value}
                for mark, (tpr, tnr) in marks.items()
            ],
            "labellers": dict(self.labellers) or None,
            "labels_chosen_by": self.chosen_by,
            "labels_look_picked": self.looks_picked,
            "raw_rate": self.raw_rate.value,
            "raw_interval": self.raw_rate.interval,
            "label_rate": self.label_rate.value,
            "label_interval": self.label_rate.interval,
            "corrected_rate": rate,
            "corrected_interval": interval,
            "disagreements": [row.id for row in self.disagreements],
            **self.gate_keys(),
            **({} if self.rule else {"decision": None, "rule": None}),
            "tuning_caution": self.tuning_caution,
            "split": self.split,
            **({"against": self.against.to_dict()} if self.against else {}),
            **self.groups.to_dict(self.rows),
            **({"slices": slices} if slices else {}),
            **self.source,
        }
