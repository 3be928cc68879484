from typing import Annotated

from typer import Option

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
from evals_lie.commands.audit import DEFAULT_REPEATS, audit
from evals_lie.report.audit import show_audit


def command(
    file: File,
    rubric: Rubric = None,
    repeats: Annotated[
        int, Option(help="Ask each order this often.")
    ] = DEFAULT_REPEATS,
    judge_name: Annotated[
        str | None,
        Option(help="The judge's name in the author columns, if not JUDGE_MODEL."),
    ] = None,
    as_json: Json = False,
    *,
    own: OwnJudge,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Test your pairwise judge for the five biases.

    Columns: question, reply_a, reply_b. Optional: id, label (a or b), reference,
    author_a, author_b. With winner_ab and winner_ba, no judge is called.
    """
    finish(
        lambda llm: audit(
            file,
            rubric=rubric,
            repeats=repeats,
            judge_name=judge_name,
            llm=llm,
            **as_options(own, table),
        ),
        show_audit,
        as_json,
        **source,
    )
