"""`demo` and `init`: the course itself, from a checkout or from inside the wheel."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evals_lie.cli.start import write_starter
from evals_lie.errors import EvalError
from evals_lie.lesson.steps import between_steps, run_script, talk_steps
from evals_lie.outcome import HOLDS, NOT_MEASURED
from evals_lie.terminal import running, show
from evals_lie.text import count

_PACKAGE = Path(__file__).resolve().parents[1]
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parents[1]
LESSONS = sorted(path.name for path in COURSE.glob("[0-9][0-9]_*") if path.is_dir())
Local = Annotated[str | None, Option(metavar="MODEL", help="Use this model on Ollama.")]
FOLDERS = (*LESSONS, "docs", "examples", "recordings", "sample_docs")
MOCK = ["--mock"]
# The talk plays each step once, on the stand-in, but for these: (source, more flags).
TAKES: dict[str, list[tuple[list[str], list[str]]]] = {
    "07_ci_gate": [
        (MOCK, ["--bot", "broken"]),
        (["--replay", "recordings/smollm3.jsonl"], []),  # A green gate on a lie.
    ],
    "08_the_loop": [(["--replay", "recordings/granite.jsonl"], [])],
}
Pause = Annotated[
    bool | None, Option(help="Wait between steps. By default, only in a terminal.")
]


def demo(
    pause: Pause = None,
    replay: Annotated[Path | None, Option(help="Play this recording.")] = None,
    local: Local = None,
) -> int:
    """Play the talk offline, with no key."""
    if pause is None:
        pause = sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")
    chosen = ["--replay", str(replay)] if replay else []
    chosen += ["--local", local] if local else []
    worst = HOLDS
    for number, (script, arguments) in enumerate(_talk(chosen)):
        if number:
            between_steps(pause)
        name = script.relative_to(COURSE).as_posix()
        show.verbatim(" ".join(["$ python", name, *arguments]))
        if not chosen:  # The talk's recordings are the course's, wherever we are run.
            arguments = [str(COURSE / w) if "/" in w else w for w in arguments]
        code = run_script(script, arguments)
        if code == running.INTERRUPTED:
            return code
        meaning = {0: "", 1: ": a failed gate", 2: ": could not measure"}[code]
        show.note(f"[exit {code}{meaning}]")
        worst = NOT_MEASURED if code == NOT_MEASURED else worst
    return worst


def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    as_eval: Annotated[
        bool, Option("--eval", help="Write a small eval for your own bot instead.")
    ] = False,
) -> int:
    """Copy the lessons into DIR, overwriting nothing."""
    if as_eval:
        write_starter(folder)
        return HOLDS
    files = [Path(".env.example")] + [
        path.relative_to(COURSE)
        for name in FOLDERS
        for path in sorted((COURSE / name).rglob("*"))
        if path.is_file() and not _is_litter(path.relative_to(COURSE))
    ]
    kept = [f for f in files if (folder / f).exists() or (folder / f).is_symlink()]
    try:
        for file in (file for file in files if file not in kept):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(COURSE / file, folder / file)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text(".env\n__pycache__/\n", "utf-8")
    except OSError as error:
        raise EvalError(
            f"Cannot write {error.filename}: {error.strerror}. Name another folder."
        ) from None
    show.say(f"Copied {count(len(files) - len(kept), 'file')} into {folder.resolve()}")
    if kept:
        show.say(f"Kept {count(len(kept), 'file')} that you already had.")
    show.say("In that folder, take these in order:")
    show.fields(
        ("The talk", "python 00_foundations, with docs/course/eval-tutorial.md"),
        ("The practice", "python 04_practice"),
        ("Agents", "python 05_agent"),
        ("Your own eval", "06_capstone/README.md"),
    )
    return HOLDS


def _talk(chosen: list[str]) -> Iterator[tuple[Path, list[str]]]:
    """Each script of the talk, with its arguments. A chosen source plays them all."""
    yield COURSE / "00_foundations" / "first_eval.py", []
    for lesson in LESSONS:
        for step in talk_steps(COURSE / lesson):
            for source, flags in TAKES.get(step.stem, [(MOCK, [])]):
                yield step, [*(chosen or source), *flags]


def _is_litter(path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in path.parts)
