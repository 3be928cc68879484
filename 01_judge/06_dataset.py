"""What is the score, and which customer would you have lied to?

Run:      python 01_judge/06_dataset.py --mock
You see:  a good-looking score with a wide interval, then the rows behind it.
Try this: in prompts/bot.txt, add this line just above "Reply to the customer".
          If the policy does not cover it, say that you don't know.
          The stand-in obeys, and its score goes up. On Granite 2B and SmolLM3
          the score stays where it was. Step 8 raises a real model's score.
"""

from evals_lie.lesson import LLM, EvalError, Rate, run_step, show

from checker import check_all
from dataset import cases

SHOWN_IN_FULL = 3


def main(llm: LLM) -> int:
    # Ask the bot every customer's question, and check each answer.
    rows = check_all(llm, cases("customers.csv"))

    # Each case ends in one of three ways.
    passed, failures, errors = 0, [], []
    for row in rows:
        if row.result.passed:
            passed += 1
        elif row.result.failed:
            failures.append(row)
        else:
            errors.append(row.result.reason)
    show.errors(errors)
    if len(errors) == len(rows):
        raise EvalError("No case could be checked.")

    # Errors stay in the denominator. The hard cases are the ones that time out,
    # so leaving them out would raise the score.
    score = Rate(passed, len(rows))
    show.fields(
        ("Score", f"{score}, with its 95% interval"),
        ("Cases", f"{passed} passed, {len(failures)} failed, {len(errors)} errors"),
    )

    # The score says that something failed. Only the rows say what.
    for row in failures[:SHOWN_IN_FULL]:
        show.say()
        show.fields(
            ("Customer", row.case.question),
            ("Bot", row.answer),
            (row.result.outcome, row.result.reason),
        )
    if rest := failures[SHOWN_IN_FULL:]:
        show.say(f"\nAlso failed: {', '.join(row.case.id for row in rest)}")

    if failures:
        told = f"{len(failures)} of {len(rows)} customers got an answer that failed."
        show.conclude(f"{told} Read each one: the judge can be wrong too.", False)
    else:
        show.conclude(f"No failure seen, but {len(rows)} cases leave room for some.")
    return 0


if __name__ == "__main__":
    run_step(main)
