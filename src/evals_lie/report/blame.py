"""The terminal report of blame."""

from collections import Counter

from evals_lie.commands.blame import BlameReport
from evals_lie.commands.gates import ROWS_SHOWN, listed
from evals_lie.commands.slices import slice_name
from evals_lie.rag.stages import ADVICE, Blame, Finding
from evals_lie.report import show
from evals_lie.report.gates import close
from evals_lie.text import count, shorten

_OURS = ("sqlite", "opensearch", "openrag")
_SLICE_COLUMNS = (Blame.PASS, *ADVICE, Blame.UNKNOWN)


def show_blame(report: BlameReport) -> None:
    failures = [f for f in report.findings if f.blame is not Blame.PASS]
    # Where our pipeline looks for evidence, there is only one way to decide.
    explain = report.system not in _OURS or any(
        f.decided_by not in ("evidence", "unanswerable", "") for f in report.findings
    )
    for found in failures[:ROWS_SHOWN]:
        question, answer = found.question, found.answer
        lines: list[tuple[str, str]] = [
            (found.blame, f"{question.id}: {shorten(question.text, 200)}"),
            ("Answer", shorten(answer.text, 300)),
            ("Why", shorten(found.reason, 400) if _has_why(report, found) else ""),
            _sources(report, found),
            ("Decided", _decided(found) if explain else ""),
            ("Next", report.cause_of(found) or ADVICE.get(found.blame, "")),
        ]
        show.fields(*[line for line in lines if line[1]])
        show.say()
    show.more(len(failures) - ROWS_SHOWN)

    seen = Counter(found.blame for found in failures)
    lines = [(stage, count(seen[stage], "row")) for stage in ADVICE if seen[stage]]
    lines.append(("Cases", f"{report.tally}; {report.min_pass * 100:g}% needed"))
    if report.recall.total:
        over = count(report.recall.total, "question")
        lines.append((f"Recall@{report.k}", f"{report.recall}, over {over}"))
    if report.mrr is not None:
        lines.append(("MRR", f"{report.mrr:.2f}"))
    ways = Counter(filter(None, map(_decided, report.findings)))
    if explain and ways:
        each = (f"{count(n, 'row')}: {way}" for way, n in ways.most_common())
        lines.append(("Decided", "\n".join(each)))
    if report.not_applicable:
        lines.append(
            ("Left out", f"{count(report.not_applicable, 'row')} with no evidence")
        )
    if report.skipped_documents:
        lines.append(("Not indexed", listed(list(report.skipped_documents))))
    show.fields(*lines, ("System", report.system))
    if report.retrieval_only and report.system == "openrag":
        show.note("This is OpenRAG's search. In a chat, its agent words its own query.")
    if report.by:
        show.say()
        _show_slices(report, report.by)
    close(report)


def _has_why(report: BlameReport, found: Finding) -> bool:
    return found.blame is Blame.UNKNOWN or not report.retrieval_only


def _sources(report: BlameReport, found: Finding) -> tuple[str, str]:
    sources = found.answer.sources
    if report.system in _OURS or sources is None:
        return "Sources", listed([source.document for source in sources or []])
    if not sources:
        return "Context", "nothing was retrieved"
    more = f" (and {len(sources) - 1:,} more)" if sources[1:] else ""
    return "Context", shorten(sources[0].text, 120) + more


def _decided(found: Finding) -> str:
    ways = {"retrieval": found.decided_by, "answer": found.correctness_by}
    return ", ".join(
        "no retrieval to check" if way == "unanswerable" else f"{what} by {way}"
        for what, way in ways.items()
        if way
    )


def _show_slices(report: BlameReport, by: str) -> None:
    stages = [
        stage
        for stage in _SLICE_COLUMNS
        if not (report.retrieval_only and stage in (Blame.GENERATION, Blame.LUCKY))
    ]
    rows: list[list[show.Cell]] = []
    for value, part in list(report.slices.items())[:ROWS_SHOWN]:
        seen = Counter(found.blame for found in part.findings)
        rows.append([slice_name(value), seen.total(), *(seen[s] for s in stages)])
    show.table([by, "Rows", *(stage.capitalize() for stage in stages)], rows)
    show.more(len(report.slices) - ROWS_SHOWN)
