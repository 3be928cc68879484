"""One row's cells, read as text, phrases or a label."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from evals_lie.errors import EvalError
from evals_lie.text import shorten

Choice = TypeVar("Choice")
LABELS = dict.fromkeys(["pass", "true", "yes", "1", "1.0"], True) | dict.fromkeys(
    ["fail", "false", "no", "0", "0.0"], False
)


@dataclass(frozen=True)
class Origin:
    name: str
    text: str = ""

    def error(self, start: int | None, problem: str, row: int = 0) -> EvalError:
        places = [self.name] + [f"row {row}"] * bool(row)
        if start is not None:
            breaks = len(re.findall(r"\r\n|\r|\n", self.text[:start]))
            places.insert(1, f"line {breaks + 1}")
        if len(places) == 3:
            return EvalError(f"{places[0]}, {places[1]} ({places[2]}): {problem}")
        return EvalError(f"{', '.join(places)}: {problem}")


@dataclass(frozen=True, slots=True)
class Row:
    origin: Origin
    number: int
    start: int | None
    cells: dict[str, object]  # The columns that were asked for, under our names.
    others: dict[str, object] = field(default_factory=dict)  # The rest, as spelt.

    @property
    def id(self) -> str:
        return self.text("id") or str(self.number)

    def error(self, problem: str) -> EvalError:
        return self.origin.error(self.start, problem, self.number)

    def text(self, column: str) -> str:
        return _as_text(self.cells.get(column))

    def passages(self, column: str) -> tuple[str, ...]:
        value = self.cells.get(column)
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(filter(None, map(_as_text, items)))

    def filled(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f'"{column}" is empty. Fill it in, or remove the row.')

    def phrases(self, column: str) -> list[str]:
        value = self.cells.get(column)
        if isinstance(value, str) and re.match(
            r"""\[\s*(["'\u201c\]]|\d.*\]$)""", value
        ):
            value = _as_list(value)
        items = value if isinstance(value, list | tuple) else [value]
        if any(isinstance(item, Exception | list | dict) for item in items):
            raise self.error(
                f'"{column}" is not a list of phrases. Write it as ["one", "two"].'
            )
        return [text for text in map(_as_text, items) if text]

    def choice(
        self, column: str, options: Mapping[str, Choice], hint: str
    ) -> Choice | None:
        """None for an empty cell."""
        text = self.text(column)
        if text and text.lower() not in options:
            raise self.error(f'"{column}" is "{shorten(text, 40)}". Use {hint}.')
        return options.get(text.lower())

    def label(self, column: str) -> bool | None:
        return self.choice(column, LABELS, "pass/fail, true/false, yes/no or 1/0")


def _as_list(text: str) -> object:
    try:
        return json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        try:
            return ast.literal_eval(text)  # How pandas writes a list into a CSV.
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError) as bad:
            return bad


def _as_text(value: object) -> str:
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").strip()
        # JSON can hold half a surrogate pair, which no output could encode.
        return text if text.isascii() else text.encode(errors="replace").decode()
    if value is None or value != value:  # NaN is how pandas says "empty".
        return ""
    if isinstance(value, list | tuple):
        return "\n\n".join(map(_as_text, value)).strip()
    if isinstance(value, dict | bool):
        return _as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)
