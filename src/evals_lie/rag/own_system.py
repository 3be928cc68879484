"""The user's own RAG system: what it exported, or what its function returns."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from evals_lie import calling
from evals_lie.calling import raised, wrong_type
from evals_lie.errors import CaseError, EvalError
from evals_lie.rag.system import Answer, Chunk
from evals_lie.tables import Row
from evals_lie.tables.chats import final_text
from evals_lie.tables.columns import column_key
from evals_lie.tables.row import as_text, passage_text
from evals_lie.text import without_reasoning

_WANTED = '(answer, contexts), or a dict with "answer" and "contexts"'


def exported_answer(row: Row) -> Answer:
    cell = row.cells.get("context")
    is_blank = cell is None or (isinstance(cell, str) and not cell.strip())
    sources = None if is_blank else _numbered(row.passages("context"))
    try:
        return Answer(without_reasoning(row.answer()), sources)
    except CaseError as error:
        return Answer("", sources, str(error))


def ask_function(
    function: Callable[[str], object], seconds: float, question: str
) -> Answer:
    try:
        said = calling.call(partial(function, question), "the system", seconds)
        answer, contexts = _parts(said)
        sources = _sources(contexts)
        if answer is None or isinstance(answer, int | float):
            return Answer("", sources, str(wrong_type(answer, "the system", "text")))
        return Answer(without_reasoning(as_text(final_text(answer))), sources)
    except EvalError:
        raise
    except Exception as error:
        return Answer("", None, str(raised(error, "the system")))


def _parts(said: object) -> tuple[object, object]:
    if isinstance(said, Mapping):
        said = {column_key(str(name)): value for name, value in said.items()}
    match said:
        case (answer, contexts) | {"answer": answer, "context": contexts}:
            return answer, contexts
    raise wrong_type(said, "the system", _WANTED)


def _sources(contexts: object) -> list[Chunk] | None:
    if contexts is None:
        return None
    if isinstance(contexts, str):
        return _numbered([as_text(contexts)])
    if isinstance(contexts, Mapping | bytes) or not isinstance(contexts, Iterable):
        raise wrong_type(contexts, "the system", "a list of contexts")
    # Some libraries keep the text in a property, and cut it short when printed.
    return _numbered(
        passage_text(getattr(one, "text", None) or one) for one in contexts
    )


def _numbered(texts: Iterable[str]) -> list[Chunk]:
    kept = filter(None, texts)
    return [Chunk(f"context {rank}", text) for rank, text in enumerate(kept, 1)]
