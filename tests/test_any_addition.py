"""Add a random column, block or flag to a valid input, and see what becomes of it."""

import json
import random
from pathlib import Path

import pytest

from evals_lie import EvalError, check
from evals_lie.cli import measure
from evals_lie.options import flag_name, typed_as
from evals_lie.report.pages import page_of

from support import write


def chat(number):
    def said(role, text):
        return {"role": role, "content": [{"type": "text", "text": text}]}

    return [said("user", f"When is {number} due?"), said("assistant", f"{number} days")]


def valid_rows(command):
    more = {
        "check": lambda n: {"must_contain": str(n - n % 2)},
        "audit": lambda n: {"must_contain": str(n)},
        "calibrate": lambda n: {"label": n % 2, "verdict": int(n % 3 > 0)},
        "blame": lambda n: {"evidence": "due", "context": "due", "verdict": n % 2},
    }[command]
    return [{"id": f"r{n}", "messages": chat(n), **more(n)} for n in range(10, 16)]


def measured(command, rows, flags=()):
    """The JSON of a run, and the texts that it shows. None if it would exit 2."""
    if command == "compare":
        check(valid_rows("check"), out="old.json")
        run = json.loads(Path("old.json").read_text())
        run["cases"] = [
            case | row for case, row in zip(run["cases"], rows, strict=True)
        ]
        files = {"old": "old.json", "new": write("new.json", json.dumps(run))}
    else:
        files = {"rows": write("rows.jsonl", rows)}
    try:
        report = measure.measure(command, files | dict(flags))
    except EvalError:
        return None
    shown = [entry.shown for entry in page_of(command, report).entries]
    return report.to_dict() | {"shown": shown}


COLUMNS = """notes rubric criteria prediction reference context label verdict expected
must_not_contain must_not_contian banned_phrases blocklist keywords created_at trace_id
split author author_a winner_ab evidence reference_contexts score human_label metadata
completion output tool_calls expected_tool_calls Größe""".split()  # noqa: SIM905
BLOCKS = ["image_url", "image", "input_audio", "file", "document", "video", "hologram"]
# Those that only write a file, or set the bar that the result is held against.
ALWAYS_AT_WORK = {"out", "html", "markdown", "junit", "json", "min_pass", "encoding"}
ALWAYS_AT_WORK |= {"max_drop"}
VALUES = {"labels": "labels.csv", "replay": "none.jsonl"}
VALUES |= {"rows_at": "other", "by": "id", "group": "id", "split": "dev"}


def an_addition(command, rows, dice):
    """Changes `rows`. Returns the addition's name, and any flags."""
    kind = dice.choice(["column", "flag"] + ["block"] * (command != "compare"))
    if kind == "column":
        made_up = "".join(dice.choices("abcdefgh_", k=6))
        # In a saved run, the columns of checks and keys lie behind its outcomes.
        names = COLUMNS[:4] if command == "compare" else COLUMNS
        name = dice.choice([made_up, *[c for c in names if c not in rows[0]]])
        for row in dice.sample(rows, dice.randint(1, len(rows))):
            row[name] = "days"
        return name, []
    if kind == "block":
        name = dice.choice(BLOCKS)
        dice.choice(dice.choice(rows)["messages"])["content"].append({"type": name})
        return name, []
    flags = (o for o in measure.options_for(command) if o.flag)
    option = dice.choice([o for o in flags if o.keyword not in ALWAYS_AT_WORK])
    kind, text = typed_as(option.kind), VALUES.get(option.keyword, "5")
    value = [text] if kind == list[str] else kind(text)
    given = {"tone": "id"} if option.keyword == "columns" else value
    return flag_name(option.name), {option.keyword: given}


@pytest.mark.parametrize("command", ["check", "compare", "calibrate", "audit", "blame"])
def test_any_addition_changes_the_result_or_is_listed_or_stops_the_run(command):
    def fresh():
        return [{} for _ in range(6)] if command == "compare" else valid_rows(command)

    write("labels.csv", "id,label\nr10,pass\n")
    before = measured(command, fresh())
    assert before.pop("unused") == []
    dice, lost = random.Random(21), set()
    for _ in range(100):
        rows = fresh()
        name, flags = an_addition(command, rows, dice)
        after = measured(command, rows, flags) or {"stopped": True}
        names = [thing["name"] for thing in after.pop("unused", [])]
        is_listed = any(found in name for found in names)
        if after == before and not is_listed:
            lost.add(name)
    assert not lost
