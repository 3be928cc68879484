"""Reads step 15's files in extraction/. Edit those, not this."""

from pathlib import Path
from typing import Any, NamedTuple

from evals_lie.lesson import LLM, CaseError, fill, read_rows, read_text

FOLDER = Path(__file__).parent / "extraction"
PROMPT = FOLDER / "examples.txt"
RECORDING = FOLDER.parents[1] / "recordings" / "granite.jsonl"


class Message(NamedTuple):
    id: str
    text: str
    ticket: dict[str, Any]


def messages() -> list[Message]:
    found = []
    for row in read_rows(FOLDER / "messages.jsonl", ["question", "must_equal"]):
        ticket = row.cells.get("must_equal")
        if not isinstance(ticket, dict):
            raise row.error('"must_equal" is no JSON object. Give the right ticket.')
        found.append(Message(row.id, row.filled("question"), ticket))
    return found


def recording_instead_of(llm: LLM) -> Path | None:
    """Ours, for the stand-in and for a recording that was made without this step."""
    if llm.source == "replay" and not RECORDING.samefile(str(llm.file)):
        try:
            llm.answer(fill(read_text(PROMPT), message=messages()[0].text))
        except CaseError:
            return RECORDING
    return RECORDING if llm.source == "mock" else None
