import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.options import File, FileOptions, as_reading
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
    *,
    table: FileOptions,
) -> None:
    """Mark a random sample of your answers pass or fail.

    The judge's verdict is hidden. Each mark is saved at once, in the file's label
    column or in --labels FILE. Skipping the hard rows makes the sample less random.
    """

    def main() -> int:
        marked = label(file, sample=sample, seed=seed, **as_reading(table))
        show.conclude(f"{count(marked, 'new label')} saved.")
        show.verbatim(f"Next: evals-lie calibrate {_same_flags(file, table)}")
        return HOLDS

    running.exit_with(main)


def _same_flags(file: Path, table: FileOptions) -> str:
    words = [str(file)]
    for name, given in table.items():
        for value in given if isinstance(given, list) else [given]:
            words += (
                [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
            )
    return shlex.join(words)
