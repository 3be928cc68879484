"""The page of blame."""

from collections import Counter

from evals_lie.analysis.blaming import BlameReport
from evals_lie.analysis.gate import listed
from evals_lie.rag.stages import ADVICE, Blame, Finding
from evals_lie.report.charts import RATE, Cell, Chart, Intervals, Line, Matrix
from evals_lie.report.page import TONES, Entry, Page, error_cautions, gate_page
from evals_lie.report.pages import compare
from evals_lie.report.pages.shared import (
    by_column,
    judge_texts,
    rate_reason,
    worst_first,
)
from evals_lie.run import Graded
from evals_lie.text import count, shorten

_OURS = ("sqlite", "opensearch", "openrag")
_ORDER = [*ADVICE, Blame.UNKNOWN, Blame.PASS]


def page(report: BlameReport) -> Page:
    rows = sorted(
        zip(report.findings, report.run.rows, strict=True),
        key=lambda row: _ORDER.index(row[0].blame),
    )
    summary = compare.slices_first(report.comparison, report.summary())
    if stages := _stages(report):
        summary += f". By stage: {stages}"
    unknown = (f.reason for f in report.findings if f.blame is Blame.UNKNOWN)
    cautions = report.cautions + error_cautions(unknown)
    if report.not_applicable:
        left_out = count(report.not_applicable, "row")
        cautions.append(f"Left out: {left_out} with no evidence.")
    if doubted := sum(bool(finding.doubt) for finding in report.findings):
        cautions.append(
            f"In {count(doubted, 'row')}, no page holds the evidence. That counts as a "
            "miss, but no search could have found it, so check the key first."
        )
    if report.skipped_documents:
        cautions.append(f"Not indexed: {listed(list(report.skipped_documents))}.")
    if report.retrieval_only and report.system == "openrag":
        cautions.append("This is OpenRAG's search. In a chat, it words its own query.")
    meaning = "its evidence was retrieved"
    meaning += "" if report.retrieval_only else ", and its answer is right"
    asked = {} if report.source.get("model") == report.embedder else report.source
    judge = judge_texts(report.run.judge or asked)
    # Where our pipeline looks for evidence, there is only one way to decide.
    explain = report.system not in _OURS or any(
        f.decided_by not in ("evidence", "unanswerable", "") for f in report.findings
    )
    return gate_page(
        report,
        summary=summary,
        reason=_reason(report),
        source=report.source,
        about=[("A row passes if", meaning), *judge],
        cautions=cautions,
        charts=_charts(report),
        facts=_facts(report, explain),
        entries=(_entry(report, *row, explain) for row in rows),
        total=len(rows),
        to_read=report.tally.total - report.tally.passed,
    )


def _reason(report: BlameReport) -> str:
    change = report.comparison
    if change is not None and (change.fails or report.min_pass is None):
        return compare.reason(change)
    return rate_reason(report.tally, report.fails)


def _facts(report: BlameReport, explain: bool) -> list[tuple[str, str]]:
    recall = f"{report.recall}, over {count(report.recall.total, 'question')}"
    ways = Counter(filter(None, map(_decided, report.findings))).most_common()
    decided = "\n".join(f"{count(n, 'row')}: {way}" for way, n in ways)
    generator = report.generator and f", with answers from {report.generator}"
    embeddings = report.embedder and f", with embeddings from {report.embedder}"
    return [
        (f"Recall@{report.k}", recall if report.recall.total else ""),
        (f"MRR@{report.k}", "" if report.mrr is None else f"{report.mrr:.2f}"),
        ("Decided", decided if explain else ""),
        ("System", report.system + generator),
        ("Search", report.search + embeddings),
        *([] if report.comparison is None else compare.facts(report.comparison)),
    ]


def _decided(found: Finding) -> str:
    ways = {"retrieval": found.decided_by, "answer": found.correctness_by}
    return ", ".join(
        "no retrieval to check" if way == "unanswerable" else f"{what} by {way}"
        for what, way in ways.items()
        if way
    )


def _stages(report: BlameReport) -> str:
    seen = Counter(finding.blame for finding in report.findings)
    return ", ".join(f"{seen[s]:,} {s.lower()}" for s in _ORDER[:-1] if seen[s])


def _charts(report: BlameReport) -> list[Chart]:
    charts: list[Chart] = []
    if not report.retrieval_only:
        seen = Counter(finding.blame for finding in report.findings)
        cells = [
            Cell(s.lower(), seen[s], TONES[s.outcome], report.advice.get(s, ""))
            for s in (Blame.PASS, Blame.GENERATION, Blame.LUCKY, Blame.RETRIEVAL)
        ]
        across, down = ("Answer right", "Answer wrong"), ("Retrieved", "Not retrieved")
        charts.append(Matrix("Which stage failed", across, down, cells))
    if report.retrieval_only or report.slices:
        lines = [Line.of("All rows" if report.by else RATE, report.tally.rate)]
        for name, part in worst_first(report.slices, lambda p: p.tally.rate.high):
            line = Line.of(name, part.tally.rate)
            note = "; ".join(filter(None, [line.note, _stages(part)]))
            lines.append(line._replace(note=note))
        title = "Evidence retrieved" if report.retrieval_only else "Pass rate"
        charts.append(Intervals(by_column(title, report.by), lines, report.min_pass))
    if report.comparison is not None:
        charts.append(compare.changes("Against the baseline", report.comparison))
    return charts


def _entry(report: BlameReport, found: Finding, row: Graded, explain: bool) -> Entry:
    more = [
        _sources(report, found),
        ("Decided", _decided(found) if explain else ""),
        ("Next", found.cause or report.advice.get(found.blame, "")),
        ("Caution", found.doubt),
    ]
    tag, tone = found.blame.lower(), TONES[found.blame.outcome]
    return Entry.of(row, report.reads, tag, tone, more, found.reason)


def _sources(report: BlameReport, found: Finding) -> tuple[str, str]:
    sources = found.answer.sources
    if sources == []:
        return "Sources", "nothing was retrieved"
    if found.answer.names or sources is None:
        return "Sources", listed(
            [names[0] for names in found.answer.names or () if names]
        )
    more = f" (and {len(sources) - 1:,} more)" if sources[1:] else ""
    return "Sources", shorten(sources[0].text, 120) + more
