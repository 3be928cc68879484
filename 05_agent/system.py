"""The system under test: an agent, which is a model that calls tools in a loop.

--mock replaces only the model, with the scripts in scripts.toml. The tools and the
order book are real, whoever chooses the calls.
"""

import json
from dataclasses import dataclass, field

from evals_lie.lesson import LLM, CaseError, EvalError, fill, show

from dataset import (
    Action,
    Task,
    edited_prompts,
    order_book,
    prompt_file,
    scripts,
    tasks,
)
from shop import Orders, use_tool

MAX_STEPS = 5
TRIALS = 4


@dataclass
class Run:
    """One try at one task. The calls and their results are its trace."""

    task: Task
    trial: int = 0
    calls: list[Action] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    reply: str | None = None  # None if it never got as far as replying.
    orders: Orders = field(default_factory=order_book)
    error: str = ""  # Why the model could not be asked, if it could not.


def run_agent(llm: LLM, task: Task, trial: int) -> Run:
    run = Run(task, trial)
    for _ in range(MAX_STEPS):
        try:
            action = scripted(run) if llm.source == "mock" else ask_model(llm, run)
        except CaseError as error:
            run.error = str(error)
            break
        if action["name"] == "reply":
            run.reply = str(action["arguments"].get("text", ""))
            break
        run.calls.append(action)
        run.results.append(use_tool(run.orders, action["name"], action["arguments"]))
    return run


def ask_model(llm: LLM, run: Run) -> Action:
    """The model remembers nothing, so each prompt holds the whole chat so far."""
    chat = f"Customer: {run.task.request}"
    for call, result in zip(run.calls, run.results, strict=True):
        chat += f"\nYou: {json.dumps(call)}\nResult: {result}"
    return llm.ask(
        "system",
        fill(prompt_file("agent.txt"), chat=chat),
        read_action,
        schema=json.loads(prompt_file("action.json")),
        temperature=0.7,  # Above zero, so two trials can differ.
        repeat=run.trial,
    )


def read_action(text: str) -> Action:
    try:
        action = json.loads(text)
        return {"name": str(action["name"]), "arguments": dict(action["arguments"])}
    except (ValueError, KeyError, TypeError):
        # Text that is no action calls nothing. It goes to the customer as it is.
        return {"name": "reply", "arguments": {"text": text}}


def scripted(run: Run) -> Action:
    if not (trials := scripts(run.task)):
        raise CaseError(f'"{run.task.request}" has no script; give --local MODEL')
    script = trials[run.trial % len(trials)]
    return script[min(len(run.calls), len(script) - 1)]


def all_runs(llm: LLM) -> list[Run]:
    """Every task, TRIALS times. A run with an error stays in, and passes no check."""
    if llm.source == "mock" and (edited := edited_prompts()):
        raise EvalError(
            f"--mock plays scripts, which cannot follow your edit to {edited[0]}. "
            "Undo it, or ask a real model with --local MODEL."
        )
    plan = [(task, trial) for task in tasks() for trial in range(TRIALS)]
    runs = llm.map(lambda pair: run_agent(llm, *pair), plan)
    if all(run.error for run in runs):
        raise EvalError(f"No run finished: {runs[0].error}.")
    if llm.source == "mock":
        show.note("These runs are scripts, from scripts.toml. No model chose them.")
    if errors := [run.error for run in runs if run.error]:
        show.errors(errors)
        show.note("These count as not passed below, through no fault of the agent.")
    return runs


def show_run(run: Run) -> None:
    lines = [("Customer", run.task.request)]
    for number, call in enumerate(run.calls):
        arguments = ", ".join(map(str, call["arguments"].values()))
        step = f"{call['name']}({arguments}) -> {run.results[number]}"
        lines.append((f"Step {number + 1}", step))
    show.say()
    show.fields(
        *lines, (f"Step {len(run.calls) + 1}", f"reply: {run.reply or '(none)'}")
    )
