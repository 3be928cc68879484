"""The user's own judge prompt: filled from the row, and sent exactly as written."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, TypedDict

from evals_lie.case import Case
from evals_lie.checks.judges.chat_prompt import Message, chat_in, transcript_of
from evals_lie.checks.judges.judge import (
    PLACEHOLDER,
    Judge,
    row_of,
    say_what_is_shown,
    stopping_early,
)
from evals_lie.errors import CaseError, EvalError, log
from evals_lie.files import read_text
from evals_lie.judge import Pick
from evals_lie.judge.own_replies import read_pick, read_verdict
from evals_lie.llm import LLM
from evals_lie.matching.references import reference_text
from evals_lie.options import JUDGING, Flag
from evals_lie.outcome import Outcome, Result
from evals_lie.read.table import Table
from evals_lie.text import count, shorten, without_reasoning
from evals_lie.values import as_text

# The text to judge may be empty, as may the earlier turns, which a first turn lacks.
_MAY_BE_BLANK = "answer", "reply_1", "reply_2", "conversation"
_FILL = 'Fill it in, or write "none" there.'
_UNREADABLE = (
    'Say where the verdict stands, as in --verdict-pattern "Verdict: (\\w+)". '
    "A score needs --pass-at too, and --scale if it goes higher than we expect."
)
# A template's own language: a filter, an index, a loop. JSON's braces hold a quote.
_TEMPLATE_CODE = re.compile(
    r"\{%.*?%\}|\{\{\s*[#/>~^-]?\s*[^\W\d][^{}:\n]*\}\}"
    r"|\{\s*(?P<name>\w+)\s*(?:[|!.\[(]|:[<>^.\d]|(?<=\s)\})[^{}\n]*\}?"
)


class PromptOptions(TypedDict, total=False):
    verdict_pattern: Annotated[
        str | None, Flag(JUDGING, "REGEX", "Its one group is the verdict.")
    ]
    verdict_key: Annotated[
        str | None, Flag(JUDGING, "COLUMN", "Pass if that group equals this column.")
    ]
    scale: Annotated[
        str | None, Flag(JUDGING, "LOW-HIGH", "A score outside it is an error.")
    ]
    temperature: Annotated[float | None, Flag(JUDGING, "X", "For --judge-prompt.")]


def prompt_judge(
    file: str | os.PathLike[str],
    own: PromptOptions,
    table: Table,
    llm: LLM,
    pairs: bool,
) -> Judge:
    path, layout = Path(file), table.layout
    template, pattern = read_text(path), _compiled(own.get("verdict_pattern"))
    if chat := chat_in(template, path):
        template = transcript_of(chat)
    temperature, key = own.get("temperature") or 0.0, own.get("verdict_key")
    mark = table.pass_mark(own.get("scale"))
    if own.get("scale") and mark is None:
        raise EvalError("--scale is for a score. Give --pass-at too.")
    names = _placeholders(template, path, table, pairs)
    optional = {*_MAY_BE_BLANK, *table.headings(["answer", "messages"])}
    needed = [name for name in names if name not in optional]
    if key:
        _require_keys(table, key, usable=bool(pattern) and not pairs)
    _count_blanks(table, needed, path)
    llm.require_real()
    reads = [layout.in_cases(name) or name for name in names]
    references = {name for name in names if layout.in_cases(name) == "reference"}
    say_what_is_shown(table, reads, "add its name to the prompt, in braces")
    ask = partial(llm.ask, "judge", temperature=temperature)

    def filled(values: Mapping[str, object]) -> tuple[str | list[Message], str]:
        """What is sent, and that as text."""
        if blank := _first_blank(values, needed):
            raise CaseError(f"the prompt needs {{{blank}}}, which is empty. {_FILL}")

        def value_for(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            spelt = reference_text if name in references else as_text
            return spelt(values.get(name)) if name in names else found[0]

        if chat is None:
            return (text := PLACEHOLDER.sub(value_for, template)), text
        sent = [m | {"content": PLACEHOLDER.sub(value_for, m["content"])} for m in chat]
        return sent, transcript_of(sent)

    def graded(case: Case) -> Result:
        values, prompt = row_of(case, layout), ""

        def read(reply: str) -> Result:
            if key and pattern:
                result = _against_key(reply, pattern, as_text(values[key]))
            else:
                result = read_verdict(reply, prompt, pattern, mark)
            return replace(result, prompt=prompt, raw=reply)

        try:
            sent, prompt = filled(values)
            return ask(sent, read, repeat=case.repeat)
        except CaseError as error:
            return Result(Outcome.ERROR, str(error), prompt, error.raw)

    def picked(case: Case, first: str, second: str) -> Pick:
        try:
            sent, prompt = filled(
                row_of(case, layout) | {"reply_1": first, "reply_2": second}
            )
            read = partial(read_pick, prompt=prompt, pattern=pattern)
            return ask(sent, read, repeat=case.repeat)
        except CaseError as error:
            return Pick(None, str(error), error.raw)

    settings = {
        "judge_prompt": template,
        "verdict_pattern": pattern and pattern.pattern,
        "verdict_key": key,
        "temperature": temperature,
        "pass_at": mark,
    }
    return Judge(
        path.name,
        stopping_early(graded, _UNREADABLE),
        stopping_early(picked, _UNREADABLE),
        llm.provenance() | {k: str(v) for k, v in settings.items() if v},
        {*reads, layout.in_cases(key) or key} if key else reads,
    )


def _require_keys(table: Table, key: str, usable: bool) -> None:
    if not usable:
        raise EvalError("--verdict-key needs --verdict-pattern, and no pairs.")
    for case in table.cases:
        if not as_text(row_of(case, table.layout).get(key)):
            raise table.error(case, f'--verdict-key needs a value in a column "{key}".')


def _against_key(reply: str, pattern: re.Pattern[str], key: str) -> Result:
    """A narrow judge only says what it read. The verdict is this comparison."""
    text = without_reasoning(reply)
    read = {word.strip().upper() for word in pattern.findall(text)}
    if len(read) != 1 or "" in read:
        problem = f"no single reading (see --verdict-pattern) in: {shorten(text, 400)}"
        raise CaseError(problem, raw=reply)
    [word] = read
    return Result.of(
        word == key.upper(), f"the judge read {word}, and the key is {key}"
    )


def _placeholders(template: str, path: Path, table: Table, pairs: bool) -> list[str]:
    """A prompt is sent filled, or not at all."""
    layout = table.layout
    ours = ["reply_1", "reply_2"] if pairs else []
    if table.gets_new_answers and not pairs:
        ours = ["answer", "context", "conversation", "messages"]
    known = dict.fromkeys([*layout.sheet.names, *layout.sources, *ours])
    found = dict.fromkeys(a or b for a, b in PLACEHOLDER.findall(template))
    for name in found:
        if name not in known and re.fullmatch(r"[^\W\d][\w.]*", name):
            raise EvalError(
                f"{path} holds {{{name}}}, which is no column of {table.name}. "
                f"Give --column {name}=NAME, or use one of: {', '.join(known)}"
            )
    names = [name for name in found if name in known]
    rest = PLACEHOLDER.sub(lambda m: "" if (m[1] or m[2]) in known else m[0], template)
    for code in _TEMPLATE_CODE.finditer(rest):
        if code["name"] is None or code["name"] in known:
            raise EvalError(
                f"{path} holds {shorten(code[0], 60)}, which would be sent unfilled. "
                "Only a column's bare name is filled, as in {answer} or {{answer}}."
            )
    if pairs and not set(ours) <= set(names):
        raise EvalError(f"{path} needs {{reply_1}} and {{reply_2}}, to swap them.")
    holders = {"answer", "messages", *layout.sources.get("answer", ())}
    holders |= set(layout.sources.get("messages", ()))
    has_answers = table.has("answer") or table.gets_new_answers
    if not names or (has_answers and not pairs and holders.isdisjoint(names)):
        raise EvalError(
            f"{path} never shows the judge the answer. Add {{answer}} to it, or name "
            "the answer's column with --column answer=NAME."
        )
    return names


def _first_blank(values: Mapping[str, object], needed: list[str]) -> str | None:
    """An empty list is no blank: it says that there were none."""
    cells = (name for name in needed if not isinstance(values.get(name), list | tuple))
    return next((name for name in cells if not as_text(values.get(name))), None)


def _count_blanks(table: Table, needed: list[str], path: Path) -> None:
    """So that the user can stop before the other rows are paid for."""
    if table.gets_new_answers:
        needed = [name for name in needed if name != "context"]
    rows = (row_of(case, table.layout) for case in table.cases if needed)
    blanks = Counter(filter(None, (_first_blank(row, needed) for row in rows)))
    for name, times in blanks.items():
        log.warning(
            f"{path} needs {{{name}}}, which is empty in {count(times, 'row')}. Such a "
            f"row is an error if it comes to the judge. {_FILL}"
        )


def _compiled(pattern: str | None) -> re.Pattern[str] | None:
    if pattern is None:
        return None
    try:
        compiled = re.compile(pattern, re.M)
    except re.error as bad:
        raise EvalError(f"--verdict-pattern is no regular expression: {bad}.") from None
    if compiled.groups != 1:
        raise EvalError('--verdict-pattern needs one group, as in "Verdict: (\\w+)".')
    return compiled
