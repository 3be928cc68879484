from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.common import finish
from evals_lie.cli.options import (
    By,
    File,
    FileOptions,
    Html,
    Json,
    ModelOptions,
    OwnJudge,
    Rubric,
    System,
    as_options,
)
from evals_lie.commands.blame import DEFAULT_CHUNK_WORDS, DEFAULT_K, BlameReport, blame
from evals_lie.llm import LLM
from evals_lie.report.blame import show_blame
from evals_lie.report.outputs import Outputs


def command(
    file: File,
    system: System = None,
    docs: Annotated[Path | None, Option(help="The folder of your documents.")] = None,
    store: Annotated[str, Option(help="sqlite or opensearch.")] = "sqlite",
    openrag: Annotated[
        bool, Option("--openrag", help="Ask the OpenRAG at OPENRAG_URL instead.")
    ] = False,
    k: Annotated[int, Option("--k", help="Chunks to retrieve.")] = DEFAULT_K,
    chunk_words: Annotated[
        int, Option(help="The most words in a chunk.")
    ] = DEFAULT_CHUNK_WORDS,
    min_pass: Annotated[float, Option(help="Share that must pass.")] = 1.0,
    retrieval_only: Annotated[
        bool, Option("--retrieval-only", help="Check retrieval, and no answer.")
    ] = False,
    rubric: Rubric = None,
    by: By = None,
    out: Annotated[Path | None, Option(help="Save the run, to compare later.")] = None,
    html: Html = None,
    as_json: Json = False,
    *,
    own: OwnJudge,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Name the stage of your RAG system that failed.

    Columns: question, reference, and your system's answer and context (or give
    --system, --docs or --openrag). Optional: verdict, reference_contexts (the gold
    passages), evidence (text that a retrieved chunk must hold; empty if the documents
    cannot answer the question).
    """

    def measure(llm: LLM) -> BlameReport:
        return blame(
            file,
            docs=docs,
            openrag=openrag,
            system=system,
            store=store,
            k=k,
            chunk_words=chunk_words,
            min_pass=min_pass,
            retrieval_only=retrieval_only,
            rubric=rubric,
            by=by,
            out=out,
            llm=llm,
            **as_options(own, table),
        )

    given = {"rows": file, "rubric": rubric, "system": system, **own, **table, **source}
    given |= {"docs": docs, "out": out}
    finish(measure, show_blame, as_json, Outputs("blame", given, html=html), **source)
