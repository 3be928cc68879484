from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.common import finish
from evals_lie.cli.options import (
    By,
    File,
    FileOptions,
    Group,
    Html,
    Json,
    ModelOptions,
    Out,
    OwnJudge,
    Rubric,
    as_options,
)
from evals_lie.commands.calibrate import Calibration, calibrate
from evals_lie.llm import LLM
from evals_lie.report.judges import show_calibration
from evals_lie.report.outputs import Outputs


def command(
    file: File,
    rubric: Rubric = None,
    split: Annotated[
        str | None, Option(metavar="dev|test", help="Tune on dev; measure on test.")
    ] = None,
    min_pass: Annotated[
        float | None, Option(metavar="X", help="Gate on the corrected interval.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="FILE", help="Another judge's verdicts.")
    ] = None,
    by: By = None,
    group: Group = None,
    out: Out = None,
    html: Html = None,
    as_json: Json = False,
    *,
    own: OwnJudge,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Measure your pass/fail judge against your labels.

    Columns: label and verdict; or, with --rubric, label and answer. If some labels
    are empty, it also corrects the judge's pass rate.
    """

    def measure(llm: LLM) -> Calibration:
        return calibrate(
            file,
            rubric=rubric,
            split=split,
            min_pass=min_pass,
            against=against,
            by=by,
            group=group,
            out=out,
            llm=llm,
            **as_options(own, table),
        )

    given = {"rows": file, "rubric": rubric, **own, **table, **source}
    given |= {"against": against, "out": out}
    outputs = Outputs("calibrate", given, html=html)
    finish(measure, show_calibration, as_json, outputs, **source)
