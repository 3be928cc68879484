"""The terminal report of blame."""

from collections import Counter

from evals_lie.commands.blame import BlameReport
from evals_lie.commands.gates import ROWS_SHOWN, listed
from evals_lie.rag.stages import ADVICE, Blame
from evals_lie.report import show
from evals_lie.report.gates import close
from evals_lie.text import count, shorten


def show_blame(report: BlameReport) -> None:
    failures = [f for f in report.findings if f.blame is not Blame.PASS]
    for found in failures[:ROWS_SHOWN]:
        question, answer = found.question, found.answer
        lines: list[tuple[str, str]] = [
            (found.blame, f"{question.id}: {shorten(question.text, 200)}"),
            ("Answer", shorten(answer.text, 300)),
            ("Why", "" if report.retrieval_only else shorten(found.reason, 400)),
            ("Sources", listed([source.document for source in answer.sources or []])),
            ("Next", report.causes.get(question.id) or ADVICE.get(found.blame, "")),
        ]
        show.fields(*[line for line in lines if line[1]])
        show.say()
    show.more(len(failures) - ROWS_SHOWN)

    seen = Counter(found.blame for found in failures)
    lines = [(stage, count(seen[stage], "row")) for stage in ADVICE if seen[stage]]
    lines.append(("Cases", f"{report.tally}; {report.min_pass * 100:g}% needed"))
    if report.mrr is not None:
        over = count(report.recall.total, "question")
        lines.append((f"Recall@{report.k}", f"{report.recall}, over {over}"))
        lines.append(("MRR", f"{report.mrr:.2f}"))
    if report.not_applicable:
        lines.append(
            ("Left out", f"{count(report.not_applicable, 'row')} with no evidence")
        )
    if report.skipped_documents:
        lines.append(("Not indexed", listed(list(report.skipped_documents))))
    show.fields(*lines, ("System", report.system))
    if report.retrieval_only and report.system == "openrag":
        show.note("This is OpenRAG's search. In a chat, its agent words its own query.")
    close(report)
