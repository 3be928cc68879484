"""The rows that wait for a label, and the saving of each mark."""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evals_lie.analysis.splits import splits_of
from evals_lie.case import Case
from evals_lie.errors import EvalError, log
from evals_lie.files import require_writable
from evals_lie.labels.store import LabelStore
from evals_lie.marks import NOTE_COLUMNS, Mark, fingerprint
from evals_lie.read.labels import label_homes
from evals_lie.read.rows import Reading
from evals_lie.read.table import read_table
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
            reads, self.table.unread_names(reads, True), self.table.rival_answers(reads)
        )
        for case in (case for case in self.cases if "label" in case.columns):
            self.table.row(case).label("label")  # It is no pass or fail, and says so.
        self.made_with: dict[str, str] = self.table.saved.get("options", {})
        homes = [home.path for home in label_homes(path, how, self.table.saved)]
        homes = list({home.resolve(): home for home in homes}.values())
        require_writable(homes, [path])
        for home in homes[1:]:
            log.info("marks also go to %s, the labels' source", home)
        columns = self.table.saved.get("labels_from", {})
        hows: list[Reading] = [how, {"columns": columns.get("columns")}]
        self._stores = list(map(LabelStore, homes, hows))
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
        for store in self._stores:
            for (name, shown), mark in store.marks_of_others():
                self._put(name, shown, mark)

    def _put(self, name: str, shown: str, mark: Mark) -> None:
        for place in self._places.get(name, ()):
            if shown in ("", fingerprint(case := self.cases[place])):
                self.cases[place] = (
                    mark if shown else mark.over(Mark.on(case))
                ).put_on(case)

    def _write(self, marks: list[tuple[Case, Mark]]) -> None:
        for store in self._stores:
            store.add(marks)
        for case, mark in marks:
            self._put(same_id(case.id), fingerprint(case), mark)

    def marked(self) -> list[tuple[Case, Mark]]:
        touched = (
            case
            for case in self.cases
            if case.label is not None
            or not case.columns.keys().isdisjoint(NOTE_COLUMNS)
        )
        return [(case, Mark.on(case)) for case in touched]

    def sample(self, size: int, seed: int | None) -> list[Case]:
        """Unlabelled rows, at random, as a corrected pass rate needs."""
        if size < 1:
            raise EvalError(f"--sample is {size}. Give 1 or more.")
        waiting = [case for case in self.cases if case.label is None]
        return random.Random(seed).sample(waiting, min(size, len(waiting)))

    def save(self, number: int, shown: str, was: Mark, mark: Mark) -> bool:
        """Save what differs between `was` and `mark`, beside others' changes.

        False if both changed the label: someone else's mark then stays. `shown` is
        the fingerprint of the row that the person read.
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
            if was.label not in (mark.label, theirs.label):
                return False
            if (merged := _merged(was, mark, theirs)) != theirs:
                self._write([(case, merged)])
            return True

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
            for mode in _distinct(mark.modes):
                found[spelling.setdefault(mode.lower(), mode)].append(case)
        return dict(sorted(found.items(), key=lambda item: (-len(item[1]), item[0])))

    def rename(self, old: str, new: str) -> None:
        """If `new` is a mode already, this merges the two."""
        with self._lock:
            self._refresh()
            marks = []
            for case, mark in self.marked():
                modes = [new if m.lower() == old.lower() else m for m in mark.modes]
                if modes != list(mark.modes):
                    marks.append((case, replace(mark, modes=_distinct(modes))))
            if marks:
                self._write(marks)

    def verdict_of(self, case: Case) -> bool | None:
        said = self.table.verdict(case, self.table.pass_mark())
        return (
            said.passed if said is not None and (said.passed or said.failed) else None
        )

    def disagreements(self, group: str | None = None) -> list[Case]:
        """Never a test row: a label mended there would flatter the judge."""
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
            if split != "test" and {case.label, self.verdict_of(case)} == {True, False}
        ]


def _merged(was: Mark, mine: Mark, theirs: Mark) -> Mark:
    """`theirs`, with what `mine` changed. Two notes at once are both kept."""

    def both(old: Sequence[str], my: Sequence[str], their: Sequence[str]) -> list[str]:
        if their == old:
            return list(my)
        kept = [item for item in their if item in my or item not in old]
        return kept + [item for item in my if item not in (*old, *their)]

    return Mark(
        theirs.label if mine.label == was.label else mine.label,
        "\n".join(both(*(m.note.split("\n") for m in (was, mine, theirs)))).strip(),
        _distinct(both(was.modes, mine.modes, theirs.modes)),
        theirs.blind if mine.blind == was.blind else mine.blind,
    )


def _distinct(modes: Sequence[str]) -> tuple[str, ...]:
    return tuple({mode.lower(): mode for mode in modes}.values())
