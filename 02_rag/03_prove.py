"""Take-home: is the blame right? Test it, then fix it.

Run:      python 02_rag/03_prove.py --mock
You see:  for each failing row: whether the right passage cures it, where the
          evidence was lost, the edit that should fix it, and the blame after that
          edit alone. Last comes the score with all the edits together.
Try this: set chunk_words = 80 in pipeline.toml. The pickup row no longer fails.

On smollm3, the last score is one too high: the judge passes a 30-day answer.
"""

from dataclasses import replace
from typing import Any

from evals_lie.lesson import (
    LLM,
    Blame,
    Outcome,
    Tally,
    first_rank,
    has_phrase,
    run_step,
    show,
)

from checker import ask_and_blame, blame, doubt_about_key, needs_no_sources, retrieved
from dataset import Question, questions
from system import Chunk, Pipeline, pipeline, rag_flags

DEEPEST_RANK = 1000
PROMPT_FIX = "Ignore any page whose name says that it is archived."


def cured(llm: LLM, rag: Pipeline, question: Question) -> str:
    """Test the blame: hand the model the right paragraphs, and nothing else."""
    passages = [
        Chunk(document.name, paragraph)
        for document in rag.library.documents
        for paragraph in document.text.split("\n\n")
        if any(has_phrase(paragraph, phrase) for phrase in question.evidence)
    ]
    if not passages:  # To hand it the answer key instead would prove nothing.
        return "n/a"
    stage, _ = blame(llm, question, rag.generate(question.text, passages))
    if stage is Blame.UNKNOWN:
        return "error"
    return "yes" if stage in (Blame.PASS, Blame.LUCKY) else "no"


def trace(rag: Pipeline, question: Question) -> tuple[str, str, dict[str, Any]]:
    """Walk back from the prompt to the files: (cause, edit, the settings to change)."""
    if doubt := doubt_about_key(rag, question):
        return "in no document", doubt, {}  # Only a person knows what is true.

    [ranked] = rag.store.search([question.text], DEEPEST_RANK)
    alone = {p: replace(question, evidence=[p]) for p in question.evidence}
    missing = [p for p in alone if not retrieved(alone[p], ranked[: rag.k])]
    if not missing and PROMPT_FIX in rag.template:
        return "not retrieval", "Our fix is in. Try your own, with --local MODEL.", {}
    if not missing:
        edit = f"prompts/answer.txt, a new first line: {PROMPT_FIX}"
        return "not retrieval", edit, {"template": f"{PROMPT_FIX}\n{rag.template}"}

    if rank := first_rank(missing[:1], ranked):
        edit = f"pipeline.toml: k = {rag.k} becomes k = {rank}"
        return f"ranked at {rank}, below k={rag.k}", edit, {"k": rank}
    if any(has_phrase(chunk.text, missing[0]) for chunk in rag.chunks):
        return "indexed, but the search does not find it", "Try another search.", {}
    if any(has_phrase(page.text, missing[0]) for page in rag.library.documents):
        size = 2 * rag.chunk_words
        edit = f"pipeline.toml: chunk_words = {rag.chunk_words} becomes {size}"
        return "lost in chunking", edit, {"chunk_words": size}
    return "lost in parsing", "Mend the file, or use another format.", {}


def main(llm: LLM, store: str) -> int:
    rag = pipeline(llm, store)
    before = ask_and_blame(llm, rag, questions())
    failing = [
        found
        for found in before
        if found.blame.outcome is Outcome.FAIL or doubt_about_key(rag, found.question)
    ]
    if not failing:
        show.errors(f.reason for f in before if f.blame is Blame.UNKNOWN)
        show.conclude("No row was seen to fail, so there is no blame to prove.")
        return 2 if any(f.blame is Blame.UNKNOWN for f in before) else 0

    # Find where each row's evidence was lost, before any fix changes the index.
    traces = [trace(rag, found.question) for found in failing]

    # Build the system again with one fix at a time, and ask that row again.
    rows, edits, alone = [], [], []
    for found, (cause, edit, changes) in zip(failing, traces, strict=True):
        question, after = found.question, "no fix"
        if changes:
            alone += ask_and_blame(llm, replace(rag, **changes), [question])
            after = alone[-1].blame
            if needs_no_sources(rag, alone[-1]):
                after = "PASS, same guess"
        stage = (
            show.mark("NO PAGE", False) if cause == "in no document" else found.blame
        )
        rows.append([question.id, stage, cured(llm, rag, question), cause, after])
        edits.append((question.id, edit))

    # A fix for one row can break another, so apply them all, and ask every row.
    fixes: dict[str, Any] = {}
    for _, _, changes in traces:
        for name, value in changes.items():
            fixes[name] = max(value, fixes.get(name, value))  # Of two k's, the larger.
    together = ask_and_blame(llm, replace(rag, **fixes), questions()) if fixes else []

    show.table(["Question", "Blame", "Cured*", "Cause", "After its edit"], rows)
    show.note("* Is the answer correct when the model gets only the right passage?")
    show.say()
    show.fields(*edits)
    show.errors(f.reason for f in before + alone + together if f.blame is Blame.UNKNOWN)
    uncured = {f.question.id for f in alone if f.blame is not Blame.PASS}
    for found in together:
        if found.blame is Blame.PASS and found.question.id in uncured:
            name, text = found.question.id, found.answer.text
            show.say(
                f"\n{name} failed after its own edit, yet passes with all. Read it:"
            )
            show.note(text)
    old, new = (Tally.of(f.blame.outcome for f in run) for run in (before, together))
    left = ", ".join(f.question.id for f in together if f.blame is not Blame.PASS)
    show.conclude(
        f"Before: {old}. All edits together: {new}. Left: {left or 'none'}."
        if fixes
        else f"{old}, and this step has no edit to try."
    )
    return 2 if old.errors == old.total else 0


if __name__ == "__main__":
    run_step(main, rag_flags())
