from pathlib import Path
from typing import Annotated

from typer import Option

from evals_lie.cli.common import finish
from evals_lie.cli.options import File, FileOptions, Json, ModelOptions, as_reading
from evals_lie.commands.blame import DEFAULT_CHUNK_WORDS, DEFAULT_K, BlameReport, blame
from evals_lie.llm import LLM
from evals_lie.report.blame import show_blame


def command(
    file: File,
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
        bool, Option("--retrieval-only", help="Check only the evidence: no model.")
    ] = False,
    as_json: Json = False,
    *,
    table: FileOptions,
    source: ModelOptions,
) -> None:
    """Name the stage of your RAG system that failed.

    Columns: question, reference, evidence (text that a retrieved chunk must hold;
    empty if the documents cannot answer the question).
    """

    def measure(llm: LLM) -> BlameReport:
        return blame(
            file,
            docs=docs,
            openrag=openrag,
            store=store,
            k=k,
            chunk_words=chunk_words,
            min_pass=min_pass,
            retrieval_only=retrieval_only,
            llm=llm,
            **as_reading(table),
        )

    finish(measure, show_blame, as_json, **source)
