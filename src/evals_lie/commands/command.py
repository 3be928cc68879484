"""What goes around every command: its keywords, and the files that it writes."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, cast

from evals_lie.analysis.groups import Groups
from evals_lie.analysis.slices import column_values
from evals_lie.case import Case
from evals_lie.commands.outputs import Outputs
from evals_lie.commands.saving import doubt_if_stale
from evals_lie.errors import log, stop_for
from evals_lie.llm import LLM
from evals_lie.options import MEASURING, SAVING, Flag, options_of
from evals_lie.read.options import Reading
from evals_lie.read.table import Table
from evals_lie.saved_eval import EvalFile, filled_in
from evals_lie.text import count

Given = ParamSpec("Given")
Found = TypeVar("Found")

File = str | os.PathLike[str]
By = Annotated[
    str | None, Flag(MEASURING, "COLUMN", "Give the figures for each value.")
]
Group = Annotated[
    str | None, Flag(MEASURING, "COLUMN", "Rows that share it are not independent.")
]
MaxDrop = Annotated[
    float | None,
    Flag(MEASURING, "X", "The largest net loss to allow: 0.05 by default."),
]
Out = Annotated[File | None, Flag(SAVING, "RUN", "Save the run, to compare or label.")]

_OF_LLM = list(options_of(LLM))


class Reports(EvalFile, total=False):
    html: Annotated[
        File | None, Flag(SAVING, "FILE", "Write the report as a web page.")
    ]
    markdown: Annotated[File | None, Flag(SAVING, "FILE", "Write it as Markdown.")]


def command(function: Callable[Given, Found]) -> Callable[Given, Found]:
    """Each flag is a keyword, and no other is taken. The reports are written here."""
    options = list(options_of(function))
    keywords = {name: o.keyword for o in options for name in (o.name, o.keyword)}

    @wraps(function)
    def run(*arguments: Given.args, **named: Given.kwargs) -> Found:
        for unknown in named.keys() - keywords.keys():
            raise TypeError(
                f"{function.__name__}() got an unexpected keyword argument {unknown!r}"
            )
        given: dict[str, Any] = {keywords[name]: value for name, value in named.items()}
        first = signature(function).bind_partial(*arguments)
        if twice := first.arguments.keys() & given.keys():
            raise TypeError(f"{function.__name__}() got {min(twice)!r} twice")
        of_llm = _OF_LLM if "llm" in keywords and given.get("llm") is None else []
        filled = filled_in(first.arguments | given, options + of_llm)
        given = filled.given
        source = {o.keyword: given.pop(o.keyword) for o in of_llm if o.keyword in given}
        with Outputs(function.__name__, given | source).guarded() as write:
            stop_for(filled.doubts)
            if source:
                given["llm"] = LLM(**source)
            first.arguments.update({key: given.pop(key) for key in first.arguments})
            write(found := function(*first.args, **given))
        return found

    return run


def reading_in(options: Mapping[str, Any]) -> Reading:
    given = (name for name in Reading.__annotations__ if options.get(name) is not None)
    return cast(Reading, {name: options[name] for name in given})


def column_in(table: Table, name: str | None) -> str | None:
    """A column that the user names, as the cases have it. A wrong one stops the run."""
    if name is None:
        return None
    column = table.layout.in_cases(name) or name
    column_values(table.cases, column)
    return column


def groups_in(table: Table, name: str | None) -> Groups:
    """A saved run keeps its groups, and another tool's tries of one task are one."""
    own = table.saved.get("options", {}).get("group")
    column = column_in(
        table, name or own or ("tries_of" if table.has("tries_of") else None)
    )
    return Groups.of(column, column_values(table.cases, column)) if column else Groups()


def named(*columns: str | None) -> set[str]:
    """The columns behind --by and --group, which may be paths into them."""
    return {name for c in columns if c for name in (c, c.partition(".")[0])}


def without_flags(reads: set[str]) -> tuple[str, ...]:
    """Of the columns and flags that were read, what a run saves."""
    return tuple(sorted(name for name in reads if not name.startswith("--")))


def note_drafts(cases: Iterable[Case]) -> None:
    if drafts := sum(bool(case.raw_answer) for case in cases):
        log.warning("a reasoning block was left out of %s", count(drafts, "answer"))


def note_if_stale(table: Table) -> None:
    if table.saved:
        table.doubts += doubt_if_stale(Path(table.name))
