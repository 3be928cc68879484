"""Read the verdict of a judge that we did not word. Unclear is an error."""

import re
from collections.abc import Callable
from dataclasses import replace

from evals_lie import reasoning
from evals_lie.errors import CaseError
from evals_lie.judge import Pick
from evals_lie.judge.replies import CHOICES, object_with, read_choice, unreadable
from evals_lie.outcome import Result
from evals_lie.scores import LABELS, PassMark, score_in
from evals_lie.text import shorten, without_reasoning

# A word that a reason may follow, or a number that ends its line.
_SAID = (
    r"(\d+(?:\.\d+)?(?=(?: ?/ ?\d+)?[^\w\n]*$)|(?:pass|fail)(?:ed)?(?=[*_]*:)"
    r"|[a-z]+(?=[*_\]]*(?:[.,;!]|\s[-(\u2013\u2014]|[^\w\n:]*$)))"
)
_OPENING = re.compile(rf"(?im)\A\W*{_SAID}")
_NAMED = re.compile(
    r"(?im)^[^\w\n]*(?:final |overall )?(?:verdict|winner|result|grade|score|overall)"
    rf"(?=[^\w\n]*[:=\n-]|\W+(?:pass|fail))\W+{_SAID}"
)
_ALONE = re.compile(r"(?im)^[^\w\n]*((?:pass|fail)(?:ed)?)[^\w\n]*$")
_ANSWERS_ANY_QUESTION = ("yes", "no", "true", "false")


def verdict_in(said: object, mark: PassMark | None) -> Result | None:
    """What one word, bool or score says, if anything."""
    word = _bare(str(said))
    if (score := _score_in(word)) is None:
        return Result.of(LABELS[word]) if word in LABELS else None
    if mark is None:  # With no pass mark, a 1 may be the worst of five.
        return None
    return replace(Result.of(mark.passes(score)), score=score)


def slot_in(said: object) -> str | None:
    """Which of a pair one word or number picks, if either."""
    word = _bare(str(said))
    return word if word in CHOICES["winner"] else None


def read_verdict(
    reply: str, prompt: str, pattern: re.Pattern[str] | None, mark: PassMark | None
) -> Result:
    def passes(word: str) -> bool | None:
        result = verdict_in(word, mark)
        return None if result is None else result.passed

    fields = ["verdict", "score"] if mark else ["verdict"]
    words, reason = _agreed(reply, prompt, pattern, fields, passes)
    scores = [score for score in map(_score_in, words) if score is not None]
    if mark:
        low, high = mark.ends
        if off := [score for score in scores if not low <= score <= high]:
            problem = f"gave {off[0]:g}, outside {low:g} to {high:g} (see --scale)"
            raise unreadable(problem, reply)
    result = Result.of(bool(passes(words[0])), reason)
    return replace(result, prompt=prompt, raw=reply, score=next(iter(scores), None))


def read_pick(reply: str, prompt: str, pattern: re.Pattern[str] | None) -> Pick:
    words, reason = _agreed(reply, prompt, pattern, ["winner"], slot_in)
    return Pick(words[0], reason, reply)


def _agreed(
    reply: str,
    prompt: str,
    pattern: re.Pattern[str] | None,
    fields: list[str],
    meaning: Callable[[str], object],
) -> tuple[list[str], str]:
    """The words that give the verdict, which all mean the same, and the reason."""
    text = without_reasoning(reply)
    # A prompt may ask for the reason in a tag, such as <reasoning>.
    reason = shorten(text if "think>" in reply else reply, 400)
    find = pattern.findall if pattern else _stated
    rivals = [word for one in reasoning.readings(reply) for word in find(one.strip())]
    if pattern:
        words = [_bare(word) for word in pattern.findall(text)]
    else:
        words = [_last_line(text)]
        if named := [f for f in fields if re.search(rf'(?i)"{f}"\s*:', text)]:
            in_json, why = _in_json(named, reply, prompt)
            if in_json:
                words, rivals, reason = in_json, words + rivals, why or reason
    if not words or None in map(meaning, words):
        has_a_score = '"score"' in text or any(_score_in(w) is not None for w in words)
        lacks_a_mark = has_a_score and fields == ["verdict"]
        remedy = "--pass-at" if lacks_a_mark else "--verdict-pattern"
        raise CaseError(f"no verdict (see {remedy}) in: {reason}", raw=reply)
    if len({meaning(word) for word in words + rivals} - {None}) > 1:
        raise unreadable("gave conflicting verdicts", reply)
    return words, reason


def _in_json(fields: list[str], reply: str, prompt: str) -> tuple[list[str], str]:
    words, reason = [], ""
    for field in fields:
        if field in CHOICES:
            word, reason = read_choice(field, reply, prompt)
            words.append(word)
        elif found := object_with(field, reply, prompt):
            words.append(_bare(str(found[field])))
            reason = str(found.get("reason") or "")
    return words, reason


def _stated(text: str) -> list[str]:
    """The other places where a verdict may stand: first, named, or on its own line."""
    words = _OPENING.findall(text) + (_NAMED.findall(text) or _ALONE.findall(text))
    if _last_line(text) in _ANSWERS_ANY_QUESTION:
        return words
    return [word for word in words if word.lower() not in _ANSWERS_ANY_QUESTION]


def _last_line(text: str) -> str:
    return _bare(text.rstrip("` \r\n").rpartition("\n")[2])


def _bare(said: str) -> str:
    return said.strip(" \t\r\n*_`\"'[]()#").rstrip(".!*").lower()


def _score_in(word: str) -> float | None:
    return None if "," in word else score_in(word)  # 1,000 has two readings.
