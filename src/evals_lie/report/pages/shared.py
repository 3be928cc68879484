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
