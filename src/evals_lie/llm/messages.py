"""What goes to a model, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Role = Literal["judge", "system", "embedding"]
Chat = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Request:
    role: Role
    model: str
    prompt: str
    temperature: float = 0.0
    schema: dict[str, Any] | None = None
    repeat: int = 0
    chat: Chat | None = None  # If given, it is sent, and `prompt` is only its text.

    @property
    def messages(self) -> list[dict[str, Any]]:
        chat = self.chat or [{"role": "user", "content": self.prompt}]
        return [dict(message) for message in chat]


def text_of(chat: Chat) -> str:
    return "\n\n".join(str(message.get("content") or "") for message in chat)


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None


@dataclass
class Usage:
    calls: int = 0
    reused: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float | None = None

    def add(self, reply: Reply) -> None:
        self.calls += 1
        self.tokens_in += reply.tokens_in
        self.tokens_out += reply.tokens_out
        if reply.cost is not None:
            self.cost = (self.cost or 0.0) + reply.cost
