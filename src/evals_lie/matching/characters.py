"""One spelling for characters that read the same, and where a word may end."""

import re
import unicodedata
from functools import cache

# For a regex's [...]: Thai, Lao, Burmese, Khmer, kana and Han put no space in a line.
UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u30fa"
    "\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U000323af"
)
_SWAPS = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u2032\u00b4\u2039\u203a", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2014\u2015", " - "),  # An em dash is never a minus.
    **dict.fromkeys("\u2212\u2043", "-"),
    **dict.fromkeys("\u2044\u2215", "/"),
    **dict.fromkeys("\u2122\u2120\u00ae\u00a9\u2117", " "),  # Trade marks.
    "\u066b": ".",
    "\u066c": ",",
    "\u0130": "i",
    "\u2800": " ",
}
# Fillers, variation selectors, and the optional vowels of Hebrew and Arabic.
_IGNORED = (
    "[\u034f\u115f\u1160\u180b-\u180f\u20e3\u3164\uffa0\ufe00-\ufe0f"
    "\U000e0100-\U000e01ef\u0591-\u05bd\u0640\u064b-\u0652]"
)
_RAISED = "\u00b9\u00b2\u00b3\u2070\u2074-\u2079"
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
# What NFKC would lose: a thin space that surely groups digits, a full-width comma
# between two numbers, the half in 1½, and a power or a footnote (but m² is m2).
_KEPT_APART = [
    (re.compile(pattern), kept)
    for pattern, kept in (
        (r"[\u00a0\u2009\u202f](?<=\d.)(?<!\d{4}.)(?=\d{3}(?!\d))", "'"),
        (r"\uff0c(?<=\d.)(?=\d)", ", "),
        (r"[\u00bc-\u00be\u2150-\u215e](?<=\d.)", r" \g<0>"),
        (
            rf"[{_RAISED}](?<![{_RAISED}].)(?:(?<=[\d.,].)|(?<=\w\w\w.))(?!\u2044)",
            r"^\g<0>",
        ),
    )
]
# A Thai or Lao vowel belongs to the letter that it stands before, or after.
_LEADING_VOWELS = "\u0e40\u0e41\u0e42\u0e43\u0e44\u0ec0\u0ec1\u0ec2\u0ec3\u0ec4"
_TRAILING_VOWELS = "\u0e30\u0e32\u0eb0\u0eb2"


def folded(text: str) -> str:
    """Without case, invisible characters, or the shape of dashes, quotes and digits."""
    if text.isascii():
        return text.lower()
    for pattern, kept_apart in _KEPT_APART:
        text = pattern.sub(kept_apart, text)
    text = _NOT_ASCII.sub(lambda found: _plain(found[0]), text)
    return unicodedata.normalize("NFKC", text).casefold()


@cache
def _plain(character: str) -> str:
    if character in _SWAPS:
        return _SWAPS[character]
    kind = unicodedata.category(character)
    if kind == "Cf" or re.match(_IGNORED, character):
        return ""
    if kind == "Nd":
        return str(unicodedata.digit(character))
    if kind == "Pd":
        return "-"
    return unicodedata.normalize("NFKC", character).replace("\u2044", "/")


def evenly_spaced(text: str) -> str:
    """Without spaces that are only style, as in "3 - 5", "50 %" or "a , b"."""
    text = " ".join(text.split())
    if "-" in text:
        text = re.sub(r" --?(?: |$)|^--? |\b--\b", "-", text)
    text = re.sub(r" (?:(?<=\d )(?=[%$€£¥₹°])|(?<=[$€£¥₹] )(?=\d))", "", text)
    text = re.sub(r" (?:(?=[,;:!?)](?: |$))|(?<=\( ))", "", text)
    if text.isascii():
        return text
    # Markdown leaves emphasis unread beside these scripts, so it goes as well.
    return re.sub(rf"(?<=[{UNSPACED}、。])[ *_]+|[ *_]+(?=[{UNSPACED}])", "", text)


def splits_word(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return False
    before, after = text[at - 1], text[at]
    if before == " " or after == " ":
        return False
    if after > "\x7f" and (_is_mark(after) or after in _TRAILING_VOWELS):
        return True
    if before in _LEADING_VOWELS or (_in_word(before) and _in_word(after)):
        return True
    # "You can't" does not say "you can".
    return text.startswith("n't", at - 1) and not text[at + 2 : at + 3].isalnum()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


@cache
def _in_word(character: str) -> bool:
    if character < "\x80":
        return character.isalnum()
    # Korean has spaces, but writes its particles on to the word.
    if re.match(f"[{UNSPACED}\uac00-\ud7a3]", character):
        return False
    return character.isalnum() or _is_mark(character)
