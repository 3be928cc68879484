"""The routes of `label --web`. The judge's verdict leaves only on request."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Response
from pydantic import AfterValidator, BaseModel, Field

from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark, fingerprint
from evals_lie.trace import Turn, turns_of
from evals_lie.values import as_text
from evals_lie.web.app import as_json, guarded_app, mount_page

# A semicolon is what parts the modes in the file.
Mode = Annotated[
    str,
    Field(pattern=r"\S", max_length=80),
    AfterValidator(lambda name: " ".join(name.replace(";", ",").split())),
]
REMEDIES = {"new": "Give the mode a name of 1 to 80 characters."}


class Change(BaseModel, extra="forbid"):
    fingerprint: str
    was: Mark
    label: bool | None
    note: Annotated[str, AfterValidator(as_text)]
    modes: list[Mode]
    blind: bool


class Renaming(BaseModel, extra="forbid"):
    old: str
    new: Mode


def make_app(
    labelling: Labelling, port: int, sample: int, seed: int | None, group: str | None
) -> FastAPI:
    app = guarded_app(port, REMEDIES)
    revealed: set[int] = set()  # The rows whose verdict has been shown.

    def row_at(number: int) -> Case:
        if not 1 <= number <= len(labelling.cases):
            raise EvalError("There is no such row in this file. Choose a view again.")
        return labelling.cases[number - 1]

    def progress() -> dict[str, Any]:
        labels = [mark.label for _, mark in labelling.marked()]
        return {
            "file": str(labelling.saved_in.resolve()),
            "rows_in": labelling.table.name,
            "made_with": {"group": group} | labelling.made_with,
            "total": len(labelling.cases),
            "passed": labels.count(True),
            "failed": labels.count(False),
            "modes": [[name, len(rows)] for name, rows in labelling.modes().items()],
        }

    @app.get("/api/progress")
    def get_progress() -> Response:
        labelling.catch_up()
        return as_json(progress())

    @app.get("/api/rows")
    def rows(view: str = "blind", mode: str = "") -> Response:
        if view == "blind":
            found = labelling.sample(sample, seed)
        elif view == "disagreements":
            found = labelling.disagreements(group)
        else:
            found = labelling.modes().get(mode, [])
        return as_json({"rows": [row.number for row in found]})

    @app.get("/api/rows/{number}")
    def trace(number: int, view: str = "blind") -> Response:
        row = row_at(number)
        shown = _shown(row)
        if view == "disagreements" and any(
            row is one for one in labelling.disagreements(group)
        ):
            revealed.add(number)
            shown["judge"] = {
                "passed": labelling.verdict_of(row),
                "reason": as_text(row.columns.get("reason")),
            }
        return as_json(shown)

    @app.post("/api/rows/{number}")
    def save(number: int, change: Change) -> Response:
        row_at(number)
        mark = Mark(change.label, change.note, tuple(change.modes), change.blind)
        if number in revealed and change.label != change.was.label:
            mark = replace(mark, blind=False)
        saved = labelling.save(number, change.fingerprint, change.was, mark)
        now = asdict(Mark.on(labelling.case_read(number, change.fingerprint)))
        return as_json({"saved": saved, "mark": now, "progress": progress()})

    @app.post("/api/modes")
    def rename(renaming: Renaming) -> Response:
        labelling.rename(renaming.old, renaming.new)
        return as_json(progress())

    mount_page(app, Path(__file__).parent / "page")
    return app


def _shown(row: Case) -> dict[str, Any]:
    """Only what a judge would see: another column might give its verdict away."""
    answer, turns = row.raw_answer or row.text or row.error, turns_of(row.steps)
    if not row.trace:  # Its earlier turns, if any, are one text.
        turns.insert(0, Turn("conversation", row.conversation, []))
    turns = [turn for turn in turns if turn.text or turn.role in ("assistant", "tool")]
    said = [
        n
        for n, turn in enumerate(turns)
        if turn.role == "assistant" and as_text(turn.text) == answer
    ]
    if not said:
        turns.append(Turn("assistant", answer, []))
    return {
        "number": row.number,
        "id": row.id,
        "fingerprint": fingerprint(row),
        "turns": [turn._asdict() for turn in turns],
        "graded": said[-1] if said else len(turns) - 1,
        "context": row.context,
        "reference": as_text(row.reference),
        "mark": asdict(Mark.on(row)),
    }
