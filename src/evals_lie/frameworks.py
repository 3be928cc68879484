"""Run an agent of pydantic-ai or of the OpenAI Agents SDK, and read its result.

Neither is a dependency. Whoever has such an agent has imported its framework.
"""

import sys
from collections.abc import Iterator
from typing import Any

from evals_lie.case import Reply
from evals_lie.read.chats import read_chat
from evals_lie.read.shapes import pydantic_ai, unpacked
from evals_lie.trace import Step, as_written


def _is_a(value: object, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def as_function(agent: Any) -> Any:
    """Anything but such an agent stays as it is."""

    async def pydantic_ai_agent(chat: Any) -> Any:
        if isinstance(chat, str):
            return await agent.run(chat)
        return await agent.run(message_history=_for_pydantic_ai(chat))

    async def openai_agent(chat: Any) -> Any:
        return await sys.modules["agents"].Runner.run(agent, chat)

    if _is_a(agent, "pydantic_ai.agent", "AbstractAgent"):
        function = pydantic_ai_agent
    elif _is_a(agent, "agents", "Agent"):
        function = openai_agent
    else:
        return agent
    function.__module__ = type(agent).__module__  # Reports name a system by these two.
    function.__qualname__ = agent.name or "Agent"
    return function


def as_reply(result: Any) -> Any:
    """Anything but the result of such an agent's run stays as it is."""
    if _is_a(result, "pydantic_ai", "AgentRunResult"):
        return Reply(result.output, messages=result.new_messages())
    if _is_a(result, "agents", "RunResult"):
        added = [item.to_input_item() for item in result.new_items]
        return Reply(result.final_output, messages=added)
    return result


def _for_pydantic_ai(chat: list[Any]) -> Any:
    """Its own messages go back as they came. The row's are rewritten in its shape."""
    messages: list[Any] = []
    others: list[Any] = []
    for item in chat:
        if isinstance(record := unpacked(item), dict) and pydantic_ai.message(record):
            messages += [*_rewritten(read_chat(others).steps), item]
            others = []
        else:
            others.append(item)
    messages += _rewritten(read_chat(others).steps)
    adapter = sys.modules["pydantic_ai.messages"].ModelMessagesTypeAdapter
    return adapter.validate_python(messages)


def _rewritten(steps: list[Step]) -> Iterator[dict[str, Any]]:
    for step in steps:
        if step.role != "assistant":
            kind = "user-prompt" if step.role == "user" else "system-prompt"
            parts = [{"part_kind": kind, "content": step.text}]
            yield {"kind": "request", "parts": parts}
            continue
        said = [{"part_kind": "text", "content": step.text}] if step.text else []
        results = []
        for call in step.calls:
            which = {"tool_name": call.name, "tool_call_id": call.id or call.name}
            arguments, result = as_written(call.arguments), call.shown_result
            said.append({"part_kind": "tool-call", "args": arguments, **which})
            results.append({"part_kind": "tool-return", "content": result, **which})
        yield {"kind": "response", "parts": said}
        if results:
            yield {"kind": "request", "parts": results}
