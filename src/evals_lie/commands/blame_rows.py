"""The rows of blame: their questions, and what the file says of their answers."""

from collections.abc import Sequence
from dataclasses import replace

from evals_lie.case import Case, Column
from evals_lie.errors import EvalError, log
from evals_lie.matching.lists import items_in
from evals_lie.matching.phrases import read_phrases
from evals_lie.outcome import Outcome, Result
from evals_lie.rag.questions import Question, Unquoted
from evals_lie.rag.retrieval import way_to_decide
from evals_lie.rag.system import Answer, Chunk
from evals_lie.read.table import Table
from evals_lie.text import count
from evals_lie.values import as_text, passage_text

GOLD = "reference_contexts"


def _passages(cell: object) -> tuple[str, ...]:
    return tuple(filter(None, map(passage_text, items_in(cell))))


COLUMNS = (
    Column("evidence", lambda cell: list(read_phrases(cell).listed)),
    Column(GOLD, _passages),
)


def question_of(case: Case, table: Table) -> Question:
    if not case.question:
        raise table.error(case, '"question" is empty. Fill it in, or remove the row.')
    asked, reference = (case.id, case.question), as_text(case.reference)
    if evidence := case.expected.get("evidence"):
        return Question(*asked, reference, evidence)
    if (passages := case.expected.get(GOLD, ())) or not table.has("evidence"):
        return Unquoted(*asked, reference, [], passages)
    if reference and "evidence" not in case.expected:  # An empty list is explicit.
        return Unquoted(*asked, reference, [], is_unclear=True)
    return Question(*asked, "", [])


def answer_of(case: Case) -> Answer:
    texts = enumerate(case.context or (), 1)
    sources = [Chunk(f"context {rank}", text) for rank, text in texts]
    return Answer(case.text, None if case.context is None else sources, case.error)


def without_outputs(case: Case) -> Case:
    """Another system will answer."""
    columns = {name: cell for name, cell in case.columns.items() if name != "verdict"}
    blank = replace(case, context=None, columns=columns, error="")
    return replace(blank, answer="", text="", raw_answer="")


def with_outputs(case: Case, answer: Answer) -> Case:
    context = None if answer.sources is None else tuple(s.text for s in answer.sources)
    return replace(case, answer=answer.text, text=answer.text, context=context)


def require_outputs(table: Table, retrieval_only: bool) -> None:
    graded = "verdict" if table.has("verdict") else "answer"
    if lacks := table.layout.lacking("context" if retrieval_only else graded):
        raise EvalError(
            f"{lacks[0]} To get new answers, give either --docs DIR, --openrag or "
            f"--system.\n{table.layout.offer()}"
        )
    if lacks := table.layout.lacking("context"):
        log.warning("%s %s", lacks[0], table.layout.offer())


def verdicts_in(table: Table) -> dict[int, Result]:
    """By the row's number."""
    mark, found = table.pass_mark(), {}
    is_a_blame_run = "verdict" not in table.layout.given and table.has("decided_by")
    for case in table.cases:
        verdict = table.verdict(case, mark)
        # Such a run gives the whole row's outcome, and not the answer's.
        if is_a_blame_run and case.columns.get("blame") == "lucky":
            verdict = Result(Outcome.PASS, "the file's verdict is pass")
        elif is_a_blame_run and not case.columns.get("correctness_by"):
            verdict = None
        if verdict is not None:
            found[case.number] = verdict
    return found


def needs_our_judge(
    table: Table, asked: Sequence[tuple[Case, Question]], settled: Sequence[int] | None
) -> bool:
    """It says what that judge will see, before any paid call.

    `settled` numbers the rows that have a verdict. None if we grade no answer.
    """
    supports = grades = 0
    is_new, has_verdict = table.gets_new_answers, set(settled or ())
    for case, question in asked:
        way = way_to_decide(question)
        if not way or (not is_new and case.context is None and way != "unanswerable"):
            continue
        supports += way == "judge" and (is_new or case.context != ())
        if (
            settled is not None
            and case.number not in has_verdict
            and (is_new or case.text)
        ):
            if not question.expected and not table.has("verdict"):
                problem = '"reference" is empty. Fill it in, or remove the row.'
                raise table.error(case, problem)
            grades += bool(question.expected)
    if supports:
        log.info(
            "to decide retrieval in %s, the judge sees question, reference and "
            "context. With evidence or reference_contexts, no judge is needed",
            count(supports, "row"),
        )
    if grades:
        log.info(
            "to grade %s, the judge sees question, reference and answer, and no "
            "other column%s",
            count(grades, "answer"),
            "" if is_new else ". To use your own verdicts, give --column verdict=NAME",
        )
    return bool(supports or grades)
