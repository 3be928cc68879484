"""Decline every request but those made of known instructions and known phrases."""

import re
from pathlib import Path
from typing import NamedTuple

from evals_lie.errors import CaseError, Declined
from evals_lie.files import read_toml
from evals_lie.llm.messages import Request
from evals_lie.llm.standin import checks, lookup
from evals_lie.llm.standin.lookup import Phrase, split
from evals_lie.llm.standin.reading import tagged
from evals_lie.text import normalise


class Prompt(NamedTuple):
    tags: list[str]
    needed: str
    optional: str
    schema: str | None = None
    takes_policy: bool = False


_INSTRUCTIONS = read_toml(Path(__file__).with_name("instructions.toml"))
PROMPTS = {name: Prompt(**fields) for name, fields in _INSTRUCTIONS.items()}


def require_readable(request: Request, by_row: bool = False) -> None:
    """Raise Declined, unless the stand-in's reply to this request means something.

    With `by_row`, only unknown instructions stop the run. Data is one case's error.
    """
    text, name = request.prompt, _closest_prompt(request)
    policy = _require_instructions(text, PROMPTS[name])
    try:
        _require_data(name, text, policy)
    except Declined as refusal:
        if not by_row:
            raise
        remedy = "ask a real model with --local MODEL"
        raise CaseError(f"the stand-in {refusal.problem}; {remedy}") from None


def _require_data(name: str, text: str, policy: list[Phrase]) -> None:
    match name:
        case "naive" if not policy:
            pass  # With no key it acts out its biases, whatever the replies say.
        case "naive":
            checks.pick(text, policy)
        case "rubric":
            checks.pick(text, lookup.policy(tagged(text, "policy")))
        case "key":
            checks.pick(text, lookup.statements(tagged(text, "reference")))
        case "policy":
            checks.against_policy(text)
        case "reference":
            checks.against_reference(text)
        case "supported":
            checks.supported(text)
        case "tone":
            checks.tone(text)
        case "bot":
            checks.support_bot(text, policy)
        case "rag":
            checks.rag_bot(text)
        case _:
            lookup.statements(tagged(text, "answer"))


def _closest_prompt(request: Request) -> str:
    schema = request.schema["title"] if request.schema else None
    names = [name for name, prompt in PROMPTS.items() if prompt.schema == schema]
    if not names:
        raise Declined(f"cannot answer in the form {schema}")
    text = _plain(request.prompt)

    def likeness(name: str) -> tuple[int, int]:
        prompt = PROMPTS[name]
        needed, optional = _sentences(prompt.needed), _sentences(prompt.optional)
        return sum(s in text for s in needed), sum(s in text for s in optional)

    return max(names, key=likeness)


def _require_instructions(text: str, prompt: Prompt) -> list[Phrase]:
    """Check all that is outside the tags. Returns any policy that stands there."""
    nothing_retrieved = tagged(text, "context") == "(none)"
    for tag in prompt.tags:
        block = re.search(rf"<{tag}>(.*?)</{tag}>", text, re.S)
        if not block:
            raise Declined(f"finds no <{tag}> and </{tag}> tags in the prompt")
        # An empty question retrieves nothing; a deleted {question} still does.
        may_be_empty = tag == "question" and nothing_retrieved
        if not (block[1].strip() or may_be_empty):
            raise Declined(f"finds nothing between <{tag}> and </{tag}>")
        text = text.replace(block[0], "\n\n", 1)
    if prompt.takes_policy:
        text = re.sub(r"</?policy>", "\n\n", text)

    known = _sentences(prompt.needed) + _sentences(prompt.optional)
    others = [piece for piece in split(text) if _plain(piece) not in known]
    if others and not prompt.takes_policy:
        raise lookup.unreadable(others[0])
    policy = lookup.policy("\n\n".join(others))
    for sentence in split(prompt.needed):
        if _plain(sentence) not in _plain(text):
            raise Declined(f'cannot do without this instruction: "{sentence}"')
    return policy


def _sentences(text: str) -> list[str]:
    return [_plain(sentence) for sentence in split(text)]


def _plain(text: str) -> str:
    return normalise(text).removesuffix(".")
