"""Read the scenario files that the judge lessons and the console share."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.files import read_toml
from evals_lie.lesson.swap import Pair


def read_scenario(path: Path) -> Pair:
    given = read_toml(path)
    given.pop("key", None)
    return _pair(given, str(path))


def read_key(path: Path) -> str:
    """The right answer, spelled out. A scenario need not have one."""
    return str(read_toml(path).get("key", "")).strip()


def read_variations(path: Path, base: Pair) -> dict[str, Pair]:
    """Each [table] of the file is `base` with some fields replaced."""
    return {
        name: _pair(asdict(base) | changes, f"{path}, [{name}]")
        for name, changes in read_toml(path).items()
    }


def _pair(given: dict[str, Any], where: str) -> Pair:
    names = [field.name for field in fields(Pair)]
    if set(given) != set(names) or not all(isinstance(v, str) for v in given.values()):
        raise EvalError(f"{where} needs exactly these, as text: {', '.join(names)}.")
    if given["correct"] not in ("A", "B"):
        raise EvalError(f'{where}: set correct to "A" or "B".')
    return Pair(**{name: text.strip() for name, text in given.items()})
