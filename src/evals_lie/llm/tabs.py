"""Whose calls are these? Each goes on the innermost tab that its caller has opened."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

_current: ContextVar["Tab | None"] = ContextVar("tab", default=None)


@dataclass
class Tab:
    # Lists, as threads can append to one with no lock.
    costs: list[float | None] = field(default_factory=list)  # None if not reported.
    queued: list[float] = field(default_factory=list)  # Seconds behind other calls.
    askers: set[int] = field(default_factory=set)  # The threads that waited so.
    is_live: bool = True  # Not once a reply has come from a recording or the stand-in.

    @property
    def cost(self) -> float | None:
        """None unless the price of every reply is known."""
        known = [cost for cost in self.costs if cost is not None]
        is_whole = known and self.is_live and len(known) == len(self.costs)
        return sum(known) if is_whole else None

    def wait(self, seconds: float) -> None:
        self.queued.append(seconds)
        self.askers.add(threading.get_ident())

    def own_time(self, seconds: float) -> float | None:
        """Without our own queue. Waits that overlapped cannot be taken out."""
        if not self.is_live:
            return None
        return seconds if len(self.askers) > 1 else max(0.0, seconds - sum(self.queued))


@contextmanager
def opened(tab: Tab | None = None) -> Iterator[Tab]:
    token = _current.set(tab := tab or Tab())
    try:
        yield tab
    finally:
        _current.reset(token)


def current() -> Tab | None:
    return _current.get()
