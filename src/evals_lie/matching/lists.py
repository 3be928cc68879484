"""A list in one cell: a real one, JSON, or as pandas and NumPy print it."""

import ast
import json
import re

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.]*"""
_LIST_START = re.compile(
    r"""(array\()?\[\s*(["'\u201c\]]|np\.str_|[{[]\s*["']|-?\d.*\]$)"""
    r"""|[({]'[^:]*',?[)}]$"""
)
_NUMBERS_AS_WRITTEN = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)


def items_in(cell: object) -> list[object]:
    """The items of a list. Any other cell is one item."""
    try:
        items = list_in(cell)
    except ValueError:  # It only looked like a list.
        return [cell]
    return [cell] if items is None else items


def list_in(cell: object) -> list[object] | None:
    """None if the cell is no list. Raises ValueError if it is a broken one."""
    if isinstance(cell, str):
        if not _LIST_START.match(text := cell.strip()):
            return None
        cell = _parsed(text)
    elif hasattr(cell, "tolist"):  # A NumPy array, as a DataFrame holds.
        cell = cell.tolist()
    if isinstance(cell, (list, tuple)):
        return list(cell)
    return sorted(cell, key=str) if isinstance(cell, set) else None


def _parsed(text: str) -> object:
    try:
        return _NUMBERS_AS_WRITTEN.decode(text)
    except (ValueError, RecursionError):
        pass
    text = re.sub(r"^array\((.*\])(?:,\s+dtype=.*)?\)$", r"\1", text, flags=re.S)
    if not re.sub(rf"np\.str_\(|{_ITEM}|[\s,)]", "", text[1:-1]):
        # NumPy leaves out the commas, and Python would then join the items into one.
        text = re.sub(rf"(?:np\.str_\(({_ITEM})\)|({_ITEM}))\s*,?", r"\1\2,", text)
    try:
        return ast.literal_eval(text)
    except (TypeError, SyntaxError, MemoryError, RecursionError) as bad:
        raise ValueError(str(bad)) from None
