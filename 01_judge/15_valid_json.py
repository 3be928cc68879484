"""Take-home: the model's JSON is valid. Is it right?

Run:      python 01_judge/15_valid_json.py --replay recordings/granite.jsonl
You see:  three scores for the same replies, and then the wrong values, field by field.
Try this: add --prompt 01_judge/extraction/plain.txt, which shows the model no good
          replies. It is all still JSON, but now the schema finds faults too.

The model turns a customer's message into a ticket. The messages and the right tickets,
in extraction/messages.jsonl, are model-written, and many hold a number that misleads.
At work, `evals-lie check` does the same with --schema and a must_equal column.
"""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from evals_lie.lesson import LLM, Rate, fill, read_text, run_step, show, step_flags

from extraction_data import PROMPT, messages, recording_instead_of


class Ticket(BaseModel, strict=True):
    """The schema: which fields there are, and what type each has."""

    order: str | None
    wants: Literal["refund", "replacement", "cancel", "tracking"]
    paid: float | None
    days: int | None


def main(llm: LLM, prompt: Path) -> int:
    rows, template = messages(), read_text(prompt)
    replies = llm.map(lambda row: llm.answer(fill(template, message=row.text)), rows)

    parsed = valid = right = 0
    misfits = []
    wrong: dict[str, list[str]] = {name: [] for name in Ticket.model_fields}
    for row, reply in zip(rows, replies, strict=True):
        # The first two checks need no right answer, so many evals stop at them.
        try:
            json.loads(reply)
            parsed += 1
            ticket = Ticket.model_validate_json(reply).model_dump()
            valid += 1
        except (json.JSONDecodeError, ValidationError):
            misfits.append(" ".join(reply.split()))
            continue

        # The third compares each field with the right value.
        misses = [name for name in ticket if ticket[name] != row.ticket.get(name)]
        if not misses:
            right += 1
        for name in misses:
            got, expected = json.dumps(ticket[name]), json.dumps(row.ticket.get(name))
            wrong[name].append(f"{got}, not {expected}: {row.text}")

    scores = {"It is JSON": parsed, "It fits the schema": valid, "It is right": right}
    show.table(
        ["Check", "Replies", "Share"],
        [
            [k, f"{n} of {len(rows)}", str(Rate(n, len(rows)))]
            for k, n in scores.items()
        ],
    )

    if misfits:
        show.say(f"\nA reply that does not fit:\n  {misfits[0]}")

    # A score for each field says what to fix.
    show.say()
    for name, examples in wrong.items():
        show.say(f"{name}: wrong in {len(examples)} of the {valid} that fit")
        if examples:
            show.fields(*[("", example) for example in examples[:2]])

    if valid > right:
        show.conclude(
            f"{valid} tickets fit the schema, and {valid - right} of them hold a wrong "
            "value.",
            False,
        )
    else:
        show.conclude(f"{valid} tickets fit the schema, and none holds a wrong value.")
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("--prompt", type=Path, default=PROMPT, help="it holds {message}")
    run_step(main, flags, recording_instead_of)
