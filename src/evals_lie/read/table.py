"""Read a table of cases, and account for all that it holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain
from typing import Any

from evals_lie.case import Case, Column
from evals_lie.errors import CaseError, Doubt, EvalError, stop_for
from evals_lie.files import Beside
from evals_lie.marks import SCORE
from evals_lie.matching.lists import items_in
from evals_lie.options import flag_name
from evals_lie.outcome import Outcome, Result
from evals_lie.read.answers import set_answer, set_context, set_listed_calls
from evals_lie.read.columns import (
    column_key,
    is_bookkeeping,
    looks_like_a_check,
    may_be_the_answer,
)
from evals_lie.read.dialogues import TURNS, script_in, scripted
from evals_lie.read.formats import Rows
from evals_lie.read.formats.paths import paths_in
from evals_lie.read.labellers import Votes, merge_labellers
from evals_lie.read.labels import in_the_labels, join_labels, label_files, label_mark
from evals_lie.read.rows import Layout, Reading, Row, names_for, open_rows
from evals_lie.read.saved_chats import set_chat
from evals_lie.read.shapes import is_chat
from evals_lie.read.shapes.pieces import kind_of_part
from evals_lie.remedies import in_quotes
from evals_lie.scores import LABELS, PassMark, score_in
from evals_lie.text import count
from evals_lie.values import as_text

# Every command reads these, if only to save them or to show them.
STANDARD = (
    "question", "answer", "reference", "context", "conversation", "messages",
    "tool_calls", "label", "seconds", "cost", "tries_of",
)  # fmt: skip
_OWN_FIELDS = "id", "question", "answer", "reference", "context"
_SPAN_KEYS = "spanid", "parentid", "parentobservationid", "parentrunid"
_NOTHING: dict[str, Any] = {}  # Shared by the cases that expect nothing.


@dataclass
class Table:
    layout: Layout
    how: Reading
    cases: list[Case] = field(default_factory=list)
    is_numbered: bool = False  # No row has an id.
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)
    unknown_parts: Counter[str] = field(default_factory=Counter)  # Rows, by kind.
    used: set[str] = field(default_factory=set)  # Flags and columns, by the reader.
    doubts: list[Doubt] = field(default_factory=list)
    label_doubts: list[Doubt] = field(default_factory=list)  # They bear on a gate only.
    votes: Votes = field(default_factory=dict)
    gets_new_answers: bool = False  # A system will give them, so its own are not used.

    @property
    def name(self) -> str:
        return self.layout.name

    @property
    def saved(self) -> dict[str, Any]:
        """The head of the saved run that this is, or else empty."""
        return self.layout.sheet.run or {}

    def has(self, column: str) -> bool:
        return self.layout.has(column)

    def asks(self, column: str) -> bool:
        """Whether any row fills this column of a check's."""
        return self.has(column) and any(column in c.expected for c in self.cases)

    def error(self, case: Case, problem: str) -> EvalError:
        return self.layout.sheet.error(case.number, problem)

    def row(self, case: Case) -> Row:
        """To read one of a case's columns, with errors that name its line."""
        return Row(self.layout, case.number, case.columns, {})

    def settle_the_end(self, case: Case) -> None:
        if case.trace and case.trace.open_end and self.how.get("closing_turn"):
            case.trace.open_end = ""
            self.used.add("--closing-turn")

    def pass_mark(self, scale: str | None = None) -> PassMark | None:
        at, is_lower = self.how.get("pass_at"), bool(self.how.get("lower_is_better"))
        name = " ".join(self.layout.sources.get("verdict", ()))
        if "noise_sensitivity" in name and not is_lower:
            raise EvalError(f'For "{name}", lower is better. Give --lower-is-better.')
        return (
            PassMark(at or 0, is_lower, scale) if at is not None or is_lower else None
        )

    def verdict(self, case: Case, mark: PassMark | None) -> Result | None:
        """The file's own, if it gives one."""
        text = as_text(case.columns.get("verdict"))
        if text.lower() in ("error", "nan"):
            return Result(Outcome.ERROR, f"the file's verdict is {text}")
        if (passed := self.row(case).label("verdict", mark)) is None:
            return None
        outcome = Outcome.PASS if passed else Outcome.FAIL
        return Result(outcome, f"the file's verdict is {text}", score=score_in(text))

    def headings(self, read: Collection[str]) -> set[str]:
        """The file's columns behind those that are read."""
        sources, found = self.layout.sources, set()
        for column in {*read, *self.used, "id"}:
            found.update(sources.get(column, [column]))
        return found

    def unused(self, read: Collection[str]) -> list[dict[str, Any]]:
        """All that had no bearing. `read` holds the columns and flags that had."""
        headings, used = self.headings(read), {*read, *self.used}
        if "label" in used:
            used.add("--labels")
        given = (key for key, value in self.how.items() if value not in (None, False))
        flags = [flag_name(key) for key in given if key != "columns"]
        things = [("flag", flag, 0) for flag in flags if flag not in used]
        things += [(*what, rows) for what, rows in self.left_out.items() if rows]
        if not used & {"conversation", "messages"}:
            things += [("block", *kind) for kind in self.unknown_parts.items()]
        things += [
            ("column", name.strip(), self.layout.held[name])
            for name in self.layout.sheet.names
            if name not in headings and self.layout.held[name]
        ]
        found = ({"kind": k, "name": name, "rows": rows} for k, name, rows in things)
        return sorted(found, key=rank)

    def settle(self, read: Collection[str], *more: Iterable[Doubt]) -> None:
        """Call it once the checks are chosen, and before any is paid for."""
        self.require_readable(read)
        stop_for(chain(self.doubts, *more))

    def require_readable(self, columns: Collection[str]) -> None:
        broken = self.layout.sheet.broken
        if unusable := self.headings(columns) & broken.keys():
            raise EvalError(broken[min(unusable)])

    def unread_checks(self, read: Collection[str]) -> Iterator[Doubt]:
        """A column that is plainly meant as a check, and that nothing would run."""
        layout, headings = self.layout, self.headings(read)
        headings |= self.headings(layout.sheet.paths)  # The other tool's own affair.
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
                yield Doubt(
                    f'{self.name}: the column "{name}" looks like a check, and would '
                    "not be run.",
                    f"To run it, give {how}. If it is no check, give --ignore-column "
                    f"{in_quotes(name)}.",
                )

    def unread_names(self, read: Collection[str], is_kept: bool) -> Iterator[Doubt]:
        """A --column NAME that would do nothing. With `is_kept`, any column may yet be
        read, by a user's function or from the saved run."""
        known = [c for c in self.layout.wanted if c not in ("conversation", "tries_of")]
        for name, source in self.layout.given.items():
            if name in {*known, *read, *self.used, "split", "verdict"}:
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

    def rival_answers(self, read: Collection[str]) -> Iterator[Doubt]:
        """In many data sets `answer` is the key, and the model's reply is beside it."""
        layout = self.layout
        is_settled = self.saved or "answer" in {*layout.given, *layout.paths}
        if is_settled or not self.has("answer"):
            return
        taken = self.headings([*read, *layout.given]) | layout.ignored
        [first, *_] = layout.sources["answer"]
        for rival in (name for name in layout.sheet.names if name not in taken):
            if self._may_be_the_answer(rival):
                yield Doubt(
                    f'{self.name}: both "{first}" and "{rival}" could be the answer to '
                    "grade.",
                    f'Say which, with --column "answer={rival}" or --column '
                    f'"answer={first}". If one is the right answer, give it as '
                    "--column reference=NAME too.",
                )

    def _may_be_the_answer(self, name: str) -> bool:
        # LangChain's chains call the question `query`, and the reply `result`.
        is_result = column_key(name) == "result" and self.layout.heading_for("query")
        if not (is_result or may_be_the_answer(name)):
            return False
        ours = self.layout.in_cases(name) or name
        cells = ((as_text(c.columns.get(ours)), c) for c in self.cases)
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
    table.cases = [_case(table, row, columns, lacks) for row in rows]
    _note_what_chats_gave(table, lacks)
    _read_labels(table, rows, is_needed="label" in required)
    if with_labels or "label" in required or how.get("labels"):
        for file in label_files(source, how, table.saved):
            join_labels(table, rows, file, is_needed="label" in required)
    if layout.heading_for(TURNS) and layout.lacking(*required):
        problem = f'{layout.name} has "{TURNS}", which only an agent can play.'
        table.doubts.append(Doubt(problem, "Give check --agent MODULE:FUNCTION."))
    layout.require(*required, also=table.doubts)
    return table


def require_unique_ids(table: Table) -> None:
    first: dict[str, int] = {}
    for case in table.cases:
        if first.setdefault(case.id, case.number) != case.number:
            raise table.error(
                case,
                f'the id "{case.id}" is repeated: row {first[case.id]} has it too. '
                "Give each row an id of its own.",
            )


def _case(table: Table, row: Row, columns: list[Column], lacks: set[str]) -> Case:
    cells = row.cells
    script = _script_of(table, row) if TURNS in cells else None
    case = Case(row.id, row.text("question"), number=row.number, columns=row.others)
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
        is_whole = isinstance(answer, str | dict | list) or hasattr(
            answer, "model_dump"
        )
        set_answer(case, answer if is_whole else as_text(answer))
    for name, cell in cells.items():
        if name not in _OWN_FIELDS:
            case.columns[name] = cell
    if "tool_calls" in cells:
        set_listed_calls(case, cells["tool_calls"])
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
    for row, case in zip(rows, table.cases, strict=True) if table.has("label") else ():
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
    answers = (row.cells.get("answer") for row in rows[:100])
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
