"""`doctor`: try each part that is configured, and call none that is not."""

from collections.abc import Callable

from evals_lie.cli.course import Local
from evals_lie.errors import CaseError, EvalError
from evals_lie.judge import ask_for, templates
from evals_lie.judge.shapes import Verdict
from evals_lie.llm import LLM
from evals_lie.outcome import HOLDS, NOT_MEASURED
from evals_lie.prompts import fill
from evals_lie.rag.stores import SqliteStore
from evals_lie.settings import Settings
from evals_lie.terminal import show


class _Skipped(Exception):
    pass


def doctor(local: Local = None) -> int:
    """Check the settings, key, model and servers.

    It makes one small call to each configured model, and sends OpenRAG one chat.
    It exits 2 on any problem.
    """
    settings = Settings()
    parts: dict[str, Callable[[Settings], str]] = {
        "settings": _settings,
        "model": lambda settings: _model(settings, local),
        "SQLite": _sqlite,
        "OpenSearch": _opensearch,
        "OpenRAG": _openrag,
    }
    code = HOLDS
    for name, examine in parts.items():
        try:
            status, detail = show.mark("ok     ", True), examine(settings)
        except _Skipped as why:
            status, detail = show.mark("skipped", None), str(why)
        except (EvalError, CaseError) as problem:
            status, detail = show.mark("PROBLEM", False), str(problem)
            code = NOT_MEASURED
        show.fields((status.append(f" {name:<10}"), detail))
    return code


def _settings(settings: Settings) -> str:
    for name in ("LLM_BASE_URL", "OPENSEARCH_URL", "OPENRAG_URL"):
        settings.url(name)
    for name in ("LLM_TIMEOUT", "LLM_MAX_TOKENS", "OPENSEARCH_TIMEOUT"):
        settings.number(name)
    dotenv = ", then .env" if settings.file else " (no .env)"
    found = f"read from the environment{dotenv}."
    if settings.flag("MOCK_MODE"):
        found += " MOCK_MODE is on: the lessons ask no model."
    return found


def _live(settings: Settings, local: str | None = None) -> LLM:
    return LLM(settings=settings.replacing(MOCK_MODE="false"), local=local)


def _model(settings: Settings, local: str | None) -> str:
    if not (settings.names_an_endpoint or local) and settings.flag("MOCK_MODE"):
        raise _Skipped("neither OPENROUTER_API_KEY nor LLM_BASE_URL is set")
    llm = _live(settings, local)
    rubric = "Pass the answer if it is a greeting."
    ask_for(Verdict, llm, fill(templates.grading(), rubric=rubric, answer="Hello!"))
    found = f"{llm.model('judge')} gave a readable verdict"
    if llm.model("system") != llm.model("judge"):
        llm.answer("Say hello, in one word.")
        found += f", and {llm.model('system')} an answer"
    return found


def _sqlite(_: Settings) -> str:
    SqliteStore()
    return "full-text search is there"


def _opensearch(settings: Settings) -> str:
    if not settings.is_set("OPENSEARCH_URL"):
        raise _Skipped("OPENSEARCH_URL is not set")
    from evals_lie.rag.opensearch import OpenSearchStore

    return f"version {OpenSearchStore(settings).version()} answers"


def _openrag(settings: Settings) -> str:
    if not (settings.is_set("OPENRAG_URL") or settings.is_set("OPENRAG_API_KEY")):
        raise _Skipped("neither OPENRAG_URL nor OPENRAG_API_KEY is set")
    from evals_lie.rag.openrag import OpenRAG

    rag = OpenRAG(_live(settings), k=1)
    [found] = rag.search(["refund"])
    # A search works without Langflow, so only a chat shows that the whole is up.
    [answer] = rag.ask(
        ["Search the documents, and say in a sentence what one is about."]
    )
    if answer.error:
        raise EvalError(
            f"Its search works, but a chat failed ({answer.error}). Check that "
            "Langflow is up, and that its model has a key and credit."
        )
    if not answer.sources:
        remedy = (
            "Sources need OpenRAG 0.8 or later, and an agent that searches."
            if found
            else "Its search found nothing either: ingest your documents."
        )
        raise EvalError(
            f"A chat showed no sources, so no stage can be blamed. {remedy}"
        )
    return "it took the key, ran a search, and answered a chat with sources"
