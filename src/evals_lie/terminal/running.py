"""How a program ends: its notes, its fatal errors and its exit code."""

import errno
import gc
import io
import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable
from typing import NoReturn

from evals_lie.errors import CaseError, EvalError, log
from evals_lie.outcome import NOT_MEASURED
from evals_lie.terminal import show
from evals_lie.terminal.progress import stop_bar
from evals_lie.threads import left_behind

INTERRUPTED = 130
_SECONDS_TO_CLEAN_UP = 1.0


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Run `main` as the whole program. A crash exits 2, as 1 means "the gate fails"."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log.handlers = [_Notices()]
    log.propagate = False
    log.setLevel(logging.INFO)
    # The default sweeps again and again: a sixth of a step's start, or of a big run.
    gc.set_threshold(50_000)
    sys.unraisablehook = _unless_out_of_memory
    code, out_of_memory = NOT_MEASURED, False
    try:
        try:
            code = main()
        finally:
            stop_bar()
    except (EvalError, CaseError) as error:
        show.warn(f"Could not measure. {error}")
    except KeyboardInterrupt:
        show.warn("\nInterrupted.")
        code = INTERRUPTED
    except MemoryError:
        out_of_memory = True  # No room to say so yet: the traceback holds the rows.
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT):
            # Or Python would try to flush it again, on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno != errno.EPIPE:
            show.warn(f"Could not measure. The system said: {error}.")
    except SystemExit:
        raise
    except BaseException:
        show.verbatim(traceback.format_exc().rstrip(), sys.stderr)
    if out_of_memory:
        gc.collect()
        show.warn("Could not measure. Out of memory: split the file, or free some.")
    if left_behind.is_set() or code == INTERRUPTED:
        _end_soon(code)
    gc.freeze()  # Spares the exit a last sweep over every imported object.
    sys.exit(code)


def _end_soon(code: int) -> None:
    """Python would wait for the threads of a user's function that never returned."""
    timer = threading.Timer(_SECONDS_TO_CLEAN_UP, os._exit, [code])
    timer.daemon = True
    timer.start()


def _unless_out_of_memory(ignored: "sys.UnraisableHookArgs") -> None:
    """With no memory, closing a half-read file fails too. That is no second fault."""
    if ignored.exc_type is not MemoryError:
        sys.__unraisablehook__(ignored)


class _Notices(logging.Handler):
    """Each note once, however often its file is read."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (note := record.getMessage()) not in self._said:
            self._said.add(note)
            show.warn(f"note: {note}")
