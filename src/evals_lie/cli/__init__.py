"""The `evals-lie` command: one small module each, to parse, call and print."""

import typer

from evals_lie.cli import audit, blame, calibrate, check, compare, course, doctor, label
from evals_lie.cli.options import with_groups
from evals_lie.cli.sections import InSections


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
    app.command("demo")(course.demo)
    app.command("init")(course.init)
    for module in (doctor, check, compare, label, calibrate, audit, blame):
        name = module.__name__.rpartition(".")[2]
        app.command(name, cls=InSections)(with_groups(module.command))
    app(prog_name="evals-lie")
