"""Account for the input: each thing is used, is listed as unused, or stops the run.

A column counts as unused until something reads it, so a new kind of file cannot be
dropped in silence. The run stops where leaving a thing out could turn a fail to a pass.
"""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from evals_lie.errors import EvalError, log
from evals_lie.tables.columns import LOOKS_LIKE_A_CHECK, SURELY_A_CHECK, column_key
from evals_lie.tables.row import as_text
from evals_lie.tables.table import Table

# A command asks for these in case it has a judge, or saves the run.
IF_NEEDED = {"reference", "context", "conversation", "label", "verdict", "tool_calls"}
# People give every command the same --column flags, and these switch no check off.
_HARMLESS = {"id", "question", "answer", "messages", "split", *IF_NEEDED}
_ANSWER = re.compile(
    r"(model|llm|lm|ai|bot|chatbot|assistant|agent|system|rag|student|candidate"
    r"|generated|actual|pred|predicted|new|final"
    r"|(gpt|claude|gemini|llama|mistral|qwen)[\w.]*)"
    r"(answer|output|response|reply|completion|pred|prediction|generation)s?"
    r"|(pred|prediction|predicted|completion|generation|generated(text)?|hypothesis"
    r"|reply|actual)s?|(response|output|predicted|prediction|completion|reply)text"
    r"|(answer|output|response)\.?\d+|outputs|responses"
)
_STATUS = re.compile(
    r"(?i)(pass|fail|skipp|succe|error|ok|(in)?correct)\w*|good|bad|[{\[].*"
)
_BARE = re.compile(r"(?i)true|false|yes|no|[\d.]+")
_CRITERION = re.compile("rubric|criteri|expect|grading|guideline|requirement|rule")
_BOOKKEEPING = re.compile(
    r"(?i:(^|[\W_])(id|uuid|idx|index|date|time|timestamp|latency|duration|tokens"
    r"|usage|cost|ms|at|version)$)|[a-z](Id|Idx|At|Ms|Usage|Duration)$|^(Unnamed.*)?$"
)


def unused(table: Table) -> list[dict[str, Any]]:
    """The most telling first. Ask once the rows are judged: a function may read any."""
    ledger = table.origin._ledger
    found = ledger.listed() + [
        {"kind": "column", "name": name.strip(), "rows": ledger.held[name]}
        for name in unused_columns(table)
        if ledger.held[name]
    ]
    return sorted(found, key=rank)


def rank(thing: Mapping[str, Any]) -> int:
    """0 for what may have been meant to decide a row, and 2 for bookkeeping."""
    key, is_named = column_key(thing["name"]), thing["kind"] in ("column", "key")
    if not is_named or LOOKS_LIKE_A_CHECK.search(key) or _CRITERION.search(key):
        return 0
    return 2 if is_bookkeeping(thing["name"]) else 1


def is_bookkeeping(name: str) -> bool:
    """Ids, timestamps and the like."""
    return bool(_BOOKKEEPING.search(name))


def may_be_the_answer(name: str) -> bool:
    return bool(_ANSWER.fullmatch(re.sub(r"[\s_-]+", "", name).casefold()))


def unused_columns(table: Table) -> list[str]:
    ledger, sources = table.origin._ledger, table.origin.sources

    def holders(column: str) -> list[str]:
        """The file's columns behind it. One with no source came from a chat."""
        chat = sources.get("messages", [])
        return sources.get(column, chat if column in table.origin.spelt else [column])

    stale = {name for column in ledger.replaced for name in sources.get(column, ())}
    read = ledger.used - ledger.replaced - stale
    used = {name for column in read for name in holders(column)}
    return [name for name in table.names if name not in used]


def point_out_near_names(table: Table) -> None:
    """A column that was meant as one of ours, or as a check, and is read as neither."""
    wanted = table.origin._ledger.wanted
    absent = {column_key(name): name for name in wanted if not table.has(name)}
    taken = {name for names in table.origin.sources.values() for name in names}
    checking = "must_contain" in wanted
    for name in (name for name in table.names if name not in taken):
        key = column_key(name)
        likely, other = "must_contain", "must_not_contain"
        if re.search("not|never|n'?t(say|mention)|ban|forbid|prohibit|avoid", key):
            likely, other = other, likely
        remedy = f'--column "{likely}={name}", or {other}'
        if close := get_close_matches(key, absent, 1, cutoff=0.9):
            meant = absent[close[0]]
            if meant.startswith(("must_", "expected_tool")):
                problem = f'rename the column "{name}" to "{meant}".'
                raise table.origin.error(None, problem)
            log.warning('column "%s" is ignored. Is it "%s"?', name, meant)
        elif checking and SURELY_A_CHECK.search(key):
            raise table.origin.error(
                None,
                f'the column "{name}" looks like a check, and would not be run. '
                f"Give {remedy}; or merge it into one of those, or rename it.",
            )
        elif checking and LOOKS_LIKE_A_CHECK.search(key):
            log.warning(
                'column "%s" is not checked. To check it, give %s', name, remedy
            )


def settle(table: Table, *, grades_answers: bool, has_function: bool) -> None:
    """Call it once the judge is chosen, and before it is paid."""
    _require_names_read(table, has_function)
    if grades_answers:
        _require_one_answer(table)


def _require_names_read(table: Table, has_function: bool) -> None:
    ledger = table.origin._ledger
    known = [name for name in ledger.wanted if name != "conversation"]
    for name, source in ledger.named.items():
        if name in {*known, *ledger.used} or name.lower() in _HARMLESS:
            continue
        may_be_a_slice = ledger.is_saved and not LOOKS_LIKE_A_CHECK.search(
            column_key(name)
        )
        if (has_function or may_be_a_slice) and not _is_a_slip(name.lower(), known):
            continue
        near = get_close_matches(name.lower(), known, 1)
        hint = f"Did you mean {near[0]}? " if near else ""
        raise EvalError(
            f'Nothing reads "{name}", so --column "{name}={source}" would do nothing. '
            f"{hint}This command reads: {', '.join(known)}."
        )


def _is_a_slip(name: str, known: list[str]) -> bool:
    """As "answr" is, and "answer_b" is not."""
    close = get_close_matches(name, known, 1, cutoff=0.8)
    return bool(SURELY_A_CHECK.search(column_key(name))) or any(
        meant.startswith("must_") or meant not in name for meant in close
    )


def _require_one_answer(table: Table) -> None:
    """In many data sets `answer` is the key, and the model's reply is beside it."""
    ledger = table.origin._ledger
    if "answer" in {*ledger.named, *ledger.replaced, *table.paths} or ledger.is_a_run:
        return
    for rival in unused_columns(table) if table.has("answer") else ():
        if _is_another_answer(table, rival):
            sources = table.origin.sources
            [first, *_] = sources.get("answer") or sources.get("messages", ["answer"])
            raise EvalError(
                f'{table.origin.name}: both "{first}" and "{rival}" could be the '
                f'answer to grade. Say which, with --column "answer={rival}" or '
                f'--column "answer={first}". If one is the right answer, give it as '
                "--column reference=NAME too."
            )


def _is_another_answer(table: Table, name: str) -> bool:
    both = ((as_text(row.others.get(name)), row.text("answer")) for row in table.rows)
    differing = ((text, answer) for text, answer in both if text not in ("", answer))
    # LangChain's chains call the reply `result`. Elsewhere it is how a test ended.
    if column_key(name) == "result" and "query" in map(str.lower, table.names):
        return any(not _is_a_status(text, answer) for text, answer in differing)
    return may_be_the_answer(name) and any(differing)


def _is_a_status(result: str, answer: str) -> bool:
    """A bare "no" or 41 is one, unless the answer beside it is as bare."""
    if _BARE.fullmatch(result):
        return not _BARE.fullmatch(answer)
    return bool(_STATUS.fullmatch(result))
