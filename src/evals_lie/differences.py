"""Where one JSON value differs from the one that was expected."""

from decimal import Decimal
from typing import Any

from evals_lie.redaction import redact
from evals_lie.text import alike_at_the_start, shorten
from evals_lie.values import as_json


def differences(given: Any, expected: Any, path: str = "") -> list[str]:
    """Each as a phrase, such as: order is "A1", not "A7"."""
    if isinstance(given, list | tuple) and isinstance(expected, list | tuple):
        given, expected = dict(enumerate(given)), dict(enumerate(expected))
    elif not (isinstance(given, dict) and isinstance(expected, dict)):
        if _comparable(given) == _comparable(expected):
            return []
        return [f"{path or 'the whole'} is " + ", not ".join(_apart(given, expected))]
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


def _apart(*values: Any) -> list[str]:
    """Long values are shown from just before the place where they part."""
    texts = [redact(as_json(value)) for value in values]
    if (alike := alike_at_the_start(*texts)) > 40:
        texts = [f"...{text[alike - 20 :]}" for text in texts]
    return [shorten(text, 60) for text in texts]
