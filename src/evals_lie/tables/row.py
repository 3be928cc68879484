"""One row's cells, read as text, phrases or a label."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

from evals_lie.errors import EvalError
from evals_lie.remedies import in_quotes, literal
from evals_lie.tables._chat import Trace
from evals_lie.tables._ledger import Ledger
from evals_lie.tables._lists import typed_list
from evals_lie.tables._pass_marks import passes, score_in
from evals_lie.tables.chats import final_text
from evals_lie.tables.paths import quoted
from evals_lie.text import shorten

Choice = TypeVar("Choice")
LABELS = dict.fromkeys(
    ["pass", "true", "yes", "1", "1.0", "passed", "correct"], True
) | dict.fromkeys(["fail", "false", "no", "0", "0.0", "failed", "incorrect"], False)
_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.]*"""
_LIST_START = re.compile(
    r"""(array\()?\[\s*(["'\u201c\]]|np\.str_|\{["']|\d.*\]$)|[({]'[^:]*'[,]?[)}]$"""
)
_NO_PHRASE = Exception, list, dict
_NUMBERS_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str)


@dataclass(frozen=True)
class Origin:
    name: str
    text: str = ""
    spelt: dict[str, str] = field(default_factory=dict)  # Our names, and the file's.
    sources: dict[str, list[str]] = field(default_factory=dict)  # All that hold each.
    columns: list[str] = field(default_factory=list)  # Every name, theirs and ours.
    pass_marks: dict[str, float] = field(default_factory=dict)  # By column.
    _ledger: Ledger = field(default_factory=Ledger, repr=False, compare=False)

    def error(self, start: int | None, problem: str, row: int = 0) -> EvalError:
        place = f", row {row}" if row else ""
        if start is not None:
            line = len(re.findall(r"\r\n|\r|\n", self.text[:start])) + 1
            place = f", line {line} (row {row})" if row else f", line {line}"
        return EvalError(f"{self.name}{place}: {problem}")


@dataclass(frozen=True, slots=True)
class Row:
    origin: Origin
    number: int
    start: int | None
    cells: dict[str, object]  # The columns that were asked for, under our names.
    others: dict[str, object] = field(default_factory=dict)  # The rest, as spelt.
    _trace: Trace | None = field(default=None, compare=False, repr=False)

    @property
    def id(self) -> str:
        return self.text("id") or str(self.number)

    def error(self, problem: str) -> EvalError:
        return self.origin.error(self.start, problem, self.number)

    def text(self, column: str) -> str:
        return as_text(self.cells.get(column))

    def answer(self, column: str = "answer") -> str:
        """Raises CaseError if the cell holds neither text nor a message."""
        value = self.cells.get(column)
        is_scalar = value is None or isinstance(value, int | float | date)
        return as_text(value if is_scalar else final_text(value))

    def passages(self, column: str) -> tuple[str, ...]:
        if column not in self.cells:
            return ()
        items = self._items(column)
        if any(isinstance(item, Exception) for item in items):  # It only looked a list.
            items = [self.cells[column]]
        return tuple(filter(None, map(passage_text, items)))

    def is_empty_list(self, column: str) -> bool:
        """Which says "there were none", where an empty cell says nothing."""
        return column in self.cells and not self.passages(column)

    def _items(self, column: str) -> list[object]:
        value = self.cells.get(column)
        if isinstance(value, str) and _LIST_START.match(value):
            value = _as_list(value)
        return list(value) if isinstance(value, list | tuple) else [value]

    def filled(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f'"{column}" is empty. Fill it in, or remove the row.')

    def phrases(self, column: str) -> list[str]:
        if (cell := self.cells.get(column)) is None:
            return []
        items = self._items(column)
        if column.startswith("must_") and isinstance(cell, str) and items == [cell]:
            items = list(typed_list(cell, banned=column != "must_contain"))
        for item in items:
            if isinstance(item, _NO_PHRASE):
                remedy = 'Write it as ["one", "two"].'
                raise self.error(f'"{column}" is not a list of phrases. {remedy}')
        return [text for text in map(as_text, items) if text]

    def choice(
        self, column: str, options: Mapping[str, Choice], hint: str
    ) -> Choice | None:
        """None for an empty cell."""
        text = self.text(column)
        if text and text.lower() not in options:
            raise self.error(f'"{column}" is "{shorten(text, 40)}". Use {hint}.')
        return options.get(text.lower())

    def label(self, column: str) -> bool | None:
        text, hint = self.text(column), "pass/fail, true/false, yes/no or 1/0"
        if (score := score_in(text)) is not None:
            flag = "--label-pass-at" if column == "label" else "--pass-at"
            if (mark := self.origin.pass_marks.get(column)) is not None:
                self.origin._ledger.use(flag, "--lower-is-better")
                return passes(score, mark)
            hint += f", or give the lowest score that passes with {flag} X"
        elif text and text.lower() not in LABELS:
            raise self.error(
                f'"{column}" is "{shorten(text, 40)}". Use {hint}. Or say which words '
                "pass, and any other then fails. List them all, as in:\n  "
                + self._passing(column, text if len(text) < 40 else "WORD")
            )
        return self.choice(column, LABELS, hint)

    def _passing(self, column: str, word: str) -> str:
        """A flag by which `word` passes, any other fails, and blanks stay blank."""
        name = quoted(self.origin.spelt.get(column, column))
        test = f"{name} && contains([{literal(word)}, 'pass'], {name})"
        return "--column " + in_quotes(f"{column}={test}")


def _as_list(text: str) -> object:
    try:
        return _NUMBERS_AS_WRITTEN.decode(text)
    except (ValueError, RecursionError):
        pass
    # As pandas writes a list into a CSV. NumPy leaves out the commas, and Python
    # would then join the items into one.
    text = re.sub(r"^array\((.*\]), dtype=.*\)$", r"\1", text, flags=re.S)
    if _is_flat(text):
        text = re.sub(rf"(?:np\.str_\(({_ITEM})\)|({_ITEM}))\s*,?", r"\1\2,", text)
    try:
        found = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError) as bad:
        return bad
    return sorted(found, key=str) if isinstance(found, set) else found


def _is_flat(text: str) -> bool:
    return not re.sub(rf"np\.str_\(|{_ITEM}|[\s,)]", "", text[1:-1])


def passage_text(passage: object) -> str:
    """A retrieved passage is text, or a record with its text under a usual name."""
    is_a_mapping = isinstance(passage, Mapping)
    fields: Any = passage if is_a_mapping else getattr(passage, "__dict__", {})
    for name in ("page_content", "text", "content"):
        if isinstance(text := fields.get(name), str):
            return as_text(text)
    return as_text(passage)


def as_text(value: object) -> str:
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").strip()
        # JSON can hold half a surrogate pair, which no output could encode.
        return str(text) if text.isascii() else text.encode(errors="replace").decode()
    if value is None or value != value:  # NaN is how pandas says "empty".
        return ""
    if isinstance(value, list | tuple):
        return "\n\n".join(map(as_text, value)).strip()
    if isinstance(value, dict | bool):
        return as_text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)
