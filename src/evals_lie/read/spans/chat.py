"""From a trace's spans to its one chat.

Each request to a model repeats the chat so far, and a tool's span repeats a call. So
the spans are walked in the order of time, and only what is new is kept.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from evals_lie.errors import CaseError
from evals_lie.read.shapes.pydantic_ai import OUTPUT_TOOL
from evals_lie.read.shapes.telemetry import END_OF_SPANS, NO_CONTENT
from evals_lie.read.spans import attributes
from evals_lie.read.spans.exports import Span
from evals_lie.text import shorten
from evals_lie.trace import UNKNOWN_PART, Call, Step, calls_in, in_openai_shape
from evals_lie.values import as_text, parsed

# A model that runs under one of these does not speak to the user.
_BACKSTAGE = "TOOL", "RETRIEVER", "RERANKER", "GUARDRAIL", "EVALUATOR", "EMBEDDING"
Key = tuple[str, str]


class Place(NamedTuple):
    """What a span's ancestors say of it."""

    is_backstage: bool = False
    is_answered_for: bool = False  # One of them gives the answer.
    question: str = ""  # As one of them gives it.
    reply: tuple[Key, ...] = ()  # That of the nearest request.
    tool: str = ""


def chat_of(root: Span) -> list[dict[str, Any]]:
    """In OpenAI's shape. Raises CaseError if the spans do not tell the whole of it."""
    if root.error:
        raise CaseError(f"the run failed: {shorten(root.error, 200)}")
    chat = _Chat()
    # A stack, as spans may nest deeper than Python's calls can.
    waiting: list[tuple[Span, Place] | list[Step]] = [(root, Place())]
    while waiting:
        if isinstance(task := waiting.pop(), list):
            chat.add_answer(task)
            continue
        span, place = task
        inner, answer = chat.enter(span, place)
        if answer:
            waiting.append(answer)
        waiting += [(child, inner) for child in reversed(span.children)]
    return chat.finished()


@dataclass
class _Chat:
    steps: list[Step] = field(default_factory=list)
    said: Counter[Key] = field(default_factory=Counter)  # By role and text.
    calls: dict[Key, list[Call]] = field(default_factory=lambda: defaultdict(list))
    unrun: list[Call] = field(default_factory=list)  # No tool's span has shown them.
    rivals: list[str] = field(default_factory=list)  # Replies that no request followed.
    failure: str = ""  # Of the latest request.
    traces_each_tool: bool = False

    def enter(self, span: Span, place: Place) -> tuple[Place, list[Step]]:
        """Gives its children's place, and the answer to add once they are done."""
        kind, answer = attributes.kind_of(span), list[Step]()
        if kind:
            attributes.require_whole(span)
        self.traces_each_tool |= "pydantic_ai.all_messages" in span.attributes
        if kind == "LLM":
            return self._add_request(span, place), []
        if kind == "TOOL":
            call = attributes.call_of(span)
            if call.name != place.tool:  # Else it is one call, traced twice.
                self._add_run(call)
            return Place(is_backstage=True, tool=call.name), []
        if kind in _BACKSTAGE:
            return Place(is_backstage=True), []
        if (kind == "AGENT" or not span.parent) and not place.is_backstage:
            if not place.question:
                place = place._replace(question=self._add_question(span))
            if not place.is_answered_for:
                answer = attributes.steps_of(span, "output")
                place = place._replace(is_answered_for=bool(answer))
                if span.error and not answer:
                    self.failure = span.error
        return place, answer

    def _add_question(self, span: Span) -> str:
        steps = attributes.steps_of(span, "input")
        match [parsed(step.text) for step in steps if step.text[:1] == "{"]:
            case [dict(named)] if len(steps) == len(named) == 1:  # {"input": "Hi."}
                steps = [Step("user", as_text(*named.values()))]
        self._add_history(steps)
        return next((as_text(s.text) for s in steps[::-1] if s.role == "user"), "")

    def _add_request(self, span: Span, place: Place) -> Place:
        output = attributes.steps_of(span, "output")
        if place.reply and not output:
            return place
        if not output and not span.error:
            if any(attributes.kind_of(child) == "LLM" for child in span.children):
                return place
            raise CaseError(f'the span "{span.name}" has no reply, as {NO_CONTENT}')
        if place.reply and _keys(output) == place.reply:
            return place  # Two instrumentors traced one request.
        if place.is_backstage:
            for step in output:
                self._add_output(replace(step, text=""))
            self._add_results(attributes.steps_of(span, "input"))
            return place._replace(reply=_keys(output))
        asked = attributes.instructions(span) + attributes.steps_of(span, "input")
        users = [step for step in asked if step.role == "user"]
        if place.question and all(as_text(s.text) != place.question for s in users):
            for step in users:  # The program wrote these, around the question.
                step.role = "prompt"
        self._add_history(asked)
        self.failure = span.error
        for step in output:
            self._add_output(step)
        if not (place.is_answered_for or any(step.calls for step in output)):
            self.rivals += [as_text(s.text) for s in output if s.role == "assistant"]
        return place._replace(reply=_keys(output))

    def _add_history(self, steps: list[Step]) -> None:
        times = Counter[Key]()
        for step in steps:
            text, calls = as_text(step.text), []
            times[key := (step.role, text)] += 1
            is_new = bool(text) and times[key] > self.said[key]
            for call in step.calls:
                times[key := _key(call)] += 1
                if times[key] > len(self.calls[key]):
                    calls.append(call)
            if is_new or calls:
                self._keep(Step(step.role, step.text if is_new else "", calls))
        self._add_results(steps)
        self.rivals = [text for text in self.rivals if not times["assistant", text]]

    def _add_results(self, steps: list[Step]) -> None:
        """From the end, since a framework may trim the start of a chat."""
        times = Counter[Key]()
        for call in (call for step in reversed(steps) for call in reversed(step.calls)):
            times[key := _key(call)] += 1
            if times[key] <= len(self.calls[key]):
                kept = self.calls[key][-times[key]]
                if kept.result is None:
                    kept.result, kept.is_flagged = call.result, call.is_flagged

    def _add_output(self, step: Step) -> None:
        if step.text or step.calls:
            self._keep(step)
            self.unrun += [call for call in step.calls if call.result is None]

    def _add_run(self, run: Call) -> None:
        """The model asked for it, or else the program did."""
        alike = [call for call in self.unrun if call.name == run.name]
        same = [c for c in alike if run.id and c.id == run.id]
        same += [c for c in alike[::-1] if c.result is None and _key(c) == _key(run)]
        same += [c for c in alike if c.result is None and not (run.id and c.id)]
        if not same:
            self._keep(Step("assistant", calls=[run]))
            return
        self.unrun = [call for call in self.unrun if call is not same[0]]
        same[0].result, same[0].is_flagged = run.result, run.is_flagged

    def add_answer(self, steps: list[Step]) -> None:
        """What an agent's span, or the root, says that it gave back."""
        spoken = (s for s in reversed(self.steps) if s.role == "assistant")
        last = next(spoken, Step("assistant"))
        self.failure = ""
        if len(steps) == 1 and not steps[0].calls:
            last.calls = [c for c in last.calls if not c.name.startswith(OUTPUT_TOOL)]
            text, words = steps[0].text, as_text(last.text)
            whole = parsed(text) if text[:1] in ("{", '"') else text
            if words and isinstance(whole, dict) and words in whole.values():
                self._keep(Step(UNKNOWN_PART, text))  # It may repeat the question too.
            elif last.calls or words not in (as_text(text), as_text(whole)):
                self._keep(steps[0])
            answer = words if self.steps[-1].role == UNKNOWN_PART else as_text(text)
        else:
            self._add_history(steps)
            answer = as_text(steps[-1].text)
        self.rivals.append(answer)

    def _keep(self, step: Step) -> None:
        self.steps.append(step)
        self.said[step.role, as_text(step.text)] += 1
        for call in step.calls:
            self.calls[_key(call)].append(call)

    def _require_each_run(self) -> None:
        """In pydantic-ai's spans, only the tool's own says whether the call failed."""
        for call in self.unrun:
            if call.result is None or call.name.startswith(OUTPUT_TOOL):
                continue
            if not call.result.startswith("Unknown tool name"):
                raise CaseError(f'the span of a call to "{call.name}" is missing')
            call.is_flagged = True

    def finished(self) -> list[dict[str, Any]]:
        if self.traces_each_tool:
            self._require_each_run()
        if self.failure:
            raise CaseError(f"the run failed: {shorten(self.failure, 200)}")
        if not any(step.role == "user" and step.text for step in self.steps):
            raise CaseError(
                "no span has a user's message, in GenAI or OpenInference form"
            )
        spoken = [step for step in self.steps if step.role == "assistant"]
        if not spoken:
            raise CaseError("no span has a reply, so one may be missing")
        if len(rivals := [*dict.fromkeys(filter(None, self.rivals))]) > 1:
            one, other = (shorten(text, 40) for text in rivals[-2:])
            raise CaseError(
                f'it has two candidates for its answer, "{one}" and "{other}"; set '
                '"output.value" on the root span'
            )
        messages = in_openai_shape(self.steps)
        if any(call.result is not None for call in spoken[-1].calls):
            messages.append({"type": END_OF_SPANS})
        return messages


def _keys(steps: list[Step]) -> tuple[Key, ...]:
    texts = ((step.role, as_text(step.text)) for step in steps if step.text)
    return (*texts, *map(_key, calls_in(steps)))


def _key(call: Call) -> Key:
    arguments = json.dumps(call.parsed_arguments or {}, sort_keys=True, default=str)
    return f"{call.name}()", arguments
