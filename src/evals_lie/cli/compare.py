from pathlib import Path
from typing import Annotated

from typer import Argument

from evals_lie.cli.common import finish
from evals_lie.cli.options import Json
from evals_lie.commands.compare import compare
from evals_lie.report.gates import show_comparison


def command(
    old_run: Annotated[Path, Argument(metavar="OLD_RUN", help="From check --out.")],
    new_run: Annotated[Path, Argument(metavar="NEW_RUN", help="From check --out.")],
    as_json: Json = False,
) -> None:
    """Tell a real change between two runs from noise.

    Exits 1 if more rows broke than were fixed, with p < 0.05 by the sign test.
    Exits 2 if errors, missing rows or too few rows could hide that.
    """
    finish(lambda _: compare(old_run, new_run), show_comparison, as_json)
