"""An option is a Python keyword whose type carries a Flag. The flag follows from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from inspect import Parameter, signature
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from evals_lie.errors import EvalError

# The sections of --help, in order.
FIRST = "Start with"
JUDGING = "Your own judge, checks or system"
VALUES = "Answers that are JSON, or labels"
AGENTS = "An agent's tool calls"
MEASURING = "Measure more closely"
SAVING = "Save and report"
BROWSER = "In the browser"
RETRIEVER = "Our retriever"
MODEL = "Which model"
READING = "If the file is not read as you meant"
SECTIONS = (
    FIRST, JUDGING, VALUES, AGENTS, MEASURING, SAVING, BROWSER, RETRIEVER, MODEL,
    READING,
)  # fmt: skip


class Flag(NamedTuple):
    section: str
    value: str  # As in FILE. Empty for a switch.
    help: str
    name: str = ""  # If it is not the keyword, as --column is not `columns`.


class Option(NamedTuple):
    keyword: str
    kind: Any
    default: Any
    flag: Flag | None  # None if only Python can give it.

    @property
    def name(self) -> str:
        """As on the command line, with `_` for `-`."""
        return (self.flag and self.flag.name) or self.keyword


def options_of(function: Callable[..., object]) -> Iterator[Option]:
    """Its parameters, with one for each key of a `**options: Unpack[...]`."""
    for own in signature(function).parameters.values():
        if own.kind is Parameter.VAR_KEYWORD:
            [keywords] = get_args(own.annotation)
            keys = get_type_hints(keywords, include_extras=True)
            yield from (_option(name, kind, None) for name, kind in keys.items())
        else:
            yield _option(own.name, own.annotation, own.default)


def _option(keyword: str, annotation: Any, default: Any) -> Option:
    match get_args(annotation):
        case (kind, Flag() as flag):
            return Option(keyword, kind, default, flag)
    return Option(keyword, annotation, default, None)


def typed_as(annotation: object) -> object:
    """Of all that Python may give for a keyword, the form that a user can type."""
    is_union = get_origin(annotation) in (Union, UnionType)
    choices = get_args(annotation) if is_union else [annotation]
    kinds = {get_origin(choice) or choice for choice in choices}
    if kinds & {Path, PathLike}:
        return Path
    if kinds & {Mapping, Sequence, Iterable}:
        return list[str]
    return next((kind for kind in (bool, float, int) if kind in kinds), str)


def as_columns(pairs: Iterable[str]) -> dict[str, str]:
    """Each `--column NAME=SOURCE` becomes an entry of `columns`."""
    columns: dict[str, str] = {}
    for pair in pairs:
        name, _, source = (part.strip() for part in pair.partition("="))
        if not (name and source) or name in columns:
            raise EvalError(
                f"--column is {pair!r}. Give each NAME once, as in answer=output.text, "
                "or context=[one,two] for several columns."
            )
        columns[name] = source
    return columns


def flag_name(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def idle(**flags: object) -> list[dict[str, Any]]:
    """Entries of "Not used", for each flag that was given and has nothing to act on."""
    given = (name for name, is_idle in flags.items() if is_idle)
    return [{"kind": "flag", "name": flag_name(name), "rows": 0} for name in given]
