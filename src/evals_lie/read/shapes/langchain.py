"""LangChain's messages, which give their role as their type, and a graph's state."""

from typing import Any

from evals_lie.read.shapes.pieces import Record

_TYPES = {"ai", "aimessagechunk", "human", "system", "tool", "function"}
_TYPES |= {"agent", "model"}


def inside(state: Record) -> Any:
    messages = state.get("messages")
    return messages if isinstance(messages, list) else None


def message(item: Record) -> Record | None:
    match item:
        case {"lc": _, "id": [*_, str(name)], "kwargs": dict(fields)}:  # By `dumpd`.
            return fields | {"role": name.partition("Message")[0]}
        case {"type": str(role), "content": _} if role.lower() in _TYPES:
            return item | {"role": role}
        case {"type": str(role), "data": dict(fields)} if role.lower() in _TYPES:
            return fields | {"role": role}
    return None
