"""The options that commands share, and the one way in which they end."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, NoReturn, Protocol, TypeVar

from typer import Argument, Option

from evals_lie.commands.gates import Gate
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM
from evals_lie.outcome import HOLDS
from evals_lie.report import progress, running, show

File = Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, JSON Lines or JSON.")]
Json = Annotated[
    bool, Option("--json", help="Print one JSON object, and nothing else.")
]
Rubric = Annotated[str | None, Option(help="What the judge looks for: text, or @file.")]
Mock = Annotated[bool, Option("--mock", help="Refused if a judge is needed.")]
Replay = Annotated[Path | None, Option(help="Use the replies in this recording.")]
Record = Annotated[Path | None, Option(help="Save live replies; run again to resume.")]
Concurrency = Annotated[int, Option(help="Calls in flight.")]


class Report(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Report)


def finish(
    measure: Callable[[LLM], R],
    print_report: Callable[[R], None],
    as_json: bool,
    around: AbstractContextManager[None] | None = None,
    **model_options: Any,
) -> NoReturn:
    def main() -> int:
        try:
            with around or nullcontext():
                llm = LLM(**model_options)
                llm.on_progress = progress.ProgressLine()
                try:
                    report = measure(llm)
                finally:
                    if usage := progress.usage_line(llm):
                        show.warn(usage)
        except (EvalError, CaseError) as error:
            if as_json:
                show.json_object({"error": str(error)})
            raise
        if as_json:
            show.json_object(report.to_dict())
        else:
            asked = "source" in report.to_dict()
            show.note(f"source: {llm.describe() if asked else 'no model is asked'}\n")
            print_report(report)
        return report.exit_code if isinstance(report, Gate) else HOLDS

    running.exit_with(main)
