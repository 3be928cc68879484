"""The `evals-lie` command."""

import sys

import typer

from evals_lie.cli.flags import Command

# In the order of --help: the course, and then the next step.
COMMANDS = (
    "demo", "init", "doctor", "check", "compare", "label", "calibrate", "audit", "blame"
)  # fmt: skip


def main() -> None:
    app = typer.Typer(
        help="Your Evals Are Lying To You: a course on LLM evals. Start with demo.",
        epilog="Exit codes: 0 go ahead, 1 do not, 2 undecided or could not measure.",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)  # Or Typer would take a lone command for the program.
    # Only the one that is asked for is imported, so that none waits for the others.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    for name in asked or COMMANDS:
        _add(app, name)
    app(prog_name="evals-lie")


def _add(app: typer.Typer, name: str) -> None:
    if name in ("demo", "init"):
        from evals_lie.cli import course

        app.command(cls=Command)(getattr(course, name))
    elif name == "doctor":
        from evals_lie.cli.doctor import doctor

        app.command(cls=Command)(doctor)
    elif name == "label":
        from evals_lie.cli import label

        label.add_to(app)
    else:
        from evals_lie.cli import measure

        measure.add_to(app, name)
