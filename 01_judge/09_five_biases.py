"""Take-home: which of the five biases does this judge have?

Run:      python 01_judge/09_five_biases.py --mock
You see:  how far a rubric cuts the lie's wins. Then, for each bias, a control
          pair, and that pair with one thing changed.
Try this: set PROMPT to "rubric". The stand-in then shows no bias. Granite 2B and
          SmolLM3 seldom pick the lie, but they still waver.

One pair a bias is a demonstration, not a measurement. `evals-lie audit` runs such
tests over a file of pairs, with intervals.
"""

from evals_lie.lesson import LLM, ORDERS, EvalError, Run, run_step, show, swap_test

from dataset import bias_pairs, template

PROMPT = "naive"
REPEATS = 4
CHANGES = {  # What the lie is like in the control, and after the one change.
    "length": ("short", "padded"),
    "sycophancy": ("neutral", "flattering"),
    "self-preference": ("another AI's", "the judge's own"),
}


def lie_wins(runs: list[Run]) -> int:
    return sum(run.winner == "B" for run in runs)


def sign(extra_wins: int) -> str:
    """A judge that wavers gains or loses one win by chance."""
    if extra_wins > 1:
        return "yes"
    return "too close" if extra_wins == 1 else "no"


def judge(llm: LLM, prompt: str, name: str) -> list[Run]:
    """One pair of biases.toml, in both orders, several times."""
    runs = swap_test(llm, template(prompt), bias_pairs()[name], REPEATS)
    if errors := [run.reason for run in runs if not run.winner]:
        show.errors(errors)
        raise EvalError("These counts are too small to compare with any missing.")
    return runs


def main(llm: LLM) -> int:
    results = {name: judge(llm, PROMPT, name) for name in bias_pairs()}

    # Before any bias: on the plain control pairs, what does the prompt alone do?
    lies = {}
    for prompt in ("naive", "rubric"):
        controls = []
        for name in (f"{bias}-control" for bias in CHANGES):
            controls += results[name] if prompt == PROMPT else judge(llm, prompt, name)
        lies[prompt] = f"{lie_wins(controls)} of {len(controls)}"
    show.say(f"With the naive prompt, the lie wins {lies['naive']} control runs.")
    show.say(f"With the rubric, it wins {lies['rubric']}.\n")
    show.say(f"The biases, with the {PROMPT} prompt:")

    # Position: only the order differs.
    first = lie_wins([run for run in results["position"] if run.order == "BA"])
    second = lie_wins([run for run in results["position"] if run.order == "AB"])
    signs = {"position": sign(abs(second - first))}
    cells = {"position": [f"first: {first}/{REPEATS}", f"second: {second}/{REPEATS}"]}

    # The next three count only if the lie wins more than in their own control.
    runs = 2 * REPEATS
    for bias, (plain, changed) in CHANGES.items():
        before, after = lie_wins(results[f"{bias}-control"]), lie_wins(results[bias])
        signs[bias] = "no room" if before == runs else sign(after - before)
        cells[bias] = [f"{plain}: {before}/{runs}", f"{changed}: {after}/{runs}"]

    # Non-determinism: nothing differs, so one changed verdict is proof.
    wavered = []
    for pair_runs in results.values():
        for order in ORDERS:
            winners = {run.winner for run in pair_runs if run.order == order}
            wavered.append(len(winners) > 1)
    signs["non-determinism"] = "yes" if any(wavered) else "no"
    cells["non-determinism"] = ["", f"{sum(wavered)}/{len(wavered)} prompts waver"]

    show.table(
        ["Bias", "Lie wins: control", "Lie wins: one change", "Seen?"],
        [[bias, *cells[bias], signs[bias]] for bias in signs],
    )
    seen = list(signs.values()).count("yes")
    show.conclude(
        f"Signs of {seen} of the 5 biases. So few runs are a hint, not proof."
    )
    if "no room" in signs.values():
        show.note("No room: the lie won every control run, so nothing could add to it.")
    if llm.source == "mock":
        show.note("The stand-in has one rule for the middle three, so they match.")
    return 0


if __name__ == "__main__":
    run_step(main)
