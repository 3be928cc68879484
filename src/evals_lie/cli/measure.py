"""The one way in which the five measuring commands run, report and end."""

import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any

from typer import Typer

import evals_lie
from evals_lie.analysis.gate import Gate
from evals_lie.cli.flags import add_command
from evals_lie.commands.outputs import Outputs
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM
from evals_lie.options import SAVING, Flag, Option, idle, options_of
from evals_lie.outcome import HOLDS
from evals_lie.report.pages import page_of
from evals_lie.report.terminal import show_page
from evals_lie.saved_eval import filled_in
from evals_lie.terminal import progress, show
from evals_lie.terminal.resuming import resumable

_JSON = Option(
    "json", bool, False, Flag(SAVING, "", "Print one JSON object, and nothing else.")
)


def add_to(app: Typer, name: str) -> None:
    command = getattr(evals_lie, name)
    add_command(app, name, options_for(name), command.__doc__, partial(_run, name))


def options_for(name: str) -> list[Option]:
    options = list(options_of(getattr(evals_lie, name)))
    if any(option.keyword == "llm" for option in options):
        options += options_of(LLM)
    return [*options, _JSON]


def _run(name: str, given: dict[str, Any]) -> int:
    as_json = filled_in(given, [_JSON]).given.get("json")
    given.pop("json", None)
    try:
        report = measure(name, given)
    except (EvalError, CaseError) as error:
        if as_json:
            show.json_object({"error": str(error)})
        raise
    if as_json:
        show.json_object(report.to_dict())
    else:
        show_page(page_of(name, report))
    return report.exit_code if isinstance(report, Gate) else HOLDS


def measure(name: str, given: dict[str, Any]) -> Any:
    command = getattr(evals_lie, name)
    if name == "compare":
        runs = [given.pop("old"), given.pop("new"), *given.pop("more", ())]
        return command(*runs, **given)
    filled = filled_in(given, options_for(name)).given  # The command tells its faults.
    keywords = [option.keyword for option in options_of(LLM)]
    source = {key: filled[key] for key in keywords if key in filled}
    given = {key: value for key, value in given.items() if key not in source}
    try:
        llm = LLM(**source)
    except EvalError:
        with Outputs(name, filled).guarded():  # An earlier report must not stay green.
            raise
    llm.on_progress = progress.ProgressLine()
    try:
        # What a user's function prints must not end up in the JSON.
        with resumable(llm, ["evals-lie"]), redirect_stdout(sys.stderr):
            report = command(**given, llm=llm)
    finally:
        if usage := progress.usage_line(llm):
            show.warn(usage)
    if not llm.was_opened:
        has_code = filled.keys() & {"system", "agent", "judge", "checks"}
        report.unused.extend(
            idle(**{f: f != "concurrency" or not has_code for f in source})
        )
    return report
