"""Paths into JSON: following one, and showing those that a file has."""

import json
from collections.abc import Iterator
from typing import Any

from evals_lie.errors import EvalError


def follow(path: str, value: object) -> Any:
    import jmespath

    try:
        return jmespath.search(path, value)
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        problem = str(error).partition("\n")[0].removesuffix(", for expression:")
        raise EvalError(
            f'"{path}" is neither a column nor a JMESPath that works ({problem}). '
            "Write a path as in output.text or choices[0].message."
        ) from None


def paths_in(
    value: object, at: str = "", depth: int = 4
) -> Iterator[tuple[str, object]]:
    if at:
        yield at, value
    if depth and isinstance(value, dict):
        for key, item in value.items():
            yield from paths_in(item, f"{at}.{quoted(key)}".lstrip("."), depth - 1)
    elif depth and isinstance(value, list) and value and isinstance(value[0], dict):
        yield from paths_in(value[0], f"{at}[0]", depth)


def quoted(key: object) -> str:
    name = str(key)
    return name if name.isascii() and name.isidentifier() else json.dumps(name)


def rows_in(document: object, path: str) -> list[dict[str, Any]]:
    found = follow(path, document)
    rows = [found] if isinstance(found, dict) else found
    if rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
        return rows
    lists = [at for at, _ in paths_in(document) if at.endswith("[0]")]
    places = ", ".join(at.removesuffix("[0]") for at in lists[:8])
    raise EvalError(
        f'--rows-at "{path}" leads to no list of rows. '
        f"There are lists at: {places or '(none)'}"
    )
