"""Load the learner's file and grade it. A crash becomes feedback on their own line."""

import io
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType

from evals_lie.lesson import EvalError

from graders.marking import Mark, grader

# Their frames carry this file name, which is easy to find in a stack dump.
THEIRS = "<exercise>"


class _Tail(io.StringIO):
    """Keeps only the end, as a print in an endless loop would fill the memory."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-400:]
        return len(text)


def attempt(name: str, file: Path, *model: object) -> Mark:
    try:
        source = file.read_bytes()
    except OSError as error:
        remedy = "`evals-lie init .` puts back a missing file."
        return Mark(False, f"Cannot read {file}: {error.strerror}. {remedy}")
    grade = grader(name).grade
    work = sys.modules["exercise"] = ModuleType("exercise")
    work.__file__ = str(file)
    tail = _Tail()
    try:
        with redirect_stdout(tail), redirect_stderr(tail):
            exec(compile(source, THEIRS, "exec"), vars(work))
            mark: Mark = grade(work, *model)
    except BaseException as error:  # sys.exit() is not an Exception.
        if model and isinstance(error, EvalError | KeyboardInterrupt):
            raise  # The model is out of reach, which is no fault of their code.
        mark = Mark(False, _explain(error, file))
    return mark._replace(printed="\n".join(tail.text.splitlines()[-5:]))


def place(file: Path, line: int) -> str:
    lines = file.read_text("utf-8", "replace").split("\n")
    return f"{file}, line {line}:\n    {''.join(lines[line - 1 : line]).strip()}"


def _explain(error: BaseException, file: Path) -> str:
    if isinstance(error, SyntaxError) and error.filename == THEIRS:
        return f"{place(file, error.lineno or 1)}\n{type(error).__name__}: {error.msg}"
    what = f"{type(error).__name__}: {error}"[:300]
    if isinstance(error, SystemExit):
        what = "This ends the program. Return your answer instead."
    if isinstance(error, EOFError):
        what = "Nobody can type while your code is checked, so do not call input()."
    frames = traceback.walk_tb(error.__traceback__)
    if lines := [line for frame, line in frames if frame.f_code.co_filename == THEIRS]:
        return f"{place(file, lines[-1])}\n{what}"
    return (
        f"We could not use {file}.\n{what}\n"
        "Keep the names, parameters and return types that the exercise came with."
    )
