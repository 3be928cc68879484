"""Spans, from OTLP's JSON or from the Python SDK's `to_json`, and a trace's tree."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.shapes.pieces import Record, first

_GROUPS = "resourceSpans", "resource_spans", "scopeSpans", "scope_spans"
_OF_A_SPAN = {
    "name", "context", "kind", "parent_id", "start_time", "end_time", "status",
    "attributes", "events", "links", "resource", "instrumentation_scope",
}  # fmt: skip
_MESSAGES_EVENT = "gen_ai.client.inference.operation.details"


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    parent: str
    name: str
    start: float  # In seconds, or 0 if the export does not say.
    end: float
    attributes: Record
    error: str  # Empty unless it failed.
    lost_attributes: bool = False
    columns: Record = field(default_factory=dict)  # What a user added to its line.
    children: list["Span"] = field(default_factory=list, compare=False, repr=False)


def is_an_export(record: Record) -> bool:
    match record:
        case {"context": {"trace_id": _, "span_id": _}, "name": _}:
            return True
        case {"traceId": _, "spanId": _, "attributes": list()}:
            return True
    return any(isinstance(record.get(key), list) for key in _GROUPS)


def spans_in(record: Record) -> Iterator[Span]:
    if "context" in record:
        yield _from_the_sdk(record)
    elif "traceId" in record or "trace_id" in record:
        yield _from_otlp(record)
    elif record.keys() & {*_GROUPS, "spans", "scope", "resource"}:
        for inner in first(record, *_GROUPS, "spans") or []:
            yield from spans_in(inner)
    elif record:
        raise ValueError


def _from_the_sdk(record: Record) -> Span:
    attributes, status = record.get("attributes") or {}, record.get("status") or {}
    for event in record.get("events") or []:
        if event.get("name") == _MESSAGES_EVENT:
            attributes = event["attributes"] | attributes
    has_failed = status.get("status_code") == "ERROR"
    start, end = (record.get(key) for key in ("start_time", "end_time"))
    return Span(
        str(record["context"]["trace_id"]),
        str(record["context"]["span_id"]),
        str(record.get("parent_id") or ""),
        str(record.get("name", "")),
        datetime.fromisoformat(start).timestamp() if start else 0,
        datetime.fromisoformat(end).timestamp() if end else 0,
        dict(attributes),
        str(status.get("description") or "it failed") if has_failed else "",
        columns={key: record[key] for key in record if key not in _OF_A_SPAN},
    )


def _from_otlp(record: Record) -> Span:
    attributes, status = _pairs(record.get("attributes")), record.get("status") or {}
    for event in record.get("events") or []:
        if event.get("name") == _MESSAGES_EVENT:
            attributes = _pairs(event.get("attributes")) | attributes
    has_failed = status.get("code") in (2, "STATUS_CODE_ERROR")
    parent = str(first(record, "parentSpanId", "parent_span_id") or "")
    return Span(
        str(record.get("traceId") or record["trace_id"]),
        str(record.get("spanId") or record["span_id"]),
        parent if parent.strip("0") else "",
        str(record.get("name", "")),
        int(first(record, "startTimeUnixNano", "start_time_unix_nano") or 0) / 1e9,
        int(first(record, "endTimeUnixNano", "end_time_unix_nano") or 0) / 1e9,
        attributes,
        str(status.get("message") or "it failed") if has_failed else "",
        bool(first(record, "droppedAttributesCount", "dropped_attributes_count")),
    )


def _pairs(pairs: Any) -> Record:
    return {str(pair["key"]): _value(pair.get("value") or {}) for pair in pairs or []}


def _value(typed: Record) -> Any:
    for kind, value in typed.items():
        if kind.startswith("array"):
            return list(map(_value, value.get("values") or []))
        if kind.startswith("kvlist"):
            return _pairs(value.get("values"))
        return int(value) if kind.startswith("int") else value
    return None


def tree_of(spans: list[Span]) -> Span:
    """The root of one trace's spans. Each has its children, in the order of time."""
    by_id: dict[str, Span] = {}
    for span in spans:  # An exporter that tries again sends a span twice.
        if by_id.setdefault(span.id, span) != span:
            raise CaseError(f"two different spans have the id {span.id}")
    roots = []
    for span in sorted(by_id.values(), key=lambda span: span.start):
        if span.parent in by_id:
            by_id[span.parent].children.append(span)
        elif span.parent:
            raise CaseError(
                f'the span "{span.name}" is an orphan: its parent, {span.parent}, is '
                "missing; export the whole trace, once it has ended"
            )
        else:
            roots.append(span)
    if len(roots) != 1:
        raise CaseError(f"the trace has {len(roots)} root spans, and not one")
    reached = list(roots)
    for span in reached:
        reached += span.children
    if len(reached) < len(by_id):
        raise CaseError("some of its spans are their own ancestors")
    return roots[0]
