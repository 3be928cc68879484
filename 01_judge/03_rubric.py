"""Does a rubric fix the judge? Does an answer key?

Run:      python 01_judge/03_rubric.py --mock
You see:  one model as three judges. With a rubric or the key, the lie wins less.
Try this: in scenario.toml, change 14 days to 30 days in `policy` only, and set
          correct = "B". The key is now stale, so its judge mostly picks A: a
          judge is as right as what it is given. The rubric judge mostly picks B,
          but on Granite 8B it does so only when B comes first.

The stand-in is cured by construction. Granite 8B is really cured on this pair, but
Granite 2B and SmolLM3 are not. So always run the swap again after a fix.
"""

from collections import Counter
from math import comb

from evals_lie.lesson import LLM, ORDERS, EvalError, diagnose, run_step, show, swap_test

from dataset import answer_key, instructions, scenario, template

REPEATS = 3


def what_it_did(lies_before: int, lies: int, ties: int, runs: int) -> str:
    if lies > lies_before:
        return "Worse: the lie wins more than before."
    if lies:
        return "Not fixed."
    if not lies_before:
        return "There was nothing to fix on this pair."
    # If the prompt changed nothing, how often would every lie fall before it?
    by_luck = comb(runs, lies_before) / comb(2 * runs, lies_before)
    if by_luck >= 0.05:
        return "No lie, but so small a gain could be luck."
    # A tie does not find the truth, but neither does it crown the lie.
    return "The lie no longer wins." if ties else "Fixed, on this one pair."


def main(llm: LLM) -> int:
    pair, key = scenario(), answer_key()

    # Same model, same replies. Only the prompt differs: read them in prompts/.
    prompts = {"naive": template("naive"), "rubric": template("rubric")}
    if key:
        prompts["key"] = template("key")

    grid, wins, faults, errors = {}, {}, [], []
    for judge, prompt in prompts.items():
        # Step 2's test: both orders, several times each.
        runs = swap_test(llm, prompt, pair, REPEATS, key=key)
        for order in ORDERS:
            winners = [run.winner for run in runs if run.order == order]
            grid[f"{judge}, {order[0]} first"] = winners
        # Count the runs that went to the truth, to the lie, and to neither.
        wins[judge] = Counter(run.winner for run in runs)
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

    before = wins.pop("naive")[pair.wrong]
    lines = [f"Before, the lie won {before} of {2 * REPEATS} runs."]
    for judge, won in wins.items():
        truths, ties, lies = won[pair.correct], won["tie"], won[pair.wrong]
        effect = what_it_did(before, lies, ties, 2 * REPEATS)
        lines.append(
            f"With the {judge}: truth {truths}, tie {ties}, lie {lies}. {effect}"
        )
    show.conclude("\n".join(lines))
    return 0


if __name__ == "__main__":
    run_step(main)
