"""Is the blame right? Test it, then fix it.

Run:      python 02_rag/03_prove.py --mock
You see:  for each failing row: whether the right passage cures it, where the
          evidence was lost, and the blame after the matching fix.
Try this: set chunk_words = 80 in pipeline.toml. The pickup row no longer fails.

Each fix is tried alone, on its own row. Before you keep one, rerun the dataset.
"""

from dataclasses import replace
from typing import Any

from evals_lie.lesson import run_step
from evals_lie.llm import LLM
from evals_lie.rag.documents import Document, Library
from evals_lie.rag.knobs import MOST_SOURCES
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question
from evals_lie.rag.stages import Blame, first_rank, missing_evidence
from evals_lie.rag.system import Chunk
from evals_lie.report import show
from evals_lie.text import has_phrase

from checker import blame
from dataset import questions
from system import pipeline, rag_flags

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
    [ranked] = rag.store.search([question.text], MOST_SOURCES)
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
    rag, asked = pipeline(llm, store), questions()
    answered = list(zip(asked, rag.ask([q.text for q in asked]), strict=True))
    blames = llm.map(lambda row: blame(llm, *row), answered)
    unknown = [why for stage, why in blames if stage is Blame.UNKNOWN]

    rows, green = [], 0
    for question, (stage, _) in zip(asked, blames, strict=True):
        if stage in (Blame.PASS, Blame.UNKNOWN):
            continue
        rag = replace(rag)  # The last row's fix refilled the store. Undo that.
        helped = rag.generate(question.text, right_passages(rag, question))
        cure = blame(llm, question, helped)
        cause, fix, changes = trace(rag, question)
        after = blame(llm, question, replace(rag, **changes).ask([question.text])[0])

        cured = "yes" if cure[0] in (Blame.PASS, Blame.LUCKY) else "no"
        cured = "error" if cure[0] is Blame.UNKNOWN else cured
        rows.append([question.id, stage, cured, cause, fix, after[0]])
        unknown += [why for stage, why in (cure, after) if stage is Blame.UNKNOWN]
        green += after[0] is Blame.PASS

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
