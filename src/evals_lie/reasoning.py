"""A reasoning model's draft, in the wrappers that models put around it."""

import json
import re
from collections.abc import Callable

_NAME = (
    r"(?:(?:seed:|mm:)?think|thinking|thoughts?|reasoning|analysis|reflection"
    r"|scratch_?pad|(?:inner|internal)_monologue)"
)
_OPENS = (
    rf"(?:<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis|<\|channel>thought)"
)
_CLOSES = (
    rf"(?:</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final[^\n]{0,30}?<\|message\|>|<channel\|>)"
)
# Few replies need these two, and compiling them here would slow every start.
TAG = rf"(?i){_OPENS}|{_CLOSES}"
# Some chat templates write the opening tag, so a reply may have only the closing one.
_PIECE = (
    rf"(?is)(?P<code>```.*?```|`[^`\n]+`)|(?P<pair>{_OPENS}.*?{_CLOSES})"
    rf"|(?P<cut_off>{_OPENS}.*)|(?P<closing>{_CLOSES})"
)
_LEFT_OVER = re.compile(
    r"<\|(?:return|end|(?:begin|end)_of_solution|(?:START|END)_RESPONSE)\|>"
)
# Granite 3.2, gpt-oss without its special tokens, `ollama run`, and Open WebUI.
_UNTAGGED = re.compile(
    r"(?s)\s*(?:Here is my thought process:.*Here is my response:"
    r"|analysis.*assistantfinal|Thinking\.\.\..*?\.\.\.done thinking\."
    r'|<details type="reasoning".*?</details>)'
)
_AFTER_TEXT = re.compile(r"(?<=[\w.!?。)}])")
_IN_A_SENTENCE = re.compile(r"""(?<=[\w,] )|(?<=["'(\u201c\u2018])""")


def readings(reply: str) -> list[str]:
    """All that the answer may be, with the likeliest first.

    A tag that starts a line, or closes right after text, marks a draft. Any other may
    only be spoken of, so it is read both ways. One in code or in JSON is text.
    """
    if draft := _UNTAGGED.match(reply):
        return [reply[draft.end() :]]
    may_have_a_tag = "<" in reply or "[" in reply or "◁" in reply  # A quick look first.
    if not (may_have_a_tag and re.search(TAG, reply)) or is_json(reply):
        return [reply]
    rules = (_is_likely_a_draft, _is_surely_a_draft, lambda piece: True)
    return list(dict.fromkeys(_without_drafts(reply, rule) for rule in rules))


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict | list | str)
    except (ValueError, RecursionError):
        return False


def _without_drafts(reply: str, is_a_draft: Callable[[re.Match[str]], bool]) -> str:
    kept, end = [], 0
    for piece in re.finditer(_PIECE, reply):
        if not piece["code"] and is_a_draft(piece):
            kept.append(reply[end : piece.start()].rstrip(" \t"))
            if piece["closing"]:
                kept.clear()
            end = piece.end()
    return _LEFT_OVER.sub("", "".join(kept) + reply[end:]) if end else reply


def _is_surely_a_draft(piece: re.Match[str]) -> bool:
    if piece["cut_off"]:  # Further down, it would hide the rest of a real answer.
        return not piece.string[: piece.start()].strip()
    is_glued_on = piece["closing"] and _AFTER_TEXT.match(piece.string, piece.start())
    return bool(is_glued_on) or _starts_a_line(piece) or piece[0].startswith("<|")


def _is_likely_a_draft(piece: re.Match[str]) -> bool:
    if piece["cut_off"]:
        return _starts_a_line(piece)
    ends_a_line = piece["pair"] and piece.string.startswith("\n", piece.end())
    return bool(ends_a_line) or not _IN_A_SENTENCE.match(piece.string, piece.start())


def _starts_a_line(piece: re.Match[str]) -> bool:
    before = piece.string[max(0, piece.start() - 80) : piece.start()]
    return before.rstrip(" \t")[-1:] in ("", "\n")
