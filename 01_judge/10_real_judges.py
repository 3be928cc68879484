"""Take-home: does a rubric fix real judges? Does time?

Run:      python 01_judge/10_real_judges.py LLMBar --medjudge medjudge-audit
You see:  real judges' recorded verdicts, recounted. In 2023 a rubric raises
          accuracy, and the flips stay. In 2025 high agreement still hides missed
          bad answers. With no clone, it says how to get one.
Try this: set SUBSET to "Natural": without the adversarial pairs, both do better.

LLMBar's authors wrote and labelled the pairs, and ran the judges in 2023 (Zeng et
al., ICLR 2024). 319 of the 419 were built to mislead: this is no ordinary traffic.
"""

import json
from pathlib import Path

from evals_lie import audit, calibrate
from evals_lie.files import read_text
from evals_lie.lesson import EvalError, run_step, show, step_flags

SUBSET = "."
YARDSTICK = 0.8
JUDGES = ["GPT-4", "ChatGPT"]
PROMPTS = {
    "Vanilla_NoRules": "no rules",
    "Vanilla": "three rules",
    "Metrics_Reference": "rubric, reference",
}
CLONE = "git clone https://github.com/princeton-nlp/LLMBar"
CLONE_2025 = "git clone https://github.com/berniceyan/medjudge-audit"
LIMITS_2025 = (
    "Data: medjudge-audit; physicians' labels from HealthBench. One person's study, "
    "not peer reviewed. This is its demo sample, and how it was drawn is not known."
)


def recorded_pairs(clone: Path, judge: str, prompt: str) -> list[dict[str, str]]:
    """LLMBar's 1 and 2 name the original reply, not the slot. Else, no verdict."""
    reply = {"1": "a", "2": "b"}
    folder = clone / "Dataset" / "LLMBar" / SUBSET
    files = sorted(folder.glob(f"**/evaluators/{judge}/{prompt}/result.json"))
    if not files:
        raise EvalError(f"{clone} holds no LLMBar verdicts. Get them with:\n  {CLONE}")
    return [
        {
            "question": row["input"],
            "reply_a": row["output_1"],
            "reply_b": row["output_2"],
            "label": reply[str(row["label"])],
            "winner_ab": reply.get(row["results"][-1]["swap = False"]["winner"], ""),
            "winner_ba": reply.get(row["results"][-1]["swap = True"]["winner"], ""),
        }
        for file in files
        for row in json.loads(read_text(file))
    ]


def judges_of_2023(clone: Path) -> None:
    rows, lines = [], []
    for judge in JUDGES:
        # Recount the same pairs under each prompt.
        cards = {}
        for prompt, name in PROMPTS.items():
            card = cards[prompt] = audit(recorded_pairs(clone, judge, prompt)).to_dict()
            flips = f"{card['flips']}/{card['pairs']}"
            wrong = (
                f"{card['wrong_when_longer']:.1%} / {card['wrong_when_shorter']:.1%}"
            )
            rows.append([judge, name, f"{card['accuracy']:.1%}", flips, wrong])

        naive, rubric = cards["Vanilla_NoRules"], cards["Metrics_Reference"]
        gain = 100 * (rubric["accuracy"] - naive["accuracy"])
        lines.append(
            f"{judge}: the rubric moves accuracy by {gain:+.0f} points, and the flips "
            f"from {naive['flips']} to {rubric['flips']}."
        )
    headers = ["Judge", "Prompt", "Accuracy", "Flips", "Wrong wins if longer / shorter"]
    show.table(headers, rows)
    show.note("Data: LLMBar (Zeng et al. 2024). Each judge wrote its own reference.")
    show.say(show.mark("\n".join(lines), None))


def judges_of_2025(clone: Path) -> None:
    file = clone / "demo_grades.jsonl"
    if not file.is_file():
        raise EvalError(f"{clone} holds no verdicts. Get them with:\n  {CLONE_2025}")

    # Gather each judge's verdicts, beside the physicians' labels.
    marks: dict[str, list[dict[str, object]]] = {}
    for row in map(json.loads, read_text(file).splitlines()):
        mark = {"label": row["physician_label"], "verdict": row["grade"]}
        marks.setdefault(row["judge_model"], []).append(mark)

    # Step 4's question: does it agree, and does it catch the bad answers?
    rows, lines = [], []
    for judge, its_marks in marks.items():
        rates = calibrate(its_marks).rates
        agreement, caught = rates["agreement"], rates["tnr"]
        bad = f"{caught.hits} of {caught.total}"
        rows.append([judge, f"{agreement}", bad, str(agreement.total)])
        if (
            agreement.hits >= YARDSTICK * agreement.total
            and 2 * caught.hits < caught.total
        ):
            lines.append(
                f"{judge} meets {YARDSTICK:.0%}, and catches {bad} bad answers."
            )
    show.say()
    show.table(["Judge of 2025", "Agreement", "Bad caught", "Answers"], rows)
    show.note(LIMITS_2025)
    show.say(show.mark("\n".join(lines), None))


def main(clone: Path, medjudge: Path) -> int:
    studies = [(judges_of_2023, clone, CLONE), (judges_of_2025, medjudge, CLONE_2025)]
    missing = [command for _, folder, command in studies if not folder.is_dir()]
    if len(missing) == len(studies):
        raise EvalError(
            "No verdicts are here. Get them with:\n  " + "\n  ".join(missing)
        )
    for recount, folder, command in studies:
        if folder.is_dir():
            recount(folder)
        else:
            show.note(f"{folder} is not here: {command}")
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("clone", type=Path, nargs="?", default="LLMBar", help=CLONE)
    flags.add_argument(
        "--medjudge", type=Path, default="medjudge-audit", help=CLONE_2025
    )
    run_step(main, flags)
