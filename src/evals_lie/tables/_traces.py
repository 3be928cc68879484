"""Find each row's trace: its chat from first turn to last, and the calls that count."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evals_lie.errors import CaseError, EvalError, log
from evals_lie.tables import _chat
from evals_lie.tables._accounts import may_be_the_answer
from evals_lie.tables._chat import Chat, Step, Trace, calls_in, is_message, read_chat
from evals_lie.tables._shapes import message_in, parsed, unpacked
from evals_lie.tables.chats import _turns, split_chat, transcript
from evals_lie.tables.columns import column_key
from evals_lie.tables.row import Row, as_text
from evals_lie.tables.table import Table
from evals_lie.text import shorten

_SPAN_KEYS = ("spanid", "parentid", "parentobservationid", "parentrunid")


def read_chats(table: Table) -> None:
    """A chat gives the question, the answer and the conversation that a row lacks."""
    _refuse_spans(table)
    spelt = table.origin.spelt
    absent = {"question", "answer"} - spelt.keys()
    keys = ["messages", *["traj", "trajectory", "trace"] * ("question" in absent)]
    name = next((n for key in keys for n in table.names if column_key(n) == key), "")
    if name:
        table.origin.sources.setdefault("messages", [name])
    unreadable = ""
    for place, row in enumerate(table.rows):
        written = row.cells.get("messages") or row.others.get(name)
        question, answer = row.cells.get("question"), row.cells.get("answer")
        if written or is_message(question) or is_message(answer):
            lacks = {"question", "answer"} if question is answer is None else absent
            try:
                trace = _read(row, written, lacks)
            except CaseError as error:  # It is left with no trace, and so no calls.
                if written and not unreadable:
                    unreadable = str(row.error(f"the chat is left out, as {error}"))
                continue
            table.rows[place] = replace(row, _trace=trace)
            if trace and any(map(_has_further_choices, (written, answer))):
                trace.unread.add("further choice")
            for kind in sorted(trace.unread) if trace else ():
                table.origin._ledger.leave_out("block", kind)
            for column in sorted(row.cells.keys() & {*lacks, "conversation"}):
                spelt.setdefault(column, column)
    if unreadable:
        log.warning("%s", unreadable)
    needs_words = any(map(may_be_the_answer, table.names))
    needs_words |= table.has("must_not_contain")
    if {"tool_calls", "expected_tool_calls"} <= spelt.keys() and not needs_words:
        spelt.setdefault("answer", "answer")


def as_once_read(row: Row) -> Iterator[Row]:
    """Labels may be tied to a question or an answer as an earlier version read it."""
    if stored := row.origin._ledger.as_stored:
        texts = {column: row.text(column) for column in ("question", "answer")}
        yield replace(row, cells={c: stored.get(t, t) for c, t in texts.items()})
    if row._trace:
        steps = [replace(s, text=" ".join(s.blocks)) for s in row._trace.steps]
        _, last, said = split_chat(_turns(steps))
        earlier = split_chat(_turns(steps[:-1]))[1]
        answers = [row.cells.get("answer")]
        if row.text("answer") == as_text(split_chat(_turns(row._trace.steps))[2]):
            answers.append(said)  # Only if the answer is the chat's own reply.
        for question in ("", last, earlier, row._trace.question):
            for answer in answers:
                yield replace(row, cells={"question": question, "answer": answer})


def unanswered(rows: list[Row]) -> list[str]:
    """A caution, if an earlier reply stands in for one that never came."""
    ids = [r.id for r in rows if r._trace and r._trace.steps[-1].role == "user"]
    chats = "1 chat ends" if len(ids) == 1 else f"{len(ids):,} chats end"
    return [
        f"{chats} with a user turn that has no reply, as in row {first}. The reply "
        "before that turn is the one that is graded."
        for first in ids[:1]
    ]


def _read(row: Row, written: Any, lacks: set[str]) -> Trace | None:
    cells, question, answer = row.cells, row.text("question"), row.cells.get("answer")
    chat = read_chat(_chat.unwrapped(written))
    prompt = read_chat(_chat.unwrapped(cells.get("question")))
    given = chat if chat.steps else prompt
    if isinstance(written, list) and not chat.steps and any(map(message_in, written)):
        odd = next((item for item in written if not message_in(item)), written)
        raise CaseError(f"this is no message that we know: {shorten(as_text(odd), 80)}")
    if not given.steps and not is_message(answer):
        return None
    reply = _chat.read_reply(answer if is_message(answer) else as_text(answer))

    if chat.steps and ("answer" in lacks or _has_said(chat, reply)):
        shown = chat.steps
        trace = Trace(shown, calls_in(shown), 0, chat.unread)
    else:
        lead = given if given.steps else Chat([Step("user", question)])
        trace = _chat.joined(lead, reply, is_message(answer), is_prompt=given is prompt)
        if "question" not in lacks and _is_history(chat, question, reply):
            trace.calls = calls_in(reply.steps) if is_message(answer) else None
        # The judge's prompt is a recording's key: it gains turns only to show calls.
        shown, last = lead.steps, lead.steps[-1]
        if calls_in(reply.steps):
            shown = trace.steps
        elif given is prompt or last.role != "assistant" or last.calls:
            shown = [*shown, Step("assistant")]

    before, last_question, said = split_chat(_turns(shown))
    ending = [step for step in chat.steps if step.role == "assistant"][-1:]
    if said and any(s.is_in_order for s in ending) and shown is chat.steps:
        # These results came after the answer, and were never part of that key.
        while before[-1].role == "tool":
            before.pop()
            trace.unread.add("closing tool result")
    if chat.steps and "answer" in lacks:
        cells["answer"] = said or written
    trace.question = question
    if given.steps and ("question" in lacks or prompt.steps):
        cells["question"], question = last_question, ""
    if len(before) > 1:
        own = "" if given.steps else row.text("conversation")
        cells["conversation"] = f"{own}\n{transcript(before)}".lstrip("\n")
    trace.asked = _up_to_the_question(given, question)
    return trace


def _has_further_choices(cell: Any) -> bool:
    """Of a provider's response, only the first is graded."""
    is_json = isinstance(cell, str) and "choices" in cell
    match parsed(cell) if is_json else unpacked(cell):
        case {"choices": [_, _, *_]}:
            return True
    return False


def _has_said(chat: Chat, reply: Chat) -> bool:
    """Whether the answer's column only repeats the chat's last reply."""
    said = [as_text(step.text) for step in chat.steps if step.role == "assistant"]
    texts = [as_text(step.text) for step in reply.steps]
    return texts == said[-1:] and not calls_in(reply.steps)


def _is_history(chat: Chat, question: str, reply: Chat) -> bool:
    """Whether the chat was over before this question, and so made no call for it."""
    repeats_the_chat = _chat.after_the_question(reply.steps)
    if repeats_the_chat or not (question and chat.steps and reply.steps):
        return False
    last, said = chat.steps[-1], reply.steps[-1].text
    is_over = last.role == "assistant" and not last.calls and said not in last.text
    return is_over and not any(question in as_text(step.text) for step in chat.steps)


def _up_to_the_question(chat: Chat, question: str) -> list[Any]:
    asked = [as_text(step.text) for step in chat.steps if step.role == "user"]
    if chat.steps and question and question not in asked:  # The chat is its history.
        return [*chat.written, {"role": "user", "content": question}]
    end = _chat.after_the_question(chat.steps)
    return chat.written[: chat.steps[end - 1].place + 1] if end else []


def _refuse_spans(table: Table) -> None:
    """Graded as rows, the spans of tools and retrievers would count as answers."""
    names = {column_key(name): name for name in table.names}
    trace = next((names[key] for key in names if key.endswith("traceid")), None)
    is_split = False
    if trace and any(key.endswith(_SPAN_KEYS) for key in names):
        ids = [str(row.others[trace]) for row in table.rows if trace in row.others]
        is_split = len(set(ids)) < len(ids)
    if is_split or names.keys() & {"resourcespans", "scopespans"}:
        raise EvalError(
            f"{table.origin.name} holds spans, which are single steps of a trace. "
            "Export one row for each trace, with its chat in a messages column."
        )
