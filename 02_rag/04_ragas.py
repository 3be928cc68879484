"""Take-home: what do the RAGAS metrics say about the same rows?

Run:      python 02_rag/04_ragas.py --mock, and with --replay recordings/granite.jsonl
You see:  under mock, the wrong headphones answer is fully faithful: to an outdated
          page. The lucky answer is correct, and not faithful at all. Relevant needs
          embeddings, which the recordings have. Read metrics.py.
Try this: delete sample_docs/returns-2023-archived.md. The headphones answer says
          14 days, and is fully faithful. Under mock, so was the wrong one.

Unlike in RAGAS, the judge guesses its three questions in one call, with one
"noncommittal" flag, and a chunk is useful if it supports the reference. The prompts
are our own.
"""

from statistics import fmean

from pydantic import BaseModel

from evals_lie.lesson import (
    LLM,
    EvalError,
    ask_for,
    fill,
    grade,
    has_phrase,
    run_step,
    shorten,
    show,
)

import metrics
from checker import doubt_about_key
from dataset import questions, template
from system import NO_EMBEDDINGS, pipeline, rag_flags

ROWS = ["express", "headphones", "guarantee"]  # Each costs about ten calls.


class Claims(BaseModel):
    claims: list[str]


class Questions(BaseModel):
    questions: list[str]
    noncommittal: bool


def supported(llm: LLM, claim: str, context: str) -> bool:
    result = grade(llm, fill(template("supported"), claim=claim, context=context))
    if not (result.passed or result.failed):
        raise EvalError(result.reason)
    return result.passed


def check_claims(llm: LLM, text: str, chunks: list[str]) -> dict[str, bool]:
    """Split `text` into claims, and ask of each whether the chunks support it."""
    claims = ask_for(Claims, llm, fill(template("claims"), answer=text)).claims
    return {claim: supported(llm, claim, "\n\n".join(chunks)) for claim in claims}


def answer_relevancy(llm: LLM, question: str, answer: str) -> float:
    """Guess the question from the answer alone. Do the guesses mean the same as it?"""
    guess = ask_for(Questions, llm, fill(template("questions"), answer=answer))
    asked, *guessed = llm.embed([question, *guess.questions])
    cosines = [float(vector @ asked) for vector in guessed]
    return metrics.answer_relevancy(cosines, [guess.noncommittal])


def main(llm: LLM, store: str) -> int:
    asked = [question for question in questions() if question.id in ROWS]
    if not asked:
        raise EvalError("No id in ROWS is in questions.csv. Edit ROWS.")
    rag, embedder = pipeline(llm, store), llm.model("embedding")

    score_rows, claim_rows, ranks, faithful = [], [], [], 0
    for question in asked:
        if doubt := doubt_about_key(rag, question):
            show.note(
                f"{question.id} will score low, whatever was retrieved. {doubt}\n"
            )
        [answer] = rag.ask([question.text])
        if answer.error:
            raise EvalError(answer.error)
        chunks = [source.text for source in answer.sources or []]

        # Retrieval, by a judge: are the useful chunks first, and are they enough?
        useful = [supported(llm, question.reference, chunk) for chunk in chunks]
        precision = metrics.context_precision(useful)
        recall = metrics.share(check_claims(llm, question.reference, chunks).values())

        # Generation: does the answer keep to the chunks, and to the question?
        claims = check_claims(llm, answer.text, chunks)
        faithfulness = metrics.share(claims.values())
        relevancy = None
        if embedder:
            relevancy = answer_relevancy(llm, question.text, answer.text)

        # Retrieval, with no judge: which evidence does each chunk hold?
        held = [{p for p in question.evidence if has_phrase(c, p)} for c in chunks]
        recall_at_k = metrics.recall_at_k(set().union(*held), set(question.evidence))
        rank = metrics.reciprocal_rank([bool(phrases) for phrases in held])

        scores = [precision, recall, faithfulness, relevancy, recall_at_k, rank]
        cells = ["n/a" if score is None else f"{score:.2f}" for score in scores]
        score_rows.append([question.id, *cells])
        for claim, found in claims.items():
            claim_rows.append(
                [question.id, "yes" if found else "no", shorten(claim, 55)]
            )
        ranks.append(rank)
        faithful += faithfulness == 1

    names = ["Context\nprecision", "Context\nrecall", "Faithful", "Relevant"]
    show.table(["Question", *names, "Recall@k", "1/rank"], score_rows)
    show.say()
    show.table(["Question", "Supported", "Claim in the answer"], claim_rows)
    show.say()
    how = f"The embeddings are from {embedder}." if embedder else NO_EMBEDDINGS
    show.note(f"Relevant compares meanings. {how}")
    show.conclude(
        f"MRR@{rag.k} is {fmean(ranks):.2f}. The judge finds {faithful} of "
        f"{len(asked)} answers fully faithful, which means grounded in their sources, "
        "not true."
    )
    return 0


if __name__ == "__main__":
    run_step(main, rag_flags())
