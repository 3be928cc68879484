"""You changed the prompt. Did you help, or did you break it?

Run:      python 01_judge/12_the_loop.py --replay recordings/granite.jsonl
You see:  a score and its failing rows, one clause that helps, and one that does harm.
          Then the best prompt meets the test questions, and the gain is real.
Try this: add --try careful, or any clauses of the menu in loop/prompt.toml. Alone,
          that one gains 3 rows, which could be noise. With --try, test stays closed
          until you add --open-test.

This step is part of the talk. Its figures hold for Granite 3.3 2B, the one model that
it is recorded for. The stand-in cannot follow a clause, so --mock replays that too.
How often we tried to get there is at the end of docs/your-first-eval.md.
"""

from evals_lie.lesson import (
    LLM,
    CaseError,
    Rate,
    fill,
    run_step,
    show,
    sign_test,
    step_flags,
)

from loop_data import Question, menu, prompt_with, questions, recording_instead_of

# Each try is a list of clauses. It is compared with the best prompt so far.
TRIES = [["examples"], ["examples", "careful"]]
Run = dict[Question, str]  # What the bot replied to each question.


def ask_all(llm: LLM, prompt: str, split: str) -> Run:
    asked, errors = questions(split), []

    def ask(question: Question) -> str:
        try:
            return llm.answer(fill(prompt, question=question.text))
        except CaseError as error:
            errors.append(f"{question.id}: {error}")
            return "(no reply)"  # It stays in, and is not right.

    replies = llm.map(ask, asked)
    if len(errors) > 5:  # So many could pass for a change in the bot.
        raise CaseError(f"{len(errors)} questions got no reply, such as {errors[0]}")
    show.errors(errors)
    return dict(zip(asked, replies, strict=True))


def right(run: Run) -> set[Question]:
    """The reply must be the key and nothing else, so "YES or NO" is wrong."""
    return {q for q, reply in run.items() if reply.strip(" .").upper() == q.key}


def show_rows(what: str, rows: set[Question], run: Run, most: int) -> None:
    for q in sorted(rows)[:most]:
        key = "" if q in right(run) else f", not {q.key}"
        show.say(f"  {what:6} {q.text} -> {run[q]}{key}")


def compare(before: Run, after: Run, rows_shown: int) -> tuple[int, str]:
    """How many rows were gained, and what that shows."""
    fixed, broken = right(after) - right(before), right(before) - right(after)
    gained = len(fixed) - len(broken)
    # Only the rows that changed are evidence. Could coin tosses split so unevenly?
    p = sign_test(len(fixed), len(broken))
    real = "a real gain" if gained > 0 else "a real regression"
    verdict = real if p < 0.05 else "could be noise"
    show.say(
        f"  {len(right(before))} -> {len(right(after))} of {len(after)} right: "
        f"{len(fixed)} fixed, {len(broken)} broken; p = {p:.2g}: {verdict}"
    )
    show_rows("fixed", fixed, after, rows_shown)
    show_rows("broken", broken, after, rows_shown)
    return gained, verdict


def name(clauses: list[str]) -> str:
    return " + ".join(clauses) or "the plain prompt"


def main(llm: LLM, tries: list[list[str]] | None, open_test: bool) -> int:
    prompts = [(clauses, prompt_with(clauses)) for clauses in tries or TRIES]

    # Run the plain prompt on dev, the questions that you may tune on. Read what fails.
    best: list[str] = []
    best_run = ask_all(llm, prompt_with(best), "dev")
    score = Rate(len(right(best_run)), len(best_run))
    show.say(f"Dev, the plain prompt: {score.hits} of {score.total} right, {score}")
    show_rows("wrong", best_run.keys() - right(best_run), best_run, 2)

    # Change the prompt and run again. Keep the change only if more rows are right.
    for clauses, prompt in prompts:
        show.say(f"\nDev, {name(clauses)}, against {name(best)}:")
        for added in (clause for clause in clauses if clause not in best):
            show.note(f"  {added}: " + menu()[added].split("\n")[0])
        run = ask_all(llm, prompt, "dev")
        gained, _ = compare(best_run, run, rows_shown=1)
        if gained > 0:
            best, best_run = clauses, run

    # Dev flatters a prompt that was chosen on it. So open test, once, at the end.
    if not best:
        show.conclude("Nothing beat the plain prompt on dev, so test stays closed.")
    elif tries and not open_test:
        show.conclude(f"Best on dev: {name(best)}. Add --open-test when you are done.")
    else:
        show.say(f"\nTest, {name(best)}, against the plain prompt:")
        before = ask_all(llm, prompt_with([]), "test")
        after = ask_all(llm, prompt_with(best), "test")
        gained, verdict = compare(before, after, rows_shown=0)
        points = 100 * gained / len(after)
        show.conclude(f"{points:+.0f} points on questions never tuned on: {verdict}.")
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument(
        "--try", dest="tries", nargs="+", action="append", metavar="CLAUSE",
        help="try a prompt with these clauses; give it again to try another",
    )  # fmt: skip
    flags.add_argument("--open-test", action="store_true", help="measure your best")
    run_step(main, flags, recording_instead_of)
