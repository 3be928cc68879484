"""A sheet's records, with each of our cells under our name for it."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from evals_lie.errors import EvalError
from evals_lie.read.columns import column_key
from evals_lie.read.formats import Rows, open_sheet
from evals_lie.read.formats.paths import follow, quoted
from evals_lie.read.formats.sheet import Wanted
from evals_lie.read.layout import Layout, Names, by_our_names, holds, lay_out, names_for
from evals_lie.read.options import Reading
from evals_lie.read.spans import gather_traces
from evals_lie.remedies import in_quotes, literal
from evals_lie.scores import LABELS, PassMark, score_in
from evals_lie.text import shorten
from evals_lie.values import as_text

Choice = TypeVar("Choice")


@dataclass(slots=True)
class Row:
    """A record on its way to being a case. It can still name its line in an error."""

    layout: Layout
    number: int
    cells: dict[str, Any]  # The columns that were asked for, under our names.
    others: dict[str, Any]  # The rest, as spelt.

    @property
    def id(self) -> str:
        return self.text("id") or str(self.number)

    def error(self, problem: str) -> EvalError:
        return self.layout.sheet.error(self.number, problem)

    def text(self, column: str) -> str:
        return as_text(self.cells.get(column))

    def filled(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f'"{column}" is empty. Fill it in, or remove the row.')

    def phrases(self, column: str) -> list[str]:
        from evals_lie.matching.phrases import read_phrases  # Few steps read any.

        try:
            cell = self.cells.get(column)
            return [] if cell is None else read_phrases(cell).strictest
        except ValueError as bad:
            raise self.error(f'"{column}" {bad}') from None

    def choice(
        self, column: str, options: Mapping[str, Choice], hint: str
    ) -> Choice | None:
        """None for an empty cell."""
        text = self.text(column)
        if text and text.lower() not in options:
            raise self.error(f'"{column}" is "{shorten(text, 40)}". Use {hint}.')
        return options.get(text.lower())

    def label(self, column: str, mark: PassMark | None = None) -> bool | None:
        """Pass or fail. None for an empty cell, also as pandas and R print one."""
        text, hint = self.text(column), "pass/fail, true/false, yes/no or 1/0"
        if text.lower() in ("", "nan", "none", "null", "na", "n/a", "<na>"):
            return None
        if (score := score_in(text)) is not None:
            if mark is not None:
                return mark.passes(score)
            flag = "--label-pass-at" if column == "label" else "--pass-at"
            hint += f", or give the lowest score that passes with {flag} X"
        elif text.lower() not in LABELS:
            name, word = quoted(self.layout.spelt(column)), shorten(text, 40)
            test = f"{name} && contains([{literal(word)}, 'pass'], {name})"
            raise self.error(
                f'"{column}" is "{word}". Use {hint}. Or say which words pass, and any '
                "other then fails. List them all, as in:\n"
                f"  --column {in_quotes(f'{column}={test}')}"
            )
        return self.choice(column, LABELS, hint)


def read_rows(
    source: Rows, required: Sequence[str], optional: Sequence[str] = ()
) -> list[Row]:
    """A table for a lesson, which may have been saved by any spreadsheet."""
    layout, rows = open_rows(source, names_for(*required, *optional), required, {})
    layout.require(*required)
    if layout.sheet.doubts or not rows:
        problems = map(str, layout.sheet.doubts)
        raise EvalError("\n".join(problems) or f"{layout.name}: there are no rows.")
    return rows


def open_rows(
    source: Rows,
    wanted: Names,
    required: Collection[str],
    how: Reading,
    elsewhere: Collection[str] = (),
) -> tuple[Layout, list[Row]]:
    """`elsewhere` names each --column that another file may be the source of."""
    given = by_our_names(how.get("columns") or {}, wanted)
    usual = (column for column in wanted if column not in given)
    keys = {column_key(n): c for c in usual for n in (*wanted[c], c)}
    keys |= {column_key(source): column for column, source in given.items()}

    def ours(heading: str) -> str | None:
        return keys.get(column_key(heading))

    asked = Wanted(ours, required, how.get("rows_at"), how.get("encoding"))
    sheet = open_sheet(source, asked)
    gather_traces(sheet)
    given = {c: s for c, s in given.items() if c not in elsewhere or holds(sheet, s)}
    layout = lay_out(sheet, wanted, given, how.get("ignore_column") or ())
    return layout, named_rows(layout)


def named_rows(layout: Layout) -> list[Row]:
    """Each record gives up our cells, and is what is left of its row."""
    sheet, paths = layout.sheet, layout.paths
    rows = [Row(layout, n, {}, record) for n, record in enumerate(sheet.records, 1)]
    # Labels are tied to the text of these two, so they stay as they are.
    tied = {*layout.sources.get("question", ()), *layout.sources.get("answer", ())}
    for name in layout.held.keys() - tied:
        for record in sheet.records:
            if isinstance(cell := record.get(name), str) and "\\u" in cell:
                record[name] = _unescaped(cell)
    for column, path in paths.items():
        for row in rows:
            if (found := follow(path, row.others)) not in (None, ""):
                row.cells[column] = found
    moves = [(c, n) for c, ns in layout.sources.items() if c not in paths for n in ns]
    for column, name in moves:
        for row in rows:
            cell = row.others.get(name)
            if cell is not None and row.cells.setdefault(column, cell) is not cell:
                _put_beside(row, column, cell)
    for name in {name for _, name in moves}:
        for record in sheet.records:
            record.pop(name, None)
    sheet.records = []
    for column, path in paths.items():
        if rows and not any(column in row.cells for row in rows):
            del layout.sources[column]
            if column in layout.given:
                raise EvalError(
                    f'{layout.name} has nothing at "{path}", which --column gives for '
                    f"{column}. {layout.offer()}"
                )
    return rows


def _unescaped(cell: str) -> str:
    """JSON in a cell spells "é" as \\u00e9, which is hard on a judge."""
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(cell), ensure_ascii=False)
    return cell


def _put_beside(row: Row, column: str, cell: object) -> None:
    """Where two of the file's columns mean the same one of ours."""
    if row.cells[column] == cell:
        return
    if column != "context":
        names = ", ".join(row.layout.sources[column])
        raise row.error(
            f'two columns mean "{column}" ({names}), and they differ. '
            f"Choose one with --column {column}=NAME."
        )
    row.cells[column] = [row.cells[column], cell]
