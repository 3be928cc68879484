"""Which stage failed?

Run:      python 02_rag/02_blame.py --mock
You see:  one score, and then the blame, which says what to fix. Read checker.py.
Try this: set k = 8 in pipeline.toml. The guarantee and return-fee rows pass. A real
          model passes pickup too, but the stand-in cannot join its two chunks.

With --min-pass 0.9 it is a gate, and exits 1.
"""

from evals_lie.lesson import (
    ADVICE,
    LLM,
    Blame,
    Tally,
    require_share,
    run_step,
    shorten,
    show,
)

from checker import ask_and_blame, doubt_about_key
from dataset import questions
from system import open_system, rag_flags


def main(llm: LLM, store: str, ingest: bool, min_pass: float | None) -> int:
    require_share(min_pass or 0)

    # Ask every question, and name the stage to blame for each answer.
    rag = open_system(llm, store, ingest)
    findings = ask_and_blame(llm, rag, questions())

    # Count the rows of each stage: the largest count says what to fix first.
    rows, doubts, seen = [], [], dict.fromkeys(Blame, 0)
    for found in findings:
        name, stage = found.question.id, found.blame
        if doubt := doubt_about_key(rag, found.question):
            doubts.append((name, doubt))
        # The row still fails, but do not blame a search for what is in no page.
        no_page = doubt and stage is not Blame.UNKNOWN
        seen[stage] += not no_page
        shown = show.mark("NO PAGE", False) if no_page else stage
        rows.append([name, shown, shorten(found.answer.text, 54)])

    show.table(["Question", "Blame", f"Answer (store: {store})"], rows)
    show.errors(found.reason for found in findings if found.blame is Blame.UNKNOWN)
    advice = [(s, f"{seen[s]}: {fix}") for s, fix in ADVICE.items() if seen[s]]
    if advice or doubts:
        show.say()
        show.fields(*advice, *doubts)

    # A lucky answer is right today, and rests on nothing. Only PASS passes.
    tally = Tally.of(found.blame.outcome for found in findings)
    lucky = sum(found.blame is Blame.LUCKY for found in findings)
    luck = f" Answers alone would pass {tally.passed + lucky}." if lucky else ""
    show.conclude(f"{tally}.{luck}")

    if min_pass is None:
        return 2 if tally.errors == tally.total else 0
    code = tally.gate(min_pass)
    show.say(f"Gate at {min_pass:.0%}: exit {code}.")
    if llm.source == "mock":
        show.note("This has tested retrieval, but not a model.")
    return code


if __name__ == "__main__":
    flags = rag_flags()
    flags.add_argument("--min-pass", type=float, help="gate on this share, from 0 to 1")
    run_step(main, flags)
