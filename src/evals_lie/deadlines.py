"""Hold a user's code to a deadline, which is a reading of `time.monotonic`."""

import asyncio
import signal
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from evals_lie.threads import left_behind, within

_RING_AGAIN_SECONDS = 1.0  # Its clean-up may hang too, as a pool's `with` does.
_loop_lock = threading.Lock()
_loops: list[asyncio.AbstractEventLoop] = []


class TimeIsUp(BaseException):
    """Not an Exception, so that the user's own handlers do not swallow it."""


def run_until(deadline: float, work: Callable[[], Any]) -> Any:
    """Work of the main thread stays there, as a database handle needs."""
    if threading.current_thread() is not threading.main_thread():
        return _on_helper(deadline, work)
    if hasattr(signal, "setitimer"):
        value = _with_alarm(deadline, work)
    else:
        value = _with_interrupt(deadline, work)
    if time.monotonic() > deadline:  # It swallowed the signal, or could not take it.
        raise TimeIsUp
    return value


def _ring(*_: object) -> None:
    left_behind.set()
    raise TimeIsUp


def _with_alarm(deadline: float, work: Callable[[], Any]) -> Any:
    seconds = max(deadline - time.monotonic(), 0.001)
    handler = signal.signal(signal.SIGALRM, _ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, _RING_AGAIN_SECONDS)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _with_interrupt(deadline: float, work: Callable[[], Any]) -> Any:
    """Windows has no alarm. There, only the signal of Ctrl-C wakes a sleeping call."""
    done, is_late = threading.Event(), threading.Event()

    def watch() -> None:
        if not done.wait(deadline - time.monotonic()):
            is_late.set()
            if hasattr(signal, "pthread_kill"):
                signal.pthread_kill(caller, signal.SIGINT)
            else:
                signal.raise_signal(signal.SIGINT)

    def interrupted(*_: object) -> None:
        if not is_late.is_set():
            raise KeyboardInterrupt
        is_late.clear()
        if not done.is_set():
            _ring()

    caller, watcher = threading.get_ident(), threading.Thread(target=watch, daemon=True)
    handler = signal.signal(signal.SIGINT, interrupted)
    try:
        watcher.start()
        return work()
    finally:
        done.set()
        watcher.join()
        signal.signal(signal.SIGINT, handler)


def _on_helper(deadline: float, work: Callable[[], Any]) -> Any:
    try:
        return within(deadline - time.monotonic(), work)
    except TimeoutError:
        if time.monotonic() < deadline:  # The user's code may time out too.
            raise
        raise TimeIsUp from None


def awaited(deadline: float, pending: Awaitable[Any]) -> Any:
    future = asyncio.run_coroutine_threadsafe(_kept(pending), _loop())
    try:
        return _on_helper(deadline, future.result)  # It raises what `_kept` caught.
    finally:
        future.cancel()


async def _kept(pending: Awaitable[Any]) -> Any:
    try:
        return await pending
    except (SystemExit, KeyboardInterrupt) as error:
        return error  # Raised, it would end the loop for every other case.


def _loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since a semaphore or a client belongs to one loop."""
    with _loop_lock:
        if not _loops:
            _loops.append(asyncio.new_event_loop())
            _loops[0].set_default_executor(_DaemonThreads())
            threading.Thread(target=_loops[0].run_forever, daemon=True).start()
        return _loops[0]


class _DaemonThreads(ThreadPoolExecutor):
    """For `asyncio.to_thread`. Python waits for the usual pool before it exits."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        future: Future[Any] = Future()

        def run() -> None:
            try:
                future.set_result(work(*args, **named))
            except BaseException as error:
                future.set_exception(error)

        future.set_running_or_notify_cancel()
        threading.Thread(target=run, daemon=True).start()
        return future
