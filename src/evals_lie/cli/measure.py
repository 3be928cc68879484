"""The one way in which the five measuring commands run, report and end."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from inspect import Parameter
from pathlib import Path
from typing import Any

from evals_lie import api
from evals_lie.cli.flags import as_keywords, keywords_of
from evals_lie.commands.gates import Gate
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM
from evals_lie.outcome import HOLDS
from evals_lie.report.outputs import Outputs
from evals_lie.report.pages import page_of
from evals_lie.report.terminal import show_page
from evals_lie.tables._ledger import Ledger
from evals_lie.terminal import progress, show
from evals_lie.terminal.resuming import resumable


def keywords(name: str) -> Iterator[Parameter]:
    yield from keywords_of(getattr(api, name))
    if name != "compare":
        yield from keywords_of(LLM)
    junit = {"junit": Path} if name == "check" else {}
    for flag, kind in {"json": bool, "markdown": Path, **junit}.items():
        yield Parameter(flag, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def run(name: str, given: dict[str, Any]) -> int:
    as_json = given.pop("json", False)
    try:
        report = _measure(name, given)
    except (EvalError, CaseError) as error:
        if as_json:
            show.json_object({"error": str(error)})
        raise
    if as_json:
        show.json_object(report.to_dict())
    else:
        show_page(page_of(name, report))
    return report.exit_code if isinstance(report, Gate) else HOLDS


def _measure(name: str, given: dict[str, Any]) -> Any:
    files = {kind: given.pop(kind, None) for kind in ("junit", "markdown", "html")}
    with Outputs(name, dict(given), **files).guarded() as write:
        source = [k.name for k in keywords_of(LLM) if k.name in given]
        llm = LLM(**{key: given.pop(key) for key in source})
        llm.on_progress = progress.ProgressLine()
        options = as_keywords(given) | ({} if name == "compare" else {"llm": llm})
        try:
            # What a user's function prints must not end up in the JSON.
            with resumable(llm, ["evals-lie"]), redirect_stdout(sys.stderr):
                report = getattr(api, name)(**options)
                if not llm.was_opened:
                    ledger, code = Ledger(), given.keys() & {"system", "agent", "judge"}
                    ledger.idle(**{f: f != "concurrency" or not code for f in source})
                    report._unused.extend(ledger.listed())
                write(report)
        finally:
            if usage := progress.usage_line(llm):
                show.warn(usage)
    return report
