"""Words of JSON Schema on which jsonschema's own code could hang, or be wrong."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from jsonschema import ValidationError

from evals_lie.matching.patterns import pattern_of

Errors = Iterator[ValidationError]


def mended(draft: Any) -> dict[str, Callable[..., Errors]]:
    def additional_properties(
        validator: Any, rule: Any, value: Any, schema: Any
    ) -> Errors:
        patterns = schema.get("patternProperties", {})
        named = {name: True for text in patterns for name in _names_like(text, value)}
        known = {"properties": schema.get("properties", {}) | named}
        yield from draft.VALIDATORS["additionalProperties"](
            validator, rule, value, known
        )

    return {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": additional_properties,
        "multipleOf": _multiple_of,
    }


def _pattern(validator: Any, text: str, value: Any, schema: Any) -> Errors:
    if isinstance(value, str) and pattern_of(text).find(value) is None:
        yield ValidationError(f"{value!r} does not match {text}")


def _pattern_properties(validator: Any, rules: Any, value: Any, schema: Any) -> Errors:
    for text, rule in rules.items():
        for name in _names_like(text, value):
            yield from validator.descend(value[name], rule, path=name, schema_path=text)


def _names_like(text: str, value: Any) -> list[str]:
    names = value if isinstance(value, dict) else ()
    return [name for name in names if pattern_of(text).find(name) is not None]


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Errors:
    """In floats, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(
        str(step)
    ):
        yield ValidationError(f"{value!r} is not a multiple of {step}")
