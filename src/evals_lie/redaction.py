"""Hide keys and passwords in text that leaves for a terminal or a file."""

import json
import os
import re
import threading
from collections.abc import Mapping
from urllib.parse import quote

_SECRET_NAME = re.compile(
    r"(API_?KEY|(ACCESS|AI|MASTER|SECRET)_KEY|SECRET|_TOKEN|PASSWORD)$", re.I
)
_lock = threading.Lock()
_marks: dict[str, str] = {}  # Each spelling, longest first, and what replaces it.


def remember_secrets(settings: Mapping[str, str]) -> None:
    """From now on, hide the values of those that are named like a secret."""
    global _marks
    found = {
        spelling: f"[{name}]"
        for name, value in settings.items()
        if _SECRET_NAME.search(name) and not _is_dummy(value.strip())
        for spelling in _spellings(value.strip())
    }
    with _lock:  # A new dict, as other threads may be reading the old one.
        _marks = dict(sorted((_marks | found).items(), key=lambda m: -len(m[0])))


def redact(text: str) -> str:
    for spelling, mark in _marks.items():
        text = text.replace(spelling, mark)
    return text


def redact_bytes(data: bytes) -> bytes:
    for spelling, mark in _marks.items():
        data = data.replace(os.fsencode(spelling), os.fsencode(mark))
    return data


def _is_dummy(value: str) -> bool:
    """A local server takes any key, and "x" or "not-needed" may be part of the data."""
    if len(value) < 8 or value.isdigit():
        return True
    return len(value) < 12 and not re.search(r"\d|^sk-", value)


def _spellings(secret: str) -> set[str]:
    """As it is, and as a web address, JSON, HTML and XML would write it."""
    if re.fullmatch(r"[A-Za-z0-9_.-]+", secret):
        return {secret}
    import html  # A step starts without.

    in_html = html.escape(secret)
    return {
        secret,
        quote(secret, safe="", errors="replace"),
        json.dumps(secret)[1:-1],
        json.dumps(secret, ensure_ascii=False)[1:-1],
        in_html,
        in_html.replace("&quot;", "&#34;").replace("&#x27;", "&#39;"),
        html.escape(secret, quote=False),
    }


remember_secrets(os.environ)
