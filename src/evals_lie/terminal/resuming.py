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
from evals_lie.llm.recording import Recording
from evals_lie.terminal import progress, show
from evals_lie.text import count


@contextmanager
def resumable(llm: LLM, program: list[str]) -> Iterator[None]:
    replies = llm.keep_replies()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # As when CI cancels.
    try:
        yield
    except BaseException:
        from evals_lie.remedies import command_line  # A step starts without.

        progress.stop_bar()
        command = [*program, *sys.argv[1:]]
        if llm.is_recording and llm.usage.calls:
            show.warn(
                "The replies so far are recorded. Run the same command to resume."
            )
        elif replies:
            names = (Path(f"resume-{n}.jsonl") for n in numbers(1))
            path = next(name for name in names if not name.exists())
            try:
                recording = Recording(path, writable=True)
                for request, reply in (kept := list(replies)):
                    recording.add(request, reply)
            except EvalError as error:
                show.warn(f"The replies so far could not be saved. {error}")
            else:
                show.warn(f"Saved {count(len(kept), 'reply')} in {path}. To resume:")
                again = command_line([*command, "--record", str(path)])
                show.verbatim(again, sys.stderr)
        raise
