"""Read a user's file or rows into finished cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from evals_lie.case import Case, Column
from evals_lie.errors import CaseError, Doubt, EvalError
from evals_lie.marks import SCORE
from evals_lie.matching.lists import items_in
from evals_lie.read.answers import set_answer, set_context, set_listed_calls
from evals_lie.read.columns import (
    column_key,
    may_be_the_answer,
)
from evals_lie.read.dialogues import TURNS, script_in, scripted
from evals_lie.read.formats import Rows
from evals_lie.read.formats.paths import paths_in
from evals_lie.read.labellers import merge_labellers
from evals_lie.read.labels import in_the_labels, join_labels, label_files, label_mark
from evals_lie.read.layout import Layout, names_for
from evals_lie.read.options import Reading
from evals_lie.read.rows import Row, open_rows
from evals_lie.read.saved_chats import set_chat
from evals_lie.read.shapes import is_chat
from evals_lie.read.shapes.pieces import kind_of_part
from evals_lie.read.table import STANDARD, Table
from evals_lie.remedies import in_quotes
from evals_lie.scores import LABELS, score_in
from evals_lie.text import count
from evals_lie.values import as_text, plain

_OWN_FIELDS = "id", "question", "answer", "reference", "context"

_SPAN_KEYS = "spanid", "parentid", "parentobservationid", "parentrunid"

_NOTHING: dict[str, Any] = {}  # Shared by the cases that expect nothing.


def read_table(
    source: Rows,
    required: Sequence[str],
    optional: Sequence[str | Column] = (),
    how: Reading | None = None,
    *,
    with_labels: bool = False,
    gets_new_answers: bool = False,
) -> Table:
    """Anything unclear raises EvalError. `with_labels` joins a file of labels."""
    how = how or {}
    expectations = [c for c in optional if isinstance(c, Column)]
    others = [c for c in optional if isinstance(c, str)]
    wanted = names_for(*STANDARD, *required, *others)
    if gets_new_answers:
        wanted |= names_for(TURNS)
    wanted |= {column.name: column.also for column in expectations}
    layout, rows = open_rows(source, wanted, required, how, in_the_labels(how))
    sheet = layout.sheet
    if not rows:
        raise EvalError(f"{layout.name}: there are no rows. Add at least one.")
    table = Table(layout, how, left_out=sheet.left_out, used=sheet.used)
    table.doubts += [*sheet.doubts, *_spans(layout, rows), *_wrapped(layout, rows)]
    table.is_numbered = not any("id" in row.cells for row in rows)
    table.gets_new_answers = gets_new_answers
    if layout.ignored:
        table.used.add("--ignore-column")
    _find_the_chat(layout, rows)
    if "label" in required:
        rows, table.votes = merge_labellers(rows, label_mark(how))
    columns = [column for column in expectations if column.name in layout.sources]
    # A broken cell is empty, so its check would later seem not to be asked for.
    table.require_readable([*required, *(column.name for column in columns)])
    lacks = {"question", "answer"} - layout.sources.keys()
    needs_labels, files = "label" in required, []
    if with_labels or needs_labels or how.get("labels"):
        files = label_files(source, how, table.saved)
    # Only labels need a row again, and to hold both would take a fifth more memory.
    each = rows if files or table.has("label") else _used_up(rows)
    table.cases = [_case(table, row, columns, lacks) for row in each]
    _note_what_chats_gave(table, lacks)
    _read_labels(table, rows, needs_labels)
    for file in files:
        join_labels(table, rows, file, needs_labels)
    if layout.heading_for(TURNS) and layout.lacking(*required):
        problem = f'{layout.name} has "{TURNS}", which only an agent can play.'
        table.doubts.append(Doubt(problem, "Give check --agent MODULE:FUNCTION."))
    layout.require(*required, also=table.doubts)
    return table


def _used_up(rows: list[Row]) -> Iterator[Row]:
    rows.reverse()
    while rows:
        yield rows.pop()


def _case(table: Table, row: Row, columns: list[Column], lacks: set[str]) -> Case:
    cells = row.cells
    script = _script_of(table, row) if TURNS in cells else None
    case = Case(row.id, row.text("question"), number=row.number)
    case.columns = dict(row.others.items())  # Without the room that ours took.
    case.expected = _expected(row, columns) if columns else _NOTHING
    if "reference" in cells:
        reference = cells["reference"]
        is_whole = isinstance(reference, dict | list)
        case.reference = reference if is_whole else as_text(reference)
    if "context" in cells:
        set_context(case, items_in(cells["context"]))
    if "conversation" in cells:
        case.conversation = row.text("conversation")
    if (
        "messages" in cells
        or is_chat(cells.get("question"))
        or is_chat(cells.get("answer"))
    ):
        _read_chat(table, row, case, lacks)
        if script and case.trace:
            case.trace.script = script
    answer = cells.get("answer")
    if not case.error:
        # A number in a JSON file is the same answer as that number in a CSV file.
        # A saved run holds each answer as its system returned it.
        is_whole = bool(table.saved) or isinstance(plain(answer), str | dict | list)
        set_answer(case, answer if is_whole else as_text(answer))
    for name, cell in cells.items():
        if name not in _OWN_FIELDS:
            case.columns[name] = cell
    if "tool_calls" in cells:
        set_listed_calls(case, cells["tool_calls"])
    if table.saved and case.columns.get("verdict") == "error" and not case.reply:
        case.error = as_text(case.columns.get("reason"))  # Its system gave no answer.
    if "seconds" in cells or "cost" in cells:
        case.seconds, case.cost = _amount(case, "seconds"), _amount(case, "cost")
    return case


def _expected(row: Row, columns: list[Column]) -> dict[str, Any]:
    expected = {}
    for column in columns:
        if (cell := row.cells.get(column.name)) is not None:
            try:
                if (parsed := column.parse(cell)) is not None:
                    expected[column.name] = parsed
            except ValueError as bad:
                raise row.error(f'"{column.name}" {bad}') from None
    return expected


def _read_chat(table: Table, row: Row, case: Case, lacks: set[str]) -> None:
    if not row.cells.keys() & {"question", "answer"}:
        lacks = {"question", "answer"}
    try:
        for kind in sorted(set_chat(case, row.cells, lacks)):
            table.left_out["block", kind] += 1
    except CaseError as error:  # A ban could not see into it.
        case.error = f"the chat cannot be read, as {error}"
    if case.trace:
        parts = (step.text for step in case.trace.steps if step.is_a_part)
        table.unknown_parts.update(set(map(kind_of_part, parts)))
    table.settle_the_end(case)


def _script_of(table: Table, row: Row) -> list[str]:
    """The turns to play. They become the end of the row's chat, for now unanswered."""
    cells = row.cells
    try:
        script = script_in(cells[TURNS])
        if script:
            cells["messages"] = scripted(cells.get("messages", cells[TURNS]), script)
    except (ValueError, CaseError) as bad:
        raise row.error(f'"{TURNS}" {bad}') from None
    if script and row.text("question") not in ("", *script):
        raise row.error(
            f'its "question" is none of its "{TURNS}". Put it among them, or give '
            f"--ignore-column {table.layout.spelt(TURNS)}."
        )
    if script:
        cells.pop("question", None)
        cells.pop("answer", None)
    return script


def _amount(case: Case, column: str) -> float | None:
    amount = score_in(as_text(case.columns.get(column)).removeprefix("$"))
    if amount is not None:
        del case.columns[column]
    return amount


def _find_the_chat(layout: Layout, rows: list[Row]) -> None:
    """With no question, the chat may go by another name."""
    if layout.sources.keys() & {"messages", "question"}:
        return
    names = [layout.heading_for(name) for name in ("traj", "trajectory", "trace")]
    if (turns := layout.heading_for(TURNS)) and is_chat(rows[0].others.get(turns)):
        names.append(turns)  # DeepEval's, with the replies among them.
    if name := next(filter(None, names), None):
        layout.sources["messages"] = [name]
        for row in (row for row in rows if name in row.others):
            row.cells["messages"] = row.others.pop(name)


def _note_what_chats_gave(table: Table, lacks: set[str]) -> None:
    sources = table.layout.sources
    if any(case.trace and case.trace.script for case in table.cases):
        sources.setdefault("question", sources[TURNS])
    chat = sources.get("messages") or sources.get("question") or sources.get("answer")
    if chat and any(case.trace or case.error for case in table.cases):
        gave = lacks if "messages" in sources else ()
        sources.update(dict.fromkeys(gave, chat))
        if any(case.conversation for case in table.cases):
            sources["conversation"] = [*sources.get("conversation", ()), *chat]
    # A log of calls alone has no answer, and needs none unless words are checked.
    needs_words = any(map(may_be_the_answer, table.layout.sheet.names))
    needs_words |= "must_not_contain" in sources
    if {"tool_calls", "expected_tool_calls"} <= sources.keys() and not needs_words:
        sources.setdefault("answer", sources["tool_calls"])


def _read_labels(table: Table, rows: list[Row], is_needed: bool) -> None:
    """Unless labels are needed, one of another kind, such as a class, is a column."""
    mark = label_mark(table.how)
    if not table.has("label"):
        return
    for row, case in zip(rows, table.cases, strict=True):
        text = row.text("label")
        if mark and score_in(text) is not None:
            table.used.add("--label-pass-at")
            case.columns[SCORE] = text
        elif not is_needed and text.lower() not in LABELS:
            continue
        case.label = row.label("label", mark)
        case.columns.pop("label", None)


def _wrapped(layout: Layout, rows: list[Row]) -> Iterator[Doubt]:
    """Graded as it is, the wrapping would count as the answer's words."""
    answers = (row.cells.get("answer") for row in rows[:100] if not layout.sheet.run)
    for answer in (a for a in answers if isinstance(a, dict) and not is_chat(a)):
        with suppress(CaseError):
            inside = (path for path, value in paths_in(answer) if is_chat(value))
            if path := next(inside, None):
                top = layout.paths.get("answer") or layout.spelt("answer")
                yield Doubt(
                    f'{layout.name}: "{top}" holds more than the model\'s reply.',
                    f"Give --column {in_quotes(f'answer={top}.{path}')}.",
                )
                return


def _spans(layout: Layout, rows: list[Row]) -> Iterator[Doubt]:
    """Graded as rows, the spans of tools and retrievers would count as answers."""
    names = {column_key(name): name for name in layout.sheet.names}
    trace = next((names[key] for key in names if key.endswith("traceid")), None)
    ids = []
    if trace and any(key.endswith(_SPAN_KEYS) for key in names):
        ids = [str(row.others[trace]) for row in rows if trace in row.others]
    if len(set(ids)) < len(ids):
        yield Doubt(
            f"{layout.name} holds {count(len(rows), 'span')}: single steps of a trace.",
            "Export them as OpenTelemetry does, or else one row for each trace, with "
            "its chat in a messages column.",
        )
