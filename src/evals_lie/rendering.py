"""An answer's Markdown as HTML, for the pages."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_PLAIN = re.compile(r"</?p>|<br>")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML, links, images and entities stay as typed: nothing loads, and none is hidden.
    rules = "emphasis backticks strikethrough newline escape fence heading list table"
    return MarkdownIt("zero", {"breaks": True}).enable([*rules.split(), "blockquote"])


def rendered(text: str) -> str:
    """Empty if the text has no Markdown, or is JSON, and so is best shown as it is."""
    if text.startswith(("{", "[")) and text.endswith(("}", "]")):
        return ""
    html = _markdown().render(text)
    html = re.sub(r'<(t[dh]) style="text-align:(\w+)">', r'<\1 class="\2">', html)
    html = re.sub(r"<(/?)h[1-6]>", r"<\1h4>", html)  # Below the page's own headings.
    return html if "<" in _PLAIN.sub("", html) else ""
