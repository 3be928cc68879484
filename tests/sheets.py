"""Open a sheet as a command would, with a few of our names."""

from evals_lie.read.formats import Wanted, open_sheet
from evals_lie.read.formats.paths import follow

NAMES = [
    "id",
    "question",
    "answer",
    "must_contain",
    "must_not_contain",
    "label",
    "verdict",
    "context",
]
OURS = {name: name for name in NAMES} | {"user_input": "question", "input": "question"}
OURS |= {"response": "answer", "output": "answer"}


def opened(source, required=("question", "answer"), verdict=None, **flags):
    ours = dict(OURS)
    if verdict:
        ours[verdict.lower()] = ours.pop("verdict")

    def our_name(heading):
        return ours.get(heading.strip().lower())

    return open_sheet(source, Wanted(our_name, required, **flags))


def doubts(sheet):
    return "\n".join(map(str, sheet.doubts))


def column(sheet, name):
    """By the sheet's path for it, or else by its heading."""
    if name in sheet.paths:
        return [follow(sheet.paths[name], row) for row in sheet.records]
    return [row.get(name) for row in sheet.records]
