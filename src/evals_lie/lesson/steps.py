"""What every lesson step shares: its flags, its heading and its exit code."""

import argparse
import inspect
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from evals_lie.llm import DEFAULT_CONCURRENCY, LLM
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED
from evals_lie.settings import Settings
from evals_lie.terminal import progress, running, show
from evals_lie.terminal.resuming import resumable


def model_flags() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        conflict_handler="resolve",  # A step's own flag wins over one of these.
    )
    add = flags.add_argument
    add("--mock", action="store_true", help="use the offline stand-in, not a model")
    add("--replay", metavar="FILE", help="use a real model's recorded replies")
    add("--local", dest="on_ollama", metavar="MODEL", help="use this model on Ollama")
    add("--model", dest="judge_model", metavar="NAME", help="use this judge, this once")
    add("--record", metavar="FILE", help="save live replies; run again to resume")
    calls = "calls in flight (default: %(default)s)"
    add("--concurrency", metavar="N", type=int, default=DEFAULT_CONCURRENCY, help=calls)
    return flags


def step_flags() -> argparse.ArgumentParser:
    flags = model_flags()
    flags.add_argument(
        "--show-prompts", action="store_true", help="print each prompt and raw reply"
    )
    return flags


def llm_from(given: argparse.Namespace, script: Path) -> LLM:
    return LLM(
        mock=given.mock,
        replay=given.replay,
        record=given.record,
        concurrency=given.concurrency,
        local=getattr(given, "on_ollama", None),
        model=getattr(given, "judge_model", None),
        settings=Settings(course_folder=script.resolve().parents[1]),
    )


def run_step(
    main: Callable[..., int],
    flags: argparse.ArgumentParser | None = None,
    instead: Callable[[LLM], Path | None] | None = None,
) -> NoReturn:
    """Call `main` with the flags that it names, and `llm` if it names that.

    `instead` names a recording to replay, if the given source cannot do this step.
    """
    script = Path(inspect.getfile(main))
    parser = flags or step_flags()
    parser.description = main.__globals__["__doc__"] or script.stem

    def step() -> int:
        given = parser.parse_args()
        llm = llm_from(given, script)
        wanted, why = inspect.signature(main).parameters, ""
        if instead and (recording := instead(llm)):
            why = f", as {llm.file or 'the mock stand-in'} cannot do this step"
            llm = LLM(replay=recording, settings=llm.settings)
        if "llm" in wanted:
            llm.open()
        llm.declines_by_row = True  # A step can still show its other rows.
        llm.on_progress = progress.ProgressLine()
        llm.on_reply = progress.show_exchange if given.show_prompts else None
        show.heading(f"{script.stem}: {str(parser.description).splitlines()[0]}")
        source = llm.describe() if "llm" in wanted else "no model is asked"
        show.note(f"source: {source}{why}")
        show.say()
        try:
            available = vars(given) | {"llm": llm}
            with resumable(llm, ["python", sys.argv[0]]):
                return main(**{name: available[name] for name in wanted})
        finally:
            if usage := progress.usage_line(llm):
                show.note(usage)

    running.exit_with(step)


def talk_steps(folder: Path) -> list[Path]:
    """The numbered steps, up to the first whose docstring opens with "Take-home"."""
    steps = sorted(folder.glob("[0-9][0-9]_*.py"))
    return list(takewhile(lambda step: b'"""Take-home' not in step.read_bytes(), steps))


def run_folder(
    steps: Sequence[Path], flags: argparse.ArgumentParser | None = None
) -> NoReturn:
    """Run the steps in order with the same flags. Stop if one cannot measure."""
    parser = flags or step_flags()
    parser.description = "Run these steps in order:\n  " + "\n  ".join(
        step.name for step in steps
    )
    parser.add_argument("--pause", action="store_true", help="wait between steps")

    def folder() -> int:
        pause = parser.parse_args().pause
        arguments = [word for word in sys.argv[1:] if word != "--pause"]
        worst = HOLDS
        for step in steps:
            if step != steps[0]:
                between_steps(pause)
            if (code := run_script(step, arguments)) not in (HOLDS, FAILS):
                return code
            worst = max(worst, code)
        return worst

    running.exit_with(folder)


def run_script(script: Path, arguments: Sequence[str]) -> int:
    """In a process of its own, as each lesson folder has its own `dataset` module."""
    import subprocess  # Few steps run another, and every step would wait for it.

    code = subprocess.run([sys.executable, str(script), *arguments]).returncode
    return code if code in (HOLDS, FAILS, running.INTERRUPTED) else NOT_MEASURED


def between_steps(pause: bool) -> None:
    show.say()
    if pause:
        show.note("Press Enter for the next step.")
        sys.stdin.readline()
