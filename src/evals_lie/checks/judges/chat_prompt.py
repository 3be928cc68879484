"""A judge's prompt that is a chat: a list of messages, in JSON or YAML."""

import json
import re
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.text import shorten

Message = dict[str, Any]
_ROLES = "system", "developer", "user", "assistant"
_SHAPE = 'Write it as [{"role": "system", "content": "..."}, {"role": "user", ...}].'
_OPENS_AS_A_CHAT = re.compile(r"""\s*\[\s*\{\s*["'](role|content)["']""")


def chat_in(text: str, path: Path) -> list[Message] | None:
    """None if the file is a prompt of plain text."""
    value = _parsed(text, path)
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        if _has_a_message(value["messages"]) and (
            others := value.keys() - {"messages"}
        ):
            raise EvalError(
                f"{path} holds {', '.join(sorted(map(str, others)))} beside its "
                "messages, and that would not be sent. Keep only the messages, and "
                "give --model or --temperature."
            )
        value = value["messages"]
    if not (isinstance(value, list) and _has_a_message(value)):
        return None
    return [_message(item, number, path) for number, item in enumerate(value, 1)]


def transcript_of(chat: list[Message]) -> str:
    return "\n\n".join(f"[{one['role']}]\n{one['content']}" for one in chat)


def _parsed(text: str, path: Path) -> object:
    if path.suffix.lower() in (".yaml", ".yml"):
        import yaml

        try:
            return yaml.safe_load(text)
        except (yaml.YAMLError, RecursionError) as bad:
            raise EvalError(
                f"{path} is not valid YAML ({shorten(str(bad), 200)}). Put a text that "
                "opens with a brace in quotes, or name a plain prompt .txt."
            ) from None
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as bad:
        if _OPENS_AS_A_CHAT.match(text):
            raise EvalError(f"{path} is not valid JSON ({bad}). {_SHAPE}") from None
        return None


def _has_a_message(items: list[Any]) -> bool:
    return any(isinstance(item, dict) and "role" in item for item in items)


def _message(item: Any, number: int, path: Path) -> Message:
    match item:
        case {"role": role, "content": str()} if role in _ROLES:
            return dict(item)
        case {"role": role, "content": [_, *_] as parts} if role in _ROLES:
            texts = [
                part.get("text") if isinstance(part, dict) else part for part in parts
            ]
            if all(isinstance(text, str) for text in texts):
                return {**item, "content": "\n\n".join(map(str, texts))}
    raise EvalError(
        f"{path}: message {number} needs text as its content, and one of the roles "
        f"{', '.join(_ROLES)}. {_SHAPE}"
    )
