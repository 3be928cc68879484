"""Blame one row: did retrieval work, and is the answer right?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from evals_lie.commands.cases import Case
from evals_lie.errors import log
from evals_lie.judge import templates
from evals_lie.judge.seam import Judge
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Result
from evals_lie.rag.questions import Question, is_unanswerable
from evals_lie.rag.retrieval import check_retrieval, way_to_decide
from evals_lie.rag.stages import ADVICE, Blame, Finding, grade_answer, stage_of
from evals_lie.rag.system import Answer
from evals_lie.tables import Row
from evals_lie.text import count
from evals_lie.threads import Done, Item

_NO_KEY = "the row has no verdict, and no reference to judge the answer by"


@dataclass
class Examiner:
    llm: LLM
    judge: Judge | None  # The user's own. Without it, ours grades the answers.
    retrieval_only: bool
    asks_model: bool = False

    def prepare(
        self, asked: Sequence[tuple[Row, Question]], answers: list[Answer] | None
    ) -> None:
        """Find what is unusable, and say what a judge will see, before any paid call.

        `answers` is None if the system has yet to give them.
        """
        supports = grades = verdicts = 0
        for at, (row, question) in enumerate(asked):
            way = way_to_decide(question)
            sources = answers[at].sources if answers else None
            if not way or (answers and sources is None and way != "unanswerable"):
                continue
            supports += way == "judge" and sources != []
            if self.retrieval_only:
                continue
            if _recorded(row) is not None:
                verdicts += 1
            elif not self.judge and (not answers or answers[at].text):
                if not question.expected and "verdict" not in row.origin.spelt:
                    row.filled("reference")
                grades += bool(question.expected)
        if self.judge and verdicts:
            log.warning(
                "the file's verdict decides %s, so your judge is asked only about "
                "the rest",
                count(verdicts, "row"),
            )
        if supports:
            log.info(
                "to decide retrieval in %s, the judge sees question, reference and "
                "context. With evidence or reference_contexts, no judge is needed",
                count(supports, "row"),
            )
        if grades:
            remedy = ". To use your own verdicts, give --column verdict=NAME"
            log.info(
                "to grade %s, the judge sees question, reference and answer, and no "
                "other column%s",
                count(grades, "answer"),
                remedy if answers else "",
            )
        self.asks_model = bool(supports or grades)
        if self.asks_model:
            self.llm.require_real()

    def map(self, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        if self.judge:
            return self.judge.map(work, items)
        return self.llm.map(work, items) if self.asks_model else list(map(work, items))

    def examine(
        self, row: Row, question: Question, answer: Answer
    ) -> tuple[Finding, Case]:
        no_answer = answer.error and (answer.sources is None or not self.retrieval_only)
        found, decided_by, rank = check_retrieval(self.llm, question, answer.sources)
        correct, correctness_by = found, ""
        if no_answer:
            correct = Result(Outcome.ERROR, answer.error)
        elif found.outcome is not Outcome.ERROR and not self.retrieval_only:
            correct, correctness_by = self._correctness(row, question, answer.text)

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
            f"{found.reason.rstrip('.')}: {ADVICE[blame]}" if is_miss else "",
        )
        return finding, _case(row, finding, correct if correct.prompt else found)

    def _correctness(
        self, row: Row, question: Question, answer: str
    ) -> tuple[Result, str]:
        if (recorded := _recorded(row)) is not None:
            return recorded, "verdict"
        if not answer:
            return Result.of(False, "the answer is empty"), "empty answer"
        if self.judge:
            if is_unanswerable(question):
                row = replace(row, cells=row.cells | {"reference": question.expected})
            return self.judge.grade(row, answer), "judge"
        if not question.expected:
            return Result(Outcome.ERROR, _NO_KEY), ""
        return grade_answer(self.llm, templates.RAG_GRADE, question, answer), "judge"


def _recorded(row: Row) -> Result | None:
    """The file's own verdict. Raises EvalError if it cannot be read."""
    text = row.text("verdict")
    reason = f"the file's verdict is {text}"
    if text.lower() in ("error", "nan"):
        return Result(Outcome.ERROR, reason)
    row.origin._ledger.use("verdict")
    verdict = row.label("verdict")
    return None if verdict is None else Result.of(verdict, reason)


def _case(row: Row, finding: Finding, judged: Result) -> Case:
    reason = finding.reason
    if finding.blame is not Blame.PASS:
        reason = f"{finding.blame}: {finding.cause or reason}"
    result = replace(judged, outcome=finding.blame.outcome, reason=reason)
    case = Case.of(row, finding.answer.text, result)
    case.columns.update(
        blame=finding.blame.lower(),
        decided_by=finding.decided_by,
        correctness_by=finding.correctness_by,
    )
    return case
