"""An OpenTelemetry export has a record for each span. We make it one for each trace."""

from collections import defaultdict
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.formats.cells import add_rows
from evals_lie.read.formats.sheet import Sheet
from evals_lie.read.shapes.telemetry import BROKEN_TRACE
from evals_lie.read.spans import attributes
from evals_lie.read.spans.chat import chat_of
from evals_lie.read.spans.exports import Span, is_an_export, spans_in, tree_of

_CHECKS = "must_", "expected_"


def gather_traces(sheet: Sheet) -> None:
    """Any sheet but an export stays as it is."""
    if not (sheet.records and is_an_export(sheet.records[0])):
        return
    traces: dict[str, list[Span]] = defaultdict(list)
    for number, record in enumerate(sheet.records, 1):
        try:
            for span in spans_in(record):
                traces[span.trace].append(span)
        except (LookupError, TypeError, AttributeError, ValueError):
            problem = "this is no span, as OpenTelemetry writes one. Export it again."
            raise sheet.error(number, problem) from None
    sheet.names, sheet.records, sheet.lines, sheet.takes_lines = [], [], (), False
    sheet.used |= {"attributes", "seconds"}
    add_rows(sheet, (_row(traces.pop(id)).items() for id in list(traces)))


def _row(spans: list[Span]) -> dict[str, Any]:
    root = next((span for span in spans if not span.parent), spans[0])
    row = attributes.of_the_users(root) | root.columns
    try:
        row |= _checks_on(spans)
        row["messages"] = chat_of(tree_of(spans))
    except CaseError as error:
        row["messages"] = [{"type": BROKEN_TRACE, "reason": str(error)}]
    row |= {"id": root.trace, "attributes": attributes.without_messages(root)}
    if root.start and root.end:
        row["seconds"] = round(root.end - root.start, 6)
    if documents := [text for span in spans for text in attributes.retrieved(span)]:
        row["context"] = documents
    return row


def _checks_on(spans: list[Span]) -> dict[str, Any]:
    """A check is run, whichever span it was put on."""
    found: dict[str, Any] = {}
    for span in spans:
        for key, value in (*span.attributes.items(), *span.columns.items()):
            name = key.rpartition(".")[2]
            if name.startswith(_CHECKS) and found.setdefault(name, value) != value:
                raise CaseError(f'its spans differ in "{name}"; set it on one of them')
    return found
