"""A chat, whatever shape it came in: steps, each with its calls and their results."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evals_lie.text import shorten
from evals_lie.values import as_json

# A part of a kind that we do not know is a step of its own, and its text is its JSON.
UNKNOWN_PART = "assistant part"
_NOT_THE_ASSISTANT = "user", "system", "developer", "tool", "prompt"


def part_by(role: str) -> str:
    return f"{role} part"


@dataclass(slots=True)
class Call:
    name: str
    arguments: Any = None  # As written: an object, JSON text, or None if not recorded.
    id: str = ""
    result: str | None = field(default=None, compare=False)
    is_flagged: bool = field(default=False, compare=False)  # As an error, by the tool.

    def __str__(self) -> str:
        return f"{self.name}({as_written(self.arguments)})"

    @property
    def parsed_arguments(self) -> Any:
        """Text that is not JSON stays text."""
        if not isinstance(self.arguments, str):
            return self.arguments
        try:
            return json.loads(self.arguments.strip() or "{}")
        except (ValueError, RecursionError):
            return self.arguments

    @property
    def shown_result(self) -> str:
        text = self.result or ""
        is_silent = self.is_flagged and not text.lower().startswith("error")
        return f"Error: {text}" if is_silent else text

    def with_result(self) -> str:
        result = "" if self.result is None else f" -> {shorten(self.shown_result, 55)}"
        return shorten(str(self), 80) + result


@dataclass(slots=True)
class Step:
    role: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    place: int = field(default=0, compare=False)  # Of its message, as written.
    # An OpenAI chat that is in order is shown as written: its calls, then the results.
    is_in_order: bool = field(default=False, compare=False)
    blocks: list[str] = field(default_factory=list, compare=False)  # Of its text.

    @property
    def is_a_part(self) -> bool:
        return self.role.endswith(part_by(""))


@dataclass(slots=True)
class Trace:
    """A case's chat, from its first turn to the answer."""

    steps: list[Step]
    start: int = 0  # The steps before this one are history, and not the system's work.
    asked: list[Any] = field(default_factory=list)  # As written, up to the question.
    script: list[str] = field(default_factory=list)  # The user's turns, to be played.
    open_end: str = ""  # Why its last words may not be the answer.
    doubt: str = ""  # Why no check of it can be said to pass.

    @property
    def own_steps(self) -> list[Step]:
        return self.steps[self.start :]

    @property
    def unclear(self) -> list[str]:
        """What the assistant may have sent: unknown parts, and unknown roles' words."""
        return [
            step.text
            for step in self.own_steps
            if step.role != "assistant" and not step.role.startswith(_NOT_THE_ASSISTANT)
        ]


class Turn(NamedTuple):
    role: str
    text: str
    calls: list[str]  # Each tool call, as name(arguments).


def as_written(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return as_json(value)


def calls_in(steps: list[Step]) -> list[Call]:
    return [call for step in steps for call in step.calls]


def after_the_question(steps: list[Step]) -> int:
    return max((n + 1 for n, s in enumerate(steps) if s.role == "user"), default=0)


def turns_of(steps: list[Step]) -> list[Turn]:
    """Each result is a turn of its own, after its call."""
    turns = []
    for step in steps:
        one_by_one = step.calls and not step.is_in_order
        text = step.text
        for calls in [[call] for call in step.calls] if one_by_one else [step.calls]:
            turns.append(Turn(step.role, text, list(map(str, calls))))
            answered = [call for call in calls if call.result is not None]
            turns += [Turn("tool", call.shown_result, []) for call in answered]
            text = ""
    return turns


def split_chat(steps: list[Step]) -> tuple[list[Turn], str, str]:
    """The turns that lead to the answer, the last question, and that answer."""
    turns = turns_of(steps)
    roles = [turn.role for turn in turns]
    end = max((n for n, r in enumerate(roles) if r == "assistant"), default=len(roles))
    asked = max((n for n in range(end) if roles[n] == "user"), default=-1)
    said = [t.text for t in turns[asked + 1 : end + 1] if t.role == "assistant"]
    question = turns[asked].text if asked >= 0 else ""
    before = turns[:end]
    if turns[end:] and turns[end].calls:
        before.append(turns[end]._replace(text=""))
    before += [t for t in turns[end:] if t.role in ("tool", UNKNOWN_PART)]
    return before, question, next(filter(None, reversed(said)), "")


def transcript(turns: list[Turn]) -> str:
    """What a judge reads. It is part of a recording's key, so it must not change."""
    lines = []
    for role, text, calls in turns:
        if text:
            lines.append(f"{role}: {text}")
        lines += [f"{role} calls {call}" for call in calls]
    return "\n".join(lines)


def in_openai_shape(steps: list[Step]) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    for step in steps:
        message: dict[str, Any] = {"role": step.role, "content": step.text}
        messages.append(message)
        for call in step.calls:
            arguments = None if call.arguments is None else as_written(call.arguments)
            id = call.id or call.name
            function = {"name": call.name, "arguments": arguments}
            made = {"id": id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(made)
            if call.result is not None:
                result = {"tool_call_id": id, "content": call.shown_result}
                messages.append({"role": "tool", **result})
                if call.is_flagged:
                    messages[-1]["is_error"] = True
    return messages
