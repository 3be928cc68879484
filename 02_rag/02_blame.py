"""Which stage failed?

Run:      python 02_rag/02_blame.py --mock
You see:  one score, and then the blame, which says what to fix. Read checker.py.
Try this: set k = 8 in pipeline.toml. On a real model, guarantee, return-fee and
          pickup all pass. The stand-in mends only return-fee: for guarantee it
          keeps its guess, and it cannot join pickup's two chunks.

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

from checker import ask_and_blame, doubt_about_key, misleading_page, needs_no_sources
from dataset import questions
from system import open_system, rag_flags


def main(llm: LLM, store: str, ingest: bool, min_pass: float | None) -> int:
    require_share(min_pass or 0)

    # Ask every question, and name the stage to blame for each answer.
    rag = open_system(llm, store, ingest)
    findings = ask_and_blame(llm, rag, questions())

    # Count the rows of each stage: the largest count says what to fix first.
    rows, notes, guesses, seen = [], [], 0, dict.fromkeys(Blame, 0)
    for found in findings:
        name, stage = found.question.id, found.blame
        shown: show.Cell = stage
        if doubt := doubt_about_key(rag, found.question):
            notes.append((name, doubt))
        if doubt and stage is not Blame.UNKNOWN:
            # The row still fails, but do not blame a search for what is in no page.
            shown = show.mark("NO PAGE", False)
        elif page := misleading_page(found):
            notes.append((name, f"It echoes {page}. If that is stale, remove it."))
        elif needs_no_sources(rag, found):
            shown, guesses = show.mark("GUESS?", None), guesses + 1
            notes.append((name, "It passes, but says the very same with no sources."))
        else:
            seen[stage] += 1
        rows.append([name, shown, shorten(found.answer.text, 54)])

    show.table(["Question", "Blame", f"Answer (store: {store})"], rows)
    show.errors(found.reason for found in findings if found.blame is Blame.UNKNOWN)
    advice = [(s, f"{seen[s]}: {fix}") for s, fix in ADVICE.items() if seen[s]]
    if advice or notes:
        show.say()
        show.fields(*advice, *notes)

    # A lucky answer is right today, and rests on nothing. Only PASS passes.
    tally = Tally.of(found.blame.outcome for found in findings)
    lucky = sum(found.blame is Blame.LUCKY for found in findings)
    summary = f"{tally}."
    if lucky:
        summary += f" Answers alone would pass {tally.passed + lucky}."
    if guesses:
        summary += f" Of the passes, {guesses} may be luck."
    show.conclude(summary)
    if llm.source != "live":
        show.note("To try a prompt or a page in your own words, add --local MODEL.")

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
