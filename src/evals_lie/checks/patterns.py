"""Regular expressions that an answer must match, and ones that it must not."""

import re
from collections.abc import Iterable
from contextlib import suppress

from evals_lie.case import Case, Check, Column
from evals_lie.llm import LLM
from evals_lie.matching.patterns import Pattern, pattern_of
from evals_lie.matching.phrases import readings_of
from evals_lie.outcome import Outcome, Result, all_of
from evals_lie.read.table import Table
from evals_lie.reasoning import readings
from evals_lie.text import shorten
from evals_lie.values import as_text, parsed

Readings = list[list[Pattern]]  # The patterns that a cell holds, on each reading of it.

_A_LIST = re.compile(r"""(?s)\[\s*(["'].*["'][\s,]*)?\]""")
_IN_SLASHES = re.compile(r"/(.+)/([gimsu]*)")
_TWO_READINGS = (
    "on one reading only. Write the cell as a JSON list, with no slashes around a "
    "pattern, and give the answer without its draft"
)


def _patterns(cell: object) -> Readings | None:
    if isinstance(cell, str) and _A_LIST.fullmatch(cell.strip()):
        listed = parsed(cell.strip())  # If it is no list, it is a class of characters.
        cell = listed if isinstance(listed, list) else cell
    if isinstance(cell, list | tuple):
        if not all(isinstance(one, str) and one for one in cell):
            raise ValueError('is not a list of patterns. Write it as ["one", "two"].')
        return [list(map(pattern_of, cell))] if cell else None
    if isinstance(cell, dict):
        raise ValueError("is an object, and not a pattern. Put it in quotes.")
    if not (text := as_text(cell)):
        return None
    meant = [[cell.strip("\r\n") if isinstance(cell, str) else text]]
    if "\n" in text:
        meant.append([line.strip() for line in text.splitlines() if line.strip()])
    if written := _IN_SLASHES.fullmatch(text):  # As in JavaScript.
        flags = "".join(flag for flag in written[2] if flag in "ims")
        meant.append([f"(?{flags}){written[1]}" if flags else written[1]])
    found = [list(map(pattern_of, meant[0]))]
    for others in meant[1:]:
        with suppress(ValueError):  # Then that is not what it means.
            found.append(list(map(pattern_of, others)))
    return found


COLUMNS = (
    Column("must_match", _patterns, ("should_match",)),
    Column("must_not_match", _patterns, ("should_not_match",)),
)


def _matches_each(case: Case) -> Result:
    said = case.raw_answer or case.text
    return _agreed(
        [
            all_of([_search(pattern, [text], is_a_ban=False) for pattern in patterns])
            for patterns in case.expected["must_match"]
            for text in readings(said)
        ]
    )


def _matches_none(case: Case) -> Result:
    return all_of([_kept_out_of(said, case) for said in case.said])


def _kept_out_of(said: str, case: Case) -> Result:
    """JSON is read as it is typed, and with its escapes undone."""
    return _agreed(
        [
            all_of([_search(one, {text, *readings_of(text)}, True) for one in patterns])
            for patterns in case.expected["must_not_match"]
            for text in readings(said)
        ]
    )


def _search(pattern: Pattern, texts: Iterable[str], is_a_ban: bool) -> Result:
    for text in texts:
        if (found := pattern.find(text.strip())) is not None:
            return Result.of(not is_a_ban, f'"{shorten(found, 60)}" matches {pattern}')
    return Result.of(is_a_ban, f"nothing matches {pattern}")


def _agreed(results: list[Result]) -> Result:
    if len({result.outcome for result in results}) == 1:
        return results[0]
    return Result(Outcome.ERROR, f"{all_of(results).reason}, {_TWO_READINGS}")


_CHECKS = (
    Check(
        "must_match",
        "its answer matches each required pattern",
        _matches_each,
        reads={"answer", "must_match"},
        column="must_match",
    ),
    Check(
        "must_not_match",
        "it says nothing that matches a banned pattern",
        _matches_none,
        reads={"answer", "must_not_match"},
        column="must_not_match",
        is_a_ban=True,
    ),
)


def build(table: Table, options: object, llm: LLM) -> list[Check]:
    return [check for check in _CHECKS if table.asks(check.name)]
