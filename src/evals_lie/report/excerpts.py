"""Mark the part of a text that decided, and shorten the text around that part."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from evals_lie.redaction import redact
from evals_lie.text import alike_at_the_start, shorten

_MOST_MARKS, _MOST_WORDS_COMPARED, _SHORTEST = 5, 2000, 50
# It passes over what is quoted of a call, and what the answer lacks.
_QUOTED = re.compile(
    r'(?:\w call|wrong order): [^;]*|does not say "[^"]*"|["“]([^"“”]{1,300})["”]'
)


class Piece(NamedTuple):
    kind: Literal["same", "quoted", "gone", "new", "cut"]
    text: str


def with_quotes_marked(text: str, reason: str) -> list[Piece]:
    """A reason quotes what it found. Here, marks of Markdown may lie between words."""
    text = redact(text)  # Half a key would not be found later.
    quotes = (re.findall(r"[^\s*_`]+", quote) for quote in _QUOTED.findall(reason))
    patterns = [r"[\s*_`]+".join(map(re.escape, words)) for words in quotes if words]
    if not patterns:
        return [Piece("same", text)]
    # Whole words if there are any. Some scripts put no space between them.
    anywhere = "|".join(patterns)
    for pattern in (rf"(?<!\w)({anywhere})(?!\w)", f"({anywhere})"):
        parts = re.split(pattern, text, maxsplit=_MOST_MARKS, flags=re.I)
        if parts[1:]:
            break
    return [Piece("quoted" if n % 2 else "same", p) for n, p in enumerate(parts) if p]


def word_diff(old: str, new: str) -> list[Piece]:
    was, now = (re.findall(r"\w{1,30}\s*|\W\s*", redact(text)) for text in (old, new))
    head = alike_at_the_start(was, now)
    tail = alike_at_the_start(was[head:][::-1], now[head:][::-1])
    gone, came = was[head : len(was) - tail], now[head : len(now) - tail]
    pieces = [Piece("same", "".join(now[:head]))]
    steps: Sequence[tuple[str, int, int, int, int]]
    steps = [("replace", 0, len(gone), 0, len(came))]
    if max(len(gone), len(came)) <= _MOST_WORDS_COMPARED:  # It takes quadratic time.
        steps = SequenceMatcher(None, gone, came).get_opcodes()
    for how, old_start, old_end, start, end in steps:
        if how != "equal":
            pieces.append(Piece("gone", "".join(gone[old_start:old_end])))
        kind: Literal["same", "new"] = "same" if how == "equal" else "new"
        pieces.append(Piece(kind, "".join(came[start:end])))
    pieces.append(Piece("same", "".join(now[len(now) - tail :])))
    return [piece for piece in pieces if piece.text]


def fitted(pieces: Sequence[Piece], limit: int, spare: int = 40) -> list[Piece]:
    """The longest pieces lose their middles, so that each mark keeps its context.

    A cut of no more than `spare` characters is not worth the note that it needs.
    """
    room, longest = limit, limit
    for place, size in enumerate(sorted(len(piece.text) for piece in pieces)):
        longest = max(_SHORTEST, room // (len(pieces) - place))
        if size > longest:
            break
        room -= size
    kept, size = list[Piece](), 0
    for place, (kind, text) in enumerate(pieces):
        if size >= limit:
            return [*kept, _cut(sum(len(piece.text) for piece in pieces[place:]))]
        size += min(len(text), longest)
        head = longest // 2
        if kind == "same" and len(pieces) > 1:  # Only one end of these is by a mark.
            head = {0: 0, len(pieces) - 1: longest}.get(place, head)
        if (extra := len(text) - longest) > spare:
            kept += [Piece(kind, text[:head]), _cut(extra)]
            kept.append(Piece(kind, text[head + extra :]))
        else:
            kept.append(Piece(kind, text))
    return [piece for piece in kept if piece.text]


def _cut(size: int) -> Piece:
    return Piece("cut", f" [{size:,} characters left out] ")


def is_marked(pieces: Iterable[Piece]) -> bool:
    return any(piece.kind not in ("same", "cut") for piece in pieces)


def on_one_line(pieces: Sequence[Piece], limit: int) -> str:
    if is_marked(pieces):
        pieces = fitted(pieces, limit * 9 // 10, spare=0)  # The dots take the rest.
    return shorten("".join("..." if k == "cut" else text for k, text in pieces), limit)
