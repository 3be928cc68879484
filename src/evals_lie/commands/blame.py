"""`evals-lie blame`: which stage of a RAG system failed, on a user's own questions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Unpack

from evals_lie import calling
from evals_lie.commands._frame import Frame
from evals_lie.commands._options import BlameOptions
from evals_lie.commands.blame_examiner import Examiner
from evals_lie.commands.blame_report import BlameReport as BlameReport
from evals_lie.commands.blame_rows import read_rows, set_outputs_aside, with_contexts
from evals_lie.commands.slices import sliced
from evals_lie.errors import EvalError, log
from evals_lie.judge import templates
from evals_lie.judge.choosing import choose_judge, split_options
from evals_lie.llm import LLM
from evals_lie.outcome import require_share
from evals_lie.rag.documents import read_library
from evals_lie.rag.gold import missing_passage
from evals_lie.rag.knobs import open_store
from evals_lie.rag.own_system import ask_function, exported_answer
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Unquoted, is_unanswerable, questions_in
from evals_lie.rag.retrieval import way_to_decide
from evals_lie.rag.stages import Finding, missing_evidence
from evals_lie.rag.system import Answer, System
from evals_lie.rag.tracing import Tracer
from evals_lie.tables import Rows, Table
from evals_lie.text import _note_reasoning, shorten

DEFAULT_K, DEFAULT_CHUNK_WORDS = 3, 200


def blame(
    rows: Rows,
    *,
    docs: str | Path | None = None,
    openrag: bool = False,
    system: Callable[[str], object] | str | None = None,
    store: str = "sqlite",
    k: int = DEFAULT_K,
    chunk_words: int = DEFAULT_CHUNK_WORDS,
    min_pass: float = 1.0,
    retrieval_only: bool = False,
    rubric: str | None = None,
    by: str | None = None,
    out: str | Path | None = None,
    llm: LLM | None = None,
    **options: Unpack[BlameOptions],
) -> BlameReport:
    """See `evals_lie.blame`."""
    require_share(min_pass)
    search = options.pop("search", "words")
    own, reading = split_options(options)
    chosen = {"--docs": docs, "--openrag": openrag, "--system": system is not None}
    flags = [flag for flag, given in chosen.items() if given]
    if flags[1:] or ((store, search) != ("sqlite", "words") and not docs):
        raise EvalError(
            "Give either --docs DIR (with any --store and --search), or --openrag, or "
            "--system."
        )
    has_judge = bool(own) or rubric is not None
    if has_judge and retrieval_only:
        raise EvalError("--retrieval-only grades no answer. Drop it, or the judge.")
    if not (docs or openrag) and (k, chunk_words) != (DEFAULT_K, DEFAULT_CHUNK_WORDS):
        log.warning("--k and --chunk-words are not used: every context given counts")

    # A pass mark with no judge can only be for a column of scores.
    scored = reading.get("pass_at") is not None
    needs_verdict = scored and not (flags or has_judge or retrieval_only)
    table = read_rows(rows, needs_verdict, reading)
    table.origin._ledger.idle(
        k=k != DEFAULT_K and not (docs or openrag),
        chunk_words=chunk_words != DEFAULT_CHUNK_WORDS and not docs,
    )
    if not flags:
        _require_outputs(table, retrieval_only)
    left_unused = _set_aside(table, flags[0]) if flags else ""
    questions = questions_in(table)
    kept = [not (retrieval_only and is_unanswerable(q)) for q in questions]
    asked = list(compress(zip(table.rows, questions, strict=True), kept))
    if not any(way_to_decide(question) for _, question in asked):
        raise EvalError(
            'No row has "evidence", so there is no retrieval to check. Add that, or '
            f'"reference_contexts", or "reference". {table.offer("reference")}'
        )
    inputs = [rows, reading.get("labels"), own.get("judge_prompt")]
    frame = Frame(table, by=by, out=out, inputs=inputs)

    llm = llm or LLM()
    function = None if system is None else calling.load(system, "--system")
    examiner = Examiner(llm, choose_judge(llm, table, rubric, own), retrieval_only)
    answers = None if flags else [exported_answer(row) for row, _ in asked]
    _note_reasoning(row.text("answer") for row, _ in asked if answers)
    examiner.prepare(asked, answers)
    generates = bool(docs or openrag) and not retrieval_only
    if generates:
        llm.require_real()

    texts, name = [question.text for _, question in asked], "the file's own answers"
    ours: System | None = None
    if function:
        ask = partial(ask_function, function, llm.settings.number("LLM_TIMEOUT"))
        answers, name = llm.workers.map(ask, texts), calling.name_of(function)
    elif answers is None:
        ours = _open(llm, docs, store, search, k, chunk_words)
        name = store if docs else "openrag"
        answers = ours.ask(texts) if generates else _search(ours, texts)

    jobs = [
        (with_contexts(row, answer) if flags else row, question, answer)
        for (row, question), answer in zip(asked, answers, strict=True)
    ]
    examined = examiner.map(lambda job: examiner.examine(*job), jobs)
    findings = _with_causes(ours, [finding for finding, _ in examined])
    judge = examiner.judge
    source = llm.provenance() if generates or examiner.asks_model else {}
    writer = llm.model("system") if docs and generates else ""
    embedder = llm.model("embedding") if search != "words" else ""
    only_embeds = {"source": llm.source, "model": embedder} if embedder else {}
    cases = [case for _, case in examined]
    checks = "retrieval" if retrieval_only else "retrieval and answer"
    report = BlameReport(
        findings,
        {f.question.id: f.cause for f in findings if f.cause},
        ours.library.skipped if isinstance(ours, Pipeline) else {},
        len(questions) - len(asked),
        name,
        k if ours else max(len(answer.sources or []) for answer in answers),
        min_pass,
        retrieval_only,
        source or (judge.source if judge else only_embeds),
        frame.run_of(cases, judge.identity if judge else source, checks=checks),
        left_unused,
        _search=search if docs else "",
        _embedder=embedder,
        _generator="" if writer == source.get("model") else writer,
        _unused=frame.unused,
    )
    frame.save(report.run)
    if not by:
        return report
    return replace(report, by=by, slices=_slices(report, frame.slice_values, kept))


def _require_outputs(table: Table, retrieval_only: bool) -> None:
    graded = "verdict" if table.has("verdict") else "answer"
    needed = "context" if retrieval_only else graded
    if not table.has(needed):
        raise EvalError(
            f'{table.origin.name} has no "{needed}" column. To get new answers, give '
            f"either --docs DIR, --openrag or --system. {table.offer(needed)}"
        )
    if not table.has("context"):
        log.warning("no row has a context. %s", table.offer("context"))


def _set_aside(table: Table, flag: str) -> str:
    had = set_outputs_aside(table)
    if not had:
        return ""
    kinds = " and ".join(filter(None, [", ".join(had[:-1]), had[-1]]))
    log.warning("with %s, the file's own %s are not used", flag, kinds)
    return f"The file's own {kinds} were not used. To test those, leave out {flag}."


def _open(
    llm: LLM, docs: str | Path | None, store: str, search: str, k: int, chunk_words: int
) -> System:
    if not docs:
        from evals_lie.rag.openrag import OpenRAG

        return OpenRAG(llm, k)
    library, index = read_library(Path(docs)), open_store(store, llm, search=search)
    return Pipeline(llm, index, library, templates.RAG_ANSWER, k, chunk_words)


def _search(system: System, questions: list[str]) -> list[Answer]:
    return [Answer("", found) for found in system.search(questions)]


def _with_causes(system: System | None, findings: list[Finding]) -> list[Finding]:
    """In our own pipeline, missing evidence is traced to where it was lost."""
    if system is None or not any(found.cause for found in findings):
        return findings
    if not isinstance(system, Pipeline):
        return [replace(f, cause="") if f.question.evidence else f for f in findings]
    tracer = Tracer(system)
    return [_traced(tracer, found) if found.cause else found for found in findings]


def _traced(tracer: Tracer, finding: Finding) -> Finding:
    question, sources = finding.question, finding.answer.sources or []
    if isinstance(question, Unquoted):
        gold = missing_passage(question, sources)[0] if question.passages else ""
        absent = [gold] if gold and not tracer.parsed.saying(gold) else []
    else:
        missing = missing_evidence(question.evidence, sources)
        losses = {phrase: tracer.trace(question.text, phrase) for phrase in missing}
        causes = (f'"{phrase}" is {loss}' for phrase, loss in losses.items())
        finding = replace(finding, cause="; ".join(causes))
        absent = [phrase for phrase in losses if losses[phrase].stage == "documents"]
    if not absent:
        return finding
    doubt = "No page holds it, so the key may be stale."
    if near := tracer.nearest_passage(question, absent[0]):
        doubt += f' Nearest, in {near.document}: "{shorten(near.text, 160)}"'
    return replace(finding, doubt=doubt)


def _slices(
    report: BlameReport, values: list[str], kept: list[bool]
) -> dict[str, BlameReport]:
    findings = iter(report.findings)
    by_row = [next(findings) if keep else None for keep in kept]
    return {
        value: replace(
            report, findings=list(filter(None, part)), not_applicable=part.count(None)
        )
        for value, part in sliced(by_row, values).items()
    }
