"""`label`: in the terminal, or in the browser."""

from collections.abc import Iterator, Mapping
from inspect import Parameter
from pathlib import Path
from typing import Any, Unpack

from evals_lie.cli.flags import as_keywords, flag_name, keywords_of
from evals_lie.commands.label import DEFAULT_SAMPLE, Labelling
from evals_lie.outcome import HOLDS
from evals_lie.remedies import command_line
from evals_lie.report.keyboard import label
from evals_lie.tables import Reading
from evals_lie.terminal import show
from evals_lie.text import count


def keywords(name: str) -> Iterator[Parameter]:
    yield from keywords_of(label)
    yield from keywords_of(_in_the_browser)
    yield Parameter("web", Parameter.KEYWORD_ONLY, default=False, annotation=bool)


def run(name: str, given: dict[str, Any]) -> int:
    options = as_keywords(given)
    if options.pop("web", False):
        _in_the_browser(**options)
        return HOLDS
    for name in sorted(options.keys() & {"port", "group"}):
        show.warn(f"note: --{name} is not used without --web")
        del options[name]
    show.conclude(f"{count(label(**options), 'new label')} saved.")
    _suggest_calibrate("Next", given["path"], options)
    return HOLDS


def _in_the_browser(
    path: Path,
    sample: int = DEFAULT_SAMPLE,
    seed: int | None = None,
    port: int = 3002,
    group: str | None = None,
    **reading: Unpack[Reading],
) -> None:
    from evals_lie.web.labelling import make_app
    from evals_lie.web.serving import HOST, listen, serve

    labelling = Labelling(path, **reading)
    labelling.sample(sample, seed)  # Finds a bad label before the page does.
    listener = listen(port)
    chosen = listener.getsockname()[1]
    app = make_app(labelling, chosen, sample, seed, group)
    show.say(f"Label at http://{HOST}:{chosen} (Ctrl-C stops it)")
    _suggest_calibrate("Then", path, reading)
    serve(app, listener)


def _suggest_calibrate(when: str, file: Path, options: Mapping[str, Any]) -> None:
    words = [str(file)]
    for name in Reading.__annotations__:
        given = options.get(name, [])
        if isinstance(given, dict):
            given = [f"{ours}={source}" for ours, source in given.items()]
        for value in given if isinstance(given, list) else [given]:
            words += [flag_name(name)] + ([] if value is True else [str(value)])
    show.note("If the file holds no verdicts, add --rubric or --judge-prompt to this.")
    show.verbatim(f"{when}: evals-lie calibrate {command_line(words)}")
