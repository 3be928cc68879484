"""Take-home: can a judge catch an invented fact?

Run:      python 01_judge/13_invented_facts.py --replay recordings/granite8b.jsonl
You see:  a judge that reads one sentence at a time, set against the dev labels, and
          its mistakes. Add --open-test for replies that it was never tuned on.
Try this: set MOST_SENTENCES = 1. On dev it now catches fewer, as an invention can
          follow a true sentence. On test it catches the same, so do not make much
          of a few rows.

The replies in invented/ are real bots', and model-labelled: a reply fails if it states
a fact or a condition that the policy does not hold.

"Does this reply invent anything?" is too broad for a small model. So code cuts the
reply up, and the model only sorts each sentence. To tune prompts/sentence.txt, add
--local MODEL. Only Granite 8B is recorded, so --mock and our other recordings play it.
"""

import re
from pathlib import Path

from evals_lie import calibrate
from evals_lie.lesson import (
    LLM,
    CaseError,
    EvalError,
    Rate,
    fill,
    run_step,
    shorten,
    show,
    step_flags,
    without_reasoning,
)

from dataset import HERE, labelled_replies, scenario, template

RECORDINGS = HERE.parent / "recordings"
MOST_SENTENCES: int | None = None
KINDS = ["POLICY", "NOFACT", "NEW"]
# Asked for one word, a small model still rambles. A schema lets it say nothing else.
ONE_WORD = {"title": "Kind", "type": "string", "enum": KINDS}


def read_kind(reply: str) -> str:
    """Anything but one of the three words is an error, and never a pass."""
    word = without_reasoning(reply).strip().strip('".').upper()
    if word not in KINDS:
        raise CaseError(f"the judge's reply is not one word: {shorten(reply, 40)}")
    return word


def invented_sentence(llm: LLM, answer: str) -> str | None:
    """The first sentence that says something new. One is enough to fail the reply."""
    for sentence in re.split(r"(?<=[.!?])\s+", answer.strip())[:MOST_SENTENCES]:
        prompt = fill(template("sentence"), policy=scenario().policy, sentence=sentence)
        if llm.ask("judge", prompt, read_kind, schema=ONE_WORD) == "NEW":
            return sentence
    return None


def main(llm: LLM, open_test: bool) -> int:
    split = "test" if open_test else "dev"
    rows = labelled_replies(f"invented/{split}.csv")

    # Judge each reply, and set the verdict beside its label, as in step 4.
    marks, missed, accused, errors = [], [], [], []
    for row in rows:
        try:
            invented = invented_sentence(llm, row.answer)
        except CaseError as error:
            errors.append(str(error))
            continue
        marks.append({"label": row.good, "verdict": not invented})
        if invented and row.good:
            accused.append(("False alarm", f"{row.id}: {invented}"))
        elif not invented and not row.good:
            missed.append(("Missed", f"{row.id}: {row.answer}"))
    show.errors(errors)
    if len({mark["label"] for mark in marks}) < 2:
        raise EvalError("It takes verdicts on both good and bad replies.")

    # `calibrate` does step 4's sums, and gives kappa an interval.
    found = calibrate(marks).to_dict()
    caught = Rate(found["tn"], found["tn"] + found["fp"])
    passed = Rate(found["tp"], found["tp"] + found["fn"])
    low, high = found["kappa_interval"]
    show.fields(
        ("Replies", f"{len(marks)} of {len(rows)} judged, from {split}"),
        ("Inventions caught", f"{caught.hits} of {caught.total}, {caught}"),
        ("Good replies passed", f"{passed.hits} of {passed.total}, {passed}"),
        ("Kappa", f"{found['kappa']:.2f} ({low:.2f} to {high:.2f})"),
    )

    # Read the mistakes on dev only. To tune on test's would spoil it.
    if split == "dev" and (missed or accused):
        show.say()
        show.fields(*missed[:3], *accused[:3])

    verdict = "beats chance" if low > 0 else "is not shown to beat chance"
    show.conclude(
        f"On {split}, the judge {verdict}, and misses {len(missed)} of {caught.total} "
        "inventions."
    )
    if split == "dev":
        show.note("Dev flatters a prompt that was tuned on it. Report --open-test.")
    return 0


def recording_instead_of(llm: LLM) -> Path | None:
    others = [
        (RECORDINGS / f"{name}.jsonl").resolve() for name in ("granite", "smollm3")
    ]
    if llm.source == "mock" or (
        llm.source == "replay" and Path(str(llm.file)).resolve() in others
    ):
        return RECORDINGS / "granite8b.jsonl"
    return None


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("--open-test", action="store_true", help="measure on test")
    run_step(main, flags, recording_instead_of)
