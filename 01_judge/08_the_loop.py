"""You changed the prompt. Did you help, or did you break it?

Run:      python 01_judge/08_the_loop.py --replay recordings/granite.jsonl
You see:  a score and a failing row, then one clause added at a time, to help or to
          harm. Last, the best prompt meets the test questions, and the gain is real.
          --details adds p, which is how often luck alone would do as much.
Try this: add --try careful, or any clauses of the menu in loop/prompt.toml. Alone,
          that one gains 3 rows, which could be noise. With --try, test stays closed
          until you add --open-test.

To try your own words, write a prompt that holds {policy} and {question}, and asks for
YES, NO or STAFF. Then run with --prompt FILE --local MODEL.

The recording is Granite 3.3 2B's. The stand-in cannot follow a clause, so --mock
replays it too. It holds all 16 mixes of clauses on dev, and a few of them on test.
docs/evidence.md says how the clauses were chosen.
"""

from pathlib import Path

from evals_lie.lesson import LLM, count, run_step, show, sign_test, step_flags

from loop_data import (
    Question,
    Run,
    ask_all,
    can_ask,
    menu,
    own_prompt,
    prompt_with,
    recording_instead_of,
    right,
)

# Each try is a list of clauses. It is compared with the best prompt so far.
TRIES = [["examples"], ["examples", "rules"], ["examples", "rules", "careful"]]


def show_one(what: str, rows: set[Question], run: Run) -> None:
    for q in sorted(rows)[:1]:
        line = f"  {what:6} {q.text} -> {run[q]}"
        show.say(line if q in right(run) else f"{line}, not {q.key}")


def compare(
    before: Run, after: Run, details: bool
) -> tuple[set[Question], set[Question], str]:
    """The rows that were fixed, those that were broken, and what that shows."""
    fixed, broken = right(after) - right(before), right(before) - right(after)
    # Only the rows that changed are evidence. Could coin tosses split so unevenly?
    p = sign_test(len(fixed), len(broken))
    real = "a real gain" if len(fixed) > len(broken) else "a real regression"
    verdict = real if p < 0.05 else "could be noise"
    chance = f"; p = {p:.2g}" if details else ""
    show.say(
        f"  {len(right(before))} -> {len(right(after))} of {len(after)} right: "
        f"{len(fixed)} fixed, {len(broken)} broken{chance}: {verdict}"
    )
    return fixed, broken, verdict


def main(
    llm: LLM,
    tries: list[list[str]],
    prompt_file: Path | None,
    open_test: bool,
    details: bool,
) -> int:
    is_yours = bool(tries or prompt_file)
    prompts = {" + ".join(c): prompt_with(c) for c in (tries if is_yours else TRIES)}
    if prompt_file:
        prompts[prompt_file.name] = own_prompt(prompt_file)

    # Run the plain prompt on dev, the questions that you may tune on. Read what fails.
    plain = prompt_with([])
    best_name, best, best_run = "the plain prompt", plain, ask_all(llm, plain, "dev")
    show.say(f"Dev, the plain prompt: {len(right(best_run))} of {len(best_run)} right")
    show_one("wrong", best_run.keys() - right(best_run), best_run)

    # Change the prompt and run again. Keep the change only if more rows are right.
    for name, prompt in prompts.items():
        show.heading(f"Dev, {name}, against {best_name}:")
        for clause in name.split(" + "):
            if clause in menu() and clause not in best_name.split(" + "):
                first, *rest = menu()[clause].splitlines() or [""]
                more = f" (and {count(len(rest), 'more line')})" if rest else ""
                show.note(f"  {clause}: {first}{more}")
        run = ask_all(llm, prompt, "dev")
        fixed, broken, _ = compare(best_run, run, details)
        if len(fixed) > len(broken):
            show_one("fixed", fixed, run)
            best_name, best, best_run = name, prompt, run
        else:
            show_one("broken", broken, run)

    # Dev flatters a prompt that was chosen on it. So open test, once, at the end.
    if best == plain:
        show.conclude("Nothing beat the plain prompt on dev, so test stays closed.")
    elif not can_ask(llm, best, "test"):
        show.conclude(
            f"Best on dev: {best_name}. Its test is not in the recording, so "
            "--open-test needs --local MODEL."
        )
        if open_test or not is_yours:
            return 2
    elif is_yours and not open_test:
        show.conclude(f"Best on dev: {best_name}. Add --open-test when you are done.")
    else:
        show.heading(f"Test, {best_name}, against the plain prompt:")
        before, after = ask_all(llm, plain, "test"), ask_all(llm, best, "test")
        fixed, broken, verdict = compare(before, after, details)
        points = 100 * (len(fixed) - len(broken)) / len(after)
        show.conclude(f"{points:+.0f} points on questions never tuned on: {verdict}.")
    show.note('"Real": luck splits fixed and broken so unevenly under 1 time in 20.')
    if details:
        show.note("p is how often it does.")
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument(
        "--try", dest="tries", nargs="+", action="append", default=[], metavar="CLAUSE",
        help="try a prompt with these clauses; give it again to try another",
    )  # fmt: skip
    flags.add_argument(
        "--prompt", dest="prompt_file", type=Path, metavar="FILE",
        help="try your own prompt; it needs a real model",
    )  # fmt: skip
    flags.add_argument("--open-test", action="store_true", help="measure your best")
    flags.add_argument("--details", action="store_true", help="show each p-value")
    run_step(main, flags, recording_instead_of)
