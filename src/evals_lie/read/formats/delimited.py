"""CSV and TSV, with any usual delimiter, and with title rows above the header."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from evals_lie.errors import Doubt, EvalError
from evals_lie.read.formats.cells import (
    CELL_TOO_LONG,
    MAX_CELL_CHARACTERS,
    add_rows,
    at_line,
    distinct,
)
from evals_lie.read.formats.headers import (
    HEADER_WITHIN_ROWS,
    doubt_rows_above,
    ours_among,
)
from evals_lie.read.formats.sheet import Sheet, Wanted

_DELIMITERS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_OFTEN_LEFT_OFF = {"label", "verdict"}


class Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]


def read(sheet: Sheet, text: str, wanted: Wanted) -> None:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    # Text's own splitlines would also break at a form feed, or at U+2028.
    lines = _LINE.findall(text)
    header = _find_header(sheet, lines, wanted)
    sheet.delimiter, sheet.takes_lines = header.delimiter, True
    sheet.names = names = distinct(cell.strip() for cell in header.cells)
    body = _Body(sheet, lines, header)
    add_rows(sheet, (zip(names, row, strict=False) for row in body.rows(wanted)))

    flag = None if wanted.rows_at else f"--rows-at {header.line}"
    above = (line.split(header.delimiter) for line in lines[: header.line - 1])
    doubt_rows_above(sheet, above, header.line, flag)
    for line, problem, remedy in body.other_readings() if flag else ():
        problem = str(at_line(sheet, line, problem))
        as_it_is = f"If the table is right as it stands, give {flag}."
        sheet.doubts.append(Doubt(problem, f"{remedy} {as_it_is}"))


def _find_header(sheet: Sheet, lines: list[str], wanted: Wanted) -> Header:
    """The line and delimiter that give most of the wanted columns."""
    filled = (number for number, line in enumerate(lines, 1) if line.strip())
    numbers = list(islice(filled, HEADER_WITHIN_ROWS))
    if at := wanted.rows_at:
        if not (re.fullmatch("[0-9]{1,9}", at) and 0 < int(at) <= len(lines)):
            raise EvalError(
                f"{sheet.name} is one plain table. Leave out --rows-at, or give it "
                "the number of the header's line."
            )
        numbers = [int(at)]
        sheet.used.add("--rows-at")
    candidates = []
    for number in numbers:
        for delimiter in _DELIMITERS:
            with suppress(EvalError):
                _, _, cells = next(_split(sheet, lines, Header(number, delimiter, [])))
                candidates.append(Header(number, delimiter, cells))
    if not candidates:
        raise at_line(sheet, 1, "no header row can be read. Check its quotes.")
    best = max(candidates, key=lambda one: len(ours_among(one.cells, wanted)))
    if ours_among(best.cells, wanted):
        return best
    return max(candidates[: len(_DELIMITERS)], key=lambda one: len(one.cells))


def _split(
    sheet: Sheet, lines: list[str], header: Header
) -> Iterator[tuple[int, int, list[str]]]:
    """From the header on, each row's first line, its last line, and its cells."""
    line, delimiter = header.line, header.delimiter
    while True:
        before = line - 1
        rest = map(lines.__getitem__, range(before, len(lines)))
        rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in rows:
                last = before + rows.line_num
                yield line, last, cells
                line = last + 1
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise at_line(sheet, line, CELL_TOO_LONG) from None
        # Many programs write TSV with no quoting, so there a quote can be plain text.
        cells = lines[line - 1].rstrip("\r\n").split("\t")
        if delimiter != "\t" or len(cells) != len(header.cells):
            problem = "a quoted cell is not closed, or has text after its closing quote"
            remedy = 'Inside a quoted cell, write each " as "".'
            raise at_line(sheet, line, f"{problem}. {remedy}")
        yield line, line, cells
        line += 1


class _Body:
    """The rows under a header, and the signs that they were meant another way."""

    def __init__(self, sheet: Sheet, lines: list[str], header: Header) -> None:
        self.sheet, self.lines, self.header = sheet, lines, header
        self.width = len(header.cells)
        self.lines_by_size: dict[int, list[int]] = defaultdict(list)
        self.spanning: list[tuple[int, list[int]]] = []
        self.mark = mark = re.escape(header.delimiter)
        # Rows are spaced as their header is, so "Yes, we do" is mostly one cell.
        is_spaced = f"{header.delimiter} " in lines[header.line - 1]
        self.between_cells = re.compile(mark if is_spaced else f"{mark}(?! )")
        self.remedy = (
            f"Put double quotes round any cell that holds {header.delimiter!r} or a "
            "line break, and give every row as many cells as the header, even empty."
        )

    def rows(self, wanted: Wanted) -> Iterator[list[str]]:
        headings = [cell.strip() for cell in self.header.cells]
        needed = {*wanted.required, "reply_a", "reply_b"} - _OFTEN_LEFT_OFF
        places = [at for at, one in enumerate(headings) if wanted.ours(one) in needed]
        least = max(places, default=0) + 1
        if self.width > 2:  # A lone cell is more likely the rest of a broken line.
            least = max(least, 2)
        self.sheet.lines = starts = list[int]()
        for line, last, cells in _split(self.sheet, self.lines, self.header):
            row = list(map(str.strip, cells))
            if row and row[0].startswith("\ufeff"):  # Two files were joined here.
                row[0] = row[0].lstrip("\ufeff").strip().strip('"')
            if row == headings or not any(row):
                continue
            if len(row) != self.width and (len(row) < least or any(row[self.width :])):
                problem = f"it has {len(row)} cells, and the header has {self.width}."
                raise at_line(self.sheet, line, f"{problem} {self.remedy}")
            if last > line:
                self._note_spanning(line, cells)
            self.lines_by_size[len(row)].append(line)
            starts.append(line)
            yield row

    def _note_spanning(self, line: int, cells: list[str]) -> None:
        """How many cells each line would have, if a cell's quotes were plain text."""
        for place, cell in enumerate(cells):
            if self.header.delimiter in cell and ("\n" in cell or "\r" in cell):
                first, *middle, last = [*cell.splitlines(), ""]
                if middle and not cell.endswith(("\n", "\r")):
                    last = middle.pop()
                parts = [first, *filter(str.strip, middle), last]
                sizes = [len(self.between_cells.split(part)) for part in parts]
                if sum(sizes) > len(sizes):
                    sizes[0] += place
                    sizes[-1] += len(cells) - place - 1
                    if min(sizes) > 1:
                        self.spanning.append((line, sizes))

    def other_readings(self) -> Iterator[tuple[int, str, str]]:
        """The first line of each kind that reads two ways, why, and the remedy."""
        usual = [self.width, *self.lines_by_size]
        for line, sizes in self.spanning:
            if min(usual) <= min(sizes) and max(sizes) <= max(usual):
                problem = f"one cell holds {len(sizes)} lines that look like rows."
                remedy = 'If a stray " opens it, quote that cell, and write it as "".'
                yield line, problem, remedy
                break
        if shifted := min(self._shifted(), default=None):
            line, size, others = shifted
            yield line, f"it has {size} cells, and {others}.", self.remedy

    def _shifted(self) -> Iterator[tuple[int, int, str]]:
        """A delimiter inside a cell moves the later ones. Empty cells can hide that."""
        width, fewest = self.width, min(self.lines_by_size, default=0)
        for size, starts in self.lines_by_size.items():
            others = f"others have {fewest}"
            if size > width:
                others = f"the header has {width}"
            for line in starts if size > min(fewest, width) else ():
                if size > max(fewest, width) or self._splits_prose(line):
                    yield line, size, others
                    break

    def _splits_prose(self, line: int) -> bool:
        """As in "Yes, we do" or "costs 9,50", where the other delimiters are bare."""
        mark, text = self.mark, re.sub(r'"[^"]*"', "", self.lines[line - 1])
        # What follows the last delimiter has moved nothing.
        front = text.rpartition(self.header.delimiter)[0]
        prose = re.search(rf"{mark} +[^\s{mark}]|[ $€£]\d+(?={mark}),\d", front)
        return bool(prose and re.search(rf"{mark}\S", text))
