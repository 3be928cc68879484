"""The one type for a chat: steps, each holding its calls, and each call its result."""

import re
from dataclasses import dataclass, field
from typing import Any

from evals_lie.tables import _shapes
from evals_lie.tables._shapes import Call, ToolResult, Unread, Words, unpacked

_MAY_BE_A_CHAT = re.compile(
    r"""(?s)\s*[\[{](?=.*["'](content|parts|call_id)["']\s*:).*["'](role|type)["']"""
    r"""\s*:\s*["'](assistant|agent|model|ai|human|function_call|constructor)["']"""
)


@dataclass(slots=True)
class Step:
    role: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    place: int = field(default=0, compare=False)  # Of its message, in Chat.written.
    # An OpenAI chat that is in order is shown as written: its calls, then the results.
    is_in_order: bool = field(default=False, compare=False)
    blocks: list[str] = field(default_factory=list, compare=False)  # Of its text.


@dataclass(slots=True)
class Chat:
    steps: list[Step] = field(default_factory=list)
    written: list[Any] = field(default_factory=list)  # The messages, as they came.
    unread: set[str] = field(default_factory=set)  # Kinds of block, such as "image".


@dataclass(slots=True)
class Trace:
    """A row's chat, with its answer."""

    steps: list[Step]
    calls: list[Call] | None  # Those made for the answer. None if they cannot be seen.
    start: int = 0  # The steps before this one are history.
    unread: set[str] = field(default_factory=set)
    asked: list[Any] = field(default_factory=list)  # As written, up to the question.
    question: str = ""  # What its cell held.


def calls_in(steps: list[Step]) -> list[Call]:
    return [call for step in steps for call in step.calls]


def after_the_question(steps: list[Step]) -> int:
    return max((n + 1 for n, s in enumerate(steps) if s.role == "user"), default=0)


def is_message(value: Any) -> bool:
    """Unlike plain text, a message would show any calls."""
    if isinstance(value, str):
        return value[:1] in ("[", "{") and not isinstance(unwrapped(value), str)
    if isinstance(value, list | tuple):
        return not any(isinstance(item, str) for item in value)
    return isinstance(value, dict) or hasattr(value, "model_dump")


def unwrapped(value: Any) -> Any:
    """The messages inside a provider's response, or inside a graph's state."""
    value = unpacked(value)
    if isinstance(value, str) and _MAY_BE_A_CHAT.match(value):
        inside = _shapes.parsed(value)
        is_chat = not isinstance(inside, str) and _messages(unwrapped(inside))
        return unwrapped(inside) if is_chat else value
    if isinstance(value, dict) and not value.get("error"):
        match value:
            case (
                {"choices": [{"message": inner}, *_]}
                | {"message": {} as inner}
                | {"messages": list(inner)}
                | {"output": list(inner)}
            ) if not _shapes.message_in(value):
                return inner
    return value


def read_chat(value: Any) -> Chat:
    """It has no steps if `value` is neither a chat nor a message."""
    value = unpacked(value)
    if not (messages := _messages(value)):
        return Chat()
    chat = Chat(written=value if isinstance(value, list) else [value])
    for place, message in enumerate(messages):
        step = Step(message["role"], place=place)
        step.is_in_order = bool(message.get("tool_calls")) and "type" not in message
        pieces, last = _shapes.pieces_of(message), Words("")
        for piece in pieces:
            match piece:
                case Unread(kind):
                    chat.unread.add(kind)
                case Call():
                    step.calls.append(piece)
                case ToolResult() if not _attach(piece, [*chat.steps, step]):
                    chat.steps.append(Step("tool", piece.text, place=place))
                case Words(text) if text:
                    if step.calls and "parts" in message:  # It holds a whole turn.
                        chat.steps.append(step)
                        step = Step(step.role, place=place)
                    step.text += _gap(last, piece) * bool(step.text) + text
                    step.blocks.append(text)
                    last = piece
        only_results = any(isinstance(piece, ToolResult) for piece in pieces)
        if step.text or step.calls or not (only_results or step.role == "tool"):
            chat.steps.append(step)
    return chat


def read_reply(value: Any) -> Chat:
    """What a system returned, or an answer's cell holds: text, blocks or messages."""
    value = unwrapped(value)
    if (chat := read_chat(value)).written:
        return chat
    has_content = isinstance(value, dict) and "content" in value
    message = value if has_content and not value.get("error") else {"content": value}
    return read_chat(message | {"role": "assistant"})


def joined(lead: Chat, reply: Chat, shows_calls: bool, *, is_prompt: bool) -> Trace:
    """A chat and the reply that is kept beside it, as one trace."""
    unread, start = lead.unread | reply.unread, after_the_question(lead.steps)
    if after_the_question(reply.steps):  # The reply repeats the chat, as graphs do.
        adds_nothing = reply.steps == lead.steps
        start = 0 if adds_nothing else _end_of_copy(lead.steps, reply.steps)
        return Trace(reply.steps, calls_in(reply.steps[start:]), start, unread)
    own = lead.steps[start:]
    steps = lead.steps + [step for step in reply.steps if step not in own]
    start = 0 if own and not is_prompt else start  # A saved run counts as a whole.
    # Beside plain text, a chat that stops at the question shows no calls at all.
    calls = calls_in(steps[start:]) if own or shows_calls else None
    return Trace(steps, calls, start, unread)


def _end_of_copy(lead: list[Step], reply: list[Step]) -> int:
    """It goes by the question, as a framework may add to, trim or respell the rest."""
    asked = [step for step in lead if step.role == "user"]
    ends = [n + 1 for n, step in enumerate(reply) if [step] == asked[-1:]]
    if not ends or (len(asked) == 1 and after_the_question(reply[: ends[0] - 1])):
        return 0  # The reply is a whole run, and the question only says what about.
    return ends[: asked.count(asked[-1])][-1]


def in_openai_shape(steps: list[Step]) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    for step in steps:
        message: dict[str, Any] = {"role": step.role, "content": step.text}
        messages.append(message)
        for call in step.calls:
            arguments, id = _shapes.as_written(call.arguments), call.id or call.name
            function = {"name": call.name, "arguments": arguments}
            made = {"id": id, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(made)
            if call.result is not None:
                result = {"tool_call_id": id, "content": call.shown_result}
                messages.append({"role": "tool", **result})
    return messages


def _messages(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    messages = list(filter(None, map(_shapes.message_in, items)))
    return messages if len(messages) == len(items) else []


def _attach(result: ToolResult, steps: list[Step]) -> bool:
    """Give a result to its call. Ids get reused, so the latest step goes first."""
    for step in reversed(steps):
        waiting = [call for call in step.calls if call.result is None]
        for call in waiting:
            has_ids = call.id and result.id
            if call.id == result.id if has_ids else result.name in ("", call.name):
                step.is_in_order &= call is waiting[0]
                call.result, call.is_flagged = result.text, result.is_flagged
                return True
    return False


def _gap(before: Words, after: Words) -> str:
    """A citation cuts a sentence into blocks. Other blocks are paragraphs."""
    runs_on = before.text.endswith(" ") or after.text[0] in " ,.;:!?"
    return "" if runs_on or before.is_cited or after.is_cited else "\n\n"
