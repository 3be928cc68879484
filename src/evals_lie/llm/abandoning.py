"""Stop asking and waiting once nobody wants the reply, as when a page has moved on."""

import socket
import time
from contextlib import suppress
from contextvars import ContextVar
from threading import Event
from typing import Any

from evals_lie.errors import EvalError


class Caller:
    """Someone who waits for replies, and may hang up."""

    def __init__(self) -> None:
        self.gone = Event()
        self._sockets: list[socket.socket] = []

    def hang_up(self) -> None:
        """Cut the calls in flight. A server such as Ollama then stops writing."""
        self.gone.set()
        for connection in self._sockets:
            with suppress(OSError):  # That call is over.
                connection.shutdown(socket.SHUT_RDWR)

    def note_connection(self, event: str, details: dict[str, Any]) -> None:
        """The HTTP library's `trace` hook: its only way to a socket before a reply."""
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.append(details["return_value"].get_extra_info("socket"))
            if self.gone.is_set():
                self.hang_up()


current_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def pause(seconds: float) -> None:
    """Sleep, but raise as soon as this run is abandoned."""
    caller = current_caller.get()
    if not caller:
        time.sleep(seconds)
    elif caller.gone.wait(seconds):
        raise EvalError("The run was abandoned.")
