"""Inline Markdown and LaTeX, as a reader sees it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from evals_lie.matching.latex import without_latex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MARKUP = re.compile(r"[*_`~\[\]<>\\]|&#?\w+;")
_STARS = re.compile(r"(?<=\d)\*+(?=\d)")
_TIMES = "\ufdd0"  # No text holds this. It keeps the stars of 2*3*4 from the parser.
_REFERENCE_LINK = re.compile(r"(?<![\w\]])(\[(?!\d+\]\[\d)[^\[\]]+\])\[[^\[\]]*\]")
# Its first attribute has a value. <a guarantee of refund> is words in brackets.
_STYLE_TAG = re.compile(
    r"</?(a|b|i|u|s|em|strong|code|kbd|span|mark|del|ins|small|sub|wbr)"
    r"(\s*/?>|\s+[\w:-]+\s*=)",
    re.I,
)


def rendered(text: str) -> tuple[str, list[str]]:
    """The words that show, and the addresses behind the links."""
    links: list[str] = []
    text = without_latex(text)
    if not MARKUP.search(text):
        return text, links
    shown = []
    for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^ *(> )+", "", text)):
        if MARKUP.search(paragraph):
            source = _STARS.sub(lambda m: _TIMES * len(m[0]), paragraph)
            tokens = _parser().parseInline(_REFERENCE_LINK.sub(r"\1()", source))
            # Bold is left over where it is unclosed, or closes after punctuation.
            paragraph = "".join(_shown(tokens, links)).replace("**", "")
        shown.append(paragraph.replace(_TIMES, "*"))
    return "\n\n".join(shown), links


def _shown(tokens: Iterable["Token"], links: list[str]) -> Iterator[str]:
    for token in tokens:
        if address := token.attrs.get("href") or token.attrs.get("src"):
            links.append(str(address))
        if token.children:
            yield from _shown(token.children, links)
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type != "html_inline":
            yield token.content
        elif _STYLE_TAG.match(token.content):
            links += re.findall(r"""href=["']([^"']+)""", token.content)
        else:
            yield re.sub(r"(?i)<br\s*/?>", "\n", token.content)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")
