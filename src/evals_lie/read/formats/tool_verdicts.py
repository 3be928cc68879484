"""What other eval tools' results mean: each row's verdict, and each metric's."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from evals_lie.read.formats.paths import follow

Json = dict[str, Any]
_SYSTEM_ERROR = 2  # As promptfoo's failureReason.
_INSPECT_GRADES = {"C": "pass", "I": "fail", "P": "fail", "N": "fail"}


class Graded(NamedTuple):
    """Each verdict is pass, fail, error, a score, or None if nothing was graded."""

    verdict: Any
    metrics: dict[str, Any]


def _objects(path: str, value: object) -> list[Json]:
    return follow(f"({path})[?type(@) == 'object']", value) or []


def _word(passed: object) -> str | None:
    if passed is None:
        return None
    return "pass" if passed else "fail"


def _all_of(verdicts: list[Any]) -> Any:
    """A grader that broke is no failure, but does not undo another's."""
    for word in ("fail", "error"):
        if word in verdicts:
            return word
    return min((one for one in verdicts if one != "pass"), default="pass")


def promptfoo(row: Json) -> Graded:
    results = _objects("gradingResult.componentResults", row)
    by_metric = defaultdict(list)
    for result in results:
        if name := follow("assertion.metric || metadata.assertionSet.metric", result):
            by_metric[str(name)].append(_assertion(result))
    if row.get("failureReason") == _SYSTEM_ERROR:
        return Graded("error", dict.fromkeys(by_metric, "error"))
    weighed = [_assertion(result) for result in results if not _is_weightless(result)]
    if follow("gradingResult.reason", row) == "No assertions":
        verdict = None
    elif results and not weighed:
        verdict = _all_of([_assertion(result) for result in results])
    elif _all_of(weighed) == "error":
        verdict = "error"
    else:
        verdict = _word(row.get("success"))
    return Graded(verdict, {name: _all_of(own) for name, own in by_metric.items()})


def _is_weightless(result: Json) -> bool:
    return bool(follow("assertion.weight", result) == 0)


def _assertion(result: Json) -> Any:
    if follow("metadata.graderError", result):
        return "error"
    parts = [_assertion(part) for part in _objects("componentResults", result)]
    if not result.get("pass"):
        return "error" if _all_of(parts) == "error" else "fail"
    score = result.get("score")
    if not (_is_weightless(result) and isinstance(score, int | float)):
        return "pass"
    # With no weight, promptfoo passes it whatever it scored.
    if isinstance(threshold := follow("assertion.threshold", result), int | float):
        return _word(score >= threshold)
    return {0.0: "fail", 1.0: "pass"}.get(score, score)


def deepeval(row: Json) -> Graded:
    metrics, deciding = {}, []
    for metric in _objects("metricsData", row):
        verdict = "error" if metric.get("error") else _word(metric.get("success"))
        metrics[str(metric.get("name"))] = verdict
        if not metric.get("flaky"):
            deciding.append(verdict)
    if "error" in deciding and "fail" not in deciding:
        return Graded("error", metrics)
    return Graded(_word(row.get("success")), metrics)


def inspect(row: Json) -> Graded:
    """A sample has no one verdict. A scorer's dict is a metric for each key."""
    values: Json = {}
    scores = row.get("scores")
    for scorer, score in scores.items() if isinstance(scores, dict) else ():
        if isinstance(value := follow("value", score), dict):
            values |= {f"{scorer}.{key}": part for key, part in value.items()}
        else:
            values[scorer] = value
    if row.get("error"):
        return Graded("error", dict.fromkeys(values, "error"))
    return Graded(None, {k: _INSPECT_GRADES.get(str(v), v) for k, v in values.items()})


READERS: dict[str, Callable[[Json], Graded]] = {
    "promptfoo": promptfoo,
    "DeepEval": deepeval,
    "Inspect": inspect,
}
