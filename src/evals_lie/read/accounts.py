"""All that a table holds is used, is listed as not used, or is a doubt."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from evals_lie.errors import Doubt
from evals_lie.files import Beside
from evals_lie.options import flag_name
from evals_lie.read.columns import (
    column_key,
    is_bookkeeping,
    looks_like_a_check,
    may_be_the_answer,
)
from evals_lie.read.formats.paths import quoted
from evals_lie.read.table import Table
from evals_lie.remedies import in_quotes
from evals_lie.values import as_text


def not_used(table: Table, read: Collection[str]) -> list[dict[str, Any]]:
    """All that had no bearing. `read` holds the columns and flags that had."""
    headings, used = table.headings(read), {*read, *table.used}
    if "label" in used:
        used.add("--labels")
    given = (key for key, value in table.how.items() if value not in (None, False))
    flags = [flag_name(key) for key in given if key != "columns"]
    things = [("flag", flag, 0) for flag in flags if flag not in used]
    things += [(*what, rows) for what, rows in table.left_out.items() if rows]
    if not used & {"conversation", "messages"}:
        things += [("block", *kind) for kind in table.unknown_parts.items()]
    things += [
        ("column", name.strip(), table.layout.held[name])
        for name in table.layout.sheet.names
        if name not in headings and table.layout.held[name]
    ]
    found = ({"kind": k, "name": name, "rows": rows} for k, name, rows in things)
    return sorted(found, key=rank)


def unread_checks(table: Table, read: Collection[str]) -> Iterator[Doubt]:
    """A column that is plainly meant as a check, and that nothing would run."""
    layout, headings = table.layout, table.headings(read)
    headings |= table.headings(layout.sheet.paths)  # The other tool's own affair.
    ours = {column_key(c): c for c in layout.wanted if looks_like_a_check(c)}
    for name in layout.sheet.names:
        if name in headings or name in layout.ignored or not layout.held[name]:
            continue
        near = get_close_matches(column_key(name), ours, 1, cutoff=0.8)
        if near or looks_like_a_check(name):
            meant = ours[near[0]] if near else "CHECK"
            how = f"--column {in_quotes(f'{meant}={name}')}"
            if not near:
                how += f", where CHECK is one of {', '.join(ours.values())}"
                how += ", or name it in a --judge-prompt or a --check"
            if any(map(table.has, [meant] if near else ours.values())):
                how += ". If that check has a column already, merge the two instead"
            yield Doubt(
                f'{table.name}: the column "{name}" looks like a check, and would '
                "not be run.",
                f"To run it, give {how}. If it is no check, give --ignore-column "
                f"{in_quotes(name)}.",
            )


def buried_checks(table: Table, read: Collection[str]) -> Iterator[Doubt]:
    """One of our checks inside a column of JSON, as in metadata.must_not_contain."""
    layout = table.layout
    ours = {column_key(c): c for c in layout.wanted if looks_like_a_check(c)}
    taken = {*read, *layout.ignored, *layout.sources}
    buried = {
        (name, key, meant)
        for name in set(layout.sheet.names) - taken
        for case in table.cases
        if isinstance(cell := case.columns.get(name), dict)
        for key in cell
        if (meant := ours.get(column_key(str(key)))) and meant not in layout.given
        if as_text(cell[key]) not in ("", as_text(case.columns.get(meant)))
    }
    for name, key, meant in sorted(buried):
        path = f"{quoted(name)}.{quoted(key)}"
        yield Doubt(
            f"{table.name}: {path} looks like a check, and would not be run.",
            f"To run it, give --column {in_quotes(f'{meant}={path}')}. If it is no "
            f"check, give --ignore-column {in_quotes(name)}.",
        )


def unread_names(table: Table, read: Collection[str], is_kept: bool) -> Iterator[Doubt]:
    """A --column NAME that would do nothing. With `is_kept`, any column may yet be
    read, by a user's function or from the saved run."""
    known = [c for c in table.layout.wanted if c not in ("conversation", "tries_of")]
    for name, source in table.layout.given.items():
        if name in {*known, *read, *table.used, "split", "verdict"}:
            continue
        near = get_close_matches(name.lower(), known, 1, cutoff=0.8)
        is_shared = isinstance(source, Beside)  # A saved eval serves every command.
        if is_shared and looks_like_a_check(name) and "must_contain" not in known:
            continue
        is_a_slip = looks_like_a_check(name) or any(n not in name for n in near)
        if is_a_slip or not (is_kept or is_shared):
            hint = f"Did you mean {near[0]}? " if near else ""
            yield Doubt(
                f'Nothing reads "{name}", so --column "{name}={source}" would do '
                "nothing.",
                f"{hint}This command reads: {', '.join(known)}.",
            )


def rival_answers(table: Table, read: Collection[str]) -> Iterator[Doubt]:
    """In many data sets `answer` is the key, and the model's reply is beside it."""
    layout = table.layout
    is_settled = table.saved or "answer" in {*layout.given, *layout.paths}
    if is_settled or not table.has("answer"):
        return
    taken = table.headings([*read, *layout.given]) | layout.ignored
    [first, *_] = layout.sources["answer"]
    for rival in (name for name in layout.sheet.names if name not in taken):
        if _is_a_rival(table, rival):
            yield Doubt(
                f'{table.name}: both "{first}" and "{rival}" could be the answer to '
                "grade.",
                f'Say which, with --column "answer={rival}" or --column '
                f'"answer={first}". If one is the right answer, give it as '
                "--column reference=NAME too.",
            )


def _is_a_rival(table: Table, name: str) -> bool:
    # LangChain's chains call the question `query`, and the reply `result`.
    is_result = column_key(name) == "result" and table.layout.heading_for("query")
    if not (is_result or may_be_the_answer(name)):
        return False
    ours = table.layout.in_cases(name) or name
    cells = ((as_text(c.columns.get(ours)), c) for c in table.cases)
    others = {t for t, c in cells if t not in ("", c.text, c.raw_answer)}
    outcomes = {"pass", "fail", "passed", "failed", "error"}
    return any(text.lower() not in outcomes for text in others)


def rank(thing: dict[str, Any]) -> int:
    """Of what was not used: 0 if it may have been meant to count, 2 for bookkeeping."""
    name = thing["name"]
    is_criterion = any(word in name.lower() for word in ("rubric", "criteri", "rule"))
    if thing["kind"] not in ("column", "key") or looks_like_a_check(name):
        return 0
    return 0 if is_criterion else 2 if is_bookkeeping(name) else 1
