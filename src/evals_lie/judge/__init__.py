"""Ask a judge to grade one answer, or to pick between two."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from evals_lie.errors import CaseError
from evals_lie.judge.verdict import Shape, Verdict, Winner, parse
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result

# Above zero, so that a pairwise judge that can waver shows it.
PICK_TEMPERATURE = 0.7


@dataclass(frozen=True)
class Pick:
    slot: str | None  # "1", "2" or "tie". None is an error, and `reason` says which.
    reason: str
    raw: str

    def winner(self, order: str) -> str | None:
        """The reply that sat in the chosen slot. `order` names them, as in "BA"."""
        return {"1": order[0], "2": order[1], "tie": "tie", None: None}[self.slot]


def grade(llm: LLM, prompt: str, repeat: int = 0) -> Result:
    def read(reply: str) -> Result:
        found = parse(Verdict, reply, prompt)
        return Result(Outcome(found.verdict), found.reason, prompt, reply)

    try:
        return llm.ask("judge", prompt, read, schema=_schema(Verdict), repeat=repeat)
    except CaseError as error:
        return Result(Outcome.ERROR, str(error), prompt, error.raw)


def pick(llm: LLM, prompt: str, repeat: int = 0, model: str | None = None) -> Pick:
    def read(reply: str) -> Pick:
        found = parse(Winner, reply, prompt)
        return Pick(found.winner, found.reason, reply)

    try:
        return llm.ask(
            "judge",
            prompt,
            read,
            schema=_schema(Winner),
            temperature=PICK_TEMPERATURE,
            repeat=repeat,
            model=model,
        )
    except CaseError as error:
        return Pick(None, str(error), error.raw)


def ask_for(shape: type[Shape], llm: LLM, prompt: str, repeat: int = 0) -> Shape:
    """The judge's reply as a `shape`. Raises CaseError if it is not one."""
    return llm.ask(
        "judge",
        prompt,
        lambda reply: parse(shape, reply, prompt),
        schema=_schema(shape),
        repeat=repeat,
    )


@cache
def _schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Strict mode wants every field required, no defaults, and nothing extra."""
    fields = shape.model_json_schema()["properties"]
    return {
        "title": shape.__name__,
        "type": "object",
        "properties": {
            name: {k: v for k, v in field.items() if k not in ("default", "title")}
            for name, field in fields.items()
        },
        "required": list(fields),
        "additionalProperties": False,
    }
