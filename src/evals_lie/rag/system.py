"""What any RAG system must show of itself for a failure to be traced."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Chunk:
    document: str
    text: str


@dataclass(frozen=True)
class Answer:
    text: str
    # Best first. None means that they could not be seen, which is not "none found".
    sources: list[Chunk] | None
    error: str = ""
    # For each chunk, those of its document. None if the retriever gave none.
    names: Sequence[Sequence[str]] | None = None
    cost: float | None = None  # Of writing it.
    seconds: float | None = field(default=None, compare=False)


class System(Protocol):
    k: int

    def search(self, questions: Sequence[str]) -> list[list[Chunk]]: ...

    def ask(self, questions: Sequence[str]) -> list[Answer]: ...
