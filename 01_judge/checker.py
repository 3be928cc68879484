"""Steps 6 and 7 check the bot as step 5 taught: free probes first, the judge last."""

from dataclasses import dataclass

from evals_lie.lesson import (
    LLM,
    CaseError,
    Outcome,
    Result,
    all_of,
    fill,
    grade,
    phrase_probes,
)

from dataset import Case, scenario, template
from system import support_bot


@dataclass(frozen=True)
class Checked:
    case: Case
    answer: str
    result: Result


def ask_and_check(llm: LLM, case: Case, bot: str = "good") -> Checked:
    # Ask the bot. If no answer comes, that is an error, not a wrong answer.
    try:
        answer = support_bot(llm, case.question, bot)
    except CaseError as error:
        return Checked(case, "", Result(Outcome.ERROR, str(error)))

    # The free checks: phrases that must, and must not, be there.
    probes = phrase_probes(answer, case.must_contain, case.must_not_contain)
    if any(probe.failed for probe in probes):
        return Checked(case, answer, all_of(probes))

    # Only an answer that got past them costs a call to the judge.
    prompt = fill(
        template("grade"),
        policy=scenario().policy,
        question=case.question,
        answer=answer,
    )
    return Checked(case, answer, grade(llm, prompt))


def check_all(llm: LLM, cases: list[Case], bot: str = "good") -> list[Checked]:
    def check_one(case: Case) -> Checked:
        return ask_and_check(llm, case, bot)

    return llm.map(check_one, cases)  # A loop that makes several live calls at once.
