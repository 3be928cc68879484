"""The report files of a run. None overwrites an input, or outlives a stopped run."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evals_lie.errors import CaseError, EvalError
from evals_lie.files import require_writable, write_atomic
from evals_lie.report import exports

_MEASURED = ("rows", "old", "new")
_ALSO_READ = ("against", "labels", "judge_prompt", "replay", "record")
log = logging.getLogger("evals_lie")


class Outputs:
    """`given` holds the command's arguments, by their names in Python."""

    def __init__(
        self, command: str, given: Mapping[str, Any], **paths: Path | None
    ) -> None:
        self._command, self._given = command, given
        self._paths = {kind: path for kind, path in paths.items() if path}
        self._warnings: list[str] = []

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
        if (rubric := self._given.get("rubric") or "").startswith("@"):
            found.append(rubric[1:])
        for code in map(self._given.get, ("judge", "system")):
            if isinstance(code, str):  # MODULE:FUNCTION
                module = code.rpartition(":")[0]
                is_file = module.endswith(".py")
                found.append(module if is_file else f"{module.replace('.', '/')}.py")
        return found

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
            if kind == "html":
                from evals_lie.report import html  # Jinja is slow to import.

                data = html.page(self._command, self._subject(), report, self._warnings)
            else:
                data = (exports.junit if kind == "junit" else exports.markdown)(report)
            write_atomic(path, data)

    def _write_stopped(self, kind: str, cause: str) -> None:
        if kind == "html":
            from evals_lie.report import html

            data = html.stopped(self._command, self._subject(), cause)
        elif kind == "junit":
            data = exports.stopped_junit(cause)
        else:
            data = exports.stopped_markdown(cause)
        write_atomic(self._paths[kind], data)

    def _subject(self) -> str:
        files = map(self._given.get, _MEASURED)
        return " → ".join(
            Path(f).name for f in files if isinstance(f, str | os.PathLike)
        )
