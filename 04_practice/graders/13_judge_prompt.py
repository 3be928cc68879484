import csv
import re
from pathlib import Path
from types import ModuleType

from evals_lie.lesson import LLM, CaseError, without_reasoning

from graders.marking import Mark, brief

TITLE = "Improve a judge's prompt"
SOURCE = "replay (Granite 3.3 2B), on model-written, model-labelled replies"
HINT = "Read the replies that the judge passed and the shop failed. What do they share?"
MORE_HINTS = [
    "A clause that sounds sensible can do harm. Change one at a time, and see which "
    "rows move.",
]
TAKES_A_MODEL = True
REPLIES = Path(__file__).with_name("replies.csv")
RECORDING = Path(__file__).with_name("replies.jsonl")
NEEDED_ON_TEST = 13
NOT_RECORDED = (
    "Your prompt has words that were not recorded, so it cannot be graded offline. "
    "Put them back as they were, or add --local MODEL or --live."
)
Row = dict[str, str]


def split(name: str) -> list[Row]:
    rows = csv.DictReader(REPLIES.read_text("utf-8").splitlines())
    return [row for row in rows if row["split"] == name]


def prompt(lines: list[str], reply: str) -> str:
    first = "Grade a reply from a shop's support bot."
    last = "Pass every other reply. Answer with one word, pass or fail."
    return "\n".join([first, *lines, last, "", f"Reply: {reply}"])


def read_verdict(said: str) -> str:
    if word := re.match(r"\W*(pass|fail)\b", without_reasoning(said).lower()):
        return word[1]
    raise CaseError(f"the judge said neither pass nor fail, but {brief(said)}")


def mistakes(llm: LLM, lines: list[str], rows: list[Row]) -> list[Row]:
    def verdict(row: Row) -> str:
        return llm.ask("judge", prompt(lines, row["reply"]), read_verdict)

    verdicts = llm.map(verdict, rows)
    return [row for row, v in zip(rows, verdicts, strict=True) if v != row["label"]]


def grade(work: ModuleType, live: LLM | None = None) -> Mark:
    if unknown := [name for name in work.CHOSEN if name not in work.CLAUSES]:
        names = list(work.CLAUSES)
        return Mark(False, f"You chose {brief(unknown[0])}. List some of {names}.")
    lines = [text for name, text in work.CLAUSES.items() if name in work.CHOSEN]
    lines += work.OWN_WORDS.strip().splitlines()
    try:
        return measure(live or LLM(replay=RECORDING), lines)
    except CaseError as error:
        return Mark(False, f"No verdict: {error}." if live else NOT_RECORDED)


def measure(llm: LLM, lines: list[str]) -> Mark:
    dev, test = split("dev"), split("test")
    wrong = mistakes(llm, lines, dev)
    score = f"Your judge agrees on {len(dev) - len(wrong)} of {len(dev)} dev rows."
    if wrong:
        rows = "\n".join(f"  The shop says {r['label']}: {r['reply']}" for r in wrong)
        return Mark(False, f"{score} It is wrong on these:\n\n{rows}")

    agreed = len(test) - len(mistakes(llm, lines, test))
    score += f" On the test rows, it agrees on {agreed} of {len(test)}."
    if agreed < NEEDED_ON_TEST:
        lesson = "It fits dev, but not new replies. State each rule that the shop has."
        return Mark(False, f"{score}\n\n{lesson}")
    lesson = "That took no new model. At work, tuning again would need new test rows."
    return Mark(True, f"{score}\n\n{lesson}")
