"""JSON and JSON Lines: objects in a row, a list of them, or a table by columns."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from evals_lie.tables.columns import column_key, keys_for
from evals_lie.tables.paths import Number
from evals_lie.tables.records import MAX_NESTING, TOO_DEEP, BadRecord, Record
from evals_lie.tables.row import Origin

_USUAL_FAULTS = "Look for a comment, a spare comma, or a missing quote or bracket."
_A_RUNS_OWN = ("verdict", "reason", "raw_answer", "judge_prompt", "judge_reply")
_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff]*")


class Value(NamedTuple):
    value: Any
    start: int
    end: int


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] != value:
            raise ValueError(f'the key "{key}" is given twice')
    return found


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique,
    parse_float=Number,
    parse_int=Number,
    parse_constant=lambda _: None,
)


def values(text: str, at: int, closing: str = "") -> Iterator[Value]:
    """The JSON values from `at` up to `closing`. In an object, keys are values too."""
    while (gap := _BETWEEN_VALUES.match(text, at)) and gap.end() < len(text):
        start = gap.end()
        if text[start] == closing:
            return
        try:
            value, at = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise BadRecord(start, TOO_DEEP) from None
        except json.JSONDecodeError as error:
            # A line that lacks its end is noticed only at the start of the next.
            seen = max(start, len(text[: error.pos].rstrip()) - 1)
            problem = f"broken JSON ({error.msg}). {_USUAL_FAULTS}"
            raise BadRecord(seen, problem) from None
        except ValueError as error:
            raise BadRecord(start, f"{error}. Keep one.") from None
        yield Value(value, start, at)


def members(text: str, start: int) -> Iterator[tuple[str, Value]]:
    parts = values(text, start + 1, "}")
    return ((key.value, value) for key, value in zip(parts, parts, strict=True))


def records(
    text: str, required: Sequence[str], origin: Origin | None = None
) -> Iterator[Record]:
    for position, top in enumerate(values(text, 0)):
        alone = position == 0 and not text[top.end :].strip()
        _check_depth(top.value, top.start)
        if isinstance(top.value, list):
            yield from map(_record, values(text, top.start + 1, "]"))
        elif alone and isinstance(top.value, dict):
            yield from _unwrap(text, top, keys_for(required), origin or Origin(""))
        else:
            yield _record(top)


def _unwrap(
    text: str, top: Value, required: set[str], origin: Origin
) -> Iterable[Record]:
    """A lone object is one row, a table by columns, or a wrapper round the rows."""
    if {"format", "ids_are_row_numbers", "cases"} <= top.value.keys():
        origin._ledger.use(*_A_RUNS_OWN)
        origin._ledger.is_a_run = True
        origin._ledger.run_options = top.value.get("options") or {}
        origin._ledger.run_judge = top.value.get("judge") or {}
        return _saved_cases(text, top)
    known = [v for name, v in top.value.items() if column_key(name) in required]
    if known and _is_by_columns(top.value, origin.name.endswith(("jsonl", "ndjson"))):
        return _by_columns(top)
    lists = [
        (name, member)
        for name, member in members(text, top.start)
        if isinstance(member.value, list)
        and any(isinstance(item, dict) for item in member.value)
    ]
    if known or len(lists) != 1 or "messages" in top.value:
        return [_record(top)]
    [(rows_at, rows)] = lists
    for name in top.value:
        if name != rows_at:
            origin._ledger.leave_out("key", name, len(rows.value))
    return map(_record, values(text, rows.start + 1, "]"))


def _is_by_columns(found: dict[str, Any], is_lines: bool) -> bool:
    """Or else it is one row, each of whose cells is an object or a list."""
    columns = list(found.values())
    if all(isinstance(column, list) for column in columns):
        return not (is_lines and any(isinstance(c, dict) for c in chain(*columns)))
    if not all(isinstance(column, dict) for column in columns):
        return False
    if all(key.isdigit() for key in chain(*columns)):  # As pandas numbers its rows.
        return True
    return not is_lines and all(c.keys() == columns[0].keys() for c in columns)


def _saved_cases(text: str, top: Value) -> Iterator[Record]:
    """A saved run's cases as rows again. Their outcome is the verdict."""
    start = next(v.start for name, v in members(text, top.start) if name == "cases")
    for number, found in enumerate(values(text, start + 1, "]"), 1):
        cells: dict[str, Any] = dict(_record(found).cells)
        columns = cells.pop("columns", {})
        cells.pop("flaky", None)
        cells["verdict"] = cells.pop("outcome", None)
        # A split holds only some rows, so their numbers are not their places.
        if top.value["ids_are_row_numbers"] and cells.get("id") == str(number):
            del cells["id"]
        taken = set(map(column_key, cells))
        kept = {k: v for k, v in columns.items() if column_key(k) not in taken}
        yield Record(found.start, (cells | kept).items())


def _by_columns(top: Value) -> Iterator[Record]:
    columns = {
        name: column if isinstance(column, dict) else dict(enumerate(column))
        for name, column in top.value.items()
    }
    first = next(iter(columns.values()))
    if any(column.keys() != first.keys() for column in columns.values()):
        raise BadRecord(top.start, "the columns differ in length. Make them equal.")
    for index in first:
        yield Record(None, [(name, column[index]) for name, column in columns.items()])


def _record(found: Value) -> Record:
    if not isinstance(found.value, dict):
        raise BadRecord(found.start, 'write each row as an object: {"column": "text"}.')
    return Record(found.start, found.value.items())


def _check_depth(value: object, start: int, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise BadRecord(start, TOO_DEEP)
    if isinstance(value, (list, dict)):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, start, depth + 1)
