"""One row as the labelling page draws it."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from evals_lie.case import Case
from evals_lie.checks.calls import COLUMNS, EXPECTED
from evals_lie.marks import Mark, fingerprint
from evals_lie.read.columns import column_key, keys_for
from evals_lie.rendering import rendered
from evals_lie.trace import Step, Turn, calls_in, turns_of
from evals_lie.values import as_text


def shown(row: Case) -> dict[str, Any]:
    """Only what a judge would see: another column might give its verdict away."""
    steps = row.steps
    if row.calls and not calls_in(steps):  # They are in a column of their own.
        steps = [*steps[:-1], Step("assistant", "", row.calls), steps[-1]]
    answer, turns = row.raw_answer or row.text or row.error, turns_of(steps)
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
        "turns": list(map(_turn, turns)),
        "graded": said[-1] if said else len(turns) - 1,
        "own_calls": len(row.calls or ()),
        "expected_calls": expected_calls(row),
        "context": row.context,
        "reference": as_text(row.reference),
        "mark": asdict(Mark.on(row)),
    }


def _turn(turn: Turn) -> dict[str, Any]:
    html = rendered(turn.text) if turn.role == "assistant" else ""
    return {**turn._asdict(), "html": html}


def expected_calls(row: Case) -> list[str] | None:
    column = next(column for column in COLUMNS if column.name == EXPECTED)
    keys = keys_for([column.name, *column.also])
    for cell in (v for k, v in row.columns.items() if column_key(k) in keys):
        with suppress(ValueError):  # Only `check` has to refuse it.
            if (calls := column.parse(cell)) is None:
                return None
            return [c.name if c.arguments is None else str(c) for c in calls]
        return [as_text(cell)]
    return None
