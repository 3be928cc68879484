"""The terminal. Text is always shown as text: never as markup, nor as escape codes."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from evals_lie.redaction import redact

Cell = str | int | Text
WIDEST = 100
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# Where a CI runner would read a command: "::error::" opening a line, or "##[error]".
_IN_A_COMMAND = re.compile(r"(?m)^[^\S\n]*:(?=:.*::)|##(?=(?:vso)?\[)")
_STYLES = {True: "bold green", False: "bold red", None: "bold yellow"}


def visible(text: str) -> str:
    """Hide secrets, and spell out control characters, which could act on a screen."""
    text = redact(text).replace("\r\n", "\n")
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def mark(text: str, good: bool | None) -> Text:
    """Green, red or yellow. The words must carry the meaning without the colour."""
    return Text(visible(text), _STYLES[good])


def say(text: Cell = "") -> None:
    _print(_text(text))


def note(text: str) -> None:
    _print(Text(visible(text), "italic"))


def heading(text: str) -> None:
    _print(Text(visible(text), "bold cyan"))


def conclude(text: str, good: bool | None = None) -> None:
    say()
    _print(mark(text, good))


def warn(text: str) -> None:
    _print(Text(visible(text)), sys.stderr)


def verbatim(text: str, stream: TextIO | None = None) -> None:
    """Not wrapped, so that it can be copied."""
    _write(f"{visible(text)}\n", stream or sys.stdout)


def json_object(value: Mapping[str, object]) -> None:
    line = json.dumps(value, allow_nan=False)
    # The same JSON, spelt so that `_write` has no command to break up.
    _write(re.sub(r"#(?=(?:vso)?\[)", r"\\u0023", line) + "\n", sys.stdout)


def fields(*pairs: tuple[Cell, Cell]) -> None:
    """Labels on the left, each with its wrapped text on the right."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", overflow="fold", max_width=26)
    grid.add_column(overflow="fold")
    for label, value in pairs:
        grid.add_row(_text(label), _text(value))
    _print(grid)


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1))
    drawn.collapse_padding = True
    for header in headers:
        drawn.add_column(_text(header), overflow="fold")
    for row in rows:
        drawn.add_row(*map(_text, row))
    _print(drawn)


def winners(grid: Mapping[str, Sequence[str | None]], correct: str) -> None:
    """A pairwise judge's winners, one row an order and one column a repeat."""

    def cell(winner: str | None) -> Text:
        if winner in (None, "tie"):
            return mark(winner or "error", None)
        right = winner == correct
        return mark(f"{winner} ({'truth' if right else 'lie'})", right)

    repeats = max(map(len, grid.values()))
    table(
        ["Order", *(f"Run {n + 1}" for n in range(repeats))],
        [[name, *map(cell, row)] for name, row in grid.items()],
    )


def errors(reasons: Iterable[str]) -> None:
    """Each distinct cause once, with how often it occurred."""
    causes = Counter(reasons).most_common()
    if causes:
        fields(*[(mark(f"ERROR x{n}", None), why) for why, n in causes[:5]])
    if causes[5:]:
        say(f"and {sum(n for _, n in causes[5:])} more errors")


def more(hidden: int) -> None:
    if hidden > 0:
        say(f"And {hidden:,} more: --json lists them all.\n")


def _text(cell: Cell) -> Text:
    if isinstance(cell, StrEnum):  # An outcome, or a blame.
        unsure = cell.name in ("ERROR", "UNKNOWN")
        return mark(cell.name, None if unsure else cell.name == "PASS")
    return cell if isinstance(cell, Text) else Text(visible(str(cell)))


def _print(what: RenderableType, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    console = Console(file=stream)
    console.width = min(console.width, WIDEST) if stream.isatty() else 80
    if console.legacy_windows and stream.isatty():
        console.print(what)
        return
    with console.capture() as captured:
        console.print(what)
    _write(re.sub(r"(?m) +$", "", captured.get()), stream)


def _write(lines: str, stream: TextIO) -> None:
    """The one way out. It comes after wrapping, which can put any word first."""
    print(_IN_A_COMMAND.sub(r"\g<0> ", redact(lines)), end="", file=stream, flush=True)
