"""Does your eval work on replies that you have never seen?

Run:      python exam.py
You see:  how many bad replies your eval catches, and how many good ones it fails. If
          it passes, it then measures your bot on questions that you never tuned on.

Run it last. It takes your checks, your judge and your model from eval.toml. Each time
that you change them after seeing this score, the score flatters you a little more.
"""

import argparse
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evals_lie import EvalError, check
from evals_lie.lesson import (
    ALPHA,
    FAILS,
    HOLDS,
    Rate,
    read_rows,
    running,
    show,
    sign_test,
)

import bot

HERE = Path(__file__).parent
PLAIN = "bots/plain.txt"
MUST_CATCH = 0.8  # Of the bad replies. An eval that passes everything catches none.
MAY_FAIL = 0.2  # Of the good replies. An eval that fails everything fails them all.
# These keys are about your dev run, whose files the exam must leave alone.
DEV_ONLY = ["baseline", "floor", "out", "html", "markdown", "junit"]


def passes(rows: Any, system: Callable[..., str] | None) -> set[str]:
    """The ids of the rows that your eval passes."""
    report = check(rows, eval=HERE / "eval.toml", system=system, without=DEV_ONLY)
    found = report.to_dict()
    if "source" in found:
        show.note(f"source: {found['source']} ({found['model']})")
    # An error is neither a catch nor a pass, so it would bend every figure.
    errors = [case for case in found["cases"] if case["outcome"] == "error"]
    if errors:
        raise EvalError(
            f"Your eval gave no verdict on {len(errors)} of {found['total']} rows. "
            f"The first: {errors[0]['reason']}"
        )
    return {case["id"] for case in found["cases"] if case["outcome"] == "pass"}


def grade_the_eval() -> bool:
    # Your eval gets each reply with its question and reference, but never its label.
    shown = ["question", "reference", "answer"]
    rows = read_rows(HERE / "sealed" / "replies.csv", shown, ["failure"])
    show.heading(f"Your eval, on {len(rows)} replies that we have labelled")
    passed = passes([{"id": r.id} | {k: r.text(k) for k in shown} for r in rows], None)

    def failed_among(kinds: list[str]) -> Rate:
        ids = {row.id for row in rows if row.text("failure") in kinds}
        return Rate(len(ids - passed), len(ids))

    # A good reply has no failure. Count the catches for each kind of bad one too.
    kinds = sorted({row.text("failure") for row in rows} - {""})
    caught, wrongly_failed = failed_among(kinds), failed_among([""])
    lines = [
        ("Bad", caught),
        *((f"  {kind}", failed_among([kind])) for kind in kinds),
        ("Good", wrongly_failed),
    ]
    show.table(
        ["Replies", "Your eval fails", "Share"],
        [[name, f"{rate.hits} of {rate.total}", str(rate)] for name, rate in lines],
    )

    faults = []
    if caught.hits < MUST_CATCH * caught.total:
        faults.append(f"catch at least {MUST_CATCH:.0%} of the bad replies")
    if wrongly_failed.hits > MAY_FAIL * wrongly_failed.total:
        faults.append(f"fail at most {MAY_FAIL:.0%} of the good replies")
    if faults:
        advice = "Go back to step 4, and read the disagreements on dev."
        show.conclude(f"Not yet: it must {', and '.join(faults)}. {advice}", False)
    else:
        show.conclude(
            f"Your eval passes: it catches {caught.hits} of {caught.total} bad "
            f"replies, and fails {wrongly_failed.hits} of {wrongly_failed.total} "
            "good ones.",
            True,
        )
    return not faults


def measure_the_bot() -> None:
    if bot.PROMPT == PLAIN:
        show.say(f"\nbot.py still names {PLAIN}, so there is no new bot to measure.")
        return
    test = HERE / "sealed" / "test.csv"
    total = len(read_rows(test, ["question"]))
    show.heading(f"\nYour bot, on {total} questions that you never tuned on")
    before = passes(test, partial(bot.answer, prompt=PLAIN))
    show.say(f"With {PLAIN}, your eval passes {len(before)}.")
    after = passes(test, bot.answer)
    show.say(f"With {bot.PROMPT}, it passes {len(after)}.")

    # Only the rows that changed are evidence. Could coin tosses split so unevenly?
    fixed, broken = len(after - before), len(before - after)
    p = sign_test(fixed, broken)
    show.say(f"{fixed} fixed, {broken} broken; p = {p:.2g} by the sign test.")
    if p >= ALPHA:
        show.conclude("These questions cannot show that your bot is better, or worse.")
    elif fixed > broken:
        show.conclude("Your bot is really better.", True)
    else:
        show.conclude("Your bot is really worse.", False)


def main() -> int:
    as_written = argparse.RawDescriptionHelpFormatter
    argparse.ArgumentParser(
        description=__doc__, formatter_class=as_written
    ).parse_args()
    logging.disable(logging.WARNING)  # You have read the toolbox's notes on dev.
    if not grade_the_eval():
        return FAILS  # Its score for your bot would mean nothing.
    measure_the_bot()
    return HOLDS


if __name__ == "__main__":
    running.exit_with(main)
