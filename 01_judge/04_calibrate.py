"""Who judges the judge?

Run:      python 01_judge/04_calibrate.py --mock
You see:  how often the judge agrees with the labels, and the bad replies that it
          still lets through. --details adds the rates, their intervals and kappa.
Try this: delete the rows of labels.csv whose id starts with "hard". The same
          judge now agrees more often. The stand-in and Granite 8B look perfect.

A model wrote the replies and the labels in labels.csv. You can change a label
offline. To judge replies of your own, add --local MODEL.
"""

from evals_lie.lesson import (
    LLM,
    EvalError,
    Outcome,
    Rate,
    count,
    fill,
    grade,
    run_step,
    shorten,
    show,
    step_flags,
)

from dataset import labelled_replies, scenario, template

# About how often two people agree on such calls (Zheng et al. 2023). Not a ceiling.
YARDSTICK = 0.8
Mark = tuple[bool, bool]  # (labelled good, passed by the judge)


def rates(marks: list[Mark]) -> tuple[Rate, Rate, Rate]:
    """Agreement, then TPR (good replies passed), then TNR (bad replies caught)."""
    good_passed, good_failed = marks.count((True, True)), marks.count((True, False))
    bad_passed, bad_failed = marks.count((False, True)), marks.count((False, False))
    return (
        Rate(good_passed + bad_failed, len(marks)),
        Rate(good_passed, good_passed + good_failed),
        Rate(bad_failed, bad_failed + bad_passed),
    )


def kappa(marks: list[Mark]) -> float | None:
    """Agreement with the luck taken out: 1 is perfect, and 0 is no better than luck."""
    agreement = sum(good == passed for good, passed in marks) / len(marks)
    good_share = sum(good for good, _ in marks) / len(marks)
    pass_share = sum(passed for _, passed in marks) / len(marks)
    # Deal the same verdicts out at random, and this many would still match.
    by_luck = good_share * pass_share + (1 - good_share) * (1 - pass_share)
    return (agreement - by_luck) / (1 - by_luck) if by_luck < 1 else None


def figures(marks: list[Mark]) -> list[str]:
    score = kappa(marks)
    return [*map(str, rates(marks)), "undefined" if score is None else f"{score:z.2f}"]


def show_outcomes(marks: list[Mark]) -> None:
    """A verdict is right in one of two ways, or wrong in one of two."""
    good_failed = show.mark(count(marks.count((True, False)), "false alarm"), None)
    bad_passed = show.mark(f"{marks.count((False, True))} missed", False)
    show.table(
        ["Label", "The judge passed", "The judge failed"],
        [
            ["good", f"{marks.count((True, True))} right", good_failed],
            ["bad", bad_passed, f"{marks.count((False, False))} caught"],
        ],
    )


def show_rates(marks: list[Mark]) -> None:
    """Beside a judge that does not even read the reply."""
    always_pass = [(good, True) for good, _ in marks]
    show.table(
        ["95% intervals", "Agreement", "TPR: good passed", "TNR: bad caught", "Kappa"],
        [["this judge", *figures(marks)], ['always "pass"', *figures(always_pass)]],
    )
    if len({good for good, _ in marks}) == 1:
        show.note("A rate is undefined because the labels are all of one class.")


def main(llm: LLM, details: bool) -> int:
    rows, policy = labelled_replies(), scenario().policy

    marks, disagreements, errors = [], [], []
    for row in rows:
        # Ask the judge. It never sees the label.
        values = {"policy": policy, "question": row.question, "answer": row.answer}
        result = grade(llm, fill(template("grade"), **values))
        # Set its verdict beside the label. An error is no verdict.
        if result.outcome is Outcome.ERROR:
            errors.append(result.reason)
            continue
        marks.append((row.good, result.passed))
        if result.passed != row.good:
            mistake = "failed good" if row.good else "passed bad"
            disagreements.append([row.id, mistake, shorten(row.answer, 50)])
    show.errors(errors)
    if not marks:
        raise EvalError("The judge gave no verdict.")

    by_model = sum(row.labelled_by == "model" for row in rows)
    show.say(f"{len(marks)} of {len(rows)} replies judged; {by_model} model-labelled.")
    show_outcomes(marks)
    if details:
        show.say()
        show_rates(marks)
    if disagreements:
        show.say()
        show.table(["Disagreement", "The judge", "Reply"], disagreements)

    # Only the whole interval can put the judge on one side of the yardstick.
    agreement, _, tnr = rates(marks)
    place = "It takes more labels to say if it meets"
    if agreement.low > YARDSTICK:
        place = "It is above"
    elif agreement.high < YARDSTICK:
        place = "It is below"
    show.conclude(
        f"The judge agrees on {agreement.hits} of {agreement.total}, and catches "
        f"{tnr.hits} of {tnr.total} bad replies. {place} the {YARDSTICK:.0%} yardstick."
    )
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("--details", action="store_true", help="show rates and kappa")
    run_step(main, flags)
