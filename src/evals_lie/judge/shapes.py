"""Read a judge's reply into a pydantic model. Unclear is an error."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from evals_lie.judge.replies import object_with, unreadable

_Word = BeforeValidator(lambda value: str(value).strip().lower())
_Reason = Annotated[str, BeforeValidator(lambda value: str(value or ""))]
Shape = TypeVar("Shape", bound=BaseModel)


class Verdict(BaseModel):
    reason: _Reason = ""
    verdict: Annotated[Literal["pass", "fail"], _Word]


class Winner(BaseModel):
    reason: _Reason = ""
    winner: Annotated[Literal["1", "2", "tie"], _Word]


def parse(shape: type[Shape], reply: str, prompt: str = "") -> Shape:
    """Find the one `shape` in `reply`. A quotation of `prompt` does not count."""
    decisive = [name for name, f in shape.model_fields.items() if f.is_required()]
    try:
        return shape.model_validate(object_with(decisive[0], reply, prompt))
    except ValidationError:
        raise unreadable(f'gave no valid "{decisive[0]}"', reply) from None
