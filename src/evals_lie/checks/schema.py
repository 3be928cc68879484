"""The answer is JSON that fits a JSON Schema, or a pydantic model."""

import hashlib
import inspect
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import Annotated, Any, TypedDict

from evals_lie import calling
from evals_lie.case import Case, Check
from evals_lie.errors import EvalError
from evals_lie.files import folder_of, read_text
from evals_lie.llm import LLM
from evals_lie.options import VALUES, Flag
from evals_lie.outcome import Result
from evals_lie.read.table import Table
from evals_lie.text import shorten
from evals_lie.values import as_json, json_in

# Given the answer's JSON, it yields each place that does not fit, and why.
Misfits = Callable[[Case], Iterator[tuple[Any, str]]]

COLUMNS = ()
_MOST_NAMED = 5
_FITS = Result.of(True, "it fits the schema")
_WORDS_ALONE = {"title", "description", "examples", "default", "$schema", "$comment"}
_READ_BY_OTHERS = {"then", "else", "minContains", "maxContains", "definitions", "$defs"}


class Options(TypedDict, total=False):
    schema: Annotated[
        Any, Flag(VALUES, "FILE|MODULE:MODEL", "A JSON Schema, or a pydantic model.")
    ]


def build(table: Table, options: Options, llm: LLM) -> list[Check]:
    if (given := options.get("schema")) is None:
        return []
    if isinstance(given, str) and re.fullmatch(r".+:(?![\w.]*\.json$)[\w.]+", given):
        given = calling.load(given, "--schema")
    elif isinstance(given, str | os.PathLike):
        given = _read(given)
    misfits, form = _of_json(given) if isinstance(given, Mapping) else _of_model(given)

    def fits(case: Case) -> Result:
        try:
            json_in(case.json_text)
        except ValueError as why:
            return Result.of(False, str(why))
        try:
            found = list(islice(misfits(case), _MOST_NAMED))
        except Exception as error:  # A model's own validators are the user's code.
            raise calling.raised(error, "the schema") from error
        reasons = (f"{_path(place)}: {shorten(why, 160)}" for place, why in found)
        return Result.of(False, "; ".join(reasons)) if found else _FITS

    digest = hashlib.sha256(json.dumps(form, sort_keys=True).encode()).hexdigest()
    demand, identity = "its answer fits the schema", f"schema {digest[:12]}"
    return [
        Check("schema", demand, fits, {"answer"}, identity=identity, needs_words=False)
    ]


def _path(place: Any) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return "".join(steps).removeprefix(".") or "the answer"


def _read(file: str | os.PathLike[str]) -> dict[str, Any]:
    import yaml

    path = folder_of(file) / file
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    try:
        schema = (yaml.safe_load if is_yaml else json.loads)(read_text(path))
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise EvalError(f"{path} cannot be read as a schema: {error}") from None
    if not isinstance(schema, dict):
        raise EvalError(f'{path} is no JSON Schema. Start it with {{"type": "object".')
    return schema


def _of_json(given: Mapping[str, Any]) -> tuple[Misfits, Any]:
    from jsonschema import SchemaError, validators
    from referencing import Registry

    from evals_lie.checks.schema_words import mended

    try:
        schema = json.loads(as_json(dict(given)))
        draft = validators.validator_for(schema, validators.Draft202012Validator)
        draft.check_schema(schema)
        _require_sound(schema, draft)
    except SchemaError as error:
        place = _path(error.path) if error.path else "its top"
        raise EvalError(f"The schema is wrong at {place}: {error.message}.") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise EvalError(f"The schema cannot be read: {error}") from None
    schema.pop("$schema", None)  # Or a $ref to the top would lose our words.
    # With a registry of its own, it fetches nothing.
    validator = validators.extend(draft, mended(draft))(  # type: ignore[no-untyped-call]
        schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER
    )

    def misfits(case: Case) -> Iterator[tuple[Any, str]]:
        for error in validator.iter_errors(json_in(case.json_text)):
            yield error.absolute_path, error.message

    return misfits, schema


def _require_sound(schema: dict[str, Any], draft: Any) -> None:
    """A validator passes over a word that it does not know, and so passes too much."""
    from jsonschema import Draft7Validator, Draft202012Validator
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import specification_with

    of_any_draft = {*Draft7Validator.VALIDATORS, *Draft202012Validator.VALIDATORS}
    known = {*draft.VALIDATORS, *_WORDS_ALONE, *_READ_BY_OTHERS}
    known |= {"exclusiveMinimum", "exclusiveMaximum", "id", "$id", "example"}
    if schema.keys().isdisjoint(draft.VALIDATORS) or isinstance(
        schema.get("schema"), dict
    ):
        raise EvalError(
            "The schema asks for nothing, so any JSON would pass. Its top needs a word "
            'such as "type". If it lies inside another object, give it alone.'
        )
    top = specification_with(draft.ID_OF(draft.META_SCHEMA)).create_resource(schema)
    waiting = [(top, Registry[Any]().resolver_with_root(top))]
    while waiting:
        part, resolver = waiting.pop()
        waiting += [(one, resolver.in_subresource(one)) for one in part.subresources()]
        words = part.contents if isinstance(part.contents, dict) else {}
        for word in words.keys() - known:
            if word in of_any_draft:
                raise EvalError(
                    f'The schema has "{word}", which its draft of JSON Schema would '
                    'pass over. Name the right draft in "$schema".'
                )
            if near := get_close_matches(word, draft.VALIDATORS, 1, cutoff=0.85):
                raise EvalError(f'The schema has "{word}". Did you mean "{near[0]}"?')
        for address in filter(None, map(words.get, ("$ref", "$dynamicRef"))):
            try:
                resolver.lookup(address)
            except Unresolvable:
                raise EvalError(
                    f'The schema refers to "{address}", which is not in it. Nothing '
                    'is fetched, so copy that part into "$defs".'
                ) from None


def _of_model(model: Any) -> tuple[Misfits, Any]:
    from pydantic import PydanticUserError, TypeAdapter, ValidationError

    adapter: TypeAdapter[Any] | None = None
    if not inspect.isroutine(model):
        with suppress(PydanticUserError, NameError, TypeError):
            adapter = TypeAdapter(model)
            adapter.rebuild(raise_errors=True)
    if adapter is None or not adapter.pydantic_complete:
        raise EvalError(
            f"--schema is {shorten(repr(model), 80)}, which pydantic cannot check. "
            "Name a model, a dataclass or a file of JSON Schema."
        )
    form: Any = getattr(model, "__name__", "")
    with suppress(PydanticUserError):
        form = adapter.json_schema()

    def misfits(case: Case) -> Iterator[tuple[Any, str]]:
        if type(case.answer) is model and hasattr(model, "model_dump_json"):
            text = case.answer.model_dump_json(by_alias=True, round_trip=True)
        else:
            text = case.json_text
        try:
            adapter.validate_json(text)
        except ValidationError as errors:
            for error in errors.errors():
                is_missing = error["type"] == "missing"
                got = "" if is_missing else f", got {as_json(error['input'])}"
                yield error["loc"], error["msg"] + got

    return misfits, form
