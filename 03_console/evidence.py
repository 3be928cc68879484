"""The evidence as it was typed, and where it stands in the sources."""

import re

from evals_lie.lesson import Chunk, pieces_of, spans

QUOTES = "\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"
Span = tuple[int, int]


def phrases_in(lines: list[str]) -> list[str]:
    """A page that says a phrase with its quotation marks also says it without."""
    bare = (re.sub(f"^[{QUOTES}](.+)[{QUOTES}][.,]?$", r"\1", line) for line in lines)
    return [phrase.strip() for phrase in bare if phrase.strip()]


def marked(sources: list[Chunk] | None, evidence: list[str]) -> object:
    """Each source's text in pieces, each with whether it is evidence."""
    if not sources:
        return sources
    found = {source: spans(source.text, evidence) for source in sources}
    for phrase in evidence:
        if run := pieces_of(phrase, sources):
            for source, places in zip(run, _across_cuts(phrase, run), strict=True):
                found[source] += places
    return [
        {"document": source.document, "pieces": _cut_at(source.text, found[source])}
        for source in sources
    ]


def _across_cuts(phrase: str, run: list[Chunk]) -> list[list[Span]]:
    """The phrase's start closes the first chunk, and its end opens the last."""
    first, *middle, last = (chunk.text for chunk in run)
    cuts = range(1, len(phrase))
    starts = (spans(first, [phrase[:cut]]) for cut in reversed(cuts))
    ends = (spans(last, [phrase[cut:]]) for cut in cuts)
    return [
        next(filter(None, starts), [])[-1:],
        *([(0, len(text))] for text in middle),
        next(filter(None, ends), [])[:1],
    ]


def _cut_at(text: str, places: list[Span]) -> list[tuple[str, bool]]:
    pieces, done = [], 0
    for start, end in sorted(places):
        if end > done:
            start = max(start, done)
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]
