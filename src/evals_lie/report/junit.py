"""A check's result as JUnit XML, for CI. It is red exactly when the gate is."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from evals_lie.analysis.checking import CheckReport
from evals_lie.analysis.gate import DECISIONS
from evals_lie.analysis.slices import slice_name
from evals_lie.outcome import FAILS, HOLDS, NOT_MEASURED, Outcome
from evals_lie.terminal.show import visible

_TAGS = {Outcome.PASS: "", Outcome.FAIL: "failure", Outcome.ERROR: "error"}
_GATE_TAGS = {HOLDS: "", FAILS: "failure", NOT_MEASURED: "error"}


def junit(report: CheckReport) -> bytes:
    tests, is_green = [], bool(report)
    for row in report.cases:
        why = report.reason_for(row)
        text = f"{why}\nQuestion: {row.case.question}\nAnswer: {row.case.text}"
        tag = _TAGS[row.outcome]
        if tag and is_green:
            tag, why = "skipped", f"{row.outcome.upper()}, which the gate allows: {why}"
        tests.append(_test(row.id, tag, why, text, row.case.seconds or 0.0))
    for one in report.floored:
        name, tag = f"the floor for {one.floor.name}", _GATE_TAGS[one.exit_code]
        tests.append(_test(name, tag, str(one), str(one)))
    summary = "\n".join(
        [f"{DECISIONS[report.exit_code]}: {report.summary()}", *report.cautions]
    )
    is_explained = report.tally.failed if report.fails else report.tally.errors
    if not report and (report.comparison is not None or not is_explained):
        # Missing rows fail no test of their own, and CI would show all green.
        name = "the gate" if report.comparison is None else "the baseline"
        tests.append(_test(name, _GATE_TAGS[report.exit_code], report.verdict, summary))
    if report.groups:
        summary += f"\nGroups: {report.groups.describe(report.cases)}"
    for value, part in report.slices.items():
        summary += f"\n{report.by} = {slice_name(value)}: {part.tally}"
    return _suite(tests, report.run.judge, summary)


def stopped_junit(cause: str) -> bytes:
    why = f"Could not measure. {cause}"
    return _suite([_test("the run", "error", why, why)], {}, why)


def _test(
    name: str, tag: str, message: str, text: str, seconds: float = 0.0
) -> Element:
    test = Element(
        "testcase", classname="evals-lie", name=visible(name), time=f"{seconds:.3f}"
    )
    if tag:
        # GitLab shows the text, and not the message.
        SubElement(test, tag, message=visible(message)).text = visible(text)
    return test


def _suite(tests: list[Element], judge: dict[str, str], summary: str) -> bytes:
    problems = Counter(problem.tag for test in tests for problem in test)
    attributes = {
        "name": "evals-lie",
        "tests": str(len(tests)),
        "failures": str(problems["failure"]),
        "errors": str(problems["error"]),
        "skipped": str(problems["skipped"]),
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
