"""The page of blame."""

from collections import Counter

from evals_lie.commands.blame import BlameReport
from evals_lie.commands.cases import Case
from evals_lie.commands.gates import listed
from evals_lie.commands.slices import slice_name
from evals_lie.rag.stages import ADVICE, Blame, Finding
from evals_lie.report.html.parts import (
    GATE_TONES,
    TONES,
    Cell,
    Chart,
    Entry,
    Intervals,
    Line,
    Matrix,
    Page,
    error_cautions,
)
from evals_lie.text import count

_ORDER = [*ADVICE, Blame.UNKNOWN, Blame.PASS]


def of_blame(report: BlameReport) -> Page:
    rows = sorted(
        zip(report.findings, report.run.cases, strict=True),
        key=lambda row: _ORDER.index(row[0].blame),
    )
    summary = f"{report.tally}; {report.min_pass * 100:g}% needed"
    if stages := _stages(report):
        summary += f". By stage: {stages}"
    unknown = (f.reason for f in report.findings if f.blame is Blame.UNKNOWN)
    cautions = report.cautions + error_cautions(unknown)
    if report.not_applicable:
        left_out = count(report.not_applicable, "row")
        cautions.append(f"Left out: {left_out} with no evidence.")
    if report.skipped_documents:
        cautions.append(f"Not indexed: {listed(list(report.skipped_documents))}.")
    if report.retrieval_only and report.system == "openrag":
        cautions.append("This is OpenRAG's search. In a chat, it words its own query.")
    facts = [
        ("System", report.system),
        (f"Recall@{report.k}", str(report.recall) if report.recall.total else ""),
        ("Mean reciprocal rank", "" if report.mrr is None else f"{report.mrr:.2f}"),
    ]
    return Page(
        report.verdict,
        GATE_TONES[report.exit_code],
        summary,
        report.source,
        cautions,
        _charts(report),
        facts,
        (_entry(report, *row) for row in rows),
        len(rows),
    )


def _stages(report: BlameReport) -> str:
    seen = Counter(finding.blame for finding in report.findings)
    return ", ".join(f"{seen[s]:,} {s.lower()}" for s in _ORDER[:-1] if seen[s])


def _charts(report: BlameReport) -> list[Chart]:
    charts: list[Chart] = []
    if not report.retrieval_only:
        seen = Counter(finding.blame for finding in report.findings)
        cells = [
            Cell(
                stage.lower(), seen[stage], TONES[stage.outcome], ADVICE.get(stage, "")
            )
            for stage in (Blame.PASS, Blame.GENERATION, Blame.LUCKY, Blame.RETRIEVAL)
        ]
        across, down = ("Answer right", "Answer wrong"), ("Retrieved", "Not retrieved")
        charts.append(Matrix("Which stage failed", across, down, cells))
    if report.retrieval_only or report.slices:
        lines = [Line.of("All rows", report.tally.rate)]
        for value, part in sorted(
            report.slices.items(), key=lambda s: s[1].tally.rate.high
        ):
            line = Line.of(slice_name(value), part.tally.rate)
            lines.append(
                line._replace(note="; ".join(filter(None, [line.note, _stages(part)])))
            )
        title = "Evidence retrieved" if report.retrieval_only else "Pass rate"
        title += f", by {report.by}" if report.by else ""
        charts.append(Intervals(title, lines, report.min_pass))
    return charts


def _entry(report: BlameReport, found: Finding, case: Case) -> Entry:
    sources = found.answer.sources
    more = [
        ("Retrieved", "nothing" if sources == [] else ""),
        ("Next", report.cause_of(found) or ADVICE.get(found.blame, "")),
    ]
    tag, tone = found.blame.lower(), TONES[found.blame.outcome]
    return Entry.of(case, tag, tone, more, found.reason)
