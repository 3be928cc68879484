"""`--html`: any command's report as one page, which needs nothing but itself."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from evals_lie.report import charts
from evals_lie.report.page import Entry, Page, sentence, source_of
from evals_lie.report.pages import for_an_outsider
from evals_lie.terminal.show import visible

MOST_ROWS, LONGEST_TEXT, MOST_ROW_BYTES = 500, 6_000, 1_500_000
MOST_LINES = charts.MOST_LINES


def as_html(command: str, subject: str, made: Page) -> bytes:
    jinja = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        finalize=_as_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {"commas": "{:,}".format, "sentence": sentence}
    jinja.filters["notes_under"] = charts.notes_under
    script = jinja.get_template("search.js").render()
    text = jinja.get_template("page.html").render(
        command=command,
        subject=subject,
        page=for_an_outsider(made),
        source=source_of(made),
        entries=_first_entries(made.entries),
        most_lines=MOST_LINES,
        script=Markup(script),
        # The page's policy lets this one script run, and nothing load.
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return text.encode()


def _as_shown(value: object) -> object:
    """Every text in a template passes through here, and is then escaped."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    if (extra := len(value) - LONGEST_TEXT) > 0:
        # A prompt ends with the answer, and a reply with the verdict: keep both ends.
        half = LONGEST_TEXT // 2
        value = f"{value[:half]}\n[{extra:,} characters left out]\n{value[-half:]}"
    return visible(value)


def _first_entries(entries: Iterable[Entry]) -> list[Entry]:
    kept, size = [], 0
    for entry in islice(entries, MOST_ROWS):
        kept.append(entry)
        texts = [entry.id, entry.why, *(t for _, t in [*entry.shown, *entry.folded])]
        texts += [text for side in entry.sides for text in side]
        size += sum(len(escape(_as_shown(text)).encode()) for text in texts)
        if size > MOST_ROW_BYTES:
            break
    return kept
