"""Read a judge's verdict from its reply. There is no default: unclear is an error."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.text import shorten, without_reasoning

CHOICES = {"verdict": ("pass", "fail"), "winner": ("1", "2", "tie")}


class _Object(dict[str, Any]):
    """A JSON object that remembers a key given twice."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        self.pairs = [(key.strip().lower(), value) for key, value in pairs]
        super().__init__(self.pairs)


def read_choice(field: str, reply: str, prompt: str) -> tuple[str, str]:
    """The verdict or the winner, and the reason."""
    found = object_with(field, reply, prompt)
    word = str(found.get(field)).strip().lower()
    if word not in CHOICES[field]:
        raise unreadable(f'gave no valid "{field}"', reply)
    return word, str(found.get("reason") or "")


def object_with(field: str, reply: str, prompt: str) -> dict[str, Any]:
    """The judge's own JSON object, or {}. A quotation of `prompt` does not count."""
    text = prose = without_reasoning(reply)
    own: list[_Object] = []
    said: set[str] = set()
    for source, found in _json_objects(text):
        prose = prose.replace(source, " ", 1)
        if field not in found:
            continue
        said |= {str(v).strip().lower() for k, v in found.pairs if k == field}
        only_content = text.strip("`\n ").removeprefix("json").strip() == source
        if only_content or "".join(source.split()) not in "".join(prompt.split()):
            own.append(found)
    if own:
        said |= _said_in_prose(prose, field, bare=len(own[0]) == 1)
    if len(said) > 1:
        raise unreadable("gave conflicting verdicts", reply)
    return dict(own[0]) if own else {}


def _json_objects(text: str) -> Iterator[tuple[str, _Object]]:
    decoder = json.JSONDecoder(object_pairs_hook=_Object, strict=False)
    end = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            try:
                found, end = decoder.raw_decode(text, opening.start())
            except ValueError:
                continue
            except RecursionError:
                return
            yield text[opening.start() : end], found


def _said_in_prose(prose: str, field: str, bare: bool) -> set[str]:
    choice = r"(pass|fail|1|2|tie)\b(?!\W+or |\W*\|)"  # Not as in "pass or fail".
    said = re.findall(rf"{field}\W+(?:is\W+)?(?:reply )?{choice}", prose.lower())
    if field == "verdict":
        # A verdict with no reason may be a quotation, so any "fail" beside it counts.
        said += re.findall(r"\b(fail)" if bare else r"\b(fail)\W*$", prose.lower())
    return set(said)


def unreadable(problem: str, reply: str) -> CaseError:
    return CaseError(f"the judge {problem}: {shorten(reply, 300)}", raw=reply)
