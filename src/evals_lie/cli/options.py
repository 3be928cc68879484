"""The groups of options that commands share, each written once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_type_hints, is_typeddict

from typer import Argument, Option

from evals_lie.llm import DEFAULT_CONCURRENCY

File = Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, JSON Lines or JSON.")]
Json = Annotated[
    bool, Option("--json", help="Print one JSON object, and nothing else.")
]
Rubric = Annotated[str | None, Option(help="What the judge looks for: text, or @file.")]
Replay = Annotated[Path | None, Option(help="Use the replies in this recording.")]
Local = Annotated[str | None, Option(metavar="MODEL", help="Use this model on Ollama.")]


class ModelOptions(TypedDict):
    local: Local
    model: Annotated[str | None, Option(metavar="NAME", help="Use this judge.")]
    replay: Replay
    record: Annotated[
        Path | None, Option(help="Save live replies; run again to resume.")
    ]
    concurrency: Annotated[int, Option(help="Calls in flight.")]
    mock: Annotated[bool, Option("--mock", help="Refused if a judge is needed.")]


_DEFAULTS = {"concurrency": DEFAULT_CONCURRENCY, "mock": False}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Make a flag of each key of a TypedDict parameter, and gather them back."""
    flags, groups = [], {}
    for name, own in inspect.signature(command).parameters.items():
        if not is_typeddict(own.annotation):
            flags.append(own.replace(kind=own.KEYWORD_ONLY))
            continue
        groups[name] = get_type_hints(own.annotation, include_extras=True)
        flags += [
            inspect.Parameter(
                key, own.KEYWORD_ONLY, default=_DEFAULTS.get(key), annotation=kind
            )
            for key, kind in groups[name].items()
        ]

    @wraps(command)
    def gathered(**given: Any) -> None:
        for name, keys in groups.items():
            given[name] = {key: given.pop(key) for key in keys}
        command(**given)

    gathered.__signature__ = inspect.Signature(flags)  # type: ignore[attr-defined]
    gathered.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return gathered
