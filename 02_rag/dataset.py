"""Reads this folder's data files. New words in them need --local MODEL."""

from pathlib import Path

from evals_lie.lesson import Question, read_questions, read_text

__all__ = ["Question"]
HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "sample_docs"


def questions(file: str = "questions.csv") -> list[Question]:
    return read_questions(HERE / file)


def template(name: str) -> str:
    return read_text(HERE / "prompts" / f"{name}.txt")
