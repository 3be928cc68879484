"""The one way in which a command ends."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, NoReturn, Protocol, TypeVar

from evals_lie.commands.gates import Gate
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM
from evals_lie.outcome import HOLDS
from evals_lie.report import progress, running, show
from evals_lie.report.outputs import Outputs
from evals_lie.report.resuming import resumable


class Report(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


R = TypeVar("R", bound=Report)


def finish(
    measure: Callable[[LLM], R],
    print_report: Callable[[R], None],
    as_json: bool,
    outputs: Outputs,
    **model_options: Any,
) -> NoReturn:
    def main() -> int:
        try:
            with outputs.guarded() as write:
                llm = LLM(**model_options)
                llm.on_progress = progress.ProgressLine()
                try:
                    # What a user's function prints must not end up in the JSON.
                    with resumable(llm, ["evals-lie"]), redirect_stdout(sys.stderr):
                        report = measure(llm)
                        write(report)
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
            show.note(f"source: {_source(report.to_dict(), llm)}\n")
            print_report(report)
        return report.exit_code if isinstance(report, Gate) else HOLDS

    running.exit_with(main)


def _source(report: dict[str, Any], llm: LLM) -> str:
    if report.get("source") == "function":
        return f"your own judge ({report['model']})"
    return llm.describe() if "source" in report else "no model is asked"
