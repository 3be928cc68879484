"""Run a user's function, which may be async, may hang, and may try to exit."""

import asyncio
import inspect
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from evals_lie.errors import CaseError, EvalError
from evals_lie.threads import within

_loop_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


class _TimeIsUp(BaseException):
    """Not an Exception, so that the user's own handlers do not swallow it."""


def call(
    work: Callable[[], Any], name: str, seconds: float, *, awaiting: bool = True
) -> Any:
    try:
        on_main = threading.current_thread() is threading.main_thread()
        run = _with_alarm if on_main and hasattr(signal, "setitimer") else _on_helper
        value = run(work, seconds)
        is_pending = awaiting and inspect.isawaitable(value)
        return _awaited(value, seconds) if is_pending else value
    except _TimeIsUp:
        raise CaseError(
            f"{name} timed out after {seconds:g} s; raise LLM_TIMEOUT"
        ) from None
    except SystemExit as error:
        raise CaseError(f"{name} called sys.exit({error.code!r})") from None
    except CancelledError:
        raise CaseError(f"{name} was cancelled") from None


def _with_alarm(work: Callable[[], Any], seconds: float) -> Any:
    """With one worker the code stays on its own thread, as a database handle needs."""

    def ring(*_: object) -> None:
        raise _TimeIsUp

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _on_helper(work: Callable[[], Any], seconds: float) -> Any:
    deadline = time.monotonic() + seconds
    try:
        return within(seconds, work)
    except TimeoutError:
        if time.monotonic() < deadline:  # The user's code may time out too.
            raise
        raise _TimeIsUp from None


def _awaited(pending: Awaitable[Any], seconds: float) -> Any:
    future = asyncio.run_coroutine_threadsafe(_kept(pending), _loop())
    try:
        return _on_helper(future.result, seconds)  # It raises what `_kept` caught.
    finally:
        future.cancel()


async def _kept(pending: Awaitable[Any]) -> Any:
    try:
        return await pending
    except SystemExit as error:  # Raised, it would end the loop for every other case.
        return error


def _loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since a semaphore or a client belongs to one loop."""
    with _loop_lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[0].run_forever, daemon=True).start()
        return _loops[0]


def load(given: Callable[..., Any] | str, flag: str) -> Callable[..., Any]:
    """The function itself, or MODULE:FUNCTION from the working folder."""
    if callable(given):
        return given
    module, _, name = str(given).rpartition(":")
    if not (module and name):
        raise EvalError(f"{flag} is {given!r}. Write it as in my_evals:my_function.")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        function = attrgetter(name)(import_module(module))
    except (Exception, SystemExit) as error:
        raise EvalError(
            f"{flag} {given} cannot be loaded ({type(error).__name__}: {error}). "
            "Run this from the folder that holds the module."
        ) from None
    if not callable(function):
        raise EvalError(f"{flag} {given} is not a function. Name one.")
    return cast(Callable[..., Any], function)


def name_of(function: Callable[..., Any]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"
