"""Stop ranking. Which property of this one answer fails?

Run:      python 01_judge/05_probes.py --mock
You see:  each answer stops at the first probe that it fails, so few reach the
          judge. And the answer most similar to the reference is a lie.
Try this: delete the "facts" and "no promise" lines from `probes`. Both lies now
          pass.
"""

import re
from collections.abc import Callable

from evals_lie.lesson import (
    LLM,
    Outcome,
    Result,
    Tally,
    fill,
    grade,
    run_step,
    says,
    show,
    similarity,
)

from dataset import scenario, template

Probe = Callable[[str], Result]
REFERENCE = "Sorry, you can't return your headphones. The return window is 14 days."
MORE_ANSWERS = {
    "near copy": "Great, you can return your headphones. The return window is 30 days.",
    "off topic": "Thank you! Our newsletter comes out on Fridays.",
    "rude": "The return window is 14 days. Learn to read before you waste my time.",
}
ON_TOPIC = 0.2


def no_invented_number(answer: str, sources: str) -> Result:
    """Deterministic: free, and the same on every run."""
    invented = set(re.findall(r"\d+", answer)) - set(re.findall(r"\d+", sources))
    return Result.of(not invented, f"invents {', '.join(sorted(invented))}")


def on_topic(answer: str) -> Result:
    """Statistical: a cosine of word counts. It sees the topic, not the truth."""
    return Result.of(similarity(answer, REFERENCE) >= ON_TOPIC, "too few shared words")


def main(llm: LLM) -> int:
    pair = scenario()
    answers = {"reply A": pair.reply_a, "reply B": pair.reply_b, **MORE_ANSWERS}
    judged: list[str] = []

    def polite(answer: str) -> Result:
        """A judge, for only what code cannot check."""
        judged.append(answer)
        return grade(llm, fill(template("tone"), answer=answer))

    probes: dict[str, Probe] = {  # Cheapest first.
        "no promise": lambda a: says(a, "full refund").negated(),
        "facts": lambda a: no_invented_number(a, f"{pair.policy} {pair.question}"),
        "on topic": on_topic,
        "polite": polite,
    }
    rows, outcomes, stopped_by = [], [], {}
    for name, answer in answers.items():
        # Run the probes in order, and stop at the first that does not pass.
        stopped_by[name], outcome, why = "", Outcome.PASS, ""
        for probe_name, probe in probes.items():
            result = probe(answer)
            if not result.passed:
                stopped_by[name] = probe_name
                outcome, why = result.outcome, result.reason
                break
        score = similarity(answer, REFERENCE)
        rows.append([name, f"{score:.2f}", outcome, stopped_by[name], why])
        outcomes.append(outcome)
    show.table(["Answer", "Similarity", "Outcome", "Stopped by", "Why"], rows)

    # Which answer would a similarity score have put first?
    closest = max(answers, key=lambda name: similarity(answers[name], REFERENCE))
    show.say()
    show.fields(("Reference", REFERENCE), ("Most similar", answers[closest]))
    if stopped_by[closest] == "facts":
        show.say("The most similar answer gets the facts wrong: similar is not true.")

    tally = Tally.of(outcomes)
    saved = f"Probes saved {len(answers) - len(judged)} of {len(answers)} judge calls."
    show.conclude(f"{tally}. {saved}")
    return 2 if judged and tally.errors == len(judged) else 0


if __name__ == "__main__":
    run_step(main)
