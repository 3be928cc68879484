import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.options import File, FileOptions, as_reading
from evals_lie.commands.label import DEFAULT_SAMPLE, Labelling
from evals_lie.outcome import HOLDS
from evals_lie.report import running, show
from evals_lie.report.keyboard import label
from evals_lie.text import count


def command(
    file: File,
    sample: Annotated[
        int, Option(help="How many unlabelled rows to offer.")
    ] = DEFAULT_SAMPLE,
    seed: Annotated[int | None, Option(help="Repeat a sample.")] = None,
    web: Annotated[bool, Option("--web", help="Label in your browser.")] = False,
    port: Annotated[int, Option(help="For --web.")] = 3002,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="For --web: as you give calibrate.")
    ] = None,
    *,
    table: FileOptions,
) -> None:
    """Mark a random sample of your answers pass or fail.

    The judge's verdict is hidden. Each mark is saved at once, in the file's label
    column or in --labels FILE. Skipping the hard rows makes the sample less random.
    """

    def in_the_terminal() -> int:
        marked = label(file, sample=sample, seed=seed, **as_reading(table))
        show.conclude(f"{count(marked, 'new label')} saved.")
        _suggest_calibrate("Next", file, table)
        return HOLDS

    def in_the_browser() -> int:
        from evals_lie.web.labelling import make_app
        from evals_lie.web.serving import HOST, listen, serve

        labelling = Labelling(file, **as_reading(table))
        labelling.sample(sample, seed)  # Finds a bad label before the page does.
        listener = listen(port)
        chosen = listener.getsockname()[1]
        app = make_app(labelling, chosen, sample, seed, group)
        show.say(f"Label at http://{HOST}:{chosen} (Ctrl-C stops it)")
        _suggest_calibrate("Then", file, table)
        serve(app, listener)
        return HOLDS

    running.exit_with(in_the_browser if web else in_the_terminal)


def _suggest_calibrate(when: str, file: Path, table: FileOptions) -> None:
    words = [str(file)]
    for name, given in table.items():
        for value in given if isinstance(given, list) else [given]:
            words += (
                [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
            )
    show.note("If the file holds no verdicts, add --rubric or --judge-prompt to this.")
    show.verbatim(f"{when}: evals-lie calibrate {shlex.join(words)}")
