"""From messages in any provider's shape to steps."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from evals_lie.errors import CaseError
from evals_lie.read.shapes import message_in, pieces_of, responses, unpacked, unwrapped
from evals_lie.read.shapes.pieces import Gap, Piece, ToolResult, Unknown, Unread, Words
from evals_lie.text import shorten
from evals_lie.trace import (
    UNKNOWN_PART,
    Call,
    Step,
    Trace,
    after_the_question,
    as_written,
    calls_in,
    part_by,
)
from evals_lie.values import as_text

_UNANSWERED = (
    "the last user turn has no reply, so the one before it was checked; if that turn "
    "only closes the chat, give --closing-turn"
)
_STOPS_SHORT = (
    "the trace ends at a tool's result, so the span with the answer may be missing; "
    "if that result closes the chat, give --closing-turn"
)


@dataclass(slots=True)
class Chat:
    steps: list[Step] = field(default_factory=list)
    written: list[Any] = field(default_factory=list)  # The messages, as they came.
    unread: set[str] = field(default_factory=set)  # Kinds of block, such as "image".
    stops_short: bool = False

    @property
    def open_end(self) -> str:
        """Why its last words may not be the answer. Empty if they are."""
        if self.stops_short:
            return _STOPS_SHORT
        roles = (step.role for step in reversed(self.steps))
        last = next((role for role in roles if role in ("user", "assistant")), "")
        return _UNANSWERED if last == "user" else ""


def read_chat(value: Any) -> Chat:
    """It has no steps if `value` is neither a chat nor a message."""
    value = unpacked(value)
    items = value if isinstance(value, list) else [value]
    messages = list(map(message_in, items))
    if not any(messages):
        return Chat()
    chat = Chat(written=items)
    for place, message in enumerate(messages):
        if message:
            _add(chat, message, pieces_of(message), place)
        elif items[place] is not None:
            chat.steps.append(Step(UNKNOWN_PART, as_written(items[place]), place=place))
    return chat


def _add(chat: Chat, message: dict[str, Any], pieces: list[Piece], place: int) -> None:
    role, steps, last = message["role"], chat.steps, Words("")
    step = Step(role, place=place)
    step.is_in_order = bool(message.get("tool_calls")) and "type" not in message
    is_a_turn = role != "tool"  # Even an empty one.
    for piece in pieces:
        if isinstance(piece, Words):
            if not piece.text or (piece.role == "system" and _has_rule(chat, piece)):
                continue
            holds_a_whole_turn = step.calls and "parts" in message
            if holds_a_whole_turn or (piece.role or role) != step.role:
                if step.text or step.calls:
                    steps.append(step)
                step = Step(piece.role or role, place=place)
            step.text += _gap(last, piece) + piece.text if step.text else piece.text
            step.blocks.append(piece.text)
            last = piece
        elif isinstance(piece, Call):
            step.calls.append(piece)
        elif isinstance(piece, ToolResult):
            is_a_turn = False
            if not _attach(piece, step, steps):
                steps.append(Step("tool", piece.content, place=place))
        elif isinstance(piece, Unknown):
            is_a_turn = False
            steps.append(Step(part_by(role), as_written(piece.value), place=place))
        elif isinstance(piece, Unread):
            chat.unread.add(piece.kind)
        elif isinstance(piece, Gap):
            chat.stops_short = True
    if step.text or step.calls or is_a_turn:
        steps.append(step)


def _has_rule(chat: Chat, words: Words) -> bool:
    """pydantic-ai repeats its instructions in every request."""
    return any(s.role == "system" and words.text in s.blocks for s in chat.steps)


def _attach(result: ToolResult, latest: Step, earlier: list[Step]) -> bool:
    """Give a result to its call. Ids get reused, so the latest step goes first."""
    for step in chain([latest], reversed(earlier)):
        waiting = [call for call in step.calls if call.result is None]
        for call in waiting:
            has_ids = call.id and result.id
            if call.id == result.id if has_ids else result.name in ("", call.name):
                step.is_in_order &= call is waiting[0]
                call.result, call.is_flagged = result.content, result.is_flagged
                return True
    return False


def _gap(before: Words, after: Words) -> str:
    """A citation cuts a sentence into blocks. Other blocks are paragraphs."""
    runs_on = before.text.endswith(" ") or after.text[0] in " ,.;:!?"
    return "" if runs_on or before.is_cited or after.is_cited else "\n\n"


def read_reply(value: Any) -> Chat:
    """What a system returned, or an answer's cell holds: text, blocks or messages."""
    value = unwrapped(value)
    if _are_messages(value if isinstance(value, list) else [value]):
        return read_chat(value)
    has_content = isinstance(value, dict) and "content" in value
    message = value if has_content and not value.get("error") else {"content": value}
    return read_chat(message | {"role": "assistant"})


def _are_messages(items: list[Any]) -> bool:
    """Or else they are one message's blocks, among which a call may look like one."""
    found = [unpacked(item) for item in items if message_in(item)]
    if any("role" in item or not responses.message(item) for item in found):
        return True
    return bool(found) and len(found) == len(items)


def require_an_answer(steps: list[Step]) -> None:
    """Where the last turn has only parts that we do not know, one may be its answer."""
    last_turn = steps[after_the_question(steps) :]
    unknown = [step.text for step in last_turn if step.role == UNKNOWN_PART]
    spoken = (step for step in last_turn if step.role == "assistant")
    if unknown and not any(step.text or step.calls for step in spoken):
        raise CaseError(
            f"the answer is not text or a chat message: {shorten(unknown[-1], 120)}; "
            "if the text is inside it, give --column answer=PATH"
        )


def joined(
    lead: Chat, reply: Chat, shows_calls: bool, *, is_prompt: bool
) -> tuple[Trace, list[Call] | None]:
    """A chat and the reply that is kept beside it as one trace, and the calls made."""
    start = after_the_question(lead.steps)
    if after_the_question(reply.steps):  # It repeats the chat, or plays more turns.
        is_the_run = reply.steps == lead.steps and not (is_prompt and reply.open_end)
        start = 0 if is_the_run else end_of_copy(lead.steps, reply.steps)
        trace = Trace(reply.steps, start, open_end=reply.open_end)
        return trace, calls_in(reply.steps[start:])
    own = lead.steps[start:]
    steps = lead.steps + [step for step in reply.steps if step not in own]
    start = 0 if own and not is_prompt else start  # A saved run counts as a whole.
    # Beside plain text, a chat that stops at the question shows no calls at all.
    return Trace(steps, start), calls_in(steps[start:]) if own or shows_calls else None


def end_of_copy(lead: list[Step], reply: list[Step]) -> int:
    """Where the reply's own work starts. A framework may add to the chat or trim it."""
    asked = [step for step in lead if step.role == "user"]
    ends = [n + 1 for n, step in enumerate(reply) if [step] == asked[-1:]]
    if not ends:  # It may have reworded the question, and copied all before that.
        pairs = enumerate(zip(lead, reply, strict=False))
        return next((n for n, (ours, its) in pairs if ours != its), 0)
    if len(asked) == 1 and after_the_question(reply[: ends[0] - 1]):
        return 0  # The reply is a whole run, and the question only says what about.
    end = ends[: asked.count(asked[-1])][-1]
    texts = {"", *(as_text(step.text) for step in lead)}
    calls = [(call.name, call.parsed_arguments) for call in calls_in(lead)]
    for place, step in enumerate(reply[:end]):
        is_new = any((c.name, c.parsed_arguments) not in calls for c in step.calls)
        if is_new or (step.role == "assistant" and as_text(step.text) not in texts):
            return place
    return end
