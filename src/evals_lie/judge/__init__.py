"""Ask a judge to grade one answer, or to pick between two."""

from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from evals_lie.errors import CaseError
from evals_lie.judge.replies import CHOICES, read_choice
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result

if TYPE_CHECKING:  # Importing pydantic would be a third of a mock step's time.
    from evals_lie.judge.shapes import Shape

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
        word, reason = read_choice("verdict", reply, prompt)
        return Result(Outcome(word), reason, prompt, reply)

    try:
        return llm.ask("judge", prompt, read, schema=_choice("verdict"), repeat=repeat)
    except CaseError as error:
        return Result(Outcome.ERROR, str(error), prompt, error.raw)


def pick(llm: LLM, prompt: str, repeat: int = 0, model: str | None = None) -> Pick:
    def read(reply: str) -> Pick:
        return Pick(*read_choice("winner", reply, prompt), reply)

    ask = partial(llm.ask, schema=_choice("winner"), temperature=PICK_TEMPERATURE)
    try:
        return ask("judge", prompt, read, repeat=repeat, model=model)
    except CaseError as error:
        return Pick(None, str(error), error.raw)


def ask_for(shape: "type[Shape]", llm: LLM, prompt: str, repeat: int = 0) -> "Shape":
    """The judge's reply as a `shape`. Raises CaseError if it is not one."""
    from evals_lie.judge.shapes import parse

    schema = _strict(shape.__name__, shape.model_json_schema()["properties"])
    read = partial(parse, shape, prompt=prompt)
    return llm.ask("judge", prompt, read, schema=schema, repeat=repeat)


@cache
def _choice(field: str) -> dict[str, Any]:
    word = {"enum": list(CHOICES[field]), "type": "string"}
    return _strict(field.title(), {"reason": {"type": "string"}, field: word})


def _strict(title: str, fields: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Strict mode wants every field required, no defaults, and nothing extra."""
    return {
        "title": title,
        "type": "object",
        "properties": {
            name: {k: v for k, v in field.items() if k not in ("default", "title")}
            for name, field in fields.items()
        },
        "required": list(fields),
        "additionalProperties": False,
    }
