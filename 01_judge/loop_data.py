"""The bot of steps 8 and 14: its questions and prompts in loop/, and its checker."""

from pathlib import Path
from typing import Any, NamedTuple

from evals_lie.lesson import (
    LLM,
    CaseError,
    EvalError,
    fill,
    read_rows,
    read_text,
    read_toml,
    show,
)

from dataset import scenario

HERE = Path(__file__).parent
RECORDING = HERE.parent / "recordings" / "granite.jsonl"
KEYS = {"yes": "YES", "no": "NO", "staff": "STAFF"}
SPLITS = {"dev": "dev", "test": "test"}


class Question(NamedTuple):
    id: str
    text: str
    key: str


Run = dict[Question, str]  # What the bot replied to each question.


def ask_all(llm: LLM, prompt: str, split: str) -> Run:
    asked, errors = questions(split), []

    def ask(question: Question) -> str:
        try:
            return llm.answer(fill(prompt, question=question.text))
        except CaseError as error:
            errors.append(f"{question.id}: {error}")
            return "(no reply)"  # It stays in, and is not right.

    replies = llm.map(ask, asked)
    if len(errors) > 5:  # So many could pass for a change in the bot.
        raise CaseError(f"{len(errors)} questions got no reply, such as {errors[0]}")
    show.errors(errors)
    return dict(zip(asked, replies, strict=True))


def right(run: Run) -> set[Question]:
    """The reply must be the key and nothing else, so "YES or NO" is wrong."""
    return {q for q, reply in run.items() if reply.strip(" .").upper() == q.key}


def questions(split: str) -> list[Question]:
    rows = read_rows(HERE / "loop" / "questions.csv", ["question", "key", "split"])
    found = []
    for row in rows:
        key = row.filled("key") and row.choice("key", KEYS, "YES, NO or STAFF")
        if row.filled("split") and row.choice("split", SPLITS, "dev or test") == split:
            found.append(Question(row.id, row.filled("question"), str(key)))
    if not found:
        raise EvalError(f'No row of loop/questions.csv has the split "{split}".')
    return found


def menu() -> dict[str, str]:
    return dict(_bot()["clauses"])


def prompt_with(names: list[str]) -> str:
    """The clauses keep the menu's order, so each combination is one prompt."""
    clauses = menu()
    if unknown := set(names) - set(clauses):
        raise EvalError(
            f"The menu has no clause {', '.join(sorted(unknown))}. "
            f"Choose from {', '.join(clauses)}, or add it to loop/prompt.toml."
        )
    chosen = "".join(f"\n{text}\n" for name, text in clauses.items() if name in names)
    return fill(_bot()["prompt"], clauses=chosen, question="{question}")


def own_prompt(file: Path) -> str:
    text = read_text(file)
    if "{question}" not in text:
        raise EvalError(f"Put {{question}} in {file}, where each question should go.")
    return fill(text, policy=scenario().policy, question="{question}")


def can_ask(llm: LLM, prompt: str, split: str) -> bool:
    """A model takes any prompt, but a recording only those that it holds."""
    if llm.source == "replay":
        try:
            llm.answer(fill(prompt, question=questions(split)[0].text))
        except CaseError:
            return False
    return True


def recording_instead_of(llm: LLM) -> Path | None:
    """Ours, for the stand-in and for a recording that was made without this step."""
    if llm.source == "replay" and RECORDING.samefile(str(llm.file)):
        return None
    if llm.source == "mock" or not can_ask(llm, prompt_with([]), "dev"):
        return RECORDING
    return None


def _bot() -> dict[str, Any]:
    bot = read_toml(HERE / "loop" / "prompt.toml")
    if "{clauses}" not in bot.get("prompt", "") or "clauses" not in bot:
        raise EvalError(
            "loop/prompt.toml needs [clauses], and {clauses} in its prompt."
        )
    for name, text in bot["clauses"].items():
        if not isinstance(text, str):
            raise EvalError(f'In loop/prompt.toml, write {name} as one "text".')
    return bot
