"""Read the verdict of a judge that we did not word. Unclear is an error."""

import re

from evals_lie.errors import CaseError
from evals_lie.judge.replies import read_choice
from evals_lie.judge.seam import _Scored
from evals_lie.tables._pass_marks import passes
from evals_lie.tables.row import LABELS
from evals_lie.text import shorten, without_reasoning

_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")
_YES_OR_NO = re.compile(r"(?i)\W*(yes|no|true|false)\W*")
_THEN_A_REASON = r"[*_\]]*(?:[.,:;!]|\s[-(\u2013\u2014])"
# "Correct:" and "Overall:" may head a remark, where "Correct." is a verdict.
_OPENING = re.compile(
    rf"(?i)\W*((?:pass|fail)(?:ed)?|(?:in)?correct(?=[*_]*[.!])){_THEN_A_REASON}"
)
_LOOSE_OPENING = re.compile(rf"\W*(\w+){_THEN_A_REASON}")
_HEADING = (
    r"(?i)\W*(?:final |overall )?"
    r"(?:verdict|winner|result|grade|overall(?=\W+(?:pass|fail)|\W*$))"
)
_ANNOUNCED = re.compile(rf"{_HEADING}\W+(\w+)(?:\W*$|{_THEN_A_REASON})")
_SUMMED_UP = re.compile(rf"(?i)\W*(?:final )?overall\W+(\w+)(?:\W*$|{_THEN_A_REASON})")


def verdict_word(said: str, pairs: bool, pass_at: float | None) -> str | None:
    word = said.strip(" \t*_`\"'[]()#").rstrip(".!*").lower()
    if pairs:
        return word if word in ("1", "2", "tie") else None
    if not _NUMBER.fullmatch(word):
        return {True: "pass", False: "fail", None: None}[LABELS.get(word)]
    if pass_at is None:  # With no pass mark, a 1 may be the worst of five.
        return None
    scored = _Scored("pass" if passes(float(word), pass_at) else "fail")
    scored.score = float(word)
    return scored


def read_reply(
    reply: str,
    prompt: str,
    pattern: re.Pattern[str] | None,
    pairs: bool,
    pass_at: float | None,
) -> tuple[str, str]:
    """The verdict and the reason."""
    text = without_reasoning(reply)
    lines = [line for line in text.splitlines() if line.strip("` ")] or [""]
    said = pattern.findall(text) if pattern else lines[-1:]
    words = {verdict_word(one, pairs, pass_at) for one in said}
    if not pattern and None not in words:
        words |= _said_earlier(lines, pairs, pass_at) - {None}
    # A prompt may ask for the reason in a tag, such as <reasoning>.
    reason = shorten(text if "think>" in reply else reply, 400)
    if not pattern and re.search(r'"(verdict|winner)"\s*:', text, re.I):
        in_json, reason = read_choice("winner" if pairs else "verdict", reply, prompt)
        words = words - {None} | {in_json}
    if len(words - {None}) > 1:
        raise CaseError(f"the judge gave conflicting verdicts: {reason}", raw=reply)
    if not words or None in words:
        is_score = not pairs and any(_NUMBER.fullmatch(one.strip()) for one in said)
        remedy = "--pass-at" if is_score else "--verdict-pattern"
        raise CaseError(f"no verdict (see {remedy}) in: {reason}", raw=reply)
    return words.pop() or "", reason


def _said_earlier(
    lines: list[str], pairs: bool, pass_at: float | None
) -> set[str | None]:
    """A verdict that opens the reply, or is announced. The last line must agree."""
    found = [_OPENING.match(lines[0]), *map(_ANNOUNCED.match, lines)]
    # A closing "Yes" may answer any question, so then looser wordings count too.
    if ends_weakly := _YES_OR_NO.fullmatch(lines[-1]):
        found += [_LOOSE_OPENING.match(lines[0]), *map(_SUMMED_UP.match, lines)]
    said = [match[1] for match in found if match]
    # With a verdict for each criterion, the last is not that of the whole.
    if lines[1:] and not re.match(_HEADING, lines[-2]):
        said += [line for line in lines if re.fullmatch(r"(?i)\W*fail(ed)?\W*", line)]
    # An opening "No" may answer a question that the closing "PASS" then rules on.
    if not _YES_OR_NO.fullmatch(lines[0]) or ends_weakly:
        said.append(lines[0])
    return {verdict_word(one, pairs, pass_at) for one in said}
