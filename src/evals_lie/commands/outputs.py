"""The files that a run writes. Each replaces only its own kind, and none goes stale."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evals_lie.commands.saving import mark_as_stale
from evals_lie.errors import CaseError, EvalError, log
from evals_lie.files import append_text, require_writable, write_atomic
from evals_lie.report import junit
from evals_lie.report.markdown import as_markdown
from evals_lie.report.page import Page
from evals_lie.report.pages import page_of, stopped_page

_MEASURED = ("rows", "old", "new")
_ALSO_READ = ("against", "calibration", "labels", "judge_prompt", "replay", "record")
# How a file of each kind starts, as this release and earlier ones write it.
_KINDS = {
    "out": ("a saved run", r'\{.*"ids_are_row_numbers"'),
    "html": ("a report of ours", r"<!doctype html>.*<title>[^<]*evals-lie"),
    "markdown": ("a report of ours", r"## evals-lie "),
    "junit": ("a report of ours", r'<\?xml[^>]*>\s*<testsuites name="evals-lie"'),
}


class Outputs:
    """`given` holds the command's arguments, by their names in Python."""

    def __init__(self, command: str, given: Mapping[str, Any]) -> None:
        self._command, self._given = command, given
        self._paths = {kind: Path(given[kind]) for kind in _KINDS if given.get(kind)}
        self._warnings: list[str] = []
        more = given.get("more", ())  # Further runs, to rank.
        self._measured = [*map(given.get, _MEASURED), *more]
        names = (
            Path(f).name for f in self._measured if isinstance(f, str | os.PathLike)
        )
        self._subject = (", " if more else " → ").join(names)

    @contextmanager
    def guarded(self) -> Iterator[Callable[[Any], None]]:
        """Run the command inside this, and call what it gives with the report."""
        refused = {kind: self._refusal(kind) for kind in self._paths}
        usable = [kind for kind, error in refused.items() if not error]
        reports = [kind for kind in usable if kind != "out"]
        # In case the run is killed.
        if "out" in usable and not is_same(
            self._paths["out"], self._given.get("baseline")
        ):
            mark_as_stale(self._paths["out"])
        for kind in reports:
            if self._paths[kind].is_file() and not self._is_a_summary(kind):
                self._write_stopped(kind, "The run did not finish.")
        log.addFilter(self._overhear)
        try:
            for error in filter(None, refused.values()):
                raise error
            yield lambda report: self._write(reports, report)
        except (EvalError, CaseError) as error:
            for kind in reports:
                self._write_stopped(kind, str(error))
            raise
        finally:
            log.removeFilter(self._overhear)

    def _is_a_summary(self, kind: str) -> bool:
        """A step summary holds what earlier commands wrote, so we add to it."""
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        return kind == "markdown" and is_same(self._paths[kind], summary)

    def _inputs(self) -> list[object]:
        found = [*self._measured, *map(self._given.get, _ALSO_READ)]
        if llm := self._given.get("llm"):
            found.append(llm.file)
        return found

    def _refusal(self, kind: str) -> EvalError | None:
        path, docs = self._paths[kind], self._given.get("docs")
        if docs and path.resolve().is_relative_to(Path(docs).resolve()):
            return EvalError(
                f"{path} would be read as a document. Name another folder."
            )
        others: list[object] = [p for name, p in self._paths.items() if name != kind]
        if kind != "out":
            others.append(self._given.get("baseline"))
        try:
            require_writable([path], [*self._inputs(), *others])
        except EvalError as error:
            return error
        if path.is_file() and not self._is_a_summary(kind):
            with path.open("rb") as file:
                start = file.read(4000).decode(errors="ignore").replace("\0", "")
            name, pattern = _KINDS[kind]
            start = start.lstrip("\ufeff").strip()
            if start and not re.match(pattern, start, re.S):
                return EvalError(
                    f"{path} is not {name}, so --{kind} will not replace it. Name "
                    "another file, or delete that one."
                )
        return None

    def _overhear(self, record: logging.LogRecord) -> bool:
        """Whoever is sent the page never sees the terminal's warnings."""
        if record.levelno >= logging.WARNING:
            self._warnings.append(record.getMessage())
        return True

    def _write(self, kinds: list[str], report: Any) -> None:
        for kind in kinds:
            if kind == "junit":
                write_atomic(self._paths[kind], junit.junit(report))
            else:
                page = page_of(self._command, report, self._subject, self._warnings)
                self._draw(kind, page)

    def _write_stopped(self, kind: str, cause: str) -> None:
        if kind == "junit":
            write_atomic(self._paths[kind], junit.stopped_junit(cause))
        else:
            self._draw(kind, stopped_page(cause, self._subject))

    def _draw(self, kind: str, page: Page) -> None:
        path = self._paths[kind]
        if kind == "html":
            from evals_lie.report.html import as_html  # Jinja is slow to import.

            write_atomic(path, as_html(self._command, self._subject, page))
        elif self._is_a_summary(kind):
            append_text(path, "\n" + as_markdown(self._command, page).decode())
        else:
            write_atomic(path, as_markdown(self._command, page))


def is_same(path: Path, other: str | os.PathLike[str] | None) -> bool:
    return bool(other) and path.resolve() == Path(other or "").resolve()
