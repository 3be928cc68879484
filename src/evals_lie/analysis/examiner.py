"""Blame one row: did retrieval work, and is the answer right?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from evals_lie.case import Case
from evals_lie.evaluate import Eval
from evals_lie.judge import templates
from evals_lie.outcome import Outcome, Result
from evals_lie.rag.questions import Question, is_unanswerable
from evals_lie.rag.retrieval import check_retrieval
from evals_lie.rag.stages import Blame, Finding, grade_answer, stage_of
from evals_lie.rag.system import Answer
from evals_lie.run import Graded

_NO_KEY = "the row has no verdict, and no reference to judge the answer by"


@dataclass(frozen=True)
class Examiner:
    judges: Eval  # The user's own. Without any, ours grades the answers.
    verdicts: Mapping[int, Result]  # The file's own, by the row's number.
    retrieval_only: bool
    advice: Mapping[Blame, str]

    def examine(
        self, case: Case, question: Question, answer: Answer
    ) -> tuple[Finding, Graded]:
        no_answer = answer.error and (answer.sources is None or not self.retrieval_only)
        found, decided_by, rank = check_retrieval(self.judges.llm, question, answer)
        correct, correctness_by = found, ""
        if no_answer:
            correct = Result(Outcome.ERROR, answer.error)
        elif found.outcome is not Outcome.ERROR and not self.retrieval_only:
            correct, correctness_by = self._correctness(case, question)
        is_known = correct.outcome is not Outcome.ERROR
        blame = stage_of(found.passed, correct.passed) if is_known else Blame.UNKNOWN
        was_tested = found.outcome is not Outcome.ERROR and decided_by != "unanswerable"
        is_miss = is_known and found.failed
        finding = Finding(
            question,
            answer,
            blame,
            correct.reason,
            decided_by,
            correctness_by,
            found.passed if was_tested else None,
            rank,
            f"{found.reason.rstrip('.')}: {self.advice[blame]}" if is_miss else "",
        )
        return finding, _graded(case, finding, correct if correct.prompt else found)

    def _correctness(self, case: Case, question: Question) -> tuple[Result, str]:
        if case.number in self.verdicts:
            return self.verdicts[case.number], "verdict"
        if not case.text:
            return Result.of(False, "the answer is empty"), "empty answer"
        if self.judges.checks:
            if is_unanswerable(question):
                case = replace(case, reference=question.expected)
            return self.judges.grade(case).result, "judge"
        if not question.expected:
            return Result(Outcome.ERROR, _NO_KEY), ""
        llm = self.judges.llm
        return grade_answer(llm, templates.RAG_GRADE, question, case.text), "judge"


def _graded(case: Case, finding: Finding, judged: Result) -> Graded:
    reason = finding.reason
    if finding.blame is not Blame.PASS:
        reason = f"{finding.blame}: {finding.cause or reason}"
    columns = case.columns | {
        "blame": finding.blame.lower(),
        "decided_by": finding.decided_by,
        "correctness_by": finding.correctness_by,
    }
    if names := finding.answer.names:  # So that the saved run can be blamed again.
        columns["sources"] = [one[0] if len(one) == 1 else one for one in names]
    result = replace(judged, outcome=finding.blame.outcome, reason=reason)
    return Graded(replace(case, columns=columns), result)
