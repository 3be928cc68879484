"""Verdicts as people write them: a word, or a score and the mark at which it passes."""

import math
import re
from dataclasses import dataclass

from evals_lie.errors import EvalError

LABELS = dict.fromkeys(
    ["pass", "true", "yes", "1", "1.0", "passed", "correct"], True
) | dict.fromkeys(["fail", "false", "no", "0", "0.0", "failed", "incorrect"], False)

_NUMBER = r"[-+]?\d*[.,]?\d+(?:e-?\d+)?"


def score_in(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(_NUMBER, text) else None


@dataclass(frozen=True)
class PassMark:
    at: float
    lower_is_better: bool = False
    scale: str | None = None  # As in "1-5".

    def __post_init__(self) -> None:
        if not math.isfinite(self.at):
            raise EvalError(f"The pass mark is {self.at}. Give a number, such as 0.5.")
        low, high = self.ends
        if self.scale and not low <= self.at <= high:
            raise EvalError(f"--pass-at {self.at:g} is outside --scale {self.scale}.")

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest score that a judge's prompt may give."""
        if self.scale is None:
            top = next((top for top in (1, 10, 100) if top > self.at), math.inf)
            return (0 if self.at >= 0 else -top), top
        found = re.fullmatch(rf"\s*({_NUMBER})\s*-\s*({_NUMBER})\s*", self.scale)
        low, high = (score_in(end) or 0 for end in found.groups()) if found else (0, 0)
        if low >= high:
            raise EvalError(f'--scale is "{self.scale}". Write it as in --scale 1-5.')
        return low, high

    def passes(self, score: float) -> bool:
        return score <= self.at if self.lower_is_better else score >= self.at

    def __str__(self) -> str:
        return f"at most {float(self.at)}" if self.lower_is_better else str(self.at)
