"""A judge: a rubric inside our prompt, the user's whole prompt, or their function."""

import os
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from evals_lie.case import Check
from evals_lie.checks.judges.function import function_judge
from evals_lie.checks.judges.judge import Judge
from evals_lie.checks.judges.prompt import PromptOptions, prompt_judge
from evals_lie.checks.judges.rubric import rubric_judge
from evals_lie.errors import EvalError
from evals_lie.llm import LLM
from evals_lie.options import JUDGING, Flag
from evals_lie.read.table import Table

Function = Callable[[dict[str, Any]], object] | str

COLUMNS = ()


class Options(PromptOptions, total=False):
    rubric: Annotated[
        str | Sequence[str] | None,
        Flag(JUDGING, "TEXT", 'What a judge looks for: text, or "@file". Repeatable.'),
    ]
    judge_prompt: Annotated[
        str | os.PathLike[str] | None,
        Flag(JUDGING, "FILE", "Your prompt or chat, sent as written."),
    ]
    judge: Annotated[
        Function | Sequence[Function] | None,
        Flag(JUDGING, "MODULE:FUNCTION", "Your own judge of a row. Repeatable."),
    ]


def names_a_judge(options: Options) -> bool:
    return any(
        options.get(way) is not None for way in ("rubric", "judge_prompt", "judge")
    )


def judges_for(
    table: Table, options: Options, llm: LLM, *, pairs: bool = False
) -> list[Judge]:
    """Each is built before any paid call, so that a fault in one costs nothing."""
    judges = [rubric_judge(r, table, llm, pairs) for r in _each(options.get("rubric"))]
    if (path := options.get("judge_prompt")) is not None:
        judges.append(prompt_judge(path, options, table, llm, pairs))
    elif any(options.get(name) is not None for name in PromptOptions.__annotations__):
        raise EvalError(
            "--verdict-key, --verdict-pattern, --scale and --temperature go with "
            "--judge-prompt."
        )
    judges += [function_judge(f, table, llm) for f in _each(options.get("judge"))]
    if (pairs and judges[1:]) or (names_a_judge(options) and not judges):
        raise EvalError(f"Give one judge, and not {len(judges)}.")
    return judges


def build(table: Table, options: Options, llm: LLM) -> list[Check]:
    return [judge.as_check() for judge in judges_for(table, options, llm)]


def _each(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]
