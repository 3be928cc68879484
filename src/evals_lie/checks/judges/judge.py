"""What the three kinds of judge have in common."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from evals_lie.case import Case, Check
from evals_lie.errors import EvalError, log
from evals_lie.judge import Pick
from evals_lie.outcome import Outcome, Result
from evals_lie.read.columns import is_bookkeeping
from evals_lie.read.formats.paths import follow
from evals_lie.read.layout import Layout
from evals_lie.read.table import Table
from evals_lie.text import shorten
from evals_lie.values import as_text, plain

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\n]+?)\s*\}\}|\{([^{}\n]+)\}")
_MOST_UNREADABLE = 10

Given = ParamSpec("Given")
Said = TypeVar("Said", Result, Pick)


@dataclass(frozen=True)
class Judge:
    name: str
    grade: Callable[[Case], Result]
    pick: Callable[[Case, str, str], Pick]  # Between two replies, in that order.
    identity: dict[str, str]  # Its source, its model, and all that would change it.
    reads: Collection[str]

    @property
    def is_a_function(self) -> bool:
        return self.identity["source"] == "function"

    def as_check(self) -> Check:
        return Check(
            self.name,
            "the judge passes it",
            self.grade,
            self.reads,
            waits=self.is_a_function,
            judge=self.identity,
        )


def row_of(case: Case, layout: Layout) -> dict[str, Any]:
    """Every column, under the file's name for it and under ours."""
    ours = {
        "question": case.question,
        "answer": case.reply if isinstance(case.answer, str) else plain(case.answer),
        "reference": case.reference,
        "context": "" if case.context is None else list(case.context),
        "conversation": case.conversation,
        "seconds": case.seconds,
        "cost": case.cost,
    }
    if case.label is not None:
        ours["label"] = "pass" if case.label else "fail"
    row = dict.fromkeys([*layout.sheet.names, *layout.sources], "") | case.columns
    for name, value in ours.items():
        if name == "answer" or (value not in ("", None)):
            row[name] = value
    if "id" in layout.sources:
        row["id"] = case.id
    for column, headings in layout.sources.items():
        for heading in (h for h in headings if h not in layout.sources):
            if column not in layout.paths and heading not in case.columns:
                is_a_chat = heading in layout.sources.get("messages", ())
                row[heading] = row["messages" if is_a_chat else column]
    # An answer that was taken from inside a column must leave no old words there.
    old = follow(path, case.columns) if (path := layout.paths.get("answer")) else None
    if old is not None and case.text != as_text(old) and old != case.answer:
        for heading in layout.sources.get("answer", ()):
            row[heading] = _swapped(row[heading], old, row["answer"])
    return row


def _swapped(value: Any, old: Any, new: Any) -> Any:
    if value == old:
        is_a_message = isinstance(old, dict) and "content" in old
        return old | {"content": new} if is_a_message else new
    if isinstance(value, dict):
        return {key: _swapped(item, old, new) for key, item in value.items()}
    return (
        [_swapped(item, old, new) for item in value]
        if isinstance(value, list)
        else value
    )


def say_what_is_shown(table: Table, shown: Iterable[str], remedy: str) -> None:
    """Before any paid call, as a judge cannot weigh what it does not see."""
    layout, seen = table.layout, []
    columns = [
        c for c in shown if table.has(c) or c in ("answer", "reply_1", "reply_2")
    ]
    for column in columns:
        own = layout.spelt(column)
        is_renamed = own != column and own not in layout.sources.get("messages", ())
        seen.append(f"{own} (as {column})" if is_renamed else column)
    used = table.headings([*columns, "reply_a", "reply_b"])
    others = (n for n in layout.sheet.names if not (n in used or is_bookkeeping(n)))
    hidden = shorten(", ".join(others), 300)
    rest = f" It does not see {hidden}. To show it one, {remedy}" if hidden else ""
    log.info("the judge sees %s.%s", ", ".join(seen), rest)


def stopping_early(ask: Callable[Given, Said], remedy: str) -> Callable[Given, Said]:
    """A model whose first replies are all unreadable is not paid for the rest."""
    unreadable: list[str] = []
    has_ruled = False

    def watched(*given: Given.args, **named: Given.kwargs) -> Said:
        nonlocal has_ruled
        said = ask(*given, **named)
        if isinstance(said, Pick):
            has_ruled = has_ruled or said.slot is not None
        else:
            has_ruled = has_ruled or said.outcome is not Outcome.ERROR
        if said.raw and not has_ruled:
            unreadable.append(said.raw)
            if len(unreadable) >= _MOST_UNREADABLE:
                cut_off = "LLM_MAX_TOKENS" in said.reason
                raise EvalError(
                    f"No verdict can be read in the judge's first {_MOST_UNREADABLE} "
                    f"replies, so the rest were not asked for. One of them:\n"
                    f"  {shorten(as_text(said.raw), 400)}\n"
                    + ("It was cut off. Raise LLM_MAX_TOKENS." if cut_off else remedy)
                )
        return said

    return watched
