"""Your Evals Are Lying To You: the course's checks, for your own data."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "LLM",
    "EvalError",
    "Reply",
    "audit",
    "blame",
    "calibrate",
    "check",
    "compare",
    "label",
]
_HOMES = {
    "LLM": "llm",
    "EvalError": "errors",
    "Reply": "case",
    "label": "labels.keyboard",
}

if TYPE_CHECKING:
    from evals_lie.case import Reply
    from evals_lie.commands.audit import audit
    from evals_lie.commands.blame import blame
    from evals_lie.commands.calibrate import calibrate
    from evals_lie.commands.check import check
    from evals_lie.commands.compare import compare
    from evals_lie.errors import EvalError
    from evals_lie.labels.keyboard import label
    from evals_lie.llm import LLM
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a lesson step does not wait for every command."""
        if name not in __all__:
            raise AttributeError(f"module 'evals_lie' has no attribute {name!r}")
        home = _HOMES.get(name, f"commands.{name}")
        return getattr(import_module(f"evals_lie.{home}"), name)
