"""Serve an app on loopback, until Ctrl-C."""

import math
import os
import socket
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.threads import within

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


def serve(app: Any, listener: socket.socket) -> None:
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    # In a thread that Ctrl-C leaves behind, with any call that hangs.
    within(math.inf, lambda: server.run([listener]))
