from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.common import finish
from evals_lie.cli.options import (
    By,
    File,
    FileOptions,
    Group,
    Json,
    ModelOptions,
    OwnJudge,
    Rubric,
    System,
    as_options,
)
from evals_lie.commands.check import CheckReport, check
from evals_lie.errors import CaseError, EvalError
from evals_lie.files import require_writable, write_atomic
from evals_lie.llm import LLM
from evals_lie.report import exports
from evals_lie.report.gates import show_check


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

    def say_stopped(cause: str, where: Callable[[Path], object] = bool) -> None:
        if junit and where(junit):
            write_atomic(junit, exports.stopped_junit(cause))
        if markdown and where(markdown):
            write_atomic(markdown, exports.stopped_markdown(cause))

    @contextmanager
    def no_stale_report() -> Iterator[None]:
        inputs = [
            file,
            table["labels"],
            own["judge_prompt"],
            source["replay"],
            source["record"],
            rubric and rubric[0] == "@" and rubric[1:],
        ]
        require_writable([junit, markdown], [*inputs, out, baseline])
        say_stopped("The run did not finish.", Path.is_file)  # In case it is killed.
        try:
            require_writable([out], inputs)
            yield
        except (EvalError, CaseError) as error:
            say_stopped(str(error))
            raise

    def measure(llm: LLM) -> CheckReport:
        report = check(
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
        if junit:
            write_atomic(junit, exports.junit(report))
        if markdown:
            write_atomic(markdown, exports.markdown(report))
        return report

    finish(measure, show_check, as_json, no_stale_report(), **source)
