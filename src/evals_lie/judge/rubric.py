"""Judge a user's own row by their own rubric."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.files import read_text
from evals_lie.judge import grade, templates
from evals_lie.llm import LLM
from evals_lie.outcome import Result
from evals_lie.prompts import fill
from evals_lie.tables import Row, Table
from evals_lie.text import shorten

BACKGROUND = ("conversation", "question", "context", "reference")
SHOWN = (*BACKGROUND, "answer")
_NOTHING_RETRIEVED = "(nothing was retrieved)"
log = logging.getLogger("evals_lie")


def read_rubric(rubric: str) -> str:
    """The text itself, or "@file"."""
    if re.fullmatch(r"[^@\s]\S*\.(txt|md|prompt)", rubric, re.I):
        raise EvalError(f'The rubric is a file\'s name. To read it, give "@{rubric}".')
    text = read_text(Path(rubric[1:])) if rubric.startswith("@") else rubric
    if not text.strip():
        raise EvalError("The rubric is empty. Say what a good answer does.")
    return text.strip()


def background(row: Row) -> dict[str, str]:
    """What a judge or a labeller is shown beside the answer."""
    given = {column: row.text(column) for column in BACKGROUND}
    if row.is_empty_list("context"):
        given["context"] = _NOTHING_RETRIEVED
    return {column: text for column, text in given.items() if text}


def say_what_is_shown(table: Table, shown: Iterable[str]) -> None:
    spelt = table.origin.spelt
    seen = {column: spelt.get(column, column) for column in shown if table.has(column)}
    hidden = [name for name in table.names if name not in {*seen, *seen.values()}]
    if "conversation" in seen:
        hidden = [name for name in hidden if name != "messages"]
    names = (c if name == c else f"{name} (as {c})" for c, name in seen.items())
    log.info(
        "the judge sees %s.%s",
        ", ".join(names),
        f" It does not see {shorten(', '.join(filter(None, hidden)), 300)}. To show "
        "it one, give --column context=NAME or --column reference=NAME" * any(hidden),
    )


def grade_row(llm: LLM, rubric: str, row: Row, answer: str, repeat: int = 0) -> Result:
    given = background(row)
    prompt = fill(templates.grading(*given), rubric=rubric, answer=answer, **given)
    return grade(llm, prompt, repeat)
