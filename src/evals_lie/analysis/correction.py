"""The true pass rate of logs, by a TPR and a TNR that were measured on other rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from evals_lie.analysis import advice
from evals_lie.analysis.calibration import Calibration
from evals_lie.analysis.gate import Gate, share
from evals_lie.analysis.statistics import rogan_gladen
from evals_lie.errors import Doubt
from evals_lie.stats import Interval, Rate, percent
from evals_lie.text import count

_OF_THE_JUDGE = (
    "tp", "fn", "fp", "tn", "agreement", "kappa", "kappa_interval", "tpr",
    "tpr_interval", "tnr", "tnr_interval", "beats_chance",
)  # fmt: skip
_ASSUMPTION = (
    "The corrected rate holds only if the judge errs on these rows as it did on the "
    "labelled ones. If your system now fails in new ways, label some of these."
)


@dataclass(frozen=True, repr=False)
class Correction(Gate):
    logs: Calibration  # Only their verdicts count.
    labelled: Calibration
    min_pass: float | None = None

    @cached_property
    def raw_rate(self) -> Rate:
        """Of the rows that have a verdict."""
        return self.logs.groups.rate([row.verdict for row in self.logs.rows])

    @cached_property
    def corrected(self) -> tuple[float, Interval] | None:
        found = rogan_gladen(self.raw_rate, *self.labelled.passed_by_label)
        if found is None:
            return None
        value, (low, high) = found
        # The rows with no verdict could be all good, or all bad.
        judged = self.raw_rate.total / len(self.logs.rows)
        low, high = judged * min(low, value), 1 - judged * (1 - max(high, value))
        return value, (low, high)

    @cached_property
    def slices(self) -> dict[str, "Correction"]:
        parts = self.logs.slices.items()
        return {value: Correction(part, self.labelled) for value, part in parts}

    @property
    def fails(self) -> bool:
        if self.min_pass is None or not self.corrected:
            return False
        return self.corrected[1][1] < self.min_pass

    @property
    def clears_the_bar(self) -> bool:
        return self.corrected is not None and self.corrected[1][0] >= (
            self.min_pass or 0
        )

    @property
    def rule(self) -> str:
        return replace(self.logs, min_pass=self.min_pass).rule

    def own_doubts(self) -> Iterator[Doubt]:
        if not self.corrected:
            yield self._no_correction
        elif self.min_pass is None or self.fails:
            return
        elif not self.clears_the_bar:
            yield Doubt(
                "The interval is not wholly on one side of --min-pass.",
                "More labels in the calibration narrow it, as do more rows of logs.",
            )
        else:
            for doubt, logs in self.logs.other_readings():
                if not replace(self, logs=logs).clears_the_bar:
                    yield doubt
            for doubt, labelled in self.labelled.other_readings():
                if not replace(self, labelled=labelled).clears_the_bar:
                    yield doubt._replace(problem=f"In the calibration: {doubt.problem}")

    @property
    def _no_correction(self) -> Doubt:
        good, bad = (rate.value or 0 for rate in self.labelled.passed_by_label)
        then = (
            f"The judge passed {percent(good)} of the good labelled rows and "
            f"{percent(bad)} of the bad"
        )
        if good <= bad:
            problem = f"{then}, so its verdicts cannot be corrected."
            return Doubt(problem, "Improve the judge, and calibrate it again.")
        raw = percent(self.raw_rate.value or 0)
        return Doubt(
            f"{then}, so no true rate explains its {raw} here.",
            "It errs differently on these rows. Label some of them, and calibrate on "
            "those.",
        )

    def notes(self) -> Iterator[str]:
        if self.corrected:
            yield _ASSUMPTION
        if not self.labelled.beats_chance:
            yield f"{advice.conclusion(self.labelled)}, so its verdicts say little."
        if unjudged := len(self.logs.unjudged):
            yield (
                f"There is no verdict on {count(unjudged, 'row')}. The interval allows "
                "for all of them to be good, or all bad."
            )
        if self.labelled.split != "test":
            yield (
                "If you tuned the judge on those labels, they flatter it. Save the "
                "calibration with --split test."
            )
        yield from self.logs.groups.cautions(self.logs.rows)

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {share(self.min_pass)} needed"
        raw = f"the judge passes {percent(self.raw_rate.value or 0)} of the rows"
        if not self.corrected:
            return f"{raw}, and there is no corrected rate{needed}"
        low, high = map(percent, self.corrected[1])
        return f"{raw}, and the true pass rate is {low} to {high}{needed}"

    def problems(self) -> list[str]:
        return []

    def figures(self) -> dict[str, Any]:
        rate, interval = self.corrected or (None, None)
        return {
            "total": len(self.logs.rows),
            "unjudged": len(self.logs.unjudged),
            "raw_rate": self.raw_rate.value,
            "raw_interval": self.raw_rate.interval,
            "corrected_rate": rate,
            "corrected_interval": interval,
        }

    def to_dict(self) -> dict[str, Any]:
        measured = self.labelled.to_dict()
        slices = [{"value": v, **part.figures()} for v, part in self.slices.items()]
        return {
            **self.figures(),
            **{key: measured[key] for key in _OF_THE_JUDGE},
            **self.gate_keys(),
            **({} if self.rule else {"decision": None, "rule": None}),
            **self.logs.groups.to_dict(self.logs.rows),
            **({"slices": slices} if slices else {}),
            **self.source,
        }
