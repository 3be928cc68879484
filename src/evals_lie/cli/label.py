"""`label`: in the terminal, or in the browser."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Typer

from evals_lie.cli.flags import add_command
from evals_lie.errors import stop_for
from evals_lie.labels.keyboard import label
from evals_lie.labels.labelling import DEFAULT_SAMPLE, Labelling
from evals_lie.options import BROWSER, Flag, Option, flag_name, options_of
from evals_lie.outcome import HOLDS
from evals_lie.read.options import Reading
from evals_lie.remedies import command_line
from evals_lie.saved_eval import filled_in
from evals_lie.terminal import show
from evals_lie.text import count

_ABOUT = """Mark a random sample of your answers pass or fail.

The judge's verdict is hidden. Each mark is saved at once, in NAME.labels.csv
beside FILE. Skipping the hard rows makes the sample less random."""
_WEB = Option("web", bool, False, Flag(BROWSER, "", "Label in your browser."))


def add_to(app: Typer) -> None:
    add_command(app, "label", label_options(), _ABOUT, _run)


def label_options() -> list[Option]:
    own = (option for option in options_of(_in_the_browser) if option.flag)
    return list({o.keyword: o for o in [*options_of(label), _WEB, *own]}.values())


def _run(typed: dict[str, Any]) -> int:
    filled = filled_in(typed, label_options())
    stop_for(filled.doubts)
    options = filled.given
    if options.pop("web", False):
        _in_the_browser(**options)
        return HOLDS
    for name in sorted(options.keys() & {"port", "group"}):
        if name in typed:
            show.warn(f"note: --{name} is not used without --web")
        del options[name]
    show.conclude(f"{count(label(**options), 'new label')} saved.")
    _suggest_calibrate("Next", options["path"], options)
    return HOLDS


def _in_the_browser(
    path: Path,
    sample: int = DEFAULT_SAMPLE,
    seed: int | None = None,
    port: Annotated[int, Flag(BROWSER, "N", "For --web.")] = 3002,
    group: Annotated[
        str | None, Flag(BROWSER, "COLUMN", "For --web: as you give calibrate.")
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    from evals_lie.labels.server import make_app
    from evals_lie.web.serving import HOST, listen, serve

    labelling = Labelling(path, reading)
    labelling.sample(sample, seed)  # Finds a bad --sample before the page does.
    listener = listen(port)
    chosen = listener.getsockname()[1]
    app = make_app(labelling, chosen, sample, seed, group)
    show.say(f"Label at http://{HOST}:{chosen} (Ctrl-C stops it)")
    _suggest_calibrate("Then", path, reading)
    serve(app, listener)


def _suggest_calibrate(when: str, file: Path, options: Mapping[str, Any]) -> None:
    words = [str(file)]
    for option in (
        o for o in options_of(label) if o.keyword in Reading.__annotations__
    ):
        given = options.get(option.keyword, [])
        if isinstance(given, dict):
            given = [f"{ours}={source}" for ours, source in given.items()]
        for value in given if isinstance(given, list) else [given]:
            words += [flag_name(option.name)] + ([] if value is True else [str(value)])
    show.note("If the file holds no verdicts, add --rubric or --judge-prompt to this.")
    show.verbatim(f"{when}: evals-lie calibrate {command_line(words)}")
