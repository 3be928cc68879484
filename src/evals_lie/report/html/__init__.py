"""`--html`: any command's report as one page, which needs nothing but itself."""

from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evals_lie.rendering import rendered
from evals_lie.report import charts
from evals_lie.report.excerpts import Piece, fitted
from evals_lie.report.html.rows import LONGEST_TEXT, as_plain, evidence, rows_of
from evals_lie.report.page import Page, sentence, source_of
from evals_lie.report.pages import for_an_outsider
from evals_lie.terminal.show import visible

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
    jinja.filters |= {"fitted": _fitted, "markdown": _markdown, "evidence": evidence}
    card = jinja.get_template("row.html")
    rows = rows_of(made.entries, lambda entry: card.render(entry=entry))
    script = jinja.get_template("search.js").render()
    text = jinja.get_template("page.html").render(
        command=command,
        subject=subject,
        page=for_an_outsider(made),
        source=source_of(made),
        rows=rows,
        cards=Markup("\n".join(rows.drawn)),
        others=Markup(rows.others),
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
    # A prompt ends with the answer, and a reply with the verdict: both ends are kept.
    return as_plain(_fitted(visible(value)))


def _fitted(text: str | list[Piece], limit: int = LONGEST_TEXT) -> list[Piece]:
    return fitted(
        [Piece("same", visible(text))] if isinstance(text, str) else text, limit
    )


def _markdown(pieces: list[Piece]) -> Markup:
    return Markup(rendered(visible(as_plain(pieces))))
