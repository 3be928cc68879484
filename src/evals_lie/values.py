"""A cell or an answer may be any JSON value. These give its text."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from pathlib import PurePath
from typing import Any

_NAMES_A_DOCUMENT = (
    "source", "document", "filename", "file_name", "path", "file_path", "url",
    "doc_id", "document_id", "id",
)  # fmt: skip


def as_text(value: object) -> str:
    """The items of a list are paragraphs, and an object is JSON."""
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").strip()
        # JSON can hold half a surrogate pair, which no output could encode.
        return text if text.isascii() else text.encode(errors="replace").decode()
    if value is None or value != value:  # NaN is how pandas says "empty".
        return ""
    if isinstance(value, list | tuple):
        return "\n\n".join(map(as_text, value)).strip()
    if isinstance(value, dict | bool):
        return as_text(as_json(value))
    return str(value)


def plain(value: Any) -> Any:
    """A model, a dataclass, an Enum or NumPy's as JSON would hold it. Others stay."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, Decimal):
        return float(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value


def _encodable(value: object) -> object:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    simple = plain(value)
    return str(value) if simple is value else simple


as_json = json.JSONEncoder(ensure_ascii=False, default=_encodable, skipkeys=True).encode


def _no_constant(name: str) -> None:
    raise ValueError(f"it has no {name}")


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name in (name for name, value in pairs if fields[name] != value):
            raise ValueError(f'"{name}" has two values')
    return fields


_STRICT = json.JSONDecoder(parse_constant=_no_constant, object_pairs_hook=_each_once)


@lru_cache(maxsize=16)  # Each check of a row asks for it.
def json_in(answer: str) -> Any:
    """As a program would read it. Raises ValueError, with the reason for a failure."""
    try:
        return _STRICT.decode(answer)
    except (ValueError, RecursionError) as error:
        why = "it is in a code fence" if answer.startswith("```") else error
        raise ValueError(f"the answer is not JSON ({why})") from None


def parsed(text: str) -> Any:
    """JSON, or Python as pandas writes it into a cell. Other text stays as it is."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return read(text)
    return text


def passage_text(passage: object) -> str:
    """A retrieved passage is text, or a record with its text under a usual name."""
    for name in ("page_content", "text", "content"):
        if isinstance(text := _field(passage, name), str):
            return as_text(text)
    return as_text(passage)


def passage_names(passage: object) -> tuple[str, ...]:
    """What a retrieved record says of its document, as LangChain's does."""
    if isinstance(passage, str):
        return ()
    records = passage, _field(passage, "metadata"), _field(passage, "meta")
    names = (_field(record, key) for record in records for key in _NAMES_A_DOCUMENT)
    return tuple(
        as_text(name) for name in names if isinstance(name, str | int | PurePath)
    )


def _field(record: object, name: str) -> object:
    return (
        record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)
    )


def same_id(name: str) -> str:
    """One empty cell makes pandas save a whole column of ids as 1.0, 2.0 and so on."""
    whole = name.removesuffix(".0")
    return whole if whole.isdigit() else name
