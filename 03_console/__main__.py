"""The stage console: edit a scenario, run a judge, and see whether it lied.

Run: python 03_console --mock
"""

import math
import os
import socket
from pathlib import Path

from evals_lie.errors import EvalError
from evals_lie.lesson import llm_from, model_flags
from evals_lie.report import progress, running, show
from evals_lie.runner import within

from sources import Sources

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OverflowError:
        raise EvalError(f"--port is {port}. Give 0 to 65535.") from None
    except OSError as error:
        raise EvalError(
            f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Stop the "
            "program that has it, or choose another with --port N."
        ) from None


def main() -> int:
    flags = model_flags()
    flags.description = __doc__
    flags.add_argument("--port", type=int, default=3001, help="default: %(default)s")
    given = flags.parse_args()
    llm = llm_from(given, Path(__file__))
    llm.open()
    listener = listen(given.port)
    port = listener.getsockname()[1]

    import uvicorn

    from server import make_app

    sources = Sources(llm, given)
    config = uvicorn.Config(make_app(sources, port), log_level="error")
    show.note(f"source: {llm.describe()}")
    show.say(f"The console is at http://{HOST}:{port} (Ctrl-C stops it)")
    try:
        # In a thread that Ctrl-C leaves behind, with any model call that hangs.
        within(math.inf, lambda: uvicorn.Server(config).run([listener]))
    finally:
        if sources.live and (usage := progress.usage_line(sources.live)):
            show.note(usage)
    return 0


running.exit_with(main)
