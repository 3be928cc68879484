"""The rows that wait for a label, and the saving of each mark."""

import random
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from evals_lie.analysis.splits import splits_of
from evals_lie.case import Case
from evals_lie.errors import EvalError, log
from evals_lie.files import require_writable
from evals_lie.labels.changes import (
    Renamed,
    changes_the_label,
    distinct,
    merged,
    swapped,
)
from evals_lie.labels.store import LabelStore, Line
from evals_lie.marks import NOTE_COLUMNS, Mark, as_drawn, fingerprint
from evals_lie.read import accounts
from evals_lie.read.cases import read_table
from evals_lie.read.labels import label_homes, with_origin
from evals_lie.read.options import Reading
from evals_lie.values import same_id

DEFAULT_SAMPLE = 50


class Labelling:
    """The terminal and the page both save through this. The rows are only read."""

    def __init__(self, path: Path, how: Reading) -> None:
        from filelock import FileLock

        given = how.get("labels")
        is_new = given and not (Path(given).is_file() and Path(given).stat().st_size)
        optional = [*NOTE_COLUMNS, "verdict", "reason"]
        reading: Reading = how | {"labels": None} if is_new else how
        self.table = read_table(
            path, ["answer"], optional, reading, with_labels=not is_new
        )
        reads = {"question", "answer", "context", "reference"}
        # The page can show any column, as a function can read any.
        self.table.settle(
            reads,
            accounts.unread_names(self.table, reads, True),
            accounts.rival_answers(self.table, reads),
        )
        for case in (case for case in self.cases if "label" in case.columns):
            self.table.row(case).label("label")  # It is no pass or fail, and says so.
        self.made_with: dict[str, str] = self.table.saved.get("options", {})
        files = label_homes(path, how, self.table.saved)
        homes = list({file.path.resolve(): file.path for file in files}.values())
        require_writable(homes, [path])
        for home in homes[1:]:
            log.info("marks also go to %s, the labels' source", home)
        origin = self.table.saved.get("labels_from", {})
        how = with_origin(how, self.table.saved)
        theirs: Reading = how | {"columns": origin.get("columns")}
        self._stores = list(map(LabelStore, homes, [how, theirs]))
        self._source: tuple[Path, Reading] | None = None  # The rows that a run is of.
        if files[-1].is_borrowed and "rows" in origin:
            source = path.resolve().parent / origin["rows"]
            at, columns = how.get("label_pass_at"), origin.get("columns")
            read_so: Reading = {"label_pass_at": at, "columns": columns}
            self._source = source, read_so | {"labels": homes[-1]}
        self.renamed = Renamed()
        self.saved_in = homes[-1]
        target = self.saved_in.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        # It keeps out this process's other threads too.
        self._lock = FileLock(target.with_name(f".{target.name}.lock"))
        self._places = defaultdict(list)
        for place, case in enumerate(self.cases):
            self._places[same_id(case.id)].append(place)

    @property
    def cases(self) -> list[Case]:
        """A row's number is its place here, from 1."""
        return self.table.cases

    def catch_up(self) -> None:
        """See what others have saved. A fault in the file is told at the next save."""
        with self._lock, suppress(EvalError):
            self._refresh()

    def _refresh(self) -> None:
        lines = (line for store in self._stores for line in store.marks_of_others())
        changes = [change for line in lines for change in self._put(line)]
        if swaps := swapped(changes):
            in_use = {mode.lower() for mode in self.modes()}
            for old, new in swaps.items():
                if old not in in_use:
                    self.renamed.add(old, new)

    def _cases_of(self, line: Line) -> list[Case]:
        named = self.with_id(line.id)
        return [case for case in named if line.fingerprint in ("", fingerprint(case))]

    def with_id(self, name: str) -> list[Case]:
        return [self.cases[place] for place in self._places.get(same_id(name), ())]

    def _put(self, line: Line) -> list[tuple[Mark, Mark]]:
        """Give its mark to the rows that it is about. Returns each before and after."""
        changes = []
        for case in self._cases_of(line):
            old = Mark.on(case)
            new = line.mark if line.fingerprint else line.mark.over(old)
            self.cases[case.number - 1] = new.put_on(case)
            changes.append((old, new))
        return changes

    def _write(self, marks: list[tuple[Case, Mark]]) -> None:
        lines = [Line(case.id, fingerprint(case), mark) for case, mark in marks]
        for store in self._stores:
            store.add(lines)
        for line in lines:
            self._put(line)

    def marked(self) -> list[tuple[Case, Mark]]:
        touched = (
            case
            for case in self.cases
            if case.label is not None
            or not case.columns.keys().isdisjoint(NOTE_COLUMNS)
        )
        return [(case, Mark.on(case)) for case in touched]

    def sample(self, size: int, seed: int | None) -> list[Case]:
        """Rows with no random label, at random, as a corrected pass rate needs.

        One that was found and labelled may come up too. Otherwise, a search for bad
        answers would leave only the good ones to be drawn.
        """
        if size < 1:
            raise EvalError(f"--sample is {size}. Give 1 or more.")
        waiting = [case for case in self.cases if as_drawn(case).label is None]
        return random.Random(seed).sample(waiting, min(size, len(waiting)))

    def save(self, number: int, shown: str, was: Mark, mark: Mark) -> Mark | None:
        """Save what differs between `was` and `mark`, beside others' changes.

        Returns the row's mark until now, or None if both changed the label: someone
        else's mark then stays. `shown` is the fingerprint of the row that was read.
        """
        with self._lock:
            self._refresh()
            case = self.case_read(number, shown)
            if fingerprint(case) != shown:
                raise EvalError(
                    f"Row {case.id} changed while it was shown, so this mark was not "
                    "saved. The earlier ones were. Read it again."
                )
            theirs = Mark.on(case)
            if changes_the_label(was, mark) and theirs.label != was.label:
                return None
            was, mark = map(self.renamed.applied_to, (was, mark))
            if (both := merged(was, mark, theirs)) != theirs:
                self._write([(case, both)])
            return theirs

    def case_read(self, number: int, shown: str) -> Case:
        """It has another number if a page was left open while the file was sorted."""
        case = self.cases[number - 1]
        if fingerprint(case) == shown:
            return case
        moved = [other for other in self.cases if fingerprint(other) == shown]
        return moved[0] if len(moved) == 1 else case

    def modes(self) -> dict[str, list[Case]]:
        """Each failure mode and its rows, commonest first. Case does not count."""
        found, spelling = defaultdict(list), dict[str, str]()
        for case, mark in self.marked():
            for mode in distinct(mark.modes):
                found[spelling.setdefault(mode.lower(), mode)].append(case)
        return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0])))

    def rename(self, old: str, new: str) -> None:
        """In every row that shares the labels, and not only in those that are open.

        If `new` is a mode already, this merges the two.
        """
        if self._source and self._source[0].is_file():
            try:
                Labelling(*self._source).rename(old, new)
            except EvalError as error:
                log.warning("modes in %s keep their name: %s", self._source[0], error)
        with self._lock:
            self._refresh()
            only = Renamed()
            only.add(old, new)
            for store in self._stores:
                others = [
                    line._replace(mark=mark)
                    for line in store.with_modes()
                    if (mark := only.applied_to(line.mark)) != line.mark
                    and not self._cases_of(line)
                ]
                if others:
                    store.add(others)
            marks = [
                (case, mark)
                for case, before in self.marked()
                if (mark := only.applied_to(before)) != before
            ]
            if marks:
                self._write(marks)
            self.renamed.add(old, new)

    def verdict_of(self, case: Case) -> bool | None:
        said = self.table.verdict(case, self.table.pass_mark())
        return (
            said.passed if said is not None and (said.passed or said.failed) else None
        )

    def disagreements(self, group: str | None = None, test: bool = False) -> list[Case]:
        """Those of the test split are kept apart: to mend one flatters the judge."""
        group = self.made_with.get("group", group)
        cases = [case for case in self.cases if group or case.label is not None]
        if split := self.made_with.get("split"):  # The run holds that split alone.
            splits = [split] * len(cases)
        else:
            column = group and (self.table.layout.in_cases(group) or group)
            splits = splits_of(cases, column) if cases else []
        return [
            case
            for case, split in zip(cases, splits, strict=True)
            if (split == "test") is test
            and {case.label, self.verdict_of(case)} == {True, False}
        ]
