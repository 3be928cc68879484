from typing import Annotated

from typer import Option

from evals_lie.cli.options import File
from evals_lie.commands.label import DEFAULT_SAMPLE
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
) -> None:
    """Mark a random sample of your answers pass or fail.

    The judge's verdict is hidden. Each mark is saved at once, in the file's label
    column. Skipping the hard rows makes the sample less random.
    """

    def main() -> int:
        marked = label(file, sample=sample, seed=seed)
        show.conclude(f"{count(marked, 'new label')} saved.")
        show.say(f"Next: evals-lie calibrate {file}")
        return HOLDS

    running.exit_with(main)
