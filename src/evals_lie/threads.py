"""Run work side by side, in threads that Ctrl-C and a deadline can leave behind."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import dataclass
from typing import TypeVar

from evals_lie.errors import EvalError

Item = TypeVar("Item")
Done = TypeVar("Done")
Progress = Callable[[int, int], None]
_idle = threading.local()
left_behind = threading.Event()  # Some work has outlasted its deadline.


def as_finished(
    work: Callable[[Item], Done], items: Sequence[Item], concurrency: int
) -> Iterator[tuple[int, Done]]:
    """Yield (position, result) as each finishes. An exception stops the run at once."""
    if concurrency == 1:
        yield from enumerate(map(work, items))
        return
    waiting = list(enumerate(items))[::-1]
    finished: queue.SimpleQueue[tuple[int, Done] | BaseException] = queue.SimpleQueue()

    def worker() -> None:
        while True:
            try:
                position, item = waiting.pop()
            except IndexError:
                return
            try:
                finished.put((position, work(item)))
            except BaseException as error:
                waiting.clear()
                finished.put(error)

    try:
        # Unlike an executor's, daemon threads do not hold up Ctrl-C or a fatal error.
        for _ in range(min(concurrency, len(items))):
            inherit = copy_context().run
            threading.Thread(target=inherit, args=[worker], daemon=True).start()
        for _ in items:
            yield _receive(finished)
    finally:
        waiting.clear()


def run_all(
    work: Callable[[Item], Done],
    items: Sequence[Item],
    concurrency: int,
    progress: Progress | None = None,
) -> list[Done]:
    """The results, in the order of `items`."""
    results: dict[int, Done] = {}
    if progress:
        progress(0, len(items))
    for position, result in as_finished(work, items, concurrency):
        results[position] = result
        if progress:
            progress(len(results), len(items))
    return [results[position] for position in range(len(items))]


@dataclass
class Workers:
    """How many things are done at once, and who is told of the progress."""

    concurrency: int
    on_progress: Progress | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.concurrency <= 512:
            raise EvalError(f"--concurrency is {self.concurrency}. Give 1 to 512.")

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        if len(items) == 1:  # Often a map inside a map, whose progress it would reset.
            return [work(items[0])]
        return run_all(work, items, self.concurrency, self.on_progress)


class _Helper:
    """A thread that does one caller's work, and ends when the caller lets go of it."""

    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        work = iter(self.jobs.get, None)
        self.thread = threading.Thread(target=self._serve, args=[work], daemon=True)
        self.thread.start()

    def __del__(self) -> None:
        self.jobs.put(None)

    @staticmethod
    def _serve(jobs: Iterator[Callable[[], None]]) -> None:
        for job in jobs:
            job()


def within(seconds: float, work: Callable[[], Done]) -> Done:
    """Raise TimeoutError after `seconds`. An HTTP timeout restarts with each byte."""
    finished: queue.SimpleQueue[Done | BaseException] = queue.SimpleQueue()
    inherit = copy_context().run

    def run() -> None:
        try:
            finished.put(inherit(work))
        except BaseException as error:
            finished.put(error)

    helper = vars(_idle).pop("helper", None)
    if not (helper and helper.thread.is_alive()):  # No thread outlives a fork.
        helper = _Helper()
    helper.jobs.put(run)
    result = _receive(finished, seconds)
    _idle.helper = helper  # Only now: one that is still at work is left behind.
    return result


def _receive(
    finished: queue.SimpleQueue[Done | BaseException], seconds: float = math.inf
) -> Done:
    """Wait in short slices, since one long wait can sleep through a Ctrl-C."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        try:
            result = finished.get(timeout=min(left, 0.2))
        except queue.Empty:
            continue
        if isinstance(result, BaseException):
            raise result
        return result
    left_behind.set()
    raise TimeoutError
