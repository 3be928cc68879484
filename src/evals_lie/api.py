"""The commands as Python functions: each as it is in `commands`, plus `html=`.

The keyword is added here because a command may not import the code that reports.
"""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, cast, overload

__all__ = ["audit", "blame", "calibrate", "check", "compare"]
P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class _WithHtml(Protocol[P, R]):
    """Python's types cannot add a keyword to a signature, so there are two."""

    @overload
    def __call__(self, *args: P.args, **keywords: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, html: str | Path | None, **keywords: Any) -> R: ...


def _with_html(command: Callable[P, R]) -> _WithHtml[P, R]:
    signature = inspect.signature(command)

    @wraps(command)
    def run(*args: Any, html: str | Path | None = None, **keywords: Any) -> R:
        if html is None:
            return command(*args, **keywords)
        from evals_lie.report.outputs import Outputs

        given = signature.bind(*args, **keywords).arguments | keywords
        if llm := given.get("llm"):
            given["record"] = llm.file  # Replayed or recorded, it is not to be lost.
        with Outputs(command.__name__, given, html=Path(html)).guarded() as write:
            report = command(*args, **keywords)
            write(report)
        return report

    keyword = inspect.Parameter(
        "html",
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=str | Path | None,
    )
    parameters = sorted([*signature.parameters.values(), keyword], key=lambda p: p.kind)
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    run.__doc__ = f"{inspect.getdoc(command)}\n\n`html` names a file for the report."
    run.__module__ = __name__  # Where pickle looks for it.
    return cast("_WithHtml[P, R]", run)


if TYPE_CHECKING:
    from evals_lie.commands.audit import audit as _audit
    from evals_lie.commands.blame import blame as _blame
    from evals_lie.commands.calibrate import calibrate as _calibrate
    from evals_lie.commands.check import check as _check
    from evals_lie.commands.compare import compare as _compare

    audit = _with_html(_audit)
    blame = _with_html(_blame)
    calibrate = _with_html(_calibrate)
    check = _with_html(_check)
    compare = _with_html(_compare)
else:

    @cache
    def __getattr__(name: str) -> object:
        """On first use, so that a lesson step does not wait for every command."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _with_html(getattr(import_module(f"evals_lie.commands.{name}"), name))
