"""Is the blame right? Test it, then fix it.

Run:      python 02_rag/03_prove.py --mock
You see:  for each failing row: whether the right passage cures it, where the
          evidence was lost, and the blame after the matching fix.
Try this: set chunk_words = 80 in pipeline.toml. The pickup row no longer fails.

Each fix is tried alone, on its own row. Before you keep one, rerun the dataset.
"""

from dataclasses import replace
from typing import Any

from evals_lie.lesson import LLM, run_step, show
from evals_lie.rag.stages import Blame, first_rank, missing_evidence
from evals_lie.text import has_phrase

from checker import ask_and_blame, blame
from dataset import Question, questions
from system import Chunk, Document, Library, Pipeline, pipeline, rag_flags

DEEPEST_RANK = 1000
PROMPT_FIX = "Ignore any page whose name says that it is archived.\n"


def right_passages(rag: Pipeline, question: Question) -> list[Chunk]:
    """The paragraphs that hold the evidence or, failing those, the reference."""
    passages = [
        Chunk(document.name, paragraph)
        for document in rag.library.documents
        for paragraph in document.text.split("\n\n")
        if any(has_phrase(paragraph, phrase) for phrase in question.evidence)
    ]
    return passages or [Chunk("reference", question.expected)]


def trace(rag: Pipeline, question: Question) -> tuple[str, str, dict[str, Any]]:
    """Walk back from the prompt to the files: (cause, fix, the settings to change)."""
    [ranked] = rag.store.search([question.text], DEEPEST_RANK)
    missing = missing_evidence(question.evidence, ranked[: rag.k])
    if not missing:
        return "not retrieval", "edit prompt", {"template": PROMPT_FIX + rag.template}

    phrase, documents = missing[0], rag.library.documents
    if rank := first_rank([phrase], ranked):
        return f"ranked at {rank}, below k={rag.k}", f"k = {rank}", {"k": rank}
    if any(has_phrase(chunk.text, phrase) for chunk in rag.chunks):
        cause = "indexed, but the search does not find it"
    elif any(has_phrase(document.text, phrase) for document in documents):
        return "lost in chunking", "chunks x2", {"chunk_words": 2 * rag.chunk_words}
    elif any(has_phrase(document.unparsed or "", phrase) for document in documents):
        cause = "lost in parsing"
    else:
        cause = "in no document"
    topic = question.text.rstrip("?")  # A heading in the customer's own words.
    page = Document("new-page.md", f"# {topic}\n\n{question.reference}")
    return cause, "add a page", {"library": Library([*documents, page])}


def main(llm: LLM, store: str) -> int:
    rag = pipeline(llm, store)
    findings = ask_and_blame(llm, rag, questions())
    failing = [f for f in findings if f.blame not in (Blame.PASS, Blame.UNKNOWN)]
    unknown = [f.reason for f in findings if f.blame is Blame.UNKNOWN]

    # Find where each row's evidence was lost, before any fix changes the index.
    traces = {found.question.id: trace(rag, found.question) for found in failing}

    rows, green = [], 0
    for found in failing:
        question = found.question
        cause, fix, changes = traces[question.id]

        # Test the blame: hand the model the right passage, and nothing else.
        helped = rag.generate(question.text, right_passages(rag, question))
        cure, why = blame(llm, question, helped)
        cured = "yes" if cure in (Blame.PASS, Blame.LUCKY) else "no"
        if cure is Blame.UNKNOWN:
            cured = "error"
            unknown.append(why)

        # Build the system again with that one fix, and ask again.
        [after] = ask_and_blame(llm, replace(rag, **changes), [question])
        if after.blame is Blame.UNKNOWN:
            unknown.append(after.reason)
        green += after.blame is Blame.PASS
        rows.append([question.id, found.blame, cured, cause, fix, after.blame])

    show.errors(unknown)
    if not rows:
        show.conclude("No row was seen to fail, so there is no blame to prove.")
        return 2 if unknown else 0
    show.table(["Question", "Blame", "Cured*", "Cause", "Fix", "After"], rows)
    show.note("* Is the answer correct when the model gets only the right passage?")
    show.conclude(f"{green} of {len(rows)} failing rows pass after their own fix.")
    return 0


if __name__ == "__main__":
    run_step(main, rag_flags())
