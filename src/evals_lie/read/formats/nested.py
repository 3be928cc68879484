"""JSON, JSON Lines and YAML: find the rows in a file's documents."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from evals_lie.errors import Doubt, EvalError
from evals_lie.read.formats import other_tools, saved_runs
from evals_lie.read.formats.cells import (
    TOO_DEEP,
    add_rows,
    as_float,
    as_int,
    at_line,
    distinct,
    is_too_deep,
)
from evals_lie.read.formats.headers import ours_among
from evals_lie.read.formats.paths import quoted, rows_in
from evals_lie.read.formats.sheet import Sheet, Wanted
from evals_lie.remedies import in_quotes

Document = tuple[int, Any]  # The line where it starts, and its value.
_USUAL_FAULTS = "Look for a comment, a spare comma, or a missing quote or bracket."
_NOT_A_ROW = 'write each row as an object: {"column": "text"}.'
_NEXT_DOCUMENT = re.compile(r"[^\s,\ufeff]")


def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] != value:
                raise ValueError(f'the key "{key}" is given twice. Keep one.')
    return found


_DECODER = json.JSONDecoder(
    object_pairs_hook=unique,
    parse_float=as_float,
    parse_int=as_int,
    parse_constant=lambda _: None,
)


def documents(sheet: Sheet, text: str) -> Iterator[Document]:
    """The JSON values in a text, whether each has one line or many."""
    line, start, end = 1, 0, 0
    line_break = "\n" if "\n" in text else "\r"
    while found := _NEXT_DOCUMENT.search(text, end):
        line += text.count(line_break, start, found.start())
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except RecursionError:
            raise at_line(sheet, line, TOO_DEEP) from None
        except json.JSONDecodeError as error:
            # A line that lacks its end is noticed only at the start of the next.
            line += text[start : error.pos].rstrip().count(line_break)
            problem = f"broken JSON ({error.msg}). {_USUAL_FAULTS}"
            raise at_line(sheet, line, problem) from None
        except ValueError as error:
            raise at_line(sheet, line, str(error)) from None
        yield line, value


def read(sheet: Sheet, text: str, found: Iterable[Document], wanted: Wanted) -> None:
    found = _within_the_limit(sheet, found)
    rows: Iterable[dict[str, Any]] | None = None
    if tools := other_tools.named_in(text):
        found = list(found)
        values = [value for _, value in found]
        rows = other_tools.rows_of(sheet, tools, values, wanted)
    if wanted.rows_at:
        sheet.used.add("--rows-at")
    if rows is None:
        rows = _rows(sheet, iter(found), wanted)
    add_rows(sheet, (row.items() for row in rows))
    if len(sheet.lines) < len(sheet.records):
        sheet.lines, sheet.takes_lines = (), False


def _within_the_limit(sheet: Sheet, found: Iterable[Document]) -> Iterator[Document]:
    for line, value in found:
        if not isinstance(value, (dict, list)):
            raise at_line(sheet, line, _NOT_A_ROW)
        if is_too_deep(value):
            raise at_line(sheet, line, TOO_DEEP)
        yield line, value


def _rows(
    sheet: Sheet, found: Iterator[Document], wanted: Wanted
) -> Iterator[dict[str, Any]]:
    head = list(islice(found, 2))
    sheet.lines = lines = list[int]()
    for line, value in chain(head, found):
        if wanted.rows_at:
            value = rows_in(value, wanted.rows_at)
        elif len(head) == 1 and isinstance(value, dict):
            value = _unwrap(sheet, value, wanted)
        if isinstance(value, dict):
            if len(lines) == len(sheet.records):
                lines.append(line)
            yield value
            continue
        sheet.lines, sheet.takes_lines = (), False
        for row in value:
            if not isinstance(row, dict):
                raise sheet.error(len(sheet.records) + 1, _NOT_A_ROW)
            yield row


def _unwrap(sheet: Sheet, top: dict[str, Any], wanted: Wanted) -> Any:
    """A lone object is a run, a table in one of pandas' shapes, a wrapper, or a row."""
    if saved_runs.is_a_run(top):
        return saved_runs.rows_of(sheet, top, wanted)
    if _is_split(top):
        return _from_split(sheet, top["columns"], top["data"])
    ours = {name: wanted.ours(name) for name in top if wanted.ours(name)}
    lists = {
        name: rows
        for name, rows in top.items()
        if isinstance(rows, list)
        and any(isinstance(row, dict) for row in rows)
        and name not in ours
    }
    is_a_case = bool({*ours.values()} & {*wanted.required, "question", "answer"})
    holding = [name for name, rows in lists.items() if _holds_cases(rows, wanted)]
    is_lines = sheet.name.lower().endswith(("jsonl", "ndjson"))
    if ours and (is_a_case or not holding) and _is_by_columns(top, is_lines):
        return _by_columns(sheet, top)
    if is_a_case or "messages" in top:
        return top
    if not holding and (len(lists) != 1 or {*ours.values()} - {"id"}):
        return top
    chosen, *rivals = holding or lists
    for name in top:
        if name != chosen:
            sheet.left_out["key", name] = len(lists[chosen])
    remedy = "Choose the rows with --rows-at and one of: " + ", ".join(
        in_quotes(quoted(name)) for name in (chosen, *rivals)
    )
    if rivals:
        sheet.doubts.append(Doubt(f"{sheet.name} has several lists of rows.", remedy))
    if checks := [name for name in ours if str(ours[name]).startswith("must_")]:
        problem = f'{sheet.name}: "{checks[0]}" is beside the rows, so it is not run.'
        sheet.doubts.append(Doubt(problem, f"Put it in each row. Or else: {remedy}"))
    return lists[chosen]


def _holds_cases(rows: list[Any], wanted: Wanted) -> bool:
    keys = {key for row in rows if isinstance(row, dict) for key in row}
    return bool(ours_among(keys, wanted) - {"id"})


def _is_split(top: dict[str, Any]) -> bool:
    """As pandas and MLflow save a table: its headings, and then a list for each row."""
    names, rows = top.get("columns"), top.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)):
        return False
    return all(isinstance(row, list) for row in rows)


def _from_split(
    sheet: Sheet, headings: list[Any], rows: list[list[Any]]
) -> Iterator[dict[str, Any]]:
    names = distinct(map(str, headings))
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            problem = f"it has {len(row)} cells for {len(names)} columns."
            raise sheet.error(number, f"{problem} Write null for an empty one.")
        yield dict(zip(names, row, strict=True))


def _is_by_columns(top: dict[str, Any], is_lines: bool) -> bool:
    """Or else it is one row, each of whose cells is an object or a list."""
    columns = list(top.values())
    if all(isinstance(column, list) for column in columns):
        return not (is_lines and any(isinstance(c, dict) for c in chain(*columns)))
    if not all(isinstance(column, dict) for column in columns):
        return False
    if all(key.isdigit() for key in chain(*columns)):  # As pandas numbers its rows.
        return True
    return not is_lines and all(c.keys() == columns[0].keys() for c in columns)


def _by_columns(sheet: Sheet, top: dict[str, Any]) -> Iterator[dict[str, Any]]:
    columns = {
        name: column if isinstance(column, dict) else dict(enumerate(column))
        for name, column in top.items()
    }
    first = next(iter(columns.values()))
    if any(column.keys() != first.keys() for column in columns.values()):
        raise EvalError(f"{sheet.name}: the columns differ in length. Make them equal.")
    return ({name: columns[name][index] for name in columns} for index in first)
