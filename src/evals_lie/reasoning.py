"""A reasoning model's draft, in the wrappers that models put around it."""

import json
import re

_NAME = "(?:think|thinking|thought|reasoning|scratchpad|seed:think|mm:think)"
_OPENS = (
    rf"(?:<{_NAME}>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis|<\|channel>thought)"
)
_CLOSES = (
    rf"(?:</{_NAME}>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final[^\n]{0,30}?<\|message\|>|<channel\|>)"
)
_CODE = r"(?P<code>```.*?```|`[^`\n]+`)"
_TAG = re.compile(rf"(?i){_OPENS}|{_CLOSES}")
# A draft opens a line, where it may be cut off, or follows a sentence.
_DRAFT = re.compile(
    rf"(?ims){_CODE}|^[ \t]*{_OPENS}.*?(?:{_CLOSES}|\Z)"
    rf"|(?<=[.!?>。])[ \t]*{_OPENS}(?:(?!{_OPENS}).)*?{_CLOSES}"
    rf"|(?<=:)[ \t]*{_OPENS}(?:(?!{_OPENS}).)*?{_CLOSES}(?=\s*\w)(?! (?:and|then|or)\b)"
)
_TAG_OR_CODE = re.compile(rf"(?is){_CODE}|(?P<opens>{_OPENS})|{_CLOSES}")
_SENTENCE_GOES_ON = re.compile(r""" [a-z]|[.,;:)"'\u201d\u2019]""")
_LEFT_OVER = re.compile(
    r"<\|(?:return|end|(?:begin|end)_of_solution|(?:START|END)_RESPONSE)\|>"
)
# Granite 3.2, gpt-oss without its special tokens, `ollama run`, and Open WebUI.
_UNTAGGED = re.compile(
    r"(?s)\s*(?:Here is my thought process:.*Here is my response:"
    r"|analysis.*assistantfinal|Thinking\.\.\..*?\.\.\.done thinking\."
    r'|<details type="reasoning".*?</details>)'
)


def after_the_draft(reply: str) -> str:
    """A tag that is only spoken of, in a sentence, in code or in JSON, is kept."""
    if draft := _UNTAGGED.match(reply):
        return reply[draft.end() :]
    may_have_a_tag = "<" in reply or "[" in reply or "◁" in reply  # A quick look first.
    if not (may_have_a_tag and _TAG.search(reply)) or _is_json(reply):
        return reply
    reply = _DRAFT.sub(lambda found: found["code"] or "", reply)
    return _LEFT_OVER.sub("", reply[_end_of_an_unopened_draft(reply) :])


def _end_of_an_unopened_draft(reply: str) -> int:
    """Some chat templates write the opening tag, so the reply has only the other."""
    end, quoted_pair = 0, False
    for tag in _TAG_OR_CODE.finditer(reply):
        if tag["code"]:
            continue
        before, after = reply[tag.start() - 1 : tag.start()], tag.end()
        goes_on = _SENTENCE_GOES_ON.match(reply, after)
        ends_a_sentence = reply[: tag.start()].endswith((". ", "! ", "? "))
        spoken_of = before in " \"'(\u201c\u2018" and goes_on and not ends_a_sentence
        on_a_break = "\n" in (before, reply[after : after + 1])
        if not tag["opens"] and (on_a_break or not (quoted_pair or spoken_of)):
            end = after
        quoted_pair = bool(tag["opens"])
    return end


def _is_json(reply: str) -> bool:
    try:
        return isinstance(json.loads(reply, strict=False), dict)
    except (ValueError, RecursionError):
        return False
