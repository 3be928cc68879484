"""Stop asking and waiting once nobody wants the reply, as when a page has moved on."""

from contextvars import ContextVar
from threading import Event

from evals_lie.errors import EvalError

abandoned: ContextVar[Event] = ContextVar("abandoned")


def pause(seconds: float) -> None:
    """Sleep, but raise as soon as this run is abandoned."""
    if abandoned.get(Event()).wait(seconds):
        raise EvalError("The run was abandoned.")
