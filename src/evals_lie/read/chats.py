"""From messages in any provider's shape to steps."""

import re
from dataclasses import dataclass, field
from typing import Any

from evals_lie.read import shapes
from evals_lie.read.shapes import ToolResult, Unread, Words, unpacked
from evals_lie.trace import Call, Step, Trace, after_the_question, calls_in
from evals_lie.values import as_text, parsed

_MAY_BE_A_CHAT = re.compile(
    r"""(?s)\s*[\[{](?=.*["'](content|parts|call_id)["']\s*:).*["'](role|type)["']"""
    r"""\s*:\s*["'](assistant|agent|model|ai|human|function_call|constructor)["']"""
)


@dataclass(slots=True)
class Chat:
    steps: list[Step] = field(default_factory=list)
    written: list[Any] = field(default_factory=list)  # The messages, as they came.
    unread: set[str] = field(default_factory=set)  # Kinds of block, such as "image".


def is_chat(value: Any) -> bool:
    """Whether it is messages, a provider's response or blocks, and not text or data."""
    if isinstance(value, str) and value[:1] not in ("[", "{"):
        return False
    value = unwrapped(value)
    return any(map(shapes.is_speech, value if isinstance(value, list) else [value]))


def unwrapped(value: Any) -> Any:
    """The messages inside a provider's response, or inside a graph's state."""
    value = unpacked(value)
    if isinstance(value, str) and _MAY_BE_A_CHAT.match(value):
        inside = parsed(value)
        is_chat = not isinstance(inside, str) and _messages(unwrapped(inside))
        return unwrapped(inside) if is_chat else value
    if isinstance(value, dict) and not value.get("error"):
        match value:
            case (
                {"choices": [{"message": inner}, *_]}
                | {"message": {} as inner}
                | {"messages": list(inner)}
                | {"output": list(inner)}
            ) if not shapes.message_in(value):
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
        pieces, last = shapes.pieces_of(message), Words("")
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
                    step.text += _gap(last, piece) + text if step.text else text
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


def joined(
    lead: Chat, reply: Chat, shows_calls: bool, *, is_prompt: bool
) -> tuple[Trace, list[Call] | None]:
    """A chat and the reply that is kept beside it as one trace, and the calls made."""
    start = after_the_question(lead.steps)
    if after_the_question(reply.steps):  # It repeats the chat, or plays more turns.
        adds_nothing = reply.steps == lead.steps
        start = 0 if adds_nothing else _end_of_copy(lead.steps, reply.steps)
        return Trace(reply.steps, start), calls_in(reply.steps[start:])
    own = lead.steps[start:]
    steps = lead.steps + [step for step in reply.steps if step not in own]
    start = 0 if own and not is_prompt else start  # A saved run counts as a whole.
    # Beside plain text, a chat that stops at the question shows no calls at all.
    return Trace(steps, start), calls_in(steps[start:]) if own or shows_calls else None


def _end_of_copy(lead: list[Step], reply: list[Step]) -> int:
    """Where the reply's own work starts. A framework may add to the chat or trim it."""
    asked = [step for step in lead if step.role == "user"]
    ends = [n + 1 for n, step in enumerate(reply) if [step] == asked[-1:]]
    if not ends or (len(asked) == 1 and after_the_question(reply[: ends[0] - 1])):
        return 0  # The reply is a whole run, and the question only says what about.
    end = ends[: asked.count(asked[-1])][-1]
    texts = {"", *(as_text(step.text) for step in lead)}
    calls = [(call.name, call.parsed_arguments) for call in calls_in(lead)]
    for place, step in enumerate(reply[:end]):
        is_new = any((c.name, c.parsed_arguments) not in calls for c in step.calls)
        if is_new or (step.role == "assistant" and as_text(step.text) not in texts):
            return place
    return end


def _messages(value: Any) -> list[dict[str, Any]]:
    items = value if isinstance(value, list) else [value]
    messages = list(filter(None, map(shapes.message_in, items)))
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
