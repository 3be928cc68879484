"""What a span's attributes say, by OpenTelemetry's GenAI names or OpenInference's."""

from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.chats import read_chat, read_reply
from evals_lie.read.shapes import is_chat, message_in, pieces_of, unwrapped
from evals_lie.read.shapes.pieces import Record, ToolResult, first
from evals_lie.read.shapes.telemetry import NO_CONTENT, nested
from evals_lie.read.spans.exports import Span
from evals_lie.text import shorten
from evals_lie.trace import Call, Step, as_written
from evals_lie.values import parsed

_KINDS = {
    "chat": "LLM", "text_completion": "LLM", "generate_content": "LLM",
    "execute_tool": "TOOL", "invoke_agent": "AGENT", "invoke_workflow": "AGENT",
    "embeddings": "EMBEDDING", "retrieval": "RETRIEVER",
}  # fmt: skip
# One attribute of JSON, and then two prefixes that are followed by a number.
_MESSAGES = {
    "input": ("gen_ai.input.messages", "llm.input_messages.", "gen_ai.prompt."),
    "output": ("gen_ai.output.messages", "llm.output_messages.", "gen_ai.completion."),
}
_HOLD_MESSAGES = (*_MESSAGES["input"], *_MESSAGES["output"], "pydantic_ai.", "logfire.")
_PYDANTIC_AIS = "final_result", "agent_name", "model_name", "all_messages_events"
_HIDDEN = "__REDACTED__"  # OpenInference's mark.
_LOST = 'the span "{}" has lost attributes; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT'


def kind_of(span: Span) -> str:
    given = span.attributes
    if kind := given.get("openinference.span.kind"):
        return str(kind).upper()
    if operation := given.get("gen_ai.operation.name"):
        return _KINDS.get(str(operation), "")
    if "gen_ai.tool.name" in given:
        return "TOOL"
    has_a_reply = any(key.startswith(_MESSAGES["output"]) for key in given)
    return "LLM" if has_a_reply else ""


def require_whole(span: Span) -> None:
    if span.lost_attributes:
        raise CaseError(_LOST.format(span.name))


def steps_of(span: Span, side: str) -> list[Step]:
    """Its input or its output. Plain text is the user's, or else the assistant's."""
    value = _messages(span, side)
    if value is None:
        value = span.attributes.get(f"{side}.value")
    if value is None and side == "output":
        value = span.attributes.get("final_result")  # pydantic-ai's.
    if value is None:
        return []
    if not is_chat(value):
        steps = [Step("user" if side == "input" else "assistant", as_written(value))]
    else:
        steps = (
            read_chat(unwrapped(value)) if side == "input" else read_reply(value)
        ).steps
    if any(step.text == _HIDDEN for step in steps):
        raise CaseError(NO_CONTENT)
    return steps


def _messages(span: Span, side: str) -> Any:
    name, *prefixes = _MESSAGES[side]
    if (whole := span.attributes.get(name)) is not None:
        messages = parsed(whole) if isinstance(whole, str) else whole
        if isinstance(messages, list):
            messages = [parsed(m) if isinstance(m, str) else m for m in messages]
        if messages and not is_chat(messages):
            raise CaseError(
                f'"{name}" is cut short or is no chat: {shorten(as_written(whole), 60)}'
            )
        return messages or None
    for prefix in prefixes:
        if messages := _numbered(span, prefix):
            if is_chat(messages) and not any(map(_is_broken, messages)):
                return messages
            if not is_chat(span.attributes.get(f"{side}.value")):
                raise CaseError(_LOST.format(span.name))
    return None


def _is_broken(message: Any) -> bool:
    """The SDK drops a span's oldest attributes, once it has over 128."""
    fields = message.get("message", message) if isinstance(message, dict) else None
    return not (isinstance(fields, dict) and fields.get("role"))


def _numbered(span: Span, prefix: str) -> list[Any]:
    start = len(prefix)
    flat = {
        key[start:]: value
        for key, value in span.attributes.items()
        if key.startswith(prefix) and key[start : start + 1].isdecimal()
    }
    items = nested(flat) if flat else []
    return items if isinstance(items, list) else [None]


def instructions(span: Span) -> list[Step]:
    value = span.attributes.get("gen_ai.system_instructions")
    if not value:
        return []
    parts = parsed(value) if isinstance(value, str) else value
    return read_chat({"role": "system", "parts": parts}).steps


def call_of(span: Span) -> Call:
    given = span.attributes
    name = first(given, "gen_ai.tool.name", "tool.name", "tool_call.function.name")
    result = first(given, "gen_ai.tool.call.result", "tool_response", "output.value")
    has_failed = bool(span.error or given.get("error.type"))
    if result is None and span.error:
        result = span.error
    message = message_in(result) if isinstance(result, str) else None
    if message and message["role"] == "tool":  # As LangChain wraps a result.
        for inner in (p for p in pieces_of(message) if isinstance(p, ToolResult)):
            result, has_failed = inner.content, has_failed or inner.is_flagged
    return Call(
        str(name or span.name.removeprefix("execute_tool ")),
        first(given, "gen_ai.tool.call.arguments", "tool_arguments", "input.value"),
        str(first(given, "gen_ai.tool.call.id", "tool_call.id", "tool.id") or ""),
        None if result is None else as_written(result),
        has_failed,
    )


def retrieved(span: Span) -> list[Any]:
    if kind_of(span) != "RETRIEVER":
        return []
    documents = _numbered(span, "retrieval.documents.")
    found = [d.get("document") for d in documents if isinstance(d, dict)]
    output = first(span.attributes, "gen_ai.retrieval.documents", "output.value")
    output = parsed(output) if isinstance(output, str) else output
    return found or (output if isinstance(output, list) else [output] if output else [])


def of_the_users(span: Span) -> Record:
    """Those with a plain name, such as `tier`. A convention's have a dot."""
    named = (key for key in span.attributes if "." not in key)
    return {key: span.attributes[key] for key in named if key not in _PYDANTIC_AIS}


def without_messages(span: Span) -> Record:
    return {
        k: v for k, v in span.attributes.items() if not k.startswith(_HOLD_MESSAGES)
    }
