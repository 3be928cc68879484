"""When a live run stops early, save what it has paid for and say how to resume."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count as numbers
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.llm import LLM
from evals_lie.llm.messages import Request
from evals_lie.llm.recording import Recording
from evals_lie.terminal import progress, show
from evals_lie.text import count

# Besides Ctrl-C: CI cancels a job, or the terminal closes. Windows has no SIGHUP.
_STOPS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def resumable(llm: LLM, program: list[str]) -> Iterator[None]:
    replies = llm.keep_replies()
    with _stops_as_ctrl_c():
        try:
            yield
        except BaseException:
            if llm.is_recording and llm.usage.calls:
                _say("The replies so far are recorded. Run the same command to resume.")
            elif replies:
                _save(list(replies), [*program, *sys.argv[1:]])
            raise


@contextmanager
def _stops_as_ctrl_c() -> Iterator[None]:
    on_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays ignored.
    stops = [s for s in _STOPS if on_main and signal.getsignal(s) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        for stop in stops:  # A closing terminal may send two. Saving must go on.
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, interrupt)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)


def _save(replies: list[tuple[Request, str]], command: list[str]) -> None:
    """Before anything is printed, as the terminal may be gone."""
    from evals_lie.remedies import command_line  # A step starts without.

    names = (Path(f"resume-{n}.jsonl") for n in numbers(1))
    path = next(name for name in names if not name.exists())
    try:
        recording = Recording(path, writable=True)
        for request, reply in replies:
            recording.add(request, reply)
    except EvalError as error:
        _say(f"The replies so far could not be saved. {error}")
    else:
        _say(f"Saved {count(len(replies), 'reply')} in {path}. To resume:")
        show.verbatim(command_line([*command, "--record", str(path)]), sys.stderr)


def _say(text: str) -> None:
    progress.stop_bar()
    show.warn(text)
