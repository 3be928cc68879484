"""A check's result for CI: JUnit XML, and Markdown for a GitHub job summary."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from evals_lie.commands.check import CheckReport
from evals_lie.commands.slices import slice_name
from evals_lie.outcome import FAILS, Outcome
from evals_lie.report import slice_tables
from evals_lie.report.show import visible
from evals_lie.text import shorten

MARKDOWN_ROWS = 100  # GitHub drops a summary of over 1 MiB.


def junit(report: CheckReport) -> bytes:
    tests = []
    for case in report.cases:
        why = report.reason_for(case)
        text = f"{why}\nQuestion: {case.question}\nAnswer: {case.answer}"
        tests.append(_test(case.id, case.outcome, why, text, case.seconds))
    summary = "\n".join([f"{report.verdict}: {report.summary()}", *report.cautions])
    if report.comparison is not None and not report.comparison:
        # Missing rows fail no test of their own, and CI would show all green.
        sure = report.comparison.exit_code == FAILS
        outcome = Outcome.FAIL if sure else Outcome.ERROR
        tests.append(_test("the baseline", outcome, report.verdict, summary))
    if (compared := report.comparison) is not None:
        for values, outcome, what in (
            (compared.regressed_slices, Outcome.FAIL, "A significant regression"),
            (compared.undecided_slices, Outcome.ERROR, "Errors or missing rows"),
        ):
            for value in values:
                name = f"{compared.by} = {slice_name(value)}"
                why = f"{what} in {name}: {compared.slices[value].summary()}"
                tests.append(_test(name, outcome, why, why))
    if report.groups:
        summary += f"\nGroups: {report.groups.describe(report.cases)}"
    for value, part in report.slices.items():
        summary += f"\n{report.by} = {slice_name(value)}: {part.tally}"
    return _suite(tests, report.run.judge, summary)


def stopped_junit(cause: str) -> bytes:
    why = f"Could not measure. {cause}"
    return _suite([_test("the run", Outcome.ERROR, why, why)], {}, why)


def _test(
    name: str, outcome: Outcome, message: str, text: str, seconds: float = 0.0
) -> Element:
    test = Element(
        "testcase", classname="evals-lie", name=visible(name), time=f"{seconds:.3f}"
    )
    if outcome is not Outcome.PASS:
        kind = "failure" if outcome is Outcome.FAIL else "error"
        # GitLab shows the text, and not the message.
        SubElement(test, kind, message=visible(message)).text = visible(text)
    return test


def _suite(tests: list[Element], judge: dict[str, str], summary: str) -> bytes:
    problems = Counter(problem.tag for test in tests for problem in test)
    attributes = {
        "name": "evals-lie",
        "tests": str(len(tests)),
        "failures": str(problems["failure"]),
        "errors": str(problems["error"]),
        "time": f"{sum(float(test.attrib['time']) for test in tests):.3f}",
    }
    root = Element("testsuites", attributes)
    suite = SubElement(root, "testsuite", attributes)
    properties = SubElement(suite, "properties")
    for name, value in judge.items():
        SubElement(properties, "property", name=name, value=visible(value))
    suite.extend(tests)
    SubElement(suite, "system-out").text = visible(summary)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def markdown(report: CheckReport) -> bytes:
    lines = [
        f"## evals-lie check: {report.verdict.lower()}\n",
        f"{report.summary()}.\n",
        f"Pass rate, with its 95% interval: {report.rate}.\n",
    ]
    if report.groups:
        lines.append(f"Groups: {_as_text(report.groups.describe(report.cases))}.\n")
    if report.comparison is not None:
        lines.append(f"Change: {report.comparison.describe_change()}.\n")
    if judge := report.run.judge:
        lines.append(f"Source: {judge['source']} ({_as_text(judge['model'])}).\n")
    lines += [f"> {_as_text(caution, 2000)}\n" for caution in report.cautions]
    if report.slices:
        lines.append(_table(slice_tables.of_check(report)))
    if report.comparison is not None and report.comparison.slices:
        lines.append(_table(slice_tables.of_comparison(report.comparison)))
    if cases := report.not_passed():
        lines += ["| Outcome | Id | Question | Answer | Why |", "|---|---|---|---|---|"]
    for case in cases[:MARKDOWN_ROWS]:
        why = report.reason_for(case)
        cells = (case.outcome.upper(), case.id, case.question, case.answer, why)
        lines.append(f"| {' | '.join(map(_as_text, cells))} |")
    if more := cases[MARKDOWN_ROWS:]:
        lines.append(f"\nAnd {len(more):,} more.")
    return ("\n".join(lines) + "\n").encode()


def _table(rows: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(map(_as_text, row))} |\n" for row in rows)
    rest = f"\nAnd {len(body) - MARKDOWN_ROWS:,} more.\n" * (len(body) > MARKDOWN_ROWS)
    return "".join([head, "|---" * len(rows[0]) + "|\n", *body[:MARKDOWN_ROWS], rest])


def stopped_markdown(cause: str) -> bytes:
    return (
        f"## evals-lie check: could not measure\n\n{_as_text(cause, 2000)}\n".encode()
    )


def _as_text(text: str, limit: int = 300) -> str:
    # A colon matters only where it starts a link or an emoji.
    special = r"[\\`*_\[\]|~$!#@]|:(?! )"
    escaped = re.sub(special, r"\\\g<0>", visible(shorten(text, limit)))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
