"""Your Evals Are Lying To You: the course's checks, for your own data."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "LLM",
    "EvalError",
    "audit",
    "blame",
    "calibrate",
    "check",
    "compare",
    "label",
]
_OUTSIDE_API = {"LLM": "llm", "EvalError": "errors", "label": "report.keyboard"}

if TYPE_CHECKING:
    from evals_lie.api import audit, blame, calibrate, check, compare
    from evals_lie.errors import EvalError
    from evals_lie.llm import LLM
    from evals_lie.report.keyboard import label
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a lesson step does not wait for every command."""
        if name not in __all__:
            raise AttributeError(f"module 'evals_lie' has no attribute {name!r}")
        home = _OUTSIDE_API.get(name, "api")
        return getattr(import_module(f"evals_lie.{home}"), name)
