"""Where one JSON value differs from the one that was expected."""

from decimal import Decimal
from typing import Any

from evals_lie.text import shorten
from evals_lie.values import as_json


def differences(given: Any, expected: Any, path: str = "") -> list[str]:
    """Each as a phrase, such as: order is "A1", not "A7"."""
    if isinstance(given, list | tuple) and isinstance(expected, list | tuple):
        given, expected = dict(enumerate(given)), dict(enumerate(expected))
    elif not (isinstance(given, dict) and isinstance(expected, dict)):
        if _comparable(given) == _comparable(expected):
            return []
        return [f"{path or 'the whole'} is {_shown(given)}, not {_shown(expected)}"]
    found = []
    for key in expected | given:
        at = f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
        if key in given and key in expected:
            found += differences(given[key], expected[key], at)
        else:
            found.append(f"{at} is {'not expected' if key in given else 'missing'}")
    return found


def _comparable(value: Any) -> Any:
    """As in JSON, 1 is 1.0, and is neither "1" nor true."""
    if isinstance(value, bool):
        return (value,)
    return Decimal(str(value)) if isinstance(value, int | float) else value


def _shown(value: Any) -> str:
    return shorten(as_json(value), 60)
