"""What a run says while it works: its progress, its calls and their cost."""

import sys
import time
from functools import cache
from typing import TYPE_CHECKING

from evals_lie.llm import LLM
from evals_lie.llm.messages import Request
from evals_lie.terminal import show
from evals_lie.text import count

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BETWEEN_LOG_LINES = 30


class ProgressLine:
    """On standard error: a bar in a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._in_terminal = sys.stderr.isatty()

    def __call__(self, done: int, total: int) -> None:
        if self._in_terminal:
            bar = _bar()
            bar.update(bar.task_ids[0], completed=done, total=total)
            if done < total:
                bar.start()
            else:
                stop_bar()
        elif time.monotonic() - self._last > SECONDS_BETWEEN_LOG_LINES:
            self._last = time.monotonic()
            show.warn(f"working {done:,}/{total:,}")


@cache
def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    bar = Progress(
        "working",
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # A piped report must stay in its pipe.
    )
    bar.add_task("")
    return bar


def stop_bar() -> None:
    if _bar.cache_info().currsize:
        _bar().stop()
        _bar.cache_clear()


def show_exchange(request: Request, reply: str) -> None:
    show.verbatim(
        f"----- prompt to the {request.role}, repeat {request.repeat + 1} -----\n"
        f"{request.prompt}\n----- raw reply -----\n{reply}\n"
    )


def usage_line(llm: LLM) -> str | None:
    used = llm.usage
    if llm.source != "live" or not (used.calls or used.reused):
        return None
    cost = "cost not reported" if used.cost is None else f"${used.cost:.4f}"
    reused = f"; {count(used.reused, 'reply')} reused" if used.reused else ""
    return (
        f"{count(used.calls, 'call')}, {used.tokens_in:,} tokens in, "
        f"{used.tokens_out:,} out, {cost}{reused}"
    )
