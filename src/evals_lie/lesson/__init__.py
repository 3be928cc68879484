"""All that a lesson imports. `__init__.pyi` lists the names, and where each lives.

A name is loaded on first use, so that a step waits only for the tools that it needs.
"""

import ast
from importlib import import_module
from pathlib import Path

_LISTED = ast.parse(Path(__file__).with_suffix(".pyi").read_bytes())
_HOMES = {
    alias.name: str(line.module)
    for line in _LISTED.body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = import_module(_HOMES[name])
    if hasattr(home, name):
        return getattr(home, name)
    return import_module(f"{_HOMES[name]}.{name}")
