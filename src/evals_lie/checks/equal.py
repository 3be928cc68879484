"""The answer is a given label, or a JSON object with given fields."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypedDict

from evals_lie.case import Case, Check, Column
from evals_lie.differences import contrast, differences, is_near, shown
from evals_lie.errors import EvalError
from evals_lie.llm import LLM
from evals_lie.options import VALUES, Flag
from evals_lie.outcome import Result
from evals_lie.read.table import Table
from evals_lie.values import as_json, as_text, json_in, parsed

NAME = "must_equal"
MOST_FIELDS, _MOST_NAMED = 500, 5
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_EQUAL = Result.of(True, "it is as expected")


class Options(TypedDict, total=False):
    tolerance: Annotated[
        float | None, Flag(VALUES, "X", "How far off a number in must_equal may be.")
    ]


def _expected(cell: object) -> str | dict[str, Any] | list[Any] | None:
    if isinstance(cell, str) and cell.lstrip()[:1] in ("{", "["):
        value = parsed(cell.strip())
        if cell.lstrip()[0] == "{" and not isinstance(value, dict):
            raise ValueError('is broken JSON. Write it as {"field": "value"}.')
        cell = value if isinstance(value, dict | list) else cell
    if isinstance(cell, str | int | float):
        return as_text(cell) or None
    value = json.loads(as_json(cell))
    if value == {}:
        raise ValueError("names no field, so any object would pass. Add one.")
    return value if isinstance(value, dict | list) else as_text(value) or None


COLUMNS = (Column(NAME, _expected, ("must_equals", "should_equal")),)


def as_label(text: str) -> str:
    """The same for two texts that differ only in letter case and outer spaces."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def has_a_number(case: Case) -> bool:
    """On either side. As text, 3.10 and 007 may be a version and a code."""
    is_expected = type(case.columns.get(NAME)) in (int, float)
    return is_expected or not isinstance(case.answer, str)


def build(table: Table, options: Options, llm: LLM) -> list[Check]:
    tolerance = options.get("tolerance")
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise EvalError(f"--tolerance is {tolerance}. Give 0 or more, such as 0.01.")
    if not table.asks(NAME):
        if tolerance is not None:
            raise EvalError(f"--tolerance is for {NAME}, which no row fills. Drop it.")
        return []
    every = [case.expected[NAME] for case in table.cases if NAME in case.expected]
    fields = dict.fromkeys(n for one in every if isinstance(one, dict) for n in one)
    if len(fields) > MOST_FIELDS:
        raise EvalError(
            f"{NAME} names {len(fields):,} different fields, which is over the limit "
            f"of {MOST_FIELDS}. Put them inside one field."
        )
    made = partial(Check, reads={"answer", NAME}, column=NAME)
    checks = [
        made(
            f"{NAME}: {name}",
            "its answer has each expected field",
            partial(_has_field, name, tolerance or 0),
            only_if=partial(_is_named, name),
            needs_words=False,
        )
        for name in fields
    ]
    if not all(isinstance(one, dict) for one in every):
        whole = partial(_is_equal, tolerance)
        demand = "its answer is the expected one"
        checks.append(made(NAME, demand, whole, only_if=_names_no_field))
    if tolerance is not None:
        checks[0] = replace(checks[0], identity=f"tolerance {tolerance:g}")
    return checks


def _is_named(field: str, expected: object) -> bool:
    return isinstance(expected, dict) and field in expected


def _names_no_field(expected: object) -> bool:
    return not isinstance(expected, dict)


def _is_equal(tolerance: float | None, case: Case) -> Result:
    expected, got = case.expected[NAME], case.text
    if isinstance(expected, list):
        try:
            answer = json_in(case.json_text)
        except ValueError as why:
            return Result.of(False, str(why))
        return _result(differences(expected, answer, "answer", tolerance or 0))
    if as_label(expected) == as_label(got):
        return _EQUAL
    reason = contrast(expected, got)
    are_numerals = _NUMBER.fullmatch(expected) and _NUMBER.fullmatch(got)
    if are_numerals and is_near(expected, got, tolerance or 0):
        if tolerance is not None or has_a_number(case):
            return _EQUAL
        reason += " (to compare them as numbers, give --tolerance 0)"
    return Result.of(False, reason)


def _has_field(name: str, tolerance: float, case: Case) -> Result:
    answer = case.answer
    if not isinstance(answer, dict):
        try:
            answer = json_in(case.json_text)
        except ValueError as why:
            return Result.of(False, str(why))
    if not isinstance(answer, dict):
        return Result.of(False, f"expected a JSON object, got {shown(answer)}")
    expected = {name: case.expected[NAME][name]}
    got = {key: item for key, item in answer.items() if str(key) == name}
    return _result(differences(expected, got, tolerance=tolerance))


def _result(phrases: Iterator[str]) -> Result:
    if not (found := list(phrases)):
        return _EQUAL
    if more := found[_MOST_NAMED:]:
        found[_MOST_NAMED:] = [f"and {len(more):,} more"]
    return Result.of(False, "; ".join(found))
