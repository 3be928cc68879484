"""Call a function that a user wrote, so that its faults become one case's error.

It may be async, stream its answer, hang, or try to exit.
"""

import inspect
import os
import sys
import time
from collections.abc import AsyncIterable, Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.machinery import PathFinder
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from evals_lie.deadlines import TimeIsUp, awaited, run_until
from evals_lie.errors import CaseError, EvalError
from evals_lie.files import folder_of
from evals_lie.redaction import redact, remember_secrets

MOST_PIECES = 1_000_000
_folders: set[Path] = set()  # Those that a user's function has been loaded from.


class Stream(list[Any]):
    """The pieces that a function yielded, in order."""


def load(
    given: Callable[..., Any] | str,
    flag: str,
    adapt: Callable[[Any], Any] = lambda found: found,
) -> Callable[..., Any]:
    """The function itself, MODULE:FUNCTION from the working folder, or PATH.py:NAME.

    `adapt` may make a function of what is none.
    """
    if callable(given := adapt(given)):
        return cast(Callable[..., Any], given)
    module, _, name = str(given).rpartition(":")
    if not (module and name):
        raise EvalError(f"{flag} is {given!r}. Write it as in my_evals:my_function.")
    folder = folder_of(given).resolve()
    if module.endswith(".py"):
        folder, module = (folder / module).resolve().parent, Path(module).stem
    _forget_namesakes(folder, module.partition(".")[0])
    sys.path.insert(0, str(folder))
    try:
        # `pkgutil.resolve_name` would refuse my-bot.py, and 01_bot.py.
        function = adapt(attrgetter(name)(import_module(module)))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise EvalError(
            f"{flag} {given} cannot be loaded ({type(error).__name__}: {error}). "
            f"It was looked for in {folder}."
        ) from None
    finally:
        remember_secrets(os.environ)  # The module may have loaded keys of its own.
    if not callable(function):
        raise EvalError(f"{flag} {given} is not a function. Name one.")
    return cast(Callable[..., Any], function)


def _forget_namesakes(folder: Path, wanted: str) -> None:
    """Two evals may each have a bot.py, and Python would hand both the first."""
    _folders.add(folder)
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        is_a_users = any(file.startswith(f"{f}{os.sep}{top}") for f in _folders)
        if (is_a_users or top == wanted) and top not in sys.stdlib_module_names:
            here = PathFinder.find_spec(top, [str(folder)])
            is_from_here = os.path.realpath(file).startswith(str(folder / top))
            if here and here.origin and not is_from_here:
                del sys.modules[name]


def name_of(function: Callable[..., Any]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def call(
    work: Callable[[], Any], name: str, seconds: float, *, awaiting: bool = True
) -> Any:
    """What `work` returns, awaited, and as a Stream if it comes in pieces.

    A fault is a CaseError, except for EvalError, AssertionError and Ctrl-C.
    """
    deadline = time.monotonic() + seconds
    try:
        if not awaiting:
            return run_until(deadline, work)
        value = run_until(deadline, lambda: _drained(work(), name, deadline))
        if inspect.isawaitable(value):
            value = awaited(deadline, value)
            value = run_until(deadline, partial(_drained, value, name, deadline))
        if isinstance(value, AsyncIterable):
            value = awaited(deadline, _drained_async(value, name, deadline))
        return value
    except (EvalError, CaseError, AssertionError, KeyboardInterrupt):
        raise
    except TimeIsUp:
        raise CaseError(
            f"{name} timed out after {seconds:g} s; raise LLM_TIMEOUT"
        ) from None
    except BaseException as error:
        raise raised(error, name) from error


def raised(error: BaseException, name: str) -> CaseError:
    if isinstance(error, CaseError):
        return error
    return CaseError(redact(f"{name} raised {type(error).__name__}: {error}"))


def wrong_type(value: object, name: str, wanted: str) -> CaseError:
    if inspect.iscoroutine(value):
        value.close()
        return CaseError(
            f"{name} returned a coroutine; only a system or a judge may be async"
        )
    return CaseError(f"{name} returned {type(value).__name__}, not {wanted}")


def _drained(value: Any, name: str, deadline: float) -> Any:
    if not isinstance(value, Iterator):
        return value
    stream = Stream()
    for piece in value:
        stream.append(piece)
        _require_room(stream, name, deadline)
    return stream


async def _drained_async(
    pieces: AsyncIterable[Any], name: str, deadline: float
) -> Stream:
    stream = Stream()
    async for piece in pieces:
        stream.append(piece)
        _require_room(stream, name, deadline)
    return stream


def _require_room(stream: Stream, name: str, deadline: float) -> None:
    """A thread that was left behind must not read an endless stream for ever."""
    if time.monotonic() > deadline:
        raise TimeIsUp
    if len(stream) > MOST_PIECES:
        raise CaseError(f"{name} yielded over {MOST_PIECES:,} pieces; make it stop")
