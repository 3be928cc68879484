"""A row as a dict for a user's judge, with a new answer in every place of the old."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.tables.chats import turns_of, unpacked
from evals_lie.tables.paths import plain
from evals_lie.tables.row import Origin, Row, as_text


def columns_holding_the_answer(origin: Origin) -> list[str]:
    return [*origin.sources.get("answer", ()), *origin.sources.get("messages", ())]


def row_with(row: Row, texts: Mapping[str, str]) -> dict[str, Any]:
    """Every column, under the file's name for it and under ours, and then `texts`."""
    found: dict[str, Any] = dict.fromkeys(row.origin.columns, "") | row.others
    for column, value in row.cells.items():
        found[column] = value = plain(value)
        for name in row.origin.sources.get(column, ()):
            if name not in row.others:
                found[name] = value
    if "answer" in texts:
        old = ""
        with suppress(CaseError):
            old = row.answer()
        if old != texts["answer"]:
            for name in columns_holding_the_answer(row.origin):
                found[name] = _swapped(
                    found.get(name), old, texts["answer"], whole=True
                )
    return found | dict(texts)


def _swapped(value: Any, old: str, new: str, whole: bool = False) -> Any:
    value = unpacked(value)
    if isinstance(value, list) and (turns := turns_of(value)):
        said = [
            n
            for n, t in enumerate(turns)
            if t.role == "assistant" and as_text(t.text) == old
        ]
        if not said:  # The chat stops before the answer.
            return value
        at = said[-1]
        return [*value[:at], unpacked(value[at]) | {"content": new}, *value[at + 1 :]]
    if isinstance(value, dict):
        if turns_of(value):
            return value | {"content": new}
        return {key: _swapped(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        inside = [_swapped(item, old, new) for item in value]
        return new if whole and inside == value else inside
    return new if whole or (old and as_text(value) == old) else value
