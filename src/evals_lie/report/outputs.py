"""The report files of a run. None overwrites an input, or outlives a stopped run."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from evals_lie.errors import CaseError, EvalError, log
from evals_lie.files import require_writable, write_atomic
from evals_lie.report import junit
from evals_lie.report.markdown import as_markdown
from evals_lie.report.page import Page
from evals_lie.report.pages import page_of, stopped_page

_MEASURED = ("rows", "old", "new")
_ALSO_READ = ("against", "labels", "judge_prompt", "replay", "record")


class Outputs:
    """`given` holds the command's arguments, by their names in Python."""

    def __init__(
        self, command: str, given: Mapping[str, Any], **paths: Path | None
    ) -> None:
        self._command, self._given = command, given
        self._paths = {kind: path for kind, path in paths.items() if path}
        self._warnings: list[str] = []
        files = [f for f in map(given.get, _MEASURED) if isinstance(f, str | PathLike)]
        self._subject = " → ".join(Path(file).name for file in files)

    @contextmanager
    def guarded(self) -> Iterator[Callable[[Any], None]]:
        """Run the command inside this, and call what it gives with the report."""
        refused = {kind: self._refusal(kind) for kind in self._paths}
        usable = [kind for kind, error in refused.items() if not error]
        for kind in usable:
            if self._paths[kind].is_file():  # In case the run is killed.
                self._write_stopped(kind, "The run did not finish.")
        log.addFilter(self._overhear)
        try:
            for error in filter(None, refused.values()):
                raise error
            require_writable([self._given.get("out")], self._inputs())
            yield self._write
        except (EvalError, CaseError) as error:
            for kind in usable:
                self._write_stopped(kind, str(error))
            raise
        finally:
            log.removeFilter(self._overhear)

    def _inputs(self) -> list[object]:
        found = [self._given.get(name) for name in (*_MEASURED, *_ALSO_READ)]
        found += [text[1:] for text in self._each("rubric") if text.startswith("@")]
        for code in self._each("judge", "system", "agent"):
            if isinstance(code, str):  # MODULE:FUNCTION
                module = code.rpartition(":")[0]
                is_file = module.endswith(".py")
                found.append(module if is_file else f"{module.replace('.', '/')}.py")
        return found

    def _each(self, *names: str) -> Iterator[Any]:
        """An option may hold one value, or several."""
        for given in filter(None, map(self._given.get, names)):
            yield from given if isinstance(given, list | tuple) else [given]

    def _refusal(self, kind: str) -> EvalError | None:
        path, docs = self._paths[kind], self._given.get("docs")
        if docs and path.resolve().is_relative_to(Path(docs).resolve()):
            return EvalError(
                f"{path} would be read as a document. Name another folder."
            )
        others = [other for name, other in self._paths.items() if name != kind]
        runs = map(self._given.get, ("out", "baseline"))
        try:
            require_writable([path], [*self._inputs(), *runs, *others])
        except EvalError as error:
            return error
        return None

    def _overhear(self, record: logging.LogRecord) -> bool:
        """Whoever is sent the page never sees the terminal's warnings."""
        if record.levelno >= logging.WARNING:
            self._warnings.append(record.getMessage())
        return True

    def _write(self, report: Any) -> None:
        for kind, path in self._paths.items():
            if kind == "junit":
                write_atomic(path, junit.junit(report))
            else:
                page = page_of(self._command, report, self._subject, self._warnings)
                write_atomic(path, self._drawn(kind, page))

    def _write_stopped(self, kind: str, cause: str) -> None:
        if kind == "junit":
            write_atomic(self._paths[kind], junit.stopped_junit(cause))
        else:
            write_atomic(self._paths[kind], self._drawn(kind, stopped_page(cause)))

    def _drawn(self, kind: str, page: Page) -> bytes:
        if kind == "markdown":
            return as_markdown(self._command, page)
        from evals_lie.report import html  # Jinja is slow to import.

        return html._render(self._command, self._subject, page)
