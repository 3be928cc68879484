"""The `evals-lie` command."""

import typer

from evals_lie.cli import course, doctor, label, measure
from evals_lie.cli.flags import Command, add_command


def main() -> None:
    app = typer.Typer(
        help="Your Evals Are Lying To You: a course on LLM evals. Start with demo.",
        epilog="Exit codes: 0 the gate holds, 1 it fails, 2 could not measure.",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    # In the order of --help: the course, and then the next step.
    for command in (course.demo, course.init, doctor.doctor):
        app.command(cls=Command)(command)
    for name in ("check", "compare", "label", "calibrate", "audit", "blame"):
        way = label if name == "label" else measure
        add_command(app, name, way.keywords(name), way.run)
    app(prog_name="evals-lie")
