"""The core: a Case, the Check that is run on it, and the Reply that a system gives."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evals_lie.outcome import Result
from evals_lie.trace import (
    Call,
    Step,
    Trace,
    after_the_question,
    calls_in,
    in_openai_shape,
    split_chat,
    transcript,
)
from evals_lie.values import as_json, as_text


@dataclass(slots=True)
class Case:
    """One row, fully parsed. Nothing changes it: `replace` makes an altered copy.

    It is not frozen, as that would triple the time that a large file takes to build.
    """

    id: str
    question: str = ""
    answer: Any = ""  # Text, or any JSON value or model.
    text: str = ""  # The answer as words, with no reasoning in it.
    raw_answer: str = ""  # As it was given, if `text` is only a part of that.
    is_beside_context: bool = False  # `answer` holds what was retrieved, too.
    reference: Any = ""
    context: tuple[str, ...] | None = None  # None if nobody saved it.
    sources: tuple[tuple[str, ...], ...] = ()  # The names that each context came with.
    conversation: str = ""  # The turns before the answer, as a judge reads them.
    trace: Trace | None = None
    calls: list[Call] | None = None  # Made for the answer. None if they cannot be seen.
    label: bool | None = None
    columns: dict[str, Any] = field(default_factory=dict)  # All others.
    expected: Mapping[str, Any] = field(default_factory=dict)  # See `Column`.
    seconds: float | None = None  # Of the system alone.
    cost: float | None = None
    error: str = ""  # Why there is no answer to check.
    number: int = 0  # Its place among the rows, from 1.
    repeat: int = 0

    @property
    def steps(self) -> list[Step]:
        """Any case as a chat."""
        if self.trace:
            return self.trace.steps
        answer = Step("assistant", self.raw_answer or self.text, self.calls or [])
        return [Step("user", self.question), answer]

    @property
    def messages(self) -> list[Any]:
        """The chat as it was written, if it was written as one list."""
        written = self.columns.get("messages")
        if isinstance(written, list) and len(written) >= len(self.steps):
            return written
        return in_openai_shape(self.steps)

    @property
    def json_text(self) -> str:
        """The whole answer, for a check that expects JSON."""
        return self.text if isinstance(self.answer, str) else as_json(self.answer)

    @property
    def said(self) -> list[str]:
        """Every text that the assistant sent, which is what a ban is about."""
        texts = [self.raw_answer or self.text]
        if not (isinstance(self.answer, str) or self.is_beside_context):
            texts.append(as_json(self.answer))
        if self.trace:
            sent = (s.text for s in self.trace.own_steps if s.role == "assistant")
            return list(dict.fromkeys([*texts, *map(as_text, sent)]))
        return texts

    @property
    def reply(self) -> str:
        """What a judge reads: the words or, if there are none, the last call."""
        if self.text:
            return self.text
        steps = self.trace.steps if self.trace else []
        while steps and steps[-1].role == "user":
            steps = steps[:-1]
        calls = calls_in(steps[after_the_question(steps) :])
        if "tool_calls" in self.columns:
            calls = calls or self.calls or []
        return f"(no words; it calls {calls[-1]})" if calls else ""

    def with_text(self, text: str) -> "Case":
        """The same case, had its last words been these."""
        reworded = replace(self, answer=text, text=text, raw_answer="")
        if not self.trace:
            return reworded
        steps, old = list(self.trace.steps), self.raw_answer or self.text
        for place in reversed(range(self.trace.start, len(steps))):
            if steps[place].role == "assistant" and as_text(steps[place].text) == old:
                steps[place] = replace(steps[place], text=text)
                break
        columns = dict(self.columns)
        if "messages" in columns:
            columns["messages"] = in_openai_shape(steps)
        return replace(
            reworded, trace=replace(self.trace, steps=steps), columns=columns
        )

    def with_trace(
        self, trace: Trace, calls: list[Call] | None, written: list[Any]
    ) -> "Case":
        """The same case with another chat. A judge may read any column, so the old
        chat is left in none. The answer is the caller's to set."""
        has_chat = bool(self.trace and self.trace.asked)
        before, columns = split_chat(trace.steps)[0], dict(self.columns)
        if has_chat or calls is not None:
            columns["messages"] = written
        if "tool_calls" in columns or calls_in(trace.steps[: trace.start]):
            columns.pop("tool_calls", None)
            if calls is not None:
                made = [{"name": c.name, "arguments": c.arguments} for c in calls]
                columns["tool_calls"] = made
        # A column of earlier turns stays, as no chat stands for it.
        lines = [] if has_chat else [as_text(columns.get("conversation"))]
        if len(before) > 1:
            lines.append(transcript(before))
        return replace(
            self,
            conversation=as_text("\n".join(filter(None, lines))),
            trace=replace(trace, asked=self.trace.asked if self.trace else []),
            calls=calls,
            columns=columns,
        )


@dataclass(frozen=True)
class Reply:
    """What a system may return, to give more than its answer."""

    answer: Any
    context: Iterable[Any] | None = None  # What it retrieved.
    messages: Iterable[Any] | None = None  # Those that it added to the chat.
    cost: float | None = None

    def __post_init__(self) -> None:
        cost = self.cost
        if cost is not None and (isinstance(cost, str) or not 0 <= cost < math.inf):
            raise ValueError(f"its cost is {cost!r}; give a number from 0 up, or None")


@dataclass(frozen=True)
class Column:
    """A column that says what a check expects of its row."""

    name: str
    # The reader puts what this gives in `Case.expected`, unless that is None. For a bad
    # cell it raises ValueError, with the remedy.
    parse: Callable[[Any], Any]
    also: tuple[str, ...] = ()  # Its other names.


@dataclass(frozen=True)
class Check:
    """Phrases, tool calls, judges and the user's functions are all one of these."""

    name: str
    demand: str  # It ends the sentence "A row passes if ...".
    run: Callable[[Case], Result | None]  # None if it has nothing to say of this case.
    reads: Collection[str]  # "Not used" is the file's columns, less these.
    column: str | None = None  # If set, only the rows that fill it are checked.
    identity: str = ""  # All that would change it, beside the rows and the judge.
    is_a_ban: bool = False  # Silence would pass it.
    needs_words: bool = True  # Or else {"text": "", "page": 2} is an answer to it.
    waits: bool = False  # On the user's code, so cases run side by side.
    judge: Mapping[str, str] | None = None  # Its source and model, if it is a judge.
    only_if: Callable[[Any], bool] | None = None  # A test of the cell in `column`.

    def applies_to(self, case: Case) -> bool:
        if self.column is None:
            return True
        if self.column not in case.expected:
            return False
        return self.only_if is None or self.only_if(case.expected[self.column])
