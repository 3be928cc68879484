"""Make a command's flags from the options of the Python function behind it."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from inspect import Parameter, Signature, cleandoc
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from evals_lie.options import FIRST, SECTIONS, Option, as_columns, flag_name, typed_as
from evals_lie.terminal import running, show

_FILE = "FILE", "A table of rows, another tool's results, or a saved eval (TOML)."
_ARGUMENTS = {
    "rows": _FILE,
    "path": _FILE,
    "old": ("OLD_RUN", "From check --out."),
    "new": ("NEW_RUN", "From check --out."),
    "more": ("[RUN]...", "With further runs, all are ranked."),
}
# The few that most people need. They come first in --help.
_START_WITH = {
    "check": ("rubric", "min_pass", "out", "baseline"),
    "compare": ("by", "html"),
    "label": ("sample", "web"),
    "calibrate": ("rubric", "labels", "split"),
    "audit": ("rubric", "sample", "html"),
    "blame": ("docs", "min_pass", "retrieval_only", "html"),
}


def add_command(
    app: typer.Typer,
    name: str,
    options: Iterable[Option],
    about: str,
    run: Callable[[dict[str, Any]], int],
) -> None:
    """`run` gets the options that were typed, by their keywords."""
    typed = (o for o in options if o.flag or o.keyword in _ARGUMENTS)
    flags = {option.keyword: _as_parameter(name, option) for option in typed}

    def command(context: typer.Context, **values: Any) -> int:
        sources = {key: context.get_parameter_source(key) for key in values}
        given = {k: values[k] for k, s in sources.items() if s and s.name != "DEFAULT"}
        if "columns" in given:
            given["columns"] = as_columns(given["columns"])
        return run(given)

    every = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    every += flags.values()
    vars(command)["__signature__"] = Signature(every)
    command.__annotations__ = {one.name: one.annotation for one in every}
    app.command(name, cls=Command, help=cleandoc(about))(command)


def _as_parameter(command: str, option: Option) -> Parameter:
    kind, flag = typed_as(option.kind), option.flag
    if flag is None:
        value, text = _ARGUMENTS[option.keyword]
        typed = typer.Argument(metavar=value, help=text)
    else:
        section = FIRST if option.keyword in _START_WITH[command] else flag.section
        name, value = flag_name(option.name), flag.value
        typed = typer.Option(
            name, metavar=value or None, help=flag.help, rich_help_panel=section
        )
    default = False if kind is bool else option.default
    if option.keyword == "more":
        kind, default = list[Path], None
    annotation = Annotated[kind, typed]  # type: ignore[valid-type]
    return Parameter(
        option.keyword, Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Left to itself, the parser keeps the last of a repeated flag, in silence."""
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter[Any](given).items():
            if times > 1 and not (flag.multiple or flag.is_flag):
                problem = f"{flag.opts[0]} takes one value, and got {times}. Keep one."
                if values.get("json"):
                    show.json_object({"error": problem})
                ctx.fail(problem)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> None:
        """Each command returns its exit code."""
        running.exit_with(partial(super().invoke, ctx))

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """In sections, so that a first-time user sees a short command first."""
        sections: dict[str, list[Any]] = {title: [] for title in SECTIONS}
        for flag in self.get_params(ctx):
            if line := flag.get_help_record(ctx):
                sections[getattr(flag, "rich_help_panel", None) or FIRST].append(line)
        for title, lines in sections.items():
            if lines:
                with formatter.section(title):
                    formatter.write_dl(lines)
