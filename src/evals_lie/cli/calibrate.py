from evals_lie.cli.common import finish
from evals_lie.cli.options import (
    File,
    FileOptions,
    Json,
    ModelOptions,
    OwnJudge,
    Rubric,
    as_options,
)
from evals_lie.commands.calibrate import calibrate
from evals_lie.report.judges import show_calibration


def command(
    file: File,
    rubric: Rubric = None,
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
    finish(
        lambda llm: calibrate(file, rubric=rubric, llm=llm, **as_options(own, table)),
        show_calibration,
        as_json,
        **source,
    )
