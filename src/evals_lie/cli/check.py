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
    OwnJudge,
    Rubric,
    System,
    as_options,
)
from evals_lie.commands.check import CheckReport, check
from evals_lie.llm import LLM
from evals_lie.report.gates import show_check
from evals_lie.report.outputs import Outputs


def command(
    file: File,
    rubric: Rubric = None,
    system: System = None,
    min_pass: Annotated[
        float | None, Option(help="Share that must pass: 1.0, or none with --baseline.")
    ] = None,
    repeats: Annotated[
        int, Option(help="Judge each row this often; all must pass.")
    ] = 1,
    out: Annotated[Path | None, Option(help="Save the run, to compare later.")] = None,
    baseline: Annotated[
        Path | None, Option(help="Fail on a significant regression from this run.")
    ] = None,
    junit: Annotated[Path | None, Option(help="Write JUnit XML here.")] = None,
    markdown: Annotated[
        Path | None, Option(help="Write a Markdown summary here.")
    ] = None,
    by: By = None,
    group: Group = None,
    html: Html = None,
    as_json: Json = False,
    *,
    own: OwnJudge,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Gate your own answers, by probes and a judge.

    Columns: question, answer. Optional: id, reference, context, must_contain,
    must_not_contain.
    """

    def measure(llm: LLM) -> CheckReport:
        return check(
            file,
            system=system,
            rubric=rubric,
            min_pass=min_pass,
            repeats=repeats,
            baseline=baseline,
            out=out,
            by=by,
            group=group,
            llm=llm,
            **as_options(own, table),
        )

    given = {"rows": file, "rubric": rubric, "system": system, **own, **table, **source}
    given |= {"baseline": baseline, "out": out}
    outputs = Outputs("check", given, junit=junit, markdown=markdown, html=html)
    finish(measure, show_check, as_json, outputs, **source)
