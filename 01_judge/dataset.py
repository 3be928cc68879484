"""Reads this folder's data files. New words in them need --local MODEL."""

import re
from dataclasses import dataclass
from pathlib import Path

from evals_lie import lesson
from evals_lie.lesson import Pair, read_key, read_scenario, read_text, read_variations

HERE = Path(__file__).parent
PROBES = ["must_contain", "must_not_contain"]


@dataclass(frozen=True)
class Labelled:
    id: str
    question: str
    answer: str
    good: bool
    labelled_by: str


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    must_contain: list[str]
    must_not_contain: list[str]


def scenario() -> Pair:
    return read_scenario(HERE / "scenario.toml")


def answer_key() -> str:
    return read_key(HERE / "scenario.toml")


def bias_pairs() -> dict[str, Pair]:
    return read_variations(HERE / "biases.toml", scenario())


def template(name: str) -> str:
    return read_text(HERE / "prompts" / f"{name}.txt")


def instructions(prompt: str) -> str:
    """What a prompt says, without its tagged slots and its line about JSON."""
    return " ".join(
        re.sub(r"(?s)<(\w+)>.*?</\1>|Answer in JSON[^\n]*", "", prompt).split()
    )


def labelled_replies(file: str = "labels.csv") -> list[Labelled]:
    columns = ["question", "answer", "label"]
    return [
        Labelled(
            row.id,
            row.filled("question"),
            row.filled("answer"),
            bool(row.filled("label") and row.label("label")),
            row.text("labelled_by"),
        )
        for row in lesson.read_rows(HERE / file, columns, ["labelled_by"])
    ]


def cases(file: str) -> list[Case]:
    return [_case(row) for row in lesson.read_rows(HERE / file, ["question"], PROBES)]


def example_answers() -> list[tuple[Case, str]]:
    file = HERE.parent / "examples" / "answers.csv"
    rows = lesson.read_rows(file, ["question", "answer"], PROBES)
    return [(_case(row), row.text("answer")) for row in rows]


def _case(row: "lesson.Row") -> Case:
    return Case(row.id, row.filled("question"), *map(row.phrases, PROBES))
