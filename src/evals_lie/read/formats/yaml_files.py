"""YAML, read into JSON's values, and with its aliases held to the limits."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from evals_lie.errors import EvalError
from evals_lie.read.formats import cells
from evals_lie.read.formats.nested import Document, unique
from evals_lie.read.formats.sheet import Sheet

_BYTES_FOR_A_VALUE = 100
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):  # type: ignore[misc]
    """YAML would turn the phrases no, 012 and 12:30 into False, 10 and 750."""

    def as_typed(self, node: yaml.ScalarNode) -> Any:
        text = self.construct_scalar(node)
        if re.fullmatch(r"-?(0|[1-9][0-9]*)", text):
            return cells.as_int(text)
        if re.fullmatch(r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?", text):
            return cells.as_float(text)
        return {"true": True, "false": False, ".nan": None}.get(text.lower(), text)

    def as_object(self, node: yaml.MappingNode) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise ValueError("a tag does not fit its value. Remove it.")
        own = [pair for pair in node.value if pair[0].tag != "tag:yaml.org,2002:merge"]
        merged = self.construct_mapping(node, deep=True)
        unique([(key.value, self.construct_object(value)) for key, value in own])
        return {str(key): value for key, value in merged.items()}


for _tag in ("bool", "int", "float", "timestamp", "binary", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.as_typed)
for _tag in ("map", "set"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.as_object)


def documents(sheet: Sheet, text: str) -> Iterator[Document]:
    try:
        starts = _measure(sheet, text)
        for line, value in zip(starts, yaml.load_all(text, _Loader), strict=True):
            if value is not None:
                yield line, value
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Check the indentation, and quote any text that holds a colon."
        problem = f"broken YAML ({error.problem}). {remedy}"
        if "nesting depth" in problem:  # The parser reads ahead of our count.
            problem = cells.TOO_DEEP
        raise cells.at_line(sheet, line, problem) from None
    except yaml.YAMLError:
        problem = "YAML cannot hold a control character. Remove it."
        raise EvalError(f"{sheet.name}: {problem}") from None
    except RecursionError:
        raise EvalError(f"{sheet.name}: {cells.TOO_DEEP}") from None
    except ValueError as error:
        raise EvalError(f"{sheet.name}: {error}") from None


def _measure(sheet: Sheet, text: str) -> list[int]:
    """Refuse what passes a limit, before it is built. Gives each document's line."""
    starts: list[int] = []
    sizes: dict[str | None, float] = {}  # By anchor.
    opened: list[tuple[str | None, float]] = []
    total = repeated = 0.0
    for event in yaml.parse(text, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.DocumentStartEvent):
            starts.append(line)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = _BYTES_FOR_A_VALUE + len(event.value)
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor] = float("inf")  # An alias inside it would never end.
            opened.append((event.anchor, total))
            total += _BYTES_FOR_A_VALUE
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 0)
            repeated += sizes.get(event.anchor, 0)
        if len(opened) > cells.MAX_NESTING + 1:
            raise cells.at_line(sheet, line, cells.TOO_DEEP)
        if repeated > cells.MAX_TABLE_BYTES:
            limit = f"{cells.MAX_TABLE_BYTES / 1e6:g} MB"
            problem = f"its aliases unfold to over the limit of {limit}. Use fewer."
            raise cells.at_line(sheet, line, problem)
    return starts
