"""Where did that answer come from?

Run:      python 02_rag/01_ask.py --mock
You see:  a wrong answer, and above it the sources that explain why. That holds for
          mock and smollm3. On granite, the model passes over the outdated page.
Try this: delete sample_docs/returns-2023-archived.md. The answer says 14 days.

Ask your own with --question "Can I pay by card?". The search is real, so you get its
sources offline too. An answer to a new question needs --local MODEL.
"""

from evals_lie.lesson import (
    LLM,
    CaseError,
    Declined,
    EvalError,
    fill,
    run_step,
    shorten,
    show,
)

from checker import closest_source
from system import Answer, Pipeline, open_system, rag_flags

QUESTION = "Can I return headphones 20 days after they were delivered?"


def retrieve_and_generate(llm: LLM, rag: Pipeline, question: str) -> Answer:
    # Retrieve: the k chunks of the documents that best match the question.
    [sources] = rag.store.search([question], rag.k)

    # Build the prompt: those chunks are all that the model is told of the shop.
    context = "\n\n".join(f"[{chunk.document}]\n{chunk.text}" for chunk in sources)
    prompt = fill(rag.template, question=question, context=context or "(none)")

    # Generate. If no answer comes, the sources are still worth reading.
    try:
        return Answer(llm.answer(prompt), sources)
    except (CaseError, Declined) as error:
        return Answer("", sources, str(error))


def main(llm: LLM, store: str, ingest: bool, question: str) -> int:
    rag = open_system(llm, store, ingest)
    if isinstance(rag, Pipeline):
        answer = retrieve_and_generate(llm, rag, question)
    else:  # OpenRAG does all three on its server.
        [answer] = rag.ask([question])

    show.fields(("Question", question), ("Store", store))
    sources = answer.sources or []
    if sources:
        show.say()
        show.table(
            ["Rank", "Document", "Retrieved text"],
            [[n, s.document, shorten(s.text, 140)] for n, s in enumerate(sources, 1)],
        )
    show.say()
    if answer.error:
        raise EvalError(f"No answer: {answer.error}")
    show.fields(("Answer", answer.text))

    # The answer alone sounds equally sure in all three cases.
    if answer.sources is None:
        show.conclude("Cannot tell where it came from: the system showed no sources.")
    elif not sources:
        show.conclude("Nothing was retrieved, so this answer rests on no document.")
    elif closest := closest_source(answer):
        show.conclude(f"The answer's wording is closest to {closest.document}.")
    else:
        show.conclude("The answer's wording is close to none of its sources.")
    return 0


if __name__ == "__main__":
    flags = rag_flags()
    flags.add_argument("--question", default=QUESTION, help="ask this instead")
    run_step(main, flags)
