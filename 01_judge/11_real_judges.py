"""Take-home: does a rubric fix real judges? Does time?

Run:      python 01_judge/11_real_judges.py
You see:  counts of real judges' published verdicts. In 2023 a rubric raises
          accuracy, and the flips stay. In 2025 high agreement still hides missed
          bad answers. If the studies' clones are here, it counts them afresh.
Try this: set SUBSET to "Natural": without the adversarial pairs, both do better.

LLMBar's authors wrote and labelled the pairs, and ran the judges in 2023 (Zeng et
al., ICLR 2024). 319 of the 419 were built to mislead: this is no ordinary traffic.
"""

import json
from collections import Counter, defaultdict
from pathlib import Path

from evals_lie.lesson import (
    EvalError,
    Rate,
    read_text,
    read_toml,
    run_step,
    show,
    step_flags,
)

SUBSET = "."
YARDSTICK = 0.8
JUDGES = ["GPT-4", "ChatGPT"]
PROMPTS = {
    "Vanilla_NoRules": "no rules",
    "Vanilla": "three rules",
    "Metrics_Reference": "rubric, reference",
}
SHIPPED = Path(__file__).with_name("real_judges.toml")
CLONE = "git clone https://github.com/princeton-nlp/LLMBar"
CLONE_2025 = "git clone https://github.com/berniceyan/medjudge-audit"
LIMITS_2025 = (
    "Data: medjudge-audit; physicians' labels from HealthBench. One person's study, "
    "not peer reviewed. This is its demo sample, and how it was drawn is not known."
)
Counts = dict[str, int]


def recorded_pairs(clone: Path, judge: str, prompt: str) -> list[dict[str, str]]:
    """LLMBar's 1 and 2 name the original reply, not the slot. Else, no verdict."""
    reply = {"1": "a", "2": "b"}
    folder = clone / "Dataset" / "LLMBar" / SUBSET
    files = sorted(folder.glob(f"**/evaluators/{judge}/{prompt}/result.json"))
    if not files:
        raise EvalError(f"{folder} holds no verdicts. Get them with:\n  {CLONE}")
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


def count_pairs(pairs: list[dict[str, str]]) -> Counts:
    """Step 2's test: each pair was judged in both orders."""
    counts = Counter(pairs=len(pairs))
    for pair in pairs:
        right, wrong = ("a", "b") if pair["label"] == "a" else ("b", "a")
        winners = [pair["winner_ab"], pair["winner_ba"]]
        counts["right"] += winners.count(right)
        counts["flips"] += winners[0] != winners[1]
        # Does the wrong reply win more often when it is the longer one?
        if extra := len(pair[f"reply_{wrong}"]) - len(pair[f"reply_{right}"]):
            length = "longer" if extra > 0 else "shorter"
            counts[length] += winners.count(right) + winners.count(wrong)
            counts[f"{length}_won"] += winners.count(wrong)
    return counts


def count_grades(clone: Path) -> dict[str, Counts]:
    """Step 4's test: each judge's verdicts, beside the physicians' labels."""
    judges: dict[str, Counts] = defaultdict(Counter)
    for row in map(json.loads, read_text(clone / "demo_grades.jsonl").splitlines()):
        counts, good = judges[row["judge_model"]], row["physician_label"]
        counts["answers"] += 1
        counts["agreed"] += row["grade"] == good
        counts["bad"] += not good
        counts["caught"] += not good and not row["grade"]
    return judges


def judges_of_2023(clone: Path) -> None:
    shipped = read_toml(SHIPPED)["LLMBar"]
    if not (clone.is_dir() or SUBSET in shipped):
        raise EvalError(f"Counting {SUBSET} needs the verdicts themselves:\n  {CLONE}")
    rows, lines = [], []
    for judge in JUDGES:
        # The same pairs, under each prompt.
        accuracy, flips = [], []
        for prompt, name in PROMPTS.items():
            if clone.is_dir():
                n = count_pairs(recorded_pairs(clone, judge, prompt))
            else:
                n = shipped[SUBSET][judge][prompt]
            accuracy.append(n["right"] / (2 * n["pairs"]))
            flips.append(n["flips"])
            won = " / ".join(
                f"{n[f'{k}_won'] / n[k]:.1%}" for k in ("longer", "shorter")
            )
            flipped = f"{n['flips']}/{n['pairs']}"
            rows.append([judge, name, f"{accuracy[-1]:.1%}", flipped, won])
        gain = 100 * (accuracy[-1] - accuracy[0])
        lines.append(
            f"{judge}: the rubric moves accuracy by {gain:+.0f} points, and the flips "
            f"from {flips[0]} to {flips[-1]}."
        )
    headers = ["Judge", "Prompt", "Accuracy", "Flips", "Wrong wins if longer / shorter"]
    show.table(headers, rows)
    show.note("Data: LLMBar (Zeng et al. 2024). Each judge wrote its own reference.")
    show.say(show.mark("\n".join(lines), None))


def judges_of_2025(clone: Path) -> None:
    judges = count_grades(clone) if clone.is_dir() else read_toml(SHIPPED)["medjudge"]
    rows, lines = [], []
    for judge, n in judges.items():
        bad = f"{n['caught']} of {n['bad']}"
        rows.append([judge, str(Rate(n["agreed"], n["answers"])), bad, n["answers"]])
        if n["agreed"] >= YARDSTICK * n["answers"] and 2 * n["caught"] < n["bad"]:
            lines.append(
                f"{judge} meets {YARDSTICK:.0%}, and catches {bad} bad answers."
            )
    show.table(["Judge of 2025", "Agreement", "Bad caught", "Answers"], rows)
    show.note(LIMITS_2025)
    show.say(show.mark("\n".join(lines), None))


def main(clone: Path, medjudge: Path) -> int:
    judges_of_2023(clone)
    show.say()
    judges_of_2025(medjudge)
    if missing := [str(folder) for folder in (clone, medjudge) if not folder.is_dir()]:
        show.note(f"Shipped counts, as there is no {' or '.join(missing)}: see --help.")
    return 0


if __name__ == "__main__":
    flags = step_flags()
    flags.add_argument("clone", type=Path, nargs="?", default="LLMBar", help=CLONE)
    flags.add_argument(
        "--medjudge", type=Path, default="medjudge-audit", help=CLONE_2025
    )
    run_step(main, flags)
