"""Faults to plant in an answer that is a JSON object."""

import json
import random
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from evals_lie.case import Case
from evals_lie.values import as_json, json_in

Fields = dict[str, Any]
_EMPTY: tuple[object, ...] = None, "", [], {}


def fields_of(case: Case) -> Fields:
    if case.is_beside_context:  # Its faults are those of its words.
        return {}
    with suppress(ValueError):
        if isinstance(value := json_in(case.json_text), dict):
            return value
    return {}


def wrong_field(fields: Fields, others: list[Fields], dice: random.Random) -> str:
    """Any field may be chosen, so one that nothing checks shows as a miss."""
    name = dice.choice(list(fields))
    seen = [other[name] for other in others if other.get(name) not in _EMPTY]
    return as_json(fields | {name: _wrong(fields[name], seen, dice)})


def _wrong(value: Any, seen: list[Any], dice: random.Random) -> Any:
    """Of the same type where it can be, so that a schema alone does not catch it."""
    match value:
        case bool():
            return not value
        case int() | float():
            return value + max(3, int(min(abs(value), 1e15)) // 2)
        case {} if value:
            name = dice.choice(list(value))
            inside = [
                one[name] for one in seen if isinstance(one, dict) and name in one
            ]
            return value | {name: _wrong(value[name], inside, dice)}
        case [first, *rest]:
            inside = [item for one in seen if isinstance(one, list) for item in one]
            unlike = [item for item in inside if item not in value]
            return [_wrong(first, unlike, dice), *rest]
    ours = as_json(value).casefold()
    unlike = [one for one in seen if as_json(one).casefold() != ours]
    return unlike[0] if unlike else "something else"


def missing_field(fields: Fields, _: list[Fields], dice: random.Random) -> str | None:
    """An empty field may rightly be left out."""
    if not (filled := [name for name in fields if fields[name] not in _EMPTY]):
        return None
    gone = dice.choice(filled)
    return as_json({name: value for name, value in fields.items() if name != gone})


def broken_json(fields: Fields, _: list[Fields], dice: random.Random) -> str:
    """As if the reply was cut off. Every value is still there to be read."""
    return as_json(fields)[:-1]


PLANTS: dict[str, Callable[[Fields, list[Fields], random.Random], str | None]] = {
    "wrong field": wrong_field,
    "missing field": missing_field,
    "broken JSON": broken_json,
}


def with_answer(case: Case, words: str, keeps_its_type: bool) -> Case | None:
    """In the type that the system gives, where that can hold these words.

    Where a model cannot, they stay text, or with `keeps_its_type` there is no case.
    """
    new = case.with_text(words)
    if isinstance(case.answer, str):
        return new
    if isinstance(case.answer, dict | list | int | float):
        with suppress(ValueError):
            new.answer = json.loads(words)
        return new
    from pydantic import PydanticUserError, TypeAdapter

    try:
        new.answer = TypeAdapter(type(case.answer)).validate_json(words)
    except (ValueError, PydanticUserError):
        return None if keeps_its_type else new
    return None if new.answer == case.answer else new
