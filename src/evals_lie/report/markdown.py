"""A Page as Markdown, for a GitHub job summary. It decides nothing."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from evals_lie.report.calls import in_brief
from evals_lie.report.charts import as_table
from evals_lie.report.page import Entry, Page, sentence
from evals_lie.terminal.show import visible
from evals_lie.text import shorten

MOST_ROWS = 100  # GitHub drops a summary of over 1 MiB.


def as_markdown(command: str, page: Page) -> bytes:
    verdict = page.headline[:1].lower() + page.headline[1:]
    blocks = [
        f"## evals-lie {command}: {_escaped(verdict)}",
        _escaped(sentence(page.summary), 2000),
        _escaped(page.rule and f"{page.rule_in_full} {page.verdict}.", 2000),
        _escaped(page.opening, 2000),
        _escaped(page.unused, 2000),
        _list(page.about),
        *(f"> {_escaped(caution, 2000)}" for caution in page.cautions),
    ]
    for chart in page.charts:
        headings, rows, notes = as_table(chart)
        blocks.append(_table(headings, ([text for text, _ in row] for row in rows)))
        blocks += map(_escaped, notes)
    blocks.append(_list(page.facts))
    if entries := list(islice(page.entries, min(page.to_read, MOST_ROWS))):
        blocks.append(_entries(entries))
    if page.to_read > MOST_ROWS:
        blocks.append(f"And {page.to_read - MOST_ROWS:,} more.")
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _entries(entries: list[Entry]) -> str:
    cells = list(map(_cells, entries))
    names = dict.fromkeys(name for texts in cells for name in texts)
    rows = [
        [entry.plain_tag, entry.id, *(texts.get(n, "") for n in names), entry.why]
        for entry, texts in zip(entries, cells, strict=True)
    ]
    return _table(["Outcome", "Id", *names, "Why"], rows)


def _cells(entry: Entry) -> dict[str, str]:
    """Its calls share one cell, the blamed ones if there are any."""
    calls = list(in_brief([call for call in entry.calls if call.fault] or entry.calls))
    of_calls = {name for name, _ in in_brief(entry.calls)}
    cells = {name: text for name, text in entry.brief() if name not in of_calls}
    if calls:
        cells["Calls"] = "; ".join(f"{name}: {text}" for name, text in calls if text)
    return cells


def _list(texts: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {_escaped(f'{n}: {text}', 600)}" for n, text in texts if text)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = ([_escaped(cell, 500) for cell in row] for row in [headings, *rows])
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def _escaped(text: str, limit: int = 300) -> str:
    # A colon matters only where it starts a link or an emoji.
    special = r"[\\`*_\[\]|~$!#@]|:(?! )"
    escaped = re.sub(special, r"\\\g<0>", visible(shorten(text, limit)))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
