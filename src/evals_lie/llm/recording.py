"""A real model's replies in JSON Lines, one appended as each arrives.

The token limit and the timeout are no part of a reply's key: they decide whether
a reply arrives whole, and only whole replies are kept.
"""

import json
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError, log
from evals_lie.files import decode, read_bytes
from evals_lie.llm.messages import Request, Role
from evals_lie.redaction import redact

FORMAT = 1
_LINE_START = f'{{"format": {FORMAT}, "role": "'


class Recording:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        self._replies: dict[str, str] = {}
        self._models: dict[str, list[str]] = defaultdict(list)
        self._write_lock = threading.Lock()
        self._request_locks: dict[str, threading.Lock] = {}
        self._encoding = "utf-8"
        text = ""
        if path.exists() or not writable:
            text, self._encoding = decode(read_bytes(path), path)
        for number, line in enumerate(text.lstrip("\ufeff").split("\n"), 1):
            if line.strip():
                self._load(line.strip(), number)
        if writable:
            # Finds a bad path before any paid call, and closes a half-written line.
            self._append("\n" if text and not text.endswith("\n") else "")
        elif not self._replies:
            raise EvalError(f"{path} holds no replies. Make one with --record FILE.")

    def model_for(self, role: Role, preferred: str) -> str:
        """The preferred model if the file has it, or else the last one recorded."""
        # A judge may stand in for the system, but neither for an embedding model.
        chat = self._models.get("judge") or self._models.get("system")
        names = self._models.get(role) or (role != "embedding" and chat) or [""]
        return preferred if preferred in names else names[-1]

    def get(self, request: Request) -> str | None:
        key = _key(_entry(request))
        if key in self._replies:
            return self._replies[key]
        return self._replies.get(_digest(key), self._replies.get(redact(key)))

    def lock_for(self, request: Request) -> threading.Lock:
        """Twin requests must share one reply, or a replay would differ from its run."""
        return self._request_locks.setdefault(_key(_entry(request)), threading.Lock())

    def add(self, request: Request, reply: str) -> None:
        entry = _entry(request)
        key = _key(entry)
        if redact(key) != key:  # So that it also replays where the secret is not set.
            entry["digest"] = _digest(key)
        with self._write_lock:
            self._append(redact(json.dumps(entry | {"reply": reply})) + "\n")
            self._replies[key] = reply

    def _load(self, line: str, number: int) -> None:
        where = f"{self.path}, line {number}"
        try:
            entry = json.loads(line)
            if entry["format"] > FORMAT:
                raise EvalError(f"{where} has a newer format. Upgrade evals-lie.")
            self._replies.setdefault(_key(entry), entry["reply"] + "")
            if "digest" in entry:
                self._replies.setdefault(entry["digest"], entry["reply"])
            self._models[entry["role"]].append(entry["model"])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            ours = _LINE_START.startswith(line[: len(_LINE_START)])
            is_indented_json = (number, line) == (1, "{")
            if is_indented_json or not (ours and isinstance(error, ValueError)):
                raise EvalError(
                    f"{where} is not a recorded reply. Name a file that --record "
                    "made, or a new one to record to."
                ) from None
            log.warning("%s was cut short, and is skipped", where)

    def _append(self, text: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(text.encode(self._encoding))
        except OSError as error:
            raise EvalError(
                f"Cannot write {self.path}: {error.strerror}. Record to another file."
            ) from None


def _entry(request: Request) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "role": request.role,
        "model": request.model,
        "repeat": request.repeat,
        "parameters": {
            "temperature": float(request.temperature),
            # By name, so that a new pydantic's wording of it orphans no recording.
            "schema": request.schema and request.schema["title"],
        },
        "messages": request.messages,
    }


def _key(entry: dict[str, Any]) -> str:
    parts = [entry[name] for name in ("model", "messages", "parameters", "repeat")]
    return json.dumps(parts, sort_keys=True)


def _digest(key: str) -> str:
    from hashlib import sha256  # Slow to import, and seldom needed.

    return sha256(key.encode()).hexdigest()
