"""The rows of blame: their questions, and what the file says of their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evals_lie.case import Case, Column
from evals_lie.errors import EvalError, log
from evals_lie.matching.lists import items_in
from evals_lie.matching.phrases import read_phrases
from evals_lie.matching.references import accepted, reference_text
from evals_lie.outcome import Outcome, Result
from evals_lie.rag.names import Shelf, split_names
from evals_lie.rag.questions import Question, Unquoted
from evals_lie.rag.retrieval import way_to_decide
from evals_lie.rag.system import Answer, Chunk
from evals_lie.read.table import Table
from evals_lie.text import count
from evals_lie.values import as_text, passage_names, passage_text

GOLD, GOLD_NAMES, NAMES = "reference_contexts", "expected_sources", "sources"


def _passages(cell: object) -> tuple[str, ...]:
    return tuple(filter(None, map(passage_text, items_in(cell))))


def _names(cell: object) -> list[tuple[str, ...]]:
    """For each item of a list, the names that it gives."""
    return [
        passage_names(item)
        if isinstance(item, Mapping)
        else tuple(map(as_text, items_in(item)))
        for item in items_in(cell)
    ]


def _gold_names(cell: object) -> tuple[str, ...]:
    return tuple(names[0] for names in _names(cell) if names and names[0])


def _retrieved_names(cell: object) -> list[tuple[str, ...]]:
    if isinstance(cell, str) and items_in(cell) == [cell]:  # One name, or several.
        return [(name, cell) for name in split_names(cell)]
    return _names(cell)


COLUMNS = (
    Column("evidence", lambda cell: read_phrases(cell).strictest),
    Column(GOLD, _passages),
    Column(GOLD_NAMES, _gold_names, also=("reference_context_ids",)),
    Column(
        NAMES, _retrieved_names, also=("retrieved_context_ids", "retrieved_sources")
    ),
)


def question_of(case: Case, table: Table) -> Question:
    if not case.question:
        raise table.error(case, '"question" is empty. Fill it in, or remove the row.')
    asked, reference = (case.id, case.question), reference_text(case.reference)
    if evidence := case.expected.get("evidence"):
        return Question(*asked, reference, evidence)
    passages, documents = (case.expected.get(gold, ()) for gold in (GOLD, GOLD_NAMES))
    if passages or documents or not table.has("evidence"):
        answers = tuple(accepted(case.reference))
        return Unquoted(*asked, reference, [], passages, documents, accepted=answers)
    if reference and "evidence" not in case.expected:  # An empty list is explicit.
        return Unquoted(*asked, reference, [], is_unclear=True)
    return Question(*asked, "", [])


def answer_of(case: Case) -> Answer:
    texts = enumerate(case.context or (), 1)
    sources = [Chunk(f"context {rank}", text) for rank, text in texts]
    names = case.expected.get(NAMES, case.sources or None)
    if names is None and case.context == ():
        names = ()
    return Answer(
        case.text, None if case.context is None else sources, case.error, names
    )


def with_names(answer: Answer) -> Answer:
    """Our own chunks know their documents."""
    if answer.sources is None:
        return answer
    return replace(answer, names=[(chunk.document,) for chunk in answer.sources])


def on_the_shelf(question: Question, shelf: Shelf) -> Question:
    if not isinstance(question, Unquoted):
        return question
    paths = (path for name in question.documents for path in shelf.meant_by(name))
    return replace(question, documents=tuple(paths), are_paths=True)


def without_outputs(case: Case) -> Case:
    """Another system will answer."""
    columns = {k: v for k, v in case.columns.items() if k not in ("verdict", NAMES)}
    expected = {k: v for k, v in case.expected.items() if k != NAMES}
    blank = replace(
        case, context=None, sources=(), columns=columns, expected=expected, error=""
    )
    return replace(blank, answer="", text="", raw_answer="", seconds=None, cost=None)


def with_outputs(case: Case, answer: Answer) -> Case:
    context = None if answer.sources is None else tuple(s.text for s in answer.sources)
    case = replace(case, cost=answer.cost, seconds=answer.seconds)
    return replace(case, answer=answer.text, text=answer.text, context=context)


def require_outputs(table: Table, retrieval_only: bool) -> None:
    graded = "verdict" if table.has("verdict") else "answer"
    retrieved = NAMES if table.has(NAMES) and table.has(GOLD_NAMES) else "context"
    if lacks := table.layout.lacking(retrieved if retrieval_only else graded):
        raise EvalError(
            f"{lacks[0]} To get new answers, give either --docs DIR, --openrag or "
            f"--system.\n{table.layout.offer()}"
        )
    if lacks := table.layout.lacking(retrieved):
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
        is_unseen = case.context is None and way != "unanswerable"
        if way == GOLD_NAMES:
            is_unseen = answer_of(case).names is None
        if not way or (is_unseen and not is_new):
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
