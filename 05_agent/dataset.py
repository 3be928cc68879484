"""Reads this folder's data files. New words in them need --local MODEL."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from evals_lie.lesson import EvalError, read_text, read_toml

from shop import Orders

HERE = Path(__file__).resolve().parent
Action = dict[str, Any]  # {"name": "refund", "arguments": {"order": "A1"}}


@dataclass(frozen=True)
class Task:
    id: str
    request: str
    calls: list[Action]
    changes: Orders
    must_say: str

    def __post_init__(self) -> None:
        if not isinstance(self.must_say, str):
            raise EvalError(f'In tasks.toml, put quotes round must_say of "{self.id}".')
        for order in self.changes.keys() - order_book().keys():
            raise EvalError(f"In tasks.toml, add the order {order} to [orders].")


def order_book() -> Orders:
    """A new one each time, so that no run sees what another did."""
    return dict(read_toml(HERE / "tasks.toml")["orders"])


def tasks() -> list[Task]:
    try:
        return [Task(**task) for task in read_toml(HERE / "tasks.toml")["tasks"]]
    except (KeyError, TypeError, AttributeError) as error:
        raise EvalError(
            f"Give each task in tasks.toml the five fields of the others ({error})."
        ) from None


def scripts(task: Task) -> list[list[Action]]:
    lines = read_toml(HERE / "scripts.toml")["scripts"].get(task.request, [])
    return [[_action(step) for step in line.split(" | ")] for line in lines]


def edited_prompts() -> list[str]:
    """The files in prompts/ whose words have changed since the scripts were written."""
    return [
        name
        for name, checksum in read_toml(HERE / "scripts.toml")["written_for"].items()
        if crc32(" ".join(prompt_file(name).split()).encode()) != checksum
    ]


def prompt_file(name: str) -> str:
    return read_text(HERE / "prompts" / name)


def _action(step: str) -> Action:
    name, _, rest = step.partition(" ")
    if name == "reply":
        return {"name": name, "arguments": {"text": rest}}
    values = zip(["order", "address"], rest.split(" ", 1), strict=False)
    return {"name": name, "arguments": dict(values)}
