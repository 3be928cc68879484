"""`--baseline`: open it, and replace it only when nothing is lost."""

from pathlib import Path

from evals_lie.analysis.comparison import Comparison
from evals_lie.analysis.gate import Gate
from evals_lie.commands.command import File
from evals_lie.commands.outputs import is_same
from evals_lie.commands.saving import load_to_compare
from evals_lie.errors import EvalError, log
from evals_lie.run import Run


def baseline_at(baseline: File | None, max_drop: float | None) -> Run | None:
    if baseline is None and max_drop is not None:
        raise EvalError(
            "--max-drop is a limit on the loss from a --baseline. Give one."
        )
    if baseline is not None and not Path(baseline).exists():
        raise EvalError(
            f"There is no baseline at {baseline}. To save one, give --out {baseline} "
            "and no --baseline or, with a saved eval, --without baseline."
        )
    return None if baseline is None else load_to_compare(baseline)


def may_replace(
    out: File, baseline: File | None, report: Gate, comparison: Comparison | None
) -> bool:
    """Each loss must stay in view, or a slow slide would be green at every step."""
    if comparison is None or not is_same(Path(out), baseline):
        return True
    if report and not comparison.loses_ground:
        return True
    why = "the gate does not hold"
    if report:
        why = (
            "more was lost than fixed, in all, in a slice or in a check; to replace it "
            "all the same, run again with --out and no --baseline"
        )
    log.warning("%s is kept as the baseline, as %s", out, why)
    return False
