"""A quick look, which settles most searches with no Markdown or number parsed."""

import re
from functools import lru_cache

from evals_lie.matching.characters import folded

# A link, a tag, an escape or an entity shows something other than what is typed.
_HIDES_TEXT = re.compile(r"\][(\[]|<|\\|&#?\w+;")
_PLAIN_PHRASE = re.compile(r"\$?[^\W_][^*_`~\[\]<>\\&]*(?<=[^\W_])")
_CLEAR_AFTER = re.compile(r"\**(?:[.,;:!?]\**(?:\s|\Z)|\s(?![*_`~]*\d)|\Z)")
_INSIDE_A_WORD_OR_NUMBER = b"*_`~,.'{}> \t\r\n"
_SPELT_OTHERWISE = re.compile(r"[.,/]\d|(?<!\d)0\d")  # As 0.5, 1/2 and 09 may be.


def at_a_glance(text: str, phrase: str) -> bool | None:
    """Whether the text says the phrase. None if it takes a closer look."""
    may_hide = "<" in text or "\\" in text or "]" in text or "&" in text
    if may_hide and _HIDES_TEXT.search(text):
        return None
    text, phrase = folded(text), folded(phrase)
    if not _PLAIN_PHRASE.fullmatch(phrase):
        return None
    if (start := text.find(phrase)) >= 0:
        before = text[:start].rstrip("*")
        follows_a_number = before.rstrip(" *_`~")[-1:].isdigit()
        is_clear = before[-1:] in ("", " ", "\n") and not follows_a_number
        if is_clear and _CLEAR_AFTER.match(text, start + len(phrase)):
            return True
        return None
    squeezed = text.encode(errors="replace").translate(None, _INSIDE_A_WORD_OR_NUMBER)
    for part in _parts(phrase):
        if part not in squeezed:
            return False
    return None


@lru_cache(maxsize=1024)
def _parts(phrase: str) -> list[bytes]:
    """The runs of letters, and of digits, that any match must hold."""
    part = r"[^\W\d]+" if _SPELT_OTHERWISE.search(phrase) else r"[^\W\d]+|\d+"
    return [run.encode() for run in re.findall(part, phrase)]
