"""What judged.py compares with: the same cases, done two other ways."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

RUBRIC = "The answer is correct."


def rows(cases: int) -> list[dict[str, str]]:
    return [{"question": f"{n} + 1?", "answer": str(n + 1)} for n in range(cases)]


def bare(cases: int, concurrency: int) -> int:
    from openai import OpenAI

    client = OpenAI(base_url=os.environ["LLM_BASE_URL"], api_key="none")

    def passes(row: dict[str, str]) -> bool:
        reply = client.chat.completions.create(
            model="judge", messages=[{"role": "user", "content": f"{RUBRIC}\n{row}"}]
        )
        return bool(
            json.loads(reply.choices[0].message.content or "")["verdict"] == "pass"
        )

    with ThreadPoolExecutor(concurrency) as pool:
        return sum(pool.map(passes, rows(cases)))


def with_pydantic_evals(cases: int, concurrency: int) -> int:
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import LLMJudge

    provider = OpenAIProvider(base_url=os.environ["LLM_BASE_URL"], api_key="none")
    model = OpenAIChatModel("judge", provider=provider)
    answers = {row["question"]: row["answer"] for row in rows(cases)}

    async def answer(question: str) -> str:
        return answers[question]

    report = Dataset(
        name="sums",
        cases=[Case(inputs=question) for question in answers],
        evaluators=[LLMJudge(rubric=RUBRIC, model=model, include_input=True)],
    ).evaluate_sync(answer, max_concurrency=concurrency, progress=False)
    return sum(a.value for case in report.cases for a in case.assertions.values())


if __name__ == "__main__":
    job = bare if sys.argv[1] == "bare" else with_pydantic_evals
    cases, concurrency = map(int, sys.argv[2:])
    passed = job(cases, concurrency)
    sys.exit(0 if passed == cases else f"only {passed} passed")
