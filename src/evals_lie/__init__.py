"""Your Evals Are Lying To You: the course's checks, for your own data."""

from importlib import import_module
from typing import TYPE_CHECKING

from evals_lie._moved import keep_old_paths

keep_old_paths()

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
_MODULES = {
    "LLM": "llm",
    "EvalError": "errors",
    "audit": "commands.audit",
    "blame": "commands.blame",
    "calibrate": "commands.calibrate",
    "check": "commands.check",
    "compare": "commands.compare",
    "label": "report.keyboard",
}

if TYPE_CHECKING:
    from evals_lie.commands.audit import audit
    from evals_lie.commands.blame import blame
    from evals_lie.commands.calibrate import calibrate
    from evals_lie.commands.check import check
    from evals_lie.commands.compare import compare
    from evals_lie.errors import EvalError
    from evals_lie.llm import LLM
    from evals_lie.report.keyboard import label
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a lesson step does not wait for every command."""
        if name not in _MODULES:
            raise AttributeError(f"module 'evals_lie' has no attribute {name!r}")
        return getattr(import_module(f"evals_lie.{_MODULES[name]}"), name)
