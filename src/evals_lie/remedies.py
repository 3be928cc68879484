"""Flags and commands that a message offers, written so that they can be pasted."""

import os
import re
import shlex
from collections.abc import Iterable


def in_quotes(word: str) -> str:
    """Double ones, as cmd.exe knows no others, unless a Unix shell would expand it."""
    if os.name != "nt" and re.search(r'[$`!]|\\(\\|"|$)', word):
        return shlex.quote(word)
    return '"' + word.replace('"', '\\"') + '"'


def command_line(words: Iterable[str]) -> str:
    plain = r"[\w@+=:,./\\-]+" if os.name == "nt" else r"[\w@+=:,./-]+"
    return " ".join(w if re.fullmatch(plain, w) else in_quotes(w) for w in words)


def literal(value: object) -> str:
    """A value in a JMESPath, with no backtick, which a shell would run."""
    text = str(value).replace("'", "\\'")
    return f"'{text}'" if isinstance(value, str) else f"to_number('{text}')"
