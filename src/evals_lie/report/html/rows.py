"""A page's rows: the first ones in full, and the other failures to search."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from evals_lie.report.excerpts import Piece, fitted
from evals_lie.report.page import BRIEF, Entry
from evals_lie.terminal.show import visible

MOST_ROWS, LONGEST_TEXT, MOST_ROW_BYTES = 500, 6_000, 1_500_000
MOST_SEARCHED = 30_000_000  # Characters. Past that, long texts are shortened further.
_AROUND_A_CHANGE = 60


@dataclass(frozen=True)
class Rows:
    drawn: list[str]  # As HTML.
    others: str  # JSON for the page's script, or empty.
    searched: int  # How many rows both hold.
    longest: int  # Of a text in `others`.
    tags: list[str]


def rows_of(entries: Iterable[Entry], draw: Callable[[Entry], str]) -> Rows:
    drawn, others, size = list[str](), list[Entry](), 0
    tags: dict[str, None] = {}
    for entry in entries:
        if len(drawn) < MOST_ROWS and size < MOST_ROW_BYTES:
            drawn.append(draw(entry))
            size += len(drawn[-1].encode(errors="replace"))
        elif entry.needs_reading:
            others.append(entry)
        else:
            continue
        tags[entry.tag] = None
    sizes = [len(text) for entry in others for _, text in _texts(entry)]
    longest = LONGEST_TEXT
    while longest > BRIEF and sum(min(n, longest) for n in sizes) > MOST_SEARCHED:
        longest //= 2
    data = [_compact(entry, longest) for entry in others]
    # Inside a script element, only "<" could start anything.
    text = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c") if data else ""
    return Rows(drawn, text, len(drawn) + len(others), longest, list(tags))


def _texts(entry: Entry) -> Iterator[tuple[str, str]]:
    yield from entry.shown[:1]
    for call in entry.calls:
        name = f"Call {call.number}" if call.number else "Not called"
        yield f"{name}, blamed" if call.fault and call.number else name, call.text
        yield "Expected", call.expected
    yield from entry.shown[1:]
    yield from ((f"{side.name}: {side.tag}", side.text) for side in entry.sides)


def _compact(entry: Entry, longest: int) -> list[object]:
    def kept(name: str, text: str) -> str:
        if len(text) > longest:
            text = as_plain(fitted(entry.marked(name, text), longest))
        return visible(text)

    texts = [(visible(name), kept(name, text)) for name, text in _texts(entry) if text]
    return [visible(entry.id), entry.tag, entry.tone, kept("", entry.why), texts]


def as_plain(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def evidence(entry: Entry) -> Iterator[tuple[str, list[Piece]]]:
    """What decided, where the reader would otherwise have to look for it."""
    if before := entry.quoted_before:
        yield "Said before", fitted(before, BRIEF)
    same, came = (_of_kind(kind, entry.change) for kind in ("same", "new"))
    changed = len(as_plain(entry.change)) - len(same)
    # Between texts that have little in common, a diff is harder to read than both.
    has_a_diff = 0 < changed <= 2 * len(same)
    answer = dict(entry.shown).get("Answer", "")
    pieces = entry.marked("Answer", answer)
    quoted = _of_kind("quoted", pieces)
    if len(answer) > BRIEF and quoted and not (has_a_diff and quoted in came):
        yield "What decided", fitted(pieces, BRIEF)
    if has_a_diff:
        room = changed + _AROUND_A_CHANGE * len(entry.change)
        yield "What changed", fitted(entry.change, min(room, LONGEST_TEXT))


def _of_kind(kind: str, pieces: Iterable[Piece]) -> str:
    return as_plain(piece for piece in pieces if piece.kind == kind)
