"""A row as an agent's run: its steps and calls, and copies of it with others."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.tables import _chat
from evals_lie.tables._chat import Step, Trace, calls_in, is_message
from evals_lie.tables._shapes import Call, call_in, parsed, unpacked
from evals_lie.tables.chats import _turns, split_chat, transcript
from evals_lie.tables.row import Row, as_text


def steps_of(row: Row) -> list[Step]:
    """Any row as steps. Raises CaseError if its answer is neither text nor a chat."""
    if row._trace:
        return row._trace.steps
    answer = Step("assistant", row.answer(), calls_of(row) or [])
    return [Step("user", row.text("question")), answer]


def calls_of(row: Row) -> list[Call] | None:
    """The calls made for the answer. None if the row cannot show whether any were."""
    if "tool_calls" in row.cells:
        with suppress(EvalError):  # Such as a count of them.
            if (items := listed(row, "tool_calls")) is not None:
                # Some loggers leave this column empty beside a chat that has them.
                return list(map(call_in, items)) or _calls_of_the_last_turn(row)
    return row._trace.calls if row._trace else None


def _calls_of_the_last_turn(row: Row) -> list[Call]:
    steps = row._trace.steps if row._trace else []
    return calls_in(steps[_chat.after_the_question(steps) :])


def listed(row: Row, column: str) -> list[Any] | None:
    """A cell of calls or of tools' names, also as a spreadsheet would hold it."""
    value = row.cells.get(column)
    if isinstance(value, str) and value.strip()[:1] in ("[", "{"):
        value = parsed(value.strip())
    elif isinstance(value, str) and re.fullmatch(r"(?!\d)[-\w.:/*\s,;|]*", value):
        value = re.findall(r"[^\s,;|]+", value) or None
    if not isinstance(value, list | tuple | dict | None):
        raise row.error(f'"{column}" is not a list. Write it as ["refund", "cancel"].')
    return None if value is None else [value] if isinstance(value, dict) else [*value]


def in_place_of_a_reply(row: Row) -> str:
    """What a judge reads when the last turn has calls and no words. Else empty."""
    steps = row._trace.steps if row._trace else []
    while steps and steps[-1].role == "user":
        steps = steps[:-1]
    calls = calls_in(steps[_chat.after_the_question(steps) :])
    if "tool_calls" in row.cells:
        calls = calls or calls_of(row) or []
    return "\n".join(f"(no words; it calls {call})" for call in calls[-1:])


def chat_so_far(row: Row) -> list[Any]:
    """What a fresh reply follows on from, in the shape in which the row has it."""
    asked = row._trace.asked if row._trace else []
    return asked or [{"role": "user", "content": row.text("question")}]


def last_question(row: Row) -> str:
    if not row._trace:
        return row.text("question")
    return as_text(_chat.read_chat(chat_so_far(row)).steps[-1].text)


def with_reply(row: Row, returned: Any) -> Row:
    """The row as it would be, had this reply been saved in it."""
    if not (row._trace or "tool_calls" in row.cells or is_message(returned)):
        return row
    prompt, reply = _chat.read_chat(chat_so_far(row)), _chat.read_reply(returned)
    trace = _chat.joined(prompt, reply, is_message(returned), is_prompt=True)
    cells = {name: cell for name, cell in row.cells.items() if name != "tool_calls"}
    cells["question"] = last_question(row)
    earlier = [] if trace.steps is reply.steps else prompt.written
    written = list(map(unpacked, earlier + reply.written))
    return with_trace(replace(row, cells=cells), trace, written)


def with_trace(row: Row, trace: Trace, written: list[Any]) -> Row:
    """A judge may read any column, so the old trace must be left in none."""
    before, _, answer = split_chat(_turns(trace.steps))
    cells = row.cells | {"answer": answer}
    has_chat = bool(row._trace and row._trace.asked)
    if has_chat or trace.calls is not None:
        cells["messages"] = written
    is_theirs = "conversation" in row.origin.sources and not has_chat
    lines = [row.text("conversation")] * is_theirs
    cells["conversation"] = "\n".join(lines + [transcript(before)] * (len(before) > 1))
    if not cells["conversation"]:
        del cells["conversation"]
    if "tool_calls" in cells or calls_in(trace.steps[: trace.start]):
        made = [{"name": c.name, "arguments": c.arguments} for c in trace.calls or []]
        cells["tool_calls"] = None if trace.calls is None else made
    names = row.origin.sources.get("messages", ())
    others = row.others | {name: written for name in names if name in row.others}
    trace = replace(trace, asked=chat_so_far(row) * has_chat)
    return replace(row, cells=cells, others=others, _trace=trace)
