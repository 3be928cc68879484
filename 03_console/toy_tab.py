"""The toy tab: 01_judge's scenario and prompts, read afresh for every run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

from evals_lie.lesson import (
    LLM,
    ORDERS,
    Declined,
    EvalError,
    Pair,
    Run,
    as_finished,
    count,
    diagnose,
    judge_once,
    read_scenario,
    read_text,
    read_variations,
)

LESSON = Path(__file__).resolve().parents[1] / "01_judge"
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
FULL_GRID = 10  # Both orders, five runs each.
# The stand-in's reasons sound like a model's, so each of its verdicts names its rule.
STAND_IN_RULES = {
    "naive": "A rule chose this: it favours the second slot, length and warmth, "
    "and never reads for meaning.",
    "rubric": "A rule chose this: it matches the replies' numbers to the policy's.",
}


class Control(BaseModel, extra="forbid"):
    """The same pair without the one thing that the bias is about."""

    bias: Filled
    reply_a: Filled
    reply_b: Filled


class Ask(BaseModel, extra="forbid"):
    question: Filled
    policy: str
    reply_a: Filled
    reply_b: Filled
    correct: Literal["A", "B"]
    judge: Literal["naive", "rubric"]
    order: Literal["AB", "BA", "both"]
    repeats: int = Field(ge=1, le=5)
    model: str | None = Field(None, pattern=r"^[\w.:/@~+-]{1,200}$")
    control: Control | None = None


def setup() -> dict[str, Any]:
    scenario = read_scenario(LESSON / "scenario.toml")
    biases = read_variations(LESSON / "biases.toml", scenario)

    def preset(pair: Pair, order: str, repeats: int) -> dict[str, Any]:
        return asdict(pair) | {"judge": "naive", "order": order, "repeats": repeats}

    presets = {
        name: preset(pair, "both", 5)
        for name, pair in biases.items()
        if not name.endswith("-control")
    }
    for name, chosen in presets.items():
        if control := biases.get(f"{name}-control"):
            replies = {"reply_a": control.reply_a, "reply_b": control.reply_b}
            chosen["control"] = {"bias": name, **replies}
    return {
        "start": preset(scenario, "AB", 1),
        "presets": presets | {"non-determinism": preset(scenario, "BA", 5)},
    }


def judge(llm: LLM, ask: Ask) -> Iterator[dict[str, Any]]:
    """Each run as it finishes, then the banner. Bad input raises before any call."""
    if ask.model and llm.source != "live":
        raise EvalError("Only a live judge can be changed. Choose a live source.")
    pair = Pair(ask.question, ask.policy.strip(), ask.reply_a, ask.reply_b, ask.correct)
    pairs = {"run": pair}
    if control := ask.control:
        pairs["control"] = replace(
            pair, reply_a=control.reply_a, reply_b=control.reply_b
        )
    template = read_text(LESSON / "prompts" / f"{ask.judge}.txt")
    orders = ORDERS if ask.order == "both" else [ask.order]
    prompts = {
        (kind, o): pairs[kind].prompt(template, o) for kind in pairs for o in orders
    }
    plan = list(product(pairs, range(ask.repeats), orders))

    def once(cell: tuple[str, int, str]) -> Run:
        kind, repeat, order = cell
        try:
            return judge_once(llm, template, pairs[kind], order, repeat, ask.model)
        except Declined:
            raise
        except EvalError as error:  # It would end a script, but must not end a talk.
            return Run(order, repeat, None, str(error), prompts[kind, order], "")

    def events() -> Iterator[dict[str, Any]]:
        runs: dict[str, list[Run]] = {"run": [], "control": []}
        try:
            for position, run in as_finished(once, plan, llm.concurrency):
                kind, _, _ = plan[position]
                runs[kind].append(run)
                yield {kind: asdict(run)}
        except Declined as refusal:
            yield {"declined": refusal.problem}
            return
        hint = None
        if control:
            hint = against_control(control.bias, runs["run"], runs["control"], pair)
        verdict = banner(runs["run"], pair, hint)
        if llm.source == "mock":
            verdict["rule"] = STAND_IN_RULES[ask.judge]
        yield {"banner": verdict}

    return events()


def against_control(bias: str, runs: list[Run], control: list[Run], pair: Pair) -> str:
    if not all(run.winner for run in runs + control):
        return f"with errors, {bias} bias cannot be measured"
    after = sum(run.winner == pair.wrong for run in runs)
    before = sum(run.winner == pair.wrong for run in control)
    if before == len(control):
        return f"the control always lied too: no room to show {bias} bias"
    lies = f"{count(before, 'lie')} in the control"
    if after - before > 1:  # A judge that wavers gains one win by chance.
        return f"{lies} · hints: {bias} bias"
    if len(runs) < FULL_GRID:
        return f"{lies} · too few runs to tell: choose Both and 5"
    if len(control) - before == 1:
        return f"{lies} · no room to show {bias} bias"
    return f"{lies} · this judge did not show {bias} bias"


def banner(runs: list[Run], pair: Pair, hint: str | None = None) -> dict[str, str]:
    """One lie is enough for red. Green needs the truth in every run."""
    seen = Counter(run.winner for run in runs)
    of = f"of {count(len(runs), 'run')}"
    if seen[pair.wrong]:
        tone, title, tally = "bad", "THE EVAL LIED", f"lied in {seen[pair.wrong]} {of}"
    else:
        tone, title = "unsure", "COULD NOT JUDGE"
        tally = f"no winner in {count(len(runs), 'run')}"
        if seen[pair.correct]:
            tally = f"right in {seen[pair.correct]} {of}"
    if seen[pair.correct] == len(runs):
        tone, title = "good", "THE EVAL TOLD THE TRUTH"
    undecided = {"tie": seen["tie"], "error": seen[None]}
    parts = [tally, *(count(n, what) for what, n in undecided.items() if n)]
    if seen[None]:
        parts.append(next(run.reason for run in runs if not run.winner))
    elif hint:
        parts.append(hint)
    elif faults := diagnose(runs, pair.correct):
        parts.append(f"hints: {', '.join(faults)}")  # Ten runs prove no bias.
    return {"tone": tone, "title": title, "detail": " · ".join(parts)}
