"""The user's own judge prompt: filled from the row, and sent exactly as written."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from evals_lie.errors import CaseError, EvalError, log
from evals_lie.files import read_text
from evals_lie.judge.own_replies import read_pick, read_verdict
from evals_lie.judge.rubric import PLACEHOLDER, say_what_is_shown
from evals_lie.judge.seam import (
    Judge,
    JudgeOptions,
    Ruling,
    _stopping_early,
    mark_of,
    word_of,
)
from evals_lie.llm import LLM
from evals_lie.tables import Row, Table
from evals_lie.tables._pass_marks import AtMost
from evals_lie.tables.copies import columns_holding_the_answer, row_with
from evals_lie.tables.row import as_text
from evals_lie.text import count, shorten, without_reasoning

# The text to judge may be empty, as may the earlier turns, which a first turn lacks.
_MAY_BE_BLANK = ("answer", "reply_1", "reply_2", "conversation")
_FILL = 'Fill it in, or write "none" there.'
_UNREADABLE = (
    'Say where the verdict stands, as in --verdict-pattern "Verdict: (\\w+)". '
    "A score needs --pass-at too."
)


def prompt_judge(
    llm: LLM, table: Table, own: JudgeOptions, pairs: bool, needs_answer: bool
) -> Judge:
    path = Path(own["judge_prompt"] or "")
    template, pattern = read_text(path), _compiled(own.get("verdict_pattern"))
    temperature = own.get("temperature") or 0.0
    pass_at = table.origin.pass_marks.get("verdict")
    names = _placeholders(template, path, table, pairs, needs_answer)
    optional = {*_MAY_BE_BLANK, *columns_holding_the_answer(table.origin)}
    needed = [name for name in names if name not in optional]
    if key := own.get("verdict_key"):
        if pairs or not pattern:
            raise EvalError("--verdict-key needs --verdict-pattern, and no pairs.")
        for row in table.rows:
            if not as_text(row_with(row, {}).get(key)):
                raise row.error(f'--verdict-key needs a value in a column "{key}".')
        table.origin._ledger.use(key)
    _warn_of_blanks(table, needed, path)
    llm.require_real()
    say_what_is_shown(table, names, "add its name to the prompt, in braces")

    def ask(row: Row, texts: Mapping[str, str], repeat: int) -> Ruling:
        values = row_with(row, texts)
        if blank := _first_blank(values, needed):
            reason = f"the prompt needs {{{blank}}}, which is empty. {_FILL}"
            return Ruling(None, reason)

        def value_for(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            return as_text(values.get(name)) if name in names else found[0]

        prompt = PLACEHOLDER.sub(value_for, template)

        def read(reply: str) -> Ruling:
            if key and pattern:
                wanted = as_text(values[key])
                return Ruling(*_against_key(reply, pattern, wanted), prompt, reply)
            if pairs:
                pick = read_pick(reply, prompt, pattern)
                return Ruling(pick.slot, pick.reason, prompt, reply)
            result = read_verdict(reply, prompt, pattern, mark_of(pass_at))
            return Ruling(word_of(result), result.reason, prompt, reply)

        try:
            return llm.ask(
                "judge", prompt, read, temperature=temperature, repeat=repeat
            )
        except CaseError as error:
            return Ruling(None, str(error), prompt, error.raw)

    settings = {
        "judge_prompt": template,
        "verdict_pattern": pattern and pattern.pattern,
        "verdict_key": key,
        "temperature": temperature,
        "pass_at": str(pass_at) if isinstance(pass_at, AtMost) else pass_at,
    }
    identity = llm.provenance() | {k: str(v) for k, v in settings.items() if v}
    return Judge(_stopping_early(ask, _UNREADABLE), identity, llm.map)


def _against_key(reply: str, pattern: re.Pattern[str], key: str) -> tuple[str, str]:
    """A narrow judge only says what it read. The verdict is this comparison."""
    text = without_reasoning(reply)
    read = {word.strip().upper() for word in pattern.findall(text)}
    if len(read) != 1 or "" in read:
        problem = f"no single reading (see --verdict-pattern) in: {shorten(text, 400)}"
        raise CaseError(problem, raw=reply)
    word = "pass" if key.upper() in read else "fail"
    return word, f"the judge read {read.pop()}, and the key is {key}"


def _placeholders(
    template: str, path: Path, table: Table, pairs: bool, needs_answer: bool
) -> list[str]:
    ours = ["reply_1", "reply_2"] if pairs else ["answer"] * needs_answer
    known = dict.fromkeys([*table.names, *table.origin.spelt, *ours])
    found = dict.fromkeys(a or b for a, b in PLACEHOLDER.findall(template))
    for name in found:
        if name not in known and re.fullmatch(r"[^\W\d][\w.]*", name):
            raise EvalError(
                f"{path} holds {{{name}}}, which is no column of {table.origin.name}. "
                f"Give --column {name}=NAME, or use one of: {', '.join(known)}"
            )
    names = [name for name in found if name in known]
    if pairs and not set(ours) <= set(names):
        raise EvalError(f"{path} needs {{reply_1}} and {{reply_2}}, to swap them.")
    shows_answer = {"answer", *columns_holding_the_answer(table.origin)} & set(names)
    if not names or (needs_answer and not (pairs or shows_answer)):
        raise EvalError(
            f"{path} never shows the judge the answer. Add {{answer}} to it, or name "
            "the answer's column with --column answer=NAME."
        )
    if {"label", table.origin.spelt.get("label")} & set(names):
        log.warning("%s shows the judge the label, so it can just copy that", path)
    return names


def _first_blank(values: Mapping[str, object], needed: list[str]) -> str | None:
    """An empty list is no blank: it says that there were none."""
    cells = (name for name in needed if not isinstance(values.get(name), list | tuple))
    return next((name for name in cells if not as_text(values.get(name))), None)


def _warn_of_blanks(table: Table, needed: list[str], path: Path) -> None:
    blanks = [_first_blank(row_with(row, {}), needed) for row in table.rows]
    for name, rows in Counter(filter(None, blanks)).items():
        log.warning(
            f"{path} needs {{{name}}}, which is empty in {count(rows, 'row')}. Such a "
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
