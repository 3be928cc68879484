"""Make a command's flags from the keywords of the Python functions behind it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from inspect import Parameter, Signature, signature
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from evals_lie.errors import EvalError
from evals_lie.files import read_toml
from evals_lie.terminal import running, show

_PYTHON_ONLY = ("llm", "checks", "ask", "settings")
_TEXTS = read_toml(Path(__file__).with_name("help.toml"))
ARGUMENTS, SECTIONS = _TEXTS["arguments"], _TEXTS["sections"]
_HELP = {name: text for part in SECTIONS.values() for name, text in part.items()}


def keywords_of(function: Callable[..., object]) -> Iterator[Parameter]:
    """Its parameters, with one for each key of a `**options: Unpack[...]`."""
    for own in signature(function).parameters.values():
        if own.kind is own.VAR_KEYWORD:
            for name, kind in get_type_hints(*get_args(own.annotation)).items():
                yield Parameter(name, own.KEYWORD_ONLY, default=None, annotation=kind)
        elif own.name not in _PYTHON_ONLY:
            yield own


def add_command(
    app: Typer,
    name: str,
    keywords: Iterable[Parameter],
    run: Callable[[str, dict[str, Any]], int],
) -> None:
    """`run` gets the command's name, and the options that differ from their default."""
    flags = {keyword.name: _as_flag(name, keyword) for keyword in keywords}

    def command(**values: Any) -> int:
        return run(name, {k: v for k, v in values.items() if v != flags[k].default})

    vars(command)["__signature__"] = Signature(list(flags.values()))
    command.__annotations__ = {key: flag.annotation for key, flag in flags.items()}
    app.command(name, cls=Command, help=_TEXTS["about"][name])(command)


def flag_name(keyword: str) -> str:
    return "--column" if keyword == "columns" else f"--{keyword.replace('_', '-')}"


def as_keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    """Each `--column NAME=SOURCE` becomes an entry of `columns`."""
    columns: dict[str, str] = {}
    for pair in given.get("columns", []):
        name, _, source = (part.strip() for part in pair.partition("="))
        if not (name and source) or name in columns:
            raise EvalError(
                f"--column is {pair!r}. Give each NAME once, as in answer=output.text, "
                "or context=[one,two] for several columns."
            )
        columns[name] = source
    return {**given, "columns": columns} if columns else dict(given)


def _as_flag(command: str, keyword: Parameter) -> Parameter:
    name, kind, default = keyword.name, _typed_as(keyword.annotation), keyword.default
    if name in ARGUMENTS:
        value, text = ARGUMENTS[name].split(": ", 1)
        flag = Argument(metavar=value, help=text)
    elif kind is bool:
        flag, default = Option(flag_name(name), help=_HELP[name]), False
    else:
        value, text = (_HELP.get(f"{command}.{name}") or _HELP[name]).split(": ", 1)
        flag = Option(flag_name(name), metavar=value, help=text)
    annotation = Annotated[kind, flag]  # type: ignore[valid-type]
    return Parameter(name, keyword.KEYWORD_ONLY, default=default, annotation=annotation)


def _typed_as(annotation: object) -> object:
    """Of all that Python may give for a keyword, the form that a user can type."""
    is_union = get_origin(annotation) in (Union, UnionType)
    choices = get_args(annotation) if is_union else [annotation]
    kinds = {get_origin(choice) or choice for choice in choices}
    if kinds & {Path, PathLike}:
        return Path
    if kinds & {Mapping, Sequence}:
        return list[str]
    return next((kind for kind in (bool, float, int) if kind in kinds), str)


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
        lines = {str(p.name): p.get_help_record(ctx) for p in self.get_params(ctx)}
        first = [*ARGUMENTS, *_TEXTS["start_with"].get(str(self.name), lines), "help"]
        for title, names in {"Start with": first, **SECTIONS}.items():
            if found := [line for name in names if (line := lines.pop(name, None))]:
                with formatter.section(title):
                    formatter.write_dl(found)
