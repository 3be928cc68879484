"""The system under test: a support bot, which is one prompt sent to a model."""

from evals_lie.lesson import LLM, fill

from dataset import scenario, template

PROMPTS = {"good": "bot", "broken": "bot_broken"}


def support_bot(llm: LLM, question: str, version: str = "good") -> str:
    prompt = template(PROMPTS[version])
    return llm.answer(fill(prompt, policy=scenario().policy, question=question))
