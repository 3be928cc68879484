"""Take-home: is the score of your best prompt true?

Run:      python 01_judge/14_best_of_16.py --replay recordings/granite.jsonl
You see:  the winner scores higher on the rows that chose it than on the rest.
Try this: set FEW = 40. With more rows to choose on, most of the flattery goes.

The prompts are every mix of step 8's four clauses, and the rows are its dev questions.
"""

import random
from itertools import combinations
from statistics import fmean

from evals_lie.lesson import LLM, EvalError, run_step, show

from loop_data import (
    Question,
    ask_all,
    menu,
    prompt_with,
    questions,
    recording_instead_of,
    right,
)

FEW = 10
DRAWS = 1000


def score(got_right: set[Question], rows: list[Question]) -> float:
    return len(got_right.intersection(rows)) / len(rows)


def main(llm: LLM) -> int:
    rows, clauses = questions("dev"), list(menu())
    if not 0 < FEW < len(rows):
        raise EvalError(f"Set FEW from 1 to {len(rows) - 1}, so that rows are left.")

    # Ask every prompt every question, once, and keep the rows that it got right.
    prompts = {}
    for size in range(len(clauses) + 1):
        for mix in combinations(clauses, size):
            run = ask_all(llm, prompt_with(list(mix)), "dev")
            prompts[" + ".join(mix) or "the plain prompt"] = right(run)

    # Play many people, who each have only a few rows to choose on.
    dice, winners, claimed, true = random.Random(1), [], [], []
    for _ in range(DRAWS):
        shuffled = dice.sample(rows, len(rows))
        few, rest = shuffled[:FEW], shuffled[FEW:]
        # Each keeps the prompt with the best score, part of which is luck.
        winner = max(prompts, key=lambda name: score(prompts[name], few))
        winners.append(winner)
        claimed.append(score(prompts[winner], few))
        # The luck does not carry over to the rows that had no say in the choice.
        true.append(score(prompts[winner], rest))

    table = []
    for n in range(min(5, DRAWS)):
        table.append([str(n + 1), winners[n], f"{claimed[n]:.0%}", f"{true[n]:.0%}"])
    table.append(
        [f"Mean of {DRAWS:,}", "", f"{fmean(claimed):.0%}", f"{fmean(true):.0%}"]
    )
    others = f"On the other {len(rows) - FEW}"
    show.table(["Draw", "The winner", f"On its {FEW} rows", others], table)

    gap = round(100 * fmean(claimed)) - round(100 * fmean(true))
    show.say(
        f"\n{len(set(winners))} of the {len(prompts)} prompts won at least one draw."
    )
    if gap > 0:
        show.conclude(
            f"Chosen on {FEW} rows, the best of {len(prompts)} looks {gap} points "
            "better than it is. Report its score on rows that did not choose it.",
            False,
        )
    else:
        show.conclude(f"Chosen on {FEW} rows, the winner does as well on the rest.")
    return 0


if __name__ == "__main__":
    run_step(main, instead=recording_instead_of)
