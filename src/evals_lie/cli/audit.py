from typing import Annotated

from typer import Option

from evals_lie.cli.common import finish
from evals_lie.cli.options import (
    File,
    FileOptions,
    Html,
    Json,
    ModelOptions,
    OwnJudge,
    Rubric,
    System,
    as_options,
)
from evals_lie.commands.audit import DEFAULT_REPEATS, audit
from evals_lie.report.audit import show_audit
from evals_lie.report.outputs import Outputs


def command(
    file: File,
    rubric: Rubric = None,
    repeats: Annotated[int, Option(help="Ask the same this often.")] = DEFAULT_REPEATS,
    sample: Annotated[int | None, Option(help="Audit only this many rows.")] = None,
    seed: Annotated[int, Option(help="Draw other rows and faults.")] = 0,
    system: System = None,
    judge_name: Annotated[
        str | None,
        Option(help="The judge's name in the author columns, if not JUDGE_MODEL."),
    ] = None,
    html: Html = None,
    as_json: Json = False,
    *,
    own: OwnJudge,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Test your eval, by planting faults and changing styles.

    It takes whatever check takes, and needs no labels. For a judge of pairs, give
    question, reply_a and reply_b; with winner_ab and winner_ba, no judge is called.
    """
    given = {"rows": file, "rubric": rubric, "system": system, **own, **table, **source}
    finish(
        lambda llm: audit(
            file,
            rubric=rubric,
            repeats=repeats,
            judge_name=judge_name,
            sample=sample,
            seed=seed,
            system=system,
            llm=llm,
            **as_options(own, table),
        ),
        show_audit,
        as_json,
        Outputs("audit", given, html=html),
        **source,
    )
