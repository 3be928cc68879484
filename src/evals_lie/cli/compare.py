from pathlib import Path
from typing import Annotated

from typer import Argument

from evals_lie.cli.common import finish
from evals_lie.cli.options import By, Group, Html, Json
from evals_lie.commands.compare import compare
from evals_lie.report.gates import show_comparison
from evals_lie.report.outputs import Outputs


def command(
    old_run: Annotated[Path, Argument(metavar="OLD_RUN", help="From check --out.")],
    new_run: Annotated[Path, Argument(metavar="NEW_RUN", help="From check --out.")],
    by: By = None,
    group: Group = None,
    html: Html = None,
    as_json: Json = False,
) -> None:
    """Tell a real change between two runs from noise.

    Exits 1 if more rows broke than were fixed, with p < 0.05 by the sign test.
    Exits 2 if errors, missing rows or too few rows could hide that.
    With --by, the same goes for each slice.
    """
    finish(
        lambda _: compare(old_run, new_run, by=by, group=group),
        show_comparison,
        as_json,
        Outputs("compare", {"old": old_run, "new": new_run}, html=html),
    )
