"""The terminal reports of the three gates: check, compare and blame."""

from collections import Counter

from evals_lie.commands.blame import BlameReport
from evals_lie.commands.check import CheckReport
from evals_lie.commands.compare import Comparison
from evals_lie.commands.gates import ROWS_SHOWN, Gate, listed
from evals_lie.outcome import FAILS, HOLDS, Outcome
from evals_lie.rag.stages import ADVICE, Blame
from evals_lie.report import show
from evals_lie.stats import ALPHA
from evals_lie.text import count, shorten

WITH_INTERVAL = "with its 95% interval"


def show_check(report: CheckReport) -> None:
    failures = [case for case in report.not_passed() if case.outcome is Outcome.FAIL]
    for case in failures[:ROWS_SHOWN]:
        show.fields(
            (case.outcome, f"{case.id}: {shorten(report.reason_for(case), 400)}"),
            ("Question", shorten(case.question, 200)),
            ("Answer", shorten(case.answer, 400)),
        )
        show.say()
    show.more(len(failures) - ROWS_SHOWN)
    if errors := [case for case in report.cases if case.outcome is Outcome.ERROR]:
        show.errors(case.reason for case in errors)
        show.say(f"In rows: {listed([case.id for case in errors])}\n")

    lines = [
        ("Cases", str(report.tally)),
        ("Rate", f"{report.tally.rate}, {WITH_INTERVAL}"),
    ]
    if report.min_pass is not None:
        lines.append(("Needed", f"{report.min_pass * 100:g}%"))
    if flaky := [case.id for case in report.cases if case.flaky]:
        lines.append(("Flaky", listed(flaky)))
    show.fields(*lines)
    if report.comparison is not None:
        show.say()
        _show_changes(report.comparison)
    _close(report)


def show_comparison(report: Comparison) -> None:
    _show_changes(report)
    _close(report)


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
    _close(report)


def _show_changes(report: Comparison) -> None:
    groups = {
        "Broken": [case.id for case in report.broken],
        "Fixed": [case.id for case in report.fixed],
        "With an error": [case.id for case in report.errors],
        "Only in old": report.only_old,
        "Only in new": report.only_new,
    }
    lines = [(name, listed(ids)) for name, ids in groups.items() if ids]
    show.fields(
        *lines, ("Change", report.summary()), ("Pass rate", report.describe_change())
    )
    if report.p_value >= ALPHA:
        show.say("That cannot be told from noise, which does not prove it harmless.")
    else:
        better = len(report.fixed) > len(report.broken)
        among = " among the rows without an error" if report.errors else ""
        show.say(f"That is a significant {'gain' if better else 'regression'}{among}.")


def _close(gate: Gate) -> None:
    for caution in gate.cautions:
        show.conclude(caution)
    code = gate.exit_code
    show.conclude(
        f"{gate.verdict}: exit {code}.", {HOLDS: True, FAILS: False}.get(code)
    )
