"""What several commands' pages say in the same way."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from evals_lie.analysis.slices import slice_name
from evals_lie.outcome import Tally
from evals_lie.report.charts import Line
from evals_lie.text import count, shorten

Part = TypeVar("Part")


def worst_first(
    slices: Mapping[str, Part], how_good: Callable[[Part], Any]
) -> list[tuple[str, Part]]:
    ranked = sorted(slices.items(), key=lambda named: how_good(named[1]))
    return [(slice_name(value), part) for value, part in ranked]


def rate_reason(tally: Tally, fails: bool) -> str:
    """In rows, as a rounded share could seem to meet the bar that it misses."""
    rows = count(tally.total, "row")
    if fails:
        return f"{tally.failed:,} of {rows} failed"
    if tally.passed == tally.total:
        return "every row passes"
    return f"{tally.passed:,} of {rows} pass, which is enough"


def true_rate_reason(fails: bool) -> str:
    return f"the true pass rate is {'too low' if fails else 'high enough'}"


def with_errors(line: Line, tally: Tally) -> Line:
    errors = f", with {count(tally.errors, 'error')}" if tally.errors else ""
    return line._replace(note=line.note + errors)


def by_column(title: str, column: str | None) -> str:
    return f"{title}, by {column}" if column else title


def judge_texts(judge: Mapping[str, str], name: str = "Judge") -> list[tuple[str, str]]:
    """Who judged and by what, for a reader who has never seen the command."""
    if "model" not in judge:
        return []
    kinds = {
        "function": "the Python function {}",
        "replay": "the model {}, replayed from a recording",
        "mock": "a rule-based stand-in, not a model",
    }
    who = kinds.get(judge.get("source", ""), "the model {}").format(judge["model"])
    asked = judge.get("rubric") or judge.get("judge_prompt", "")
    return [(name, who), ("It was asked", shorten(asked, 400))]
