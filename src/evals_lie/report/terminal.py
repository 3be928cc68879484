"""A Page as terminal text. It decides nothing."""

from itertools import islice

from evals_lie.report.charts import RATE, Chart, Intervals, Tone, as_table
from evals_lie.report.page import MOST_READ, Entry, Page, sentence, source_of
from evals_lie.terminal import show
from evals_lie.text import shorten

_GOOD: dict[Tone, bool | None] = {"good": True, "bad": False, "unsure": None}


def show_page(page: Page) -> None:
    """A gate's decision comes first for a log, and last for a terminal."""
    if page.exit_code is not None or page.conclusion:
        show.say(_toned(sentence(page.headline), page.tone))
    if page.rule:
        show.note(page.rule_in_full)
    if page.opening:
        show.say(page.opening)
    kind, name = source_of(page)
    show.note(f"source: {kind} ({name})\n" if kind else f"source: {name}\n")
    for entry in islice(page.entries, min(page.to_read, MOST_READ)):
        _show_entry(entry)
    show.more(page.to_read - MOST_READ)
    for chart in page.charts:
        _show_chart(chart)
        show.say()
    if facts := [(name, text) for name, text in page.facts if text]:
        show.fields(*facts)
        show.say()
    for caution in page.cautions:
        show.say(show.mark(f"{caution}\n", None))
    if page.unused:
        show.note(page.unused)
    show_decision(page)


def show_decision(page: Page) -> None:
    show.say(sentence(page.summary))
    code = "" if page.exit_code is None else f": exit {page.exit_code}"
    show.say(_toned(sentence(page.verdict + code), page.tone))


def _show_chart(chart: Chart) -> None:
    if isinstance(chart, Intervals) and [one.name for one in chart.lines] == [RATE]:
        [line] = chart.lines
        figure = _toned(f"{line.text}, with its 95% interval: {line.note}", line.tone)
        show.fields((line.name, figure))
        return
    headings, rows, notes = as_table(chart)
    show.table(headings, [[_toned(*cell) for cell in row] for row in rows])
    for note in notes:
        show.note(note)


def _show_entry(entry: Entry) -> None:
    title = ": ".join(filter(None, [entry.id, shorten(entry.why, 400)]))
    show.fields((_toned(entry.plain_tag, entry.tone), title), *entry.brief())
    show.say()


def _toned(text: str, tone: Tone) -> show.Cell:
    return text if tone == "plain" else show.mark(text, _GOOD[tone])
