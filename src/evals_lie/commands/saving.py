"""Save a run, losing no label, and leaving no stale run to pass for a new one."""

import hashlib
import os
import subprocess
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count as numbers
from pathlib import Path
from typing import Any

from evals_lie.case import Case
from evals_lie.errors import Doubt, EvalError, log
from evals_lie.files import read_bytes, write_atomic
from evals_lie.marks import MARK_COLUMNS, Mark, fingerprint
from evals_lie.read.labellers import names_a_labeller
from evals_lie.read.table import Table
from evals_lie.run import Graded, Run, load_run
from evals_lie.text import count
from evals_lie.values import as_text


def _marker(path: Path) -> Path:
    """While it is there, a later run has set out to replace this one, and has not."""
    return path.with_name(f".{path.name}.stale")


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def mark_as_stale(path: Path) -> None:
    """Before a run starts, as one that is killed could not say so."""
    if path.is_file():
        write_atomic(_marker(path), _digest(path))


def doubt_if_stale(path: Path) -> list[Doubt]:
    marker = _marker(path)
    if not (marker.is_file() and marker.read_bytes() == _digest(path)):
        return []
    problem = f"{path} is stale: a later run was to replace it, and got no verdicts."
    return [
        Doubt(problem, f"Run that again. To use this one as it is, delete {marker}.")
    ]


def save(run: Run, table: Table, out: str | os.PathLike[str]) -> None:
    path, run = Path(out), _stamped(run, table)
    if table.gets_new_answers:
        run = replace(run, rows=_without_old_labels(run.rows, table))
    elif table.has("label"):
        run = replace(run, labels_from=_label_source(table, path))
    if not run.has_verdicts and (old := _run_at(path)) and old.has_verdicts:
        log.warning("%s is kept, and marked as stale, as this run got no verdict", path)
        return
    if _may_hold_labels(path) and (old := _run_at(path)):
        run = _with_marks_of(old, run, path)
    run.save(path)
    if _marker(path).is_file():
        _marker(path).unlink()


def _stamped(run: Run, table: Table) -> Run:
    """The answers of a saved run stay those of its own time, commit and system."""
    if table.saved and not table.gets_new_answers:
        kept = (as_text(table.saved.get(key)) for key in ("system", "time", "commit"))
        system, time, commit = kept
    else:
        file = Path(table.name)
        system = run.system or (file.name if file.is_file() else "")
        time, commit = datetime.now(UTC).isoformat(timespec="milliseconds"), _commit()
    return replace(run, system=system, time=time, commit=commit)


def _commit() -> str:
    """That of the working folder. Empty outside a repository, or without git."""
    with suppress(OSError, subprocess.SubprocessError):
        asked = ["git", "rev-parse", "--verify", "HEAD"]
        done = subprocess.run(asked, capture_output=True, check=True, timeout=10)
        return done.stdout.decode().strip()
    return ""


def _label_source(table: Table, out: Path) -> dict[str, Any]:
    """Where the labels are kept, by paths that start from the run's folder."""
    files = {"rows": table.name, "labels": table.how.get("labels")}
    source: dict[str, Any] = {}
    if not files["labels"] and (origin := table.saved.get("labels_from")):
        source = dict(origin)  # A run of a run has them from the same place.
        folder = Path(table.name).resolve().parent
        files = {key: origin.get(key) and folder / origin[key] for key in files}
    for key, file in files.items():
        if file and Path(file).is_file():
            source[key] = str(Path(file).resolve())
            with suppress(ValueError):  # On Windows, they may be on two drives.
                source[key] = os.path.relpath(source[key], out.resolve().parent)
    how = {
        "columns": table.how.get("columns"),
        "label_pass_at": table.how.get("label_pass_at"),
    }
    return source and source | {k: v for k, v in how.items() if v is not None}


def _without_old_labels(rows: list[Graded], table: Table) -> list[Graded]:
    """A label belongs to the answer and the calls that it was given for."""
    marks = {*MARK_COLUMNS, *filter(names_a_labeller, table.layout.sheet.names)}
    marks |= set(filter(names_a_labeller, table.layout.sources))
    read = {case.number: case for case in table.cases}
    kept, left = [], 0
    for row in rows:
        case = row.case
        is_marked = case.label is not None or not marks.isdisjoint(case.columns)
        if is_marked and fingerprint(case) != fingerprint(read[case.number]):
            left += case.label is not None or "label" in case.columns
            rest = {k: v for k, v in case.columns.items() if k not in marks}
            row = replace(row, case=replace(case, label=None, columns=rest))
        kept.append(row)
    if left:
        log.warning("%s left behind, as the answers are new", count(left, "label"))
    return kept


def _may_hold_labels(path: Path) -> bool:
    """A glance, which spares most runs the time and memory of loading another."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return any(b'"label' in line or b'"failure_modes' in line for line in file)


def _run_at(path: Path) -> Run | None:
    return load_run(path) if path.is_file() and path.stat().st_size else None


def _with_marks_of(old: Run, new: Run, path: Path) -> Run:
    """A mark goes to the same answer in the new run, or else stays in a copy."""

    def key(case: Case) -> tuple[str, str]:
        return case.id, fingerprint(case)

    marks = defaultdict(list)
    for case in old.cases:
        marks[key(case)].append(Mark.on(case))
    rows, differ = [], False
    for row in new.rows:
        waiting = marks.get(key(row.case))
        if waiting and (theirs := waiting.pop(0)) != Mark():
            ours = Mark.on(row.case)
            merged = ours.over(theirs)
            # Only a correction is not blind, so it came after the file's label.
            if ours.blind and not theirs.blind:
                merged = replace(merged, label=theirs.label)
            differ = differ or theirs.over(ours) != ours.over(theirs)
            row = replace(row, case=merged.put_on(row.case))
        rows.append(row)
    if differ or any(mark != Mark() for waiting in marks.values() for mark in waiting):
        copies = (path.with_stem(f"{path.stem}-labelled-{n}") for n in numbers(1))
        copy = next(copy for copy in copies if not copy.exists())
        write_atomic(copy, read_bytes(path))
        log.warning(
            "some labels or notes in %s are for other answers, or differ from this "
            "run's. It is kept as %s",
            path,
            copy,
        )
    return replace(new, rows=rows)


def load_to_compare(path: str | os.PathLike[str]) -> Run:
    run, seen = load_run(Path(path)), set()
    for row in run.rows:
        if row.id in seen:
            raise EvalError(
                f'{path}: the id "{row.id}" is repeated, so its rows cannot be paired. '
                "Give each row an id of its own, and save the run again."
            )
        seen.add(row.id)
    return run
