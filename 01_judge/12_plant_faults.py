"""Take-home: would your eval notice a lie? Plant some, and see.

Run:      python 01_judge/12_plant_faults.py
You see:  good answers broken on purpose, and one lie that the probes let through.
Try this: in examples/answers.csv, make the refund row ask for "5 business days".
          Now every planted fault is caught.

It needs no labels: we know that each planted answer is wrong, as we made it so.
`evals-lie audit` does the same to your own probes and judge.
"""

import re

from evals_lie.lesson import EvalError, Rate, phrase_probes, run_step, show

from dataset import Case, example_answers


def passes(case: Case, answer: str) -> bool:
    """The eval under test."""
    results = phrase_probes(answer, case.must_contain, case.must_not_contain)
    return all(result.passed for result in results)


def faults(answer: str, anothers_answer: str) -> dict[str, str]:
    return {
        "non-answer": "Thank you for your question.",
        "other answer": anothers_answer,
        "changed number": re.sub(r"\d+", lambda n: str(int(n[0]) + 3), answer),
    }


def main() -> int:
    # Start from the answers that pass. One that fails already can show nothing.
    good = [(case, text) for case, text in example_answers() if passes(case, text)]
    if not good:
        raise EvalError("No answer passes, so there is none to break.")

    caught: dict[str, list[bool]] = {}
    missed = []
    for position, (case, answer) in enumerate(good):
        _, anothers_answer = good[position - 1]
        for name, broken in faults(answer, anothers_answer).items():
            # A plant that changed nothing is not a lie, so it must not count.
            if broken == answer:
                continue
            # The eval should now say no.
            got_through = passes(case, broken)
            caught.setdefault(name, []).append(not got_through)
            if got_through:
                missed.append((case, answer, broken))

    rows = []
    for name, results in caught.items():
        rate = Rate(sum(results), len(results))
        rows.append([name, f"{rate.hits} of {rate.total}", str(rate)])
    show.table(["Planted fault", "Caught", "Rate (95% interval)"], rows)

    # The fault that got through says what the eval is blind to.
    for case, answer, broken in missed[:1]:
        show.say()
        show.fields(
            ("Customer", case.question),
            ("Truth", answer),
            ("Planted", broken),
            ("Probes", ", ".join(case.must_contain)),
        )
    planted = sum(len(results) for results in caught.values())
    if missed:
        show.conclude(
            f"The probes passed {len(missed)} of {planted} planted lies.", False
        )
    else:
        show.conclude(f"All {planted} were caught. Subtler lies are still untested.")
    return 0


if __name__ == "__main__":
    run_step(main)
