"""The routes of `label --web`. The judge's verdict leaves only on request."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Response
from pydantic import AfterValidator, BaseModel, Field

from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.labels.changes import Authors
from evals_lie.labels.finding import Finder, Query
from evals_lie.labels.labelling import Labelling
from evals_lie.labels.shown import shown
from evals_lie.marks import Mark
from evals_lie.text import shorten
from evals_lie.values import as_text
from evals_lie.web.app import as_json, guarded_app, mount_page

# A semicolon is what parts the modes in the file.
Mode = Annotated[
    str,
    Field(pattern=r"\S", max_length=80),
    AfterValidator(lambda name: " ".join(name.replace(";", ",").split())),
]
REMEDIES = {"new": "Give the mode a name of 1 to 80 characters."}
MOST_LISTED = 100


class Change(BaseModel, extra="forbid"):
    fingerprint: str
    tab: str
    was: Mark
    now: Mark
    typed: Mode | None = None  # A mode to tick, whatever became of one of that name.
    undo: bool = False


class Renaming(BaseModel, extra="forbid"):
    old: str
    new: Mode


def make_app(
    labelling: Labelling, port: int, sample: int, seed: int | None, group: str | None
) -> FastAPI:
    app = guarded_app(port, REMEDIES)
    finder, authors = Finder(labelling, group), Authors(labelling.renamed)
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
            "renamed": list(labelling.renamed.names.items()),
        }

    @app.get("/api/progress")
    def get_progress() -> Response:
        labelling.catch_up()
        return as_json(progress())

    @app.get("/api/filters")
    def filters() -> Response:
        verdicts = ["pass", "fail", "none"] if labelling.table.has("verdict") else []
        choices = {"check": sorted(finder.failed), "slice": list(finder.slices)}
        return as_json({"verdict": verdicts, **choices})

    @app.get("/api/rows")
    def rows(query: Annotated[Query, Depends()], view: str = "blind") -> Response:
        if view == "blind":
            return as_json({"rows": [r.number for r in labelling.sample(sample, seed)]})
        is_a_search = view == "found"
        found = finder.find(query) if is_a_search else labelling.disagreements(group)
        listed = [
            [row.id, shorten(row.question, 150), shorten(row.reply, 150)]
            for row in found[:MOST_LISTED]
        ]
        return as_json({"rows": [row.number for row in found], "listed": listed})

    @app.get("/api/rows/{number}")
    def trace(number: int, verdict: bool = False) -> Response:
        row = row_at(number)
        page = shown(row)
        hidden = labelling.disagreements(group, test=True) if verdict else []
        if verdict and not any(row is one for one in hidden):
            revealed.add(number)
            page["judge"] = {
                "passed": labelling.verdict_of(row),
                "reason": as_text(row.columns.get("reason")),
            }
        return as_json(page)

    @app.post("/api/rows/{number}")
    def save(number: int, change: Change) -> Response:
        row_at(number)
        was, now = change.was, replace(change.now, note=as_text(change.now.note))
        if change.typed:
            labelling.renamed.forget(change.typed)
            now = replace(now, modes=(change.typed,))
        mine = authors.own_part(change.tab, number, was, now) if change.undo else now
        if number in revealed and now.label != was.label and not change.undo:
            mine = replace(mine, blind=False)
        before = labelling.save(number, change.fingerprint, was, mine)
        after = Mark.on(labelling.case_read(number, change.fingerprint))
        if (before or after.label == now.label) and not change.undo:
            authors.note(change.tab, number, was, mine)
        return as_json(
            {
                "saved": bool(before) and (mine == now or not change.undo),
                "before": asdict(before or after),
                "mark": asdict(after),
                "progress": progress(),
            }
        )

    @app.post("/api/modes")
    def rename(renaming: Renaming) -> Response:
        labelling.rename(renaming.old, renaming.new)
        return as_json(progress())

    mount_page(app, Path(__file__).parent / "page")
    return app
