"""A judge that is given the user's rubric, inside our own prompt."""

import re

from evals_lie.case import Case
from evals_lie.checks.judges.judge import (
    PLACEHOLDER,
    Judge,
    say_what_is_shown,
    stopping_early,
)
from evals_lie.errors import EvalError
from evals_lie.files import folder_of, read_text
from evals_lie.judge import Pick, grade, pick, templates
from evals_lie.llm import LLM
from evals_lie.matching.references import reference_text
from evals_lie.outcome import Outcome, Result
from evals_lie.prompts import fill
from evals_lie.read.table import Table
from evals_lie.values import as_text

_SHOWN = "conversation", "question", "context", "reference", "answer"
_SHOWN_OF_A_PAIR = "question", "reference", "reply_1", "reply_2"
_SHOW_MORE = "give --column context=NAME or --column reference=NAME"
_UNREADABLE = (
    "It does not follow our prompt. Choose another with --model, or write your own "
    "prompt, and give --judge-prompt with --verdict-pattern."
)
_NO_REFERENCE = (
    'the rubric speaks of the reference, which is empty. Fill it in, or write "none".'
)


def background(case: Case) -> dict[str, str]:
    """What a judge or a labeller is shown beside the answer."""
    context = "(nothing was retrieved)" if case.context == () else as_text(case.context)
    given = {
        "conversation": case.conversation,
        "question": case.question,
        "context": context,
        "reference": reference_text(case.reference),
    }
    return {column: text for column, text in given.items() if text}


def rubric_judge(given: str, table: Table, llm: LLM, pairs: bool) -> Judge:
    rubric = _read(given, table)
    needs_reference = table.has("reference") and re.search(r"(?i)\breference\b", rubric)
    llm.require_real()
    shown = _SHOWN_OF_A_PAIR if pairs else _SHOWN
    say_what_is_shown(table, shown, _SHOW_MORE)

    def graded(case: Case) -> Result:
        if needs_reference and not case.reference:
            return Result(Outcome.ERROR, _NO_REFERENCE)
        beside = background(case)
        template = templates.grading(*beside)
        prompt = fill(template, rubric=rubric, answer=case.reply, **beside)
        return grade(llm, prompt, case.repeat)

    def picked(case: Case, first: str, second: str) -> Pick:
        key = {"reference": reference_text(case.reference)} if case.reference else {}
        texts = {"question": case.question, "reply_1": first, "reply_2": second}
        prompt = fill(templates.pairwise(*key), rubric=rubric, **texts, **key)
        return pick(llm, prompt, case.repeat)

    return Judge(
        given.removeprefix("@"),
        stopping_early(graded, _UNREADABLE),
        stopping_early(picked, _UNREADABLE),
        llm.provenance() | {"rubric": rubric},
        shown,
    )


def _read(rubric: str, table: Table) -> str:
    """The text itself, or "@file"."""
    if re.fullmatch(r"[^@\s]\S*\.(txt|md|prompt)", rubric, re.I):
        raise EvalError(f'The rubric is a file\'s name. To read it, give "@{rubric}".')
    text = (
        read_text(folder_of(rubric) / rubric[1:]) if rubric.startswith("@") else rubric
    )
    if not text.strip():
        raise EvalError("The rubric is empty. Say what a good answer does.")
    for found in PLACEHOLDER.finditer(text):
        name = re.split(r"[\s|.\[]", found[1] or found[2])[0]
        if name in _SHOWN or (name.isidentifier() and table.layout.in_cases(name)):
            raise EvalError(
                f"The rubric holds {found[0]}, which would not be filled: a rubric "
                "goes inside our own prompt. Give it as --judge-prompt FILE, or take "
                "out the braces."
            )
    return text.strip()
