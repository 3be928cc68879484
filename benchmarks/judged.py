"""Judged cases against a 50 ms endpoint on loopback, beside other ways to run them.

    python benchmarks/judged.py [--peer PYTHON] [--rate-limited]

PYTHON is an interpreter with pydantic-evals and pydantic-ai-slim[openai].
"""

import argparse
import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from peers import RUBRIC, rows
from timing import Timed, in_turns, timed

DELAY_SECONDS, ROUNDS = 0.05, 3
CASES, CONCURRENCY = 1000, 64
PEERS = Path(__file__).with_name("peers.py")
LIMIT, LIMITED_CASES, LIMITED_CONCURRENCY = 10, 300, 8  # Calls in any one second.
REFUSAL = b'{"error": {"code": 429, "message": "Rate limit exceeded"}}'
calls: list[float] = []  # When each was admitted.
limit_header: list[bytes] = []  # Holds the 429's extra header while the limit is on.


def completion(request: bytes) -> bytes:
    message: dict[str, object] = {
        "role": "assistant",
        "content": '{"reason": "fine", "verdict": "pass"}',
    }
    if tools := json.loads(request).get("tools"):  # How pydantic-evals asks.
        arguments = '{"reason": "fine", "pass": true, "score": 1}'
        function = {"name": tools[0]["function"]["name"], "arguments": arguments}
        call = {"id": "1", "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    about = {"id": "1", "object": "chat.completion", "created": 1, "model": "judge"}
    return json.dumps(about | {"choices": [choice]}).encode()


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := await reader.readuntil(b"\r\n\r\n"):
            length = int(re.findall(rb"(?i)content-length: (\d+)", head)[0])
            body = completion(await reader.readexactly(length))
            status, now = b"200 OK\r\n", time.monotonic()
            if limit_header and len(calls) >= LIMIT and now - calls[-LIMIT] < 1:
                status, body = b"429 Too Many Requests\r\n" + limit_header[0], REFUSAL
            else:
                calls.append(now)
                await asyncio.sleep(DELAY_SECONDS)
            writer.write(
                b"HTTP/1.1 %sContent-Type: application/json\r\n"
                b"Content-Length: %d\r\n\r\n%s" % (status, len(body), body)
            )
    writer.close()


async def serve(listener: socket.socket) -> None:
    server = await asyncio.start_server(answer, sock=listener, backlog=1024)
    await server.serve_forever()


def main(folder: Path) -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--peer", metavar="PYTHON")
    flags.add_argument("--rate-limited", action="store_true")
    given = flags.parse_args()
    listener = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=asyncio.run, args=[serve(listener)], daemon=True).start()
    env = {
        "LLM_BASE_URL": f"http://127.0.0.1:{listener.getsockname()[1]}/v1",
        "OPENROUTER_API_KEY": "none",
        "MOCK_MODE": "false",
        "LOGFIRE_SEND_TO_LOGFIRE": "false",
        "OTEL_SDK_DISABLED": "true",
    }
    (rate_limited if given.rate_limited else flat_out)(folder, env, given.peer)


def jobs(
    folder: Path, cases: int, concurrency: int, peer: str | None
) -> dict[str, list[object]]:
    file = folder / "cases.json"
    file.write_text(json.dumps(rows(cases)), "utf-8")
    ours = ["check", file, "--rubric", RUBRIC, "--concurrency", concurrency]
    commands: dict[str, list[object]] = {
        "evals-lie": [sys.executable, "-m", "evals_lie", *ours],
        "bare openai loop": [sys.executable, PEERS, "bare", cases, concurrency],
    }
    if peer:
        commands["pydantic-evals"] = [peer, PEERS, "pydantic-evals", cases, concurrency]
    return commands


def rate_limited(folder: Path, env: dict[str, str], peer: str | None) -> None:
    commands = jobs(folder, LIMITED_CASES, LIMITED_CONCURRENCY, peer)
    del commands["bare openai loop"]
    floor = LIMITED_CASES / LIMIT - 1  # The first second's calls need not wait.
    for header in (b"Retry-After: 1\r\n", b""):
        limit_header[:] = [header]
        for name, command in commands.items():
            calls.clear()
            start = time.monotonic()
            subprocess.run(
                list(map(str, command)), env=os.environ | env, capture_output=True
            )
            seconds = time.monotonic() - start
            print(
                f"{name:<15} {header.decode().strip() or 'no header':<15} "
                f"{seconds:5.1f} s  {seconds / floor:.2f} x the floor  "
                f"{LIMITED_CASES - len(calls)} lost"
            )


def flat_out(folder: Path, env: dict[str, str], peer: str | None) -> None:
    commands = jobs(folder, CASES, CONCURRENCY, peer)

    def run(name: str) -> Timed:
        calls.clear()
        done = timed(*commands[name], env=env)
        assert len(calls) == CASES, f"{name} made {len(calls)} calls"
        return done

    ours, *others = in_turns([partial(run, name) for name in commands], ROUNDS)
    print(f"{'evals-lie':<17} {ours}")
    for name, other in zip(list(commands)[1:], others, strict=True):
        print(f"{name:<17} {other}\n  ours takes {ours.over(other)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
