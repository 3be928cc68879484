"""The groups of options that commands share, each written once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, cast, get_type_hints, is_typeddict

from typer import Argument, Option

from evals_lie.errors import EvalError
from evals_lie.judge.choosing import Options
from evals_lie.llm import DEFAULT_CONCURRENCY
from evals_lie.tables import Reading

File = Annotated[
    Path,
    Argument(metavar="FILE", help="CSV, JSON, a workbook, or another tool's results."),
]
Json = Annotated[
    bool, Option("--json", help="Print one JSON object, and nothing else.")
]
Rubric = Annotated[
    str | None, Option(help='What the judge looks for: text, or "@file".')
]
System = Annotated[
    str | None, Option(metavar="MODULE:FUNCTION", help="Get the answers from this.")
]
By = Annotated[
    str | None, Option(metavar="COLUMN", help="Give the figures for each value.")
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="Rows that share it count as one.")
]
Out = Annotated[Path | None, Option(metavar="RUN", help="Save the run here.")]
Html = Annotated[
    Path | None, Option(metavar="FILE", help="Write the report as one web page.")
]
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


class OwnJudge(TypedDict):
    judge_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="Your prompt, sent as written.")
    ]
    verdict_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Its one group is the verdict.")
    ]
    temperature: Annotated[float | None, Option(help="For --judge-prompt.")]
    judge: Annotated[
        str | None, Option(metavar="MODULE:FUNCTION", help="Your own function.")
    ]


class FileOptions(TypedDict):
    column: Annotated[
        list[str] | None,
        Option(metavar="NAME=SOURCE", help="Read NAME from this column or JMESPath."),
    ]
    rows_at: Annotated[
        str | None, Option(metavar="PATH", help="The rows' JMESPath, or their sheet.")
    ]
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="If the file is read garbled.")
    ]
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="Labels kept apart, joined by id.")
    ]
    pass_at: Annotated[
        float | None, Option(metavar="X", help="The lowest verdict that passes.")
    ]
    label_pass_at: Annotated[
        float | None, Option(metavar="X", help="The lowest label that passes.")
    ]


def as_options(own: OwnJudge, table: FileOptions) -> Options:
    return cast(Options, {**own, **as_reading(table)})


def as_reading(given: FileOptions) -> Reading:
    columns: dict[str, str] = {}
    for pair in given["column"] or []:
        name, _, source = (part.strip() for part in pair.partition("="))
        if not (name and source) or name in columns:
            raise EvalError(
                f"--column is {pair!r}. Give each NAME once, as in answer=output.text, "
                "or context=[one,two] for several columns."
            )
        columns[name] = source
    rest = {name: value for name, value in given.items() if name != "column"}
    return cast(Reading, rest | {"columns": columns})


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
