"""The system under test: a shop's support bot, which is one prompt sent to a model."""

from pathlib import Path

from evals_lie.lesson import LLM, fill, read_text

PROMPT = "bots/plain.txt"  # Step 5 changes this.


def answer(question: str, llm: LLM, prompt: str = PROMPT) -> str:
    """The toolbox fills in `llm` with the model that eval.toml names."""
    llm.require_real()
    template = read_text(Path(__file__).parent / prompt)
    return llm.answer(fill(template, question=question))
