"""`evals-lie blame`: which stage of a RAG system failed, on a user's own questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Unpack

from evals_lie.analysis.blaming import BlameReport, with_causes
from evals_lie.analysis.comparison import compare_runs
from evals_lie.analysis.examiner import Examiner
from evals_lie.analysis.slices import column_values, sliced
from evals_lie.case import Case
from evals_lie.checks import judges, named_apart
from evals_lie.commands import blame_rows
from evals_lie.commands.baselines import baseline_at, may_replace
from evals_lie.commands.blame_rows import (
    GOLD,
    GOLD_NAMES,
    NAMES,
    answer_of,
    with_outputs,
    without_outputs,
)
from evals_lie.commands.blame_source import DEFAULT_CHUNK_WORDS, DEFAULT_K, Source, ask
from evals_lie.commands.command import (
    By,
    File,
    MaxDrop,
    Out,
    Reports,
    column_in,
    command,
    named,
    note_if_stale,
    reading_in,
    without_flags,
)
from evals_lie.commands.saving import save
from evals_lie.errors import EvalError, log, stop_for
from evals_lie.evaluate import Eval
from evals_lie.llm import LLM, tabs
from evals_lie.options import JUDGING, MEASURING, RETRIEVER, Flag
from evals_lie.outcome import require_share
from evals_lie.rag.names import Shelf
from evals_lie.rag.pipeline import Pipeline
from evals_lie.rag.questions import Question, is_unanswerable
from evals_lie.rag.retrieval import way_to_decide
from evals_lie.rag.stages import ADVICE, ADVICE_FROM_OUTSIDE
from evals_lie.read import accounts
from evals_lie.read.cases import read_table
from evals_lie.read.formats import Rows
from evals_lie.read.options import Reading
from evals_lie.read.table import Table, require_unique_ids
from evals_lie.run import Graded, Run
from evals_lie.system import system_for


class BlameOptions(judges.Options, Reading, Reports, total=False):
    search: Annotated[
        Literal["words", "meaning", "hybrid"],
        Flag(RETRIEVER, "HOW", "By words (the default), meaning or hybrid."),
    ]
    allow_unread: Annotated[
        Sequence[str] | None,
        Flag(RETRIEVER, "GLOB", "Go on without what cannot be read of these."),
    ]


@command
def blame(
    rows: Rows,
    *,
    docs: Annotated[
        File | None, Flag(RETRIEVER, "DIR", "The folder of your documents.")
    ] = None,
    retrieval_only: Annotated[
        bool, Flag(RETRIEVER, "", "Check retrieval, and no answer.")
    ] = False,
    store: Annotated[str, Flag(RETRIEVER, "NAME", "sqlite or opensearch.")] = "sqlite",
    openrag: Annotated[
        bool, Flag(RETRIEVER, "", "Ask the OpenRAG at OPENRAG_URL instead.")
    ] = False,
    k: Annotated[int, Flag(RETRIEVER, "N", "Chunks to retrieve.")] = DEFAULT_K,
    chunk_words: Annotated[
        int, Flag(RETRIEVER, "N", "The most words in a chunk.")
    ] = DEFAULT_CHUNK_WORDS,
    system: Annotated[
        Callable[..., object] | str | None,
        Flag(JUDGING, "MODULE:FUNCTION", "Get (answer, contexts) from this."),
    ] = None,
    min_pass: Annotated[
        float | None,
        Flag(MEASURING, "X", "Share that must pass: 1.0, or none with --baseline."),
    ] = None,
    baseline: Annotated[
        File | None, Flag(MEASURING, "RUN", "Go ahead only if no worse than this run.")
    ] = None,
    max_drop: MaxDrop = None,
    by: By = None,
    out: Out = None,
    llm: LLM | None = None,
    **options: Unpack[BlameOptions],
) -> BlameReport:
    """Name the stage of your RAG system that failed.

    Columns: question, reference, and your system's answer and context (or give
    --system, --docs or --openrag). Optional: verdict, reference_contexts (the gold
    passages), expected_sources (the gold documents' names), evidence (text that a
    retrieved chunk must hold; [] if the documents cannot answer the question).
    """
    if min_pass is not None or baseline is None:
        min_pass = require_share(1.0 if min_pass is None else min_pass)
    old = baseline_at(baseline, max_drop)
    search, llm = options.get("search", "words"), llm or LLM()
    unread = options.get("allow_unread") or ()
    globs = [unread] if isinstance(unread, str) else unread
    origin = Source(
        docs, openrag, system is not None, store, search, k, chunk_words, globs
    )
    is_asked = bool(origin.flag)
    has_judge = judges.names_a_judge(options)
    if has_judge and retrieval_only:
        raise EvalError("--retrieval-only grades no answer. Drop it, or the judge.")
    takes_verdicts = not (is_asked or has_judge or retrieval_only)
    table = _read(rows, options, takes_verdicts, is_asked, is_saved=bool(out))
    if not is_asked:
        blame_rows.require_outputs(table, retrieval_only)
    by = column_in(table, by)
    asked = _questions_in(table, retrieval_only)

    function = system_for(table, llm, system)
    own = Eval(named_apart(judges.build(table, options, llm)), llm, function)
    verdicts = blame_rows.verdicts_in(table) if takes_verdicts else {}
    reads = own.reads | named(by) | _reads(table, bool(verdicts))
    table.settle(
        reads,
        accounts.unread_names(
            table, reads, is_kept=bool(out) or own.hands_over_the_row
        ),
        () if is_asked else accounts.rival_answers(table, reads),
    )
    settled = None if retrieval_only or has_judge else list(verdicts)
    generates = origin.is_ours and not retrieval_only
    if asks_model := blame_rows.needs_our_judge(table, asked, settled) or generates:
        llm.require_real()

    source = llm.provenance() if asks_model else {}
    cases, questions = [case for case, _ in asked], [question for _, question in asked]
    run = Run(
        list(map(Graded.blank, cases)),
        table.is_numbered,
        own.judge or source,
        {"checks": "retrieval" if retrieval_only else "retrieval and answer"},
        reads=without_flags(reads),
        expects=("evidence", "reference", GOLD, *reads & {GOLD_NAMES}),
        system=function.name if function else origin.name,
    )
    if old:  # A dry run, so that a wrong baseline costs no paid call.
        require_unique_ids(table)
        compare_runs(old, run, by=by, max_drop=max_drop)

    ours = origin.open(llm)
    doubts = ours.doubts if isinstance(ours, Pipeline) else []
    if asks_model:
        stop_for(doubts)
    if isinstance(ours, Pipeline) and GOLD_NAMES in reads:
        shelf = Shelf([document.name for document in ours.library.documents])
        questions = [blame_rows.on_the_shelf(one, shelf) for one in questions]
    if ours:
        answers = ask(ours, questions, generates)
        cases = list(map(with_outputs, cases, answers))
    else:
        cases = llm.workers.map(function.answer, cases) if function else cases
        answers = list(map(answer_of, cases))
    advice = ADVICE if docs else ADVICE_FROM_OUTSIDE
    examiner = Examiner(own, verdicts, retrieval_only, advice)
    jobs = list(zip(cases, questions, answers, strict=True))
    each = llm.map if asks_model and not own.checks else own.map
    with tabs.opened(own.tab):
        examined = each(lambda job: examiner.examine(*job), jobs)

    writer = llm.model("system") if docs and generates else ""
    embedder = llm.model("embedding") if search != "words" else ""
    only_embeds = {"source": llm.source, "model": embedder} if embedder else {}
    run = replace(run, rows=[row for _, row in examined], judge_cost=own.tab.cost)
    if own.hands_over_the_row:
        reads |= table.every_column
    if is_asked:
        reads -= {"answer", "context", "verdict", NAMES}
    most_given = max(len(answer.sources or answer.names or []) for answer in answers)
    report = BlameReport(
        with_causes(ours, [finding for finding, _ in examined]),
        run,
        ours.library.skipped if isinstance(ours, Pipeline) else {},
        len(table.cases) - len(asked),
        run.system or "the file's own answers",
        k if ours else most_given,
        min_pass,
        retrieval_only,
        _left_aside(table, origin.flag) if is_asked else "",
        search=search if docs else "",
        embedder=embedder,
        generator="" if writer == source.get("model") else writer,
        advice=advice,
        comparison=compare_runs(old, run, by=by, max_drop=max_drop) if old else None,
        input_doubts=doubts,
        unused=accounts.not_used(table, reads) + origin.idle_flags,
        reads=run.reads,
        judge=run.judge,
        source=source or own.source or only_embeds,
    )
    if out and may_replace(out, baseline, report, report.comparison):
        save(run, table, out)
    return replace(report, by=by, slices=_slices(report, table, by)) if by else report


def _read(
    rows: Rows,
    options: BlameOptions,
    takes_verdicts: bool,
    is_asked: bool,
    is_saved: bool,
) -> Table:
    # A pass mark with no judge can only be for a column of scores.
    is_scored = takes_verdicts and options.get("pass_at") is not None
    table = read_table(
        rows,
        ["question", "verdict"] if is_scored else ["question"],
        ["verdict", *blame_rows.COLUMNS],
        reading_in(options),
        with_labels=is_saved,
        gets_new_answers=is_asked,
    )
    note_if_stale(table)
    if is_saved:  # Its labels are for the commands that read the run.
        table.used |= {"label", "--labels"}
    return table


def _questions_in(table: Table, retrieval_only: bool) -> list[tuple[Case, Question]]:
    cases = map(without_outputs, table.cases) if table.gets_new_answers else table.cases
    every = ((case, blame_rows.question_of(case, table)) for case in cases)
    asked = [two for two in every if not (retrieval_only and is_unanswerable(two[1]))]
    if not any(way_to_decide(question) for _, question in asked):
        raise EvalError(
            'No row has "evidence", so there is no retrieval to check. Add that, or '
            '"reference_contexts", "expected_sources" or "reference". '
            + table.layout.offer()
        )
    return asked


def _reads(table: Table, has_verdicts: bool) -> set[str]:
    reads = {"answer", "reference", "context", "evidence"}
    # Each way to decide is needed only by the rows that lack those before it.
    left = [case.expected for case in table.cases if not case.expected.get("evidence")]
    if left:
        reads.add(GOLD)
    if any(keys.get(GOLD_NAMES) and not keys.get(GOLD) for keys in left):
        reads |= {GOLD_NAMES, NAMES}
    if has_verdicts:
        reads |= {"verdict", "--pass-at", "--lower-is-better"}
    return reads


def _left_aside(table: Table, flag: str) -> str:
    had = [f"{c}s" for c in ("answer", "context", "verdict") if table.has(c)]
    if not had:
        return ""
    kinds = " and ".join(filter(None, [", ".join(had[:-1]), had[-1]]))
    log.warning("with %s, the file's own %s are not used", flag, kinds)
    return f"The file's own {kinds} were not used. To test those, leave out {flag}."


def _slices(report: BlameReport, table: Table, by: str) -> dict[str, BlameReport]:
    numbers = (case.number for case in report.run.cases)
    findings = dict(zip(numbers, report.findings, strict=True))
    by_row = [findings.get(case.number) for case in table.cases]
    return {
        value: replace(
            report, findings=list(filter(None, part)), not_applicable=part.count(None)
        )
        for value, part in sliced(by_row, column_values(table.cases, by)).items()
    }
