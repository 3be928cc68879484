"""`--help` in sections, so that a first-time user sees a short command first."""

from typing import Any

from typer.core import TyperCommand

from evals_lie.cli.options import FileOptions, ModelOptions, OwnJudge

# Any option that is not named here comes first, under "Start with".
SECTIONS = {
    "Your own judge or system": [*OwnJudge.__annotations__, "system", "judge_name"],
    "Measure more closely": ["repeats", "by", "group", "against", "seed"],
    "Save and report": ["out", "junit", "markdown", "html", "as_json"],
    "Our retriever": ["store", "openrag", "k", "chunk_words"],
    "Which model": list(ModelOptions.__annotations__),
    "If the file is not read as you meant": list(FileOptions.__annotations__),
}


class InSections(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        titles = {name: title for title, names in SECTIONS.items() for name in names}
        found: dict[str, list[tuple[str, str]]] = {"Start with": []}
        found |= {title: [] for title in SECTIONS}
        for parameter in self.get_params(ctx):
            if line := parameter.get_help_record(ctx):
                found[titles.get(str(parameter.name), "Start with")].append(line)
        for title, lines in found.items():
            if lines:
                with formatter.section(title):
                    formatter.write_dl(lines)
