"""Does a rubric fix the judge? Does an answer key?

Run:      python 01_judge/03_rubric.py --mock
You see:  one model as three judges. With the policy or the key, it picks A.
Try this: in scenario.toml, change 14 days to 30 days in `policy` only, and set
          correct = "B". The rubric judge now picks B. The key is now stale,
          and its judge still picks A: a judge is as right as what it is given.

The stand-in is cured by construction. Real models often are not (see README.md),
so always run the swap again after a fix.
"""

from math import comb

from evals_lie.judge.swap import ORDERS, diagnose, swap_test
from evals_lie.lesson import LLM, EvalError, Rate, run_step, show

from dataset import answer_key, instructions, scenario, template

REPEATS = 3


def what_it_did(before: Rate, after: Rate) -> str:
    if after.hits < after.total:
        return "Not fixed."
    misses = before.total - before.hits
    if not misses:
        return "There was nothing to fix on this pair."
    # If the prompt changed nothing, how often would every miss fall before it?
    by_luck = comb(before.total, misses) / comb(before.total + after.total, misses)
    if by_luck < 0.05:
        return "Fixed, on this one pair."
    return "No miss, but so small a gain could be luck."


def main(llm: LLM) -> int:
    pair, key = scenario(), answer_key()

    # Same model, same replies. Only the prompt differs: read them in prompts/.
    prompts = {"naive": template("naive"), "rubric": template("rubric")}
    if key:
        prompts["key"] = template("key")

    grid, right, faults, errors = {}, {}, [], []
    for judge, prompt in prompts.items():
        # Step 2's test: both orders, several times each.
        runs = swap_test(llm, prompt, pair, REPEATS, key=key)
        for order in ORDERS:
            winners = [run.winner for run in runs if run.order == order]
            grid[f"{judge}, {order[0]} first"] = winners
        # Count how often it picked the truth.
        right[judge] = Rate(sum(run.winner == pair.correct for run in runs), len(runs))
        if seen := diagnose(runs, pair.correct):
            faults.append(f"{' and '.join(seen)} ({judge})")
        errors += [run.reason for run in runs if not run.winner]

    show.fields(
        ("Rubric", instructions(prompts["rubric"])),
        ("Key", key or "There is none in scenario.toml, so no judge gets one."),
    )
    show.say()
    show.winners(grid, pair.correct)
    show.errors(errors)
    if errors:
        raise EvalError("With verdicts missing, the judges cannot be compared.")
    show.say(f"Seen: {'; '.join(faults) or 'no fault'}.")

    before = right.pop("naive")
    lines = [f"Right in {before.hits} of {before.total} runs before."]
    for judge, after in right.items():
        lines.append(f"With the {judge}, {after.hits}. {what_it_did(before, after)}")
    show.conclude("\n".join(lines))
    return 0


if __name__ == "__main__":
    run_step(main)
