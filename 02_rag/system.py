"""The system under test: parse, chunk, retrieve, generate.

--mock replaces only the model. Retrieval is real, so deleting a page of
sample_docs/, or changing pipeline.toml, really moves the blame.
"""

from argparse import ArgumentParser

from evals_lie.lesson import (
    LLM,
    STORES,
    Answer,
    Chunk,
    Document,
    EvalError,
    Library,
    Pipeline,
    System,
    open_store,
    read_knobs,
    read_library,
    read_search,
    show,
    step_flags,
)

from dataset import DOCS, HERE, template

# The steps take the system's parts from here.
__all__ = ["Answer", "Chunk", "Document", "Library", "Pipeline", "System"]
NO_EMBEDDINGS = (
    "Meaning needs a recording or a model: give --replay recordings/granite.jsonl, "
    "or set EMBEDDING_MODEL and ask a real model."
)


def pipeline(llm: LLM, store: str) -> Pipeline:
    if store == "openrag":
        raise EvalError("This step looks inside the index. Use sqlite or opensearch.")
    k, chunk_words = read_knobs(HERE / "pipeline.toml")
    search = read_search(HERE / "pipeline.toml")
    if search != "words" and (model := llm.model("embedding")):
        show.note(f"search: {search}, with embeddings from {model}")
    index = open_store(store, llm, "-lessons", search)
    return Pipeline(llm, index, read_library(DOCS), template("answer"), k, chunk_words)


def open_system(llm: LLM, store: str, ingest: bool) -> System:
    if store != "openrag":
        return pipeline(llm, store)

    from evals_lie.lesson import OpenRAG

    k, _ = read_knobs(HERE / "pipeline.toml")
    openrag = OpenRAG(llm, k)
    show.note("OpenRAG writes the answers, live. The source above only judges them.")
    if read_search(HERE / "pipeline.toml") != "words":
        show.note("It has its own search, so search in pipeline.toml is not used.")
    if ingest:
        show.note(f"Ingesting {DOCS.name}/ ...")
        openrag.ingest(DOCS)
    return openrag


def rag_flags() -> ArgumentParser:
    flags = step_flags()
    flags.add_argument("--store", choices=[*STORES, "openrag"], default="sqlite")
    flags.add_argument(
        "--ingest",
        action="store_true",
        help="upload sample_docs/ to OpenRAG first, replacing files of the same name",
    )
    return flags
