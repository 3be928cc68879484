"""Where one JSON value differs from the one that was expected."""

import json
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from evals_lie.redaction import redact
from evals_lie.text import alike_at_the_start, shorten
from evals_lie.values import as_json

_JSON_TYPES = str, int, float, bool, type(None), dict, list


def differences(
    expected: Any, got: Any, path: str = "", tolerance: float = 0
) -> Iterator[str]:
    """Each as a phrase, such as: order: expected "A7", got "A1"."""
    expected, got = _in_json(expected), _in_json(got)
    if isinstance(expected, dict) and isinstance(got, dict):
        expected, got = ({str(k): v for k, v in one.items()} for one in (expected, got))
        for name in expected | got:
            at = f"{path}.{name}" if path else name
            if name not in got:
                yield f"{at}: expected {shown(expected[name])}, and it is missing"
            elif name not in expected:
                yield f"{at}: expected no such field, got {shown(got[name])}"
            else:
                yield from differences(expected[name], got[name], at, tolerance)
    elif type(expected) is type(got) is list and len(expected) == len(got):
        for place, item in enumerate(expected):
            yield from differences(item, got[place], f"{path}[{place}]", tolerance)
    elif not _is_the_same(expected, got, tolerance):
        yield f"{path or 'the whole'}: {contrast(expected, got)}"


def _in_json(value: Any) -> Any:
    """A system may give a date, a tuple or a model."""
    return value if type(value) in _JSON_TYPES else json.loads(as_json(value))


def _is_the_same(expected: Any, got: Any, tolerance: float) -> bool:
    if {type(expected), type(got)} <= {int, float}:  # Not bool: true is not 1.
        return bool(expected == got) or is_near(str(expected), str(got), tolerance)
    if type(expected) is type(got) is str and expected != got:
        return len({unicodedata.normalize("NFC", t) for t in (expected, got)}) == 1
    return type(expected) is type(got) and expected == got


def is_near(one: str, other: str, tolerance: float) -> bool:
    """In decimals, as in floats 20 - 19.99 is more than 0.01."""
    a, b = Decimal(one), Decimal(other)
    return a.is_finite() and b.is_finite() and abs(a - b) <= Decimal(str(tolerance))


def contrast(expected: Any, got: Any) -> str:
    """Long values are shown from just before the place where they part."""
    texts = [redact(as_json(value)) for value in (expected, got)]
    if (alike := alike_at_the_start(*texts)) > 40:
        texts = [f"...{text[alike - 20 :]}" for text in texts]
    return f"expected {_short(texts[0])}, got {_short(texts[1])}"


def shown(value: Any) -> str:
    return _short(redact(as_json(value)))


def _short(text: str) -> str:
    return text if len(text) <= 80 else shorten(text, 80)
