"""A saved eval: a TOML file whose keys are the flags, and `rows` for the data."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import wraps
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar

from evals_lie.errors import Doubt, EvalError, stop_for
from evals_lie.files import Beside, is_a_saved_run, read_toml
from evals_lie.options import SAVING, Flag, Option, as_columns, options_of, typed_as

Given = ParamSpec("Given")
Found = TypeVar("Found")

_ROWS, _RUNS = ("rows", "path"), ("old", "new")
_TAKE_FLAGS = "check", "compare", "calibrate", "audit", "blame", "label", "LLM"
_ONLY_TYPED = "json", "web", "port"
# A flag wins over its own key, and over those that cannot go with it.
_RIVALS = {
    "mock": ("replay", "record", "local", "model"),
    "replay": ("mock", "record", "local"),
    "record": ("mock", "replay"),
    "local": ("mock", "replay"),
    "system": ("agent", "docs", "openrag"),
    "agent": ("system",),
    "docs": ("system", "openrag"),
    "openrag": ("system", "docs"),
}
# A saved run has been read and answered already.
_MAKE_A_RUN = "system", "agent", "column", "rows_at", "encoding", "out"
_KINDS: dict[object, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false, with no quotes"),
    int: ((int,), "a whole number, with no quotes"),
    float: ((int, float), "a number, with no quotes"),
    str: ((str, int), "text in quotes"),
    Path: ((str,), "a path in quotes"),
    list[str]: ((str,), 'text in quotes, or a list such as ["one", "two"]'),
}


class EvalFile(TypedDict, total=False):
    eval: Annotated[
        str | os.PathLike[str] | None,
        Flag(SAVING, "TOML", "Use this saved eval on the file that you name."),
    ]
    without: Annotated[
        Sequence[str] | None, Flag(SAVING, "KEY", "Leave out this key of a saved eval.")
    ]


@dataclass
class Filled:
    given: dict[str, Any]  # By their keywords, with the saved eval's among them.
    doubts: list[Doubt]  # The caller stops for these, once it can mark its reports.


def filled_in(given: Mapping[str, Any], options: Iterable[Option]) -> Filled:
    """What was given, and for each of `options` that was not, the saved eval's."""
    given = dict(given)
    named, without = given.pop("eval", None), given.pop("without", None) or []
    places = [name for name in (*_ROWS, *_RUNS) if _is_toml(given.get(name))]
    files = [Path(file) for file in (*map(given.get, places), named) if file]
    further = given.get("more", ())  # Runs to rank. A saved eval stands for its `out`.
    files = [*map(Path, filter(_is_toml, further)), *files]
    if not files:
        problem = "--without is for a saved eval, and none is named."
        return Filled(given, [Doubt(problem, "Drop it.")] if without else [])
    try:
        saved = SavedEval(files[-1], list(options))
        for name in places:
            own = SavedEval(Path(given[name]), saved.options)
            given[name] = own.stands_for(
                name, is_alone=len(set(files)) == 1 and not further
            )
        if further:
            given["more"] = tuple(
                SavedEval(Path(run), []).path_of("out") if _is_toml(run) else run
                for run in further
            )
    except EvalError as error:
        return Filled(given, [Doubt(str(error), "")])
    left_out = {_spelt(k) for k in ([without] if isinstance(without, str) else without)}
    doubts = saved.unknown([*saved.keys, *left_out])
    left_out |= {key for name in _RIVALS if given.get(name) for key in _RIVALS[name]}
    if any(is_a_saved_run(given.get(name)) for name in _ROWS) and not places:
        left_out |= set(_MAKE_A_RUN)
    values = {}
    for option in saved.options:
        key = next((k for k in (option.name, option.keyword) if k in saved.keys), None)
        if key and option.flag and left_out.isdisjoint({option.name, option.keyword}):
            try:
                values[option.keyword] = saved.value(key, option)
            except EvalError as error:
                doubts.append(Doubt(str(error), ""))
    _drop_what_needs_the_baseline(values, given, saved)
    return Filled(values | given, doubts)


def takes_a_saved_eval(function: Callable[Given, Found]) -> Callable[Given, Found]:
    """For a function that writes no report."""

    @wraps(function)
    def run(*arguments: Given.args, **named: Given.kwargs) -> Found:
        first = signature(function).bind_partial(*arguments).arguments
        filled = filled_in(dict(**first, **named), options_of(function))
        stop_for(filled.doubts)
        return function(**filled.given)  # type: ignore[call-arg]

    return run


def _drop_what_needs_the_baseline(
    values: dict[str, Any], given: Mapping[str, Any], saved: "SavedEval"
) -> None:
    if "baseline" not in saved.keys or (values | dict(given)).get("baseline"):
        return
    if given.keys().isdisjoint(_RUNS):
        values.pop("max_drop", None)
    # Only a run that has passed its gate may take the baseline's place unasked.
    if values.get("out") == saved.path_of("baseline") and not saved.has("baseline"):
        del values["out"]


class SavedEval:
    def __init__(self, path: Path, options: list[Option]) -> None:
        self.path, self.options = path, options
        written = read_toml(path)
        self.keys = {_spelt(key): value for key, value in written.items()}
        twice = (o for o in options if len({o.name, o.keyword} & self.keys.keys()) > 1)
        if len(self.keys) < len(written) or any(twice):
            raise EvalError(f"{path} spells one key in two ways. Keep one of them.")

    def has(self, keyword: str) -> bool:
        """Whether the command takes this option."""
        return any(option.keyword == keyword for option in self.options)

    def path_of(self, key: str) -> Path:
        if not (isinstance(name := self.keys.get(key), str) and name):
            raise EvalError(f'{self.path} needs a line such as: {key} = "FILE"')
        return self.path.parent / Path(name).expanduser()

    def stands_for(self, argument: str, is_alone: bool) -> Path:
        if argument in _ROWS:
            return self.path_of("rows")
        is_baseline = argument == "old" and is_alone and "baseline" in self.keys
        return self.path_of("baseline" if is_baseline else "out")

    def unknown(self, keys: Iterable[str]) -> list[Doubt]:
        known = {"rows", *_ONLY_TYPED, *_names(self.options)}
        if others := [key for key in keys if key not in known]:
            package = import_module("evals_lie")  # Only now, as it takes a while.
            for name in _TAKE_FLAGS:
                known |= _names(options_of(getattr(package, name)))
        doubts = []
        for key in (key for key in others if key not in known):
            near = get_close_matches(key.lower(), known, 1)
            remedy = f"Did you mean {near[0]}?" if near else "Each key is a flag."
            doubts.append(Doubt(f'{self.path}: no command knows "{key}".', remedy))
        return doubts

    def value(self, key: str, option: Option) -> Any:
        kind, value = typed_as(option.kind), self.keys[key]
        if option.keyword == "columns" and isinstance(value, dict):
            value = [f"{name}={source}" for name, source in value.items()]
        is_a_list = kind == list[str] and isinstance(value, list)
        items = value if is_a_list else [value]
        types, wanted = _KINDS[kind]
        if any(type(item) not in types for item in items):
            raise EvalError(f'{self.path}: "{key}" is {value!r}. Give {wanted}.')
        if option.keyword == "columns":
            return {n: Beside(s, self.path) for n, s in as_columns(items).items()}
        if kind is Path:
            return self.path_of(key)
        if kind == list[str]:
            return [Beside(item, self.path) for item in items] or None
        return Beside(value, self.path) if kind is str else value


def _is_toml(file: object) -> bool:
    return isinstance(file, str | os.PathLike) and Path(file).suffix.lower() == ".toml"


def _spelt(key: str) -> str:
    return key.replace("-", "_")


def _names(options: Iterable[Option]) -> set[str]:
    names = {name for o in options if o.flag for name in (o.name, o.keyword)}
    return names - EvalFile.__annotations__.keys()
