"""Decide which of a file's columns is which of ours, and move each cell there."""

import difflib
import logging
import re
from collections.abc import Mapping, Sequence

from evals_lie.errors import CaseError, EvalError
from evals_lie.tables import chats
from evals_lie.tables.columns import (
    LOOKS_LIKE_A_CHECK,
    SECOND_CHOICES,
    SURELY_A_CHECK,
    column_key,
)
from evals_lie.tables.paths import follow, plain
from evals_lie.tables.row import Row
from evals_lie.tables.table import Table

log = logging.getLogger("evals_lie")


def name_columns(table: Table, wanted: Sequence[str], given: Mapping[str, str]) -> None:
    """Each row comes with every cell in `others`, and leaves with ours in `cells`."""
    ours = {column_key(name): name for name in wanted}
    given = {ours.get(column_key(name), name): source for name, source in given.items()}
    paths = {c: source for c, source in given.items() if not _spelling(table, source)}
    usual = {
        c: path for c, path in table.paths.items() if c in wanted and c not in given
    }
    paths |= usual
    sources = {c: [n] for c, s in given.items() if (n := _spelling(table, s))}
    for column in wanted:
        if column not in given | usual and (names := _names_for(table, column, given)):
            sources[column] = names
    table.origin.spelt.update({column: names[0] for column, names in sources.items()})

    table.origin.sources.update(sources)
    for column, path in paths.items():
        table.origin.sources[column] = [
            n for n in table.names if n in re.findall(r"\w+", path)
        ]

    used = {name for names in sources.values() for name in names}
    is_json = table.header is None
    for row in table.rows:
        for column, path in paths.items():
            _put(row, column, follow(path, plain(row.others)), [path])
        for column, names in sources.items():
            for name in names:
                _put(row, column, row.others.get(name), names)
        rest = {
            name: plain(value) if is_json else value
            for name, value in row.others.items()
            if name not in used
        }
        row.others.clear()
        row.others.update(rest)

    for column, path in paths.items():
        if any(column in row.cells for row in table.rows):
            table.origin.spelt[column] = column
        elif column not in usual:
            raise EvalError(
                f'{table.origin.name} has nothing at "{path}". {table.offer(column)}'
            )
    if "answer" in wanted or "question" in wanted:
        _read_chats(table)
    table.origin.columns.extend({**table.names, **table.origin.spelt})
    if not table.paths:
        _point_out_unused(table, wanted, used)


def _spelling(table: Table, source: str) -> str | None:
    alike = (n for n in table.names if n.strip().lower() == source.strip().lower())
    return source if source in table.names else next(alike, None)


def _names_for(table: Table, column: str, given: Mapping[str, str]) -> list[str]:
    free = [name for name in table.names if name not in given.values()]
    for choice in (column, *SECOND_CHOICES.get(column, ())):
        if names := [name for name in free if column_key(name) == column_key(choice)]:
            if choice != column:
                log.info('the column "%s" is read as %s', names[0], column)
            return names
    return []


def _put(row: Row, column: str, value: object, names: list[str]) -> None:
    if value is None or (isinstance(value, str) and not value):
        return
    if row.cells.setdefault(column, value) is value or row.cells[column] == value:
        return
    if column != "context":
        raise row.error(
            f'two columns mean "{column}" ({", ".join(names)}), and they differ. '
            f"Choose one with --column {column}=NAME."
        )
    row.cells[column] = [row.cells[column], value]


def _read_chats(table: Table) -> None:
    """A chat gives the question, the answer and the conversation that a row lacks."""
    spelt = table.origin.spelt
    absent = {"question", "answer"} - spelt.keys()
    name = next((n for n in table.names if column_key(n) == "messages"), "")
    if name:
        table.origin.sources.setdefault("messages", [name])
    for row in table.rows:
        chat = row.cells.get("messages") or row.others.get(name)
        try:
            asked = chats.turns_of(row.cells.get("question"))
            turns = chats.turns_of(chat) or asked
        except CaseError:
            continue  # The row is left with no answer, and so does not pass.
        if not turns:
            continue
        if turns is asked:  # A prompt: all of it comes before the answer.
            turns = [*asked, chats.Turn("assistant", "", [])]
        before, question, answer = chats.split_chat(turns)
        found: dict[str, object] = {}
        if "question" in absent or asked:
            found["question"] = question
        if "answer" in absent and chat:
            found["answer"] = answer or chat
        if len(before) > 1:
            found["conversation"] = chats.transcript(before)
        row.cells.update(found)
        for column in found:
            spelt.setdefault(column, column)


def _point_out_unused(table: Table, wanted: Sequence[str], used: set[str]) -> None:
    """A misspelt or unknown column would go unused, and a gate might pass."""
    absent = {column_key(name): name for name in wanted if not table.has(name)}
    checking = "must_contain" in wanted
    for name in (name for name in table.names if name not in used):
        key = column_key(name)
        if close := difflib.get_close_matches(key, absent, 1, cutoff=0.9):
            meant = absent[close[0]]
            if meant.startswith("must_"):
                problem = f'rename the column "{name}" to "{meant}".'
                raise table.origin.error(None, problem)
            log.warning('column "%s" is ignored. Is it "%s"?', name, meant)
        elif checking and LOOKS_LIKE_A_CHECK.search(key):
            remedy = f'--column "must_contain={name}", or must_not_contain'
            if not SURELY_A_CHECK.search(key):
                log.warning(
                    'column "%s" is not checked. To check it, give %s', name, remedy
                )
            else:
                raise table.origin.error(
                    None,
                    f'the column "{name}" looks like a check, and would not be run. '
                    f"Give {remedy}; or merge it into one of those, or rename it.",
                )
