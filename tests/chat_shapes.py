"""An OpenAI chat, rewritten as each provider would have saved it."""

import json


def _calls(message):
    for call in message.get("tool_calls") or []:
        function = call["function"]
        yield call["id"], function["name"], json.loads(function["arguments"])


def _text(message, kind="text"):
    return [{"type": kind, "text": message["content"]}] if message["content"] else []


def responses(chat):
    for m in chat:
        if m["role"] == "tool":
            result = {"call_id": m["tool_call_id"], "output": m["content"]}
            yield {"type": "function_call_output", **result}
            continue
        if m["role"] == "assistant":
            yield {"type": "reasoning", "id": "r", "summary": []}
        if m["content"]:
            kind = "output_text" if m["role"] == "assistant" else "input_text"
            yield {"type": "message", "role": m["role"], "content": _text(m, kind)}
        for id, name, arguments in _calls(m):
            call = {"name": name, "arguments": json.dumps(arguments)}
            yield {"type": "function_call", "id": "fc", "call_id": id, **call}


def anthropic(chat):
    for m in chat:
        if m["role"] == "tool":
            result = {"type": "tool_result", "tool_use_id": m["tool_call_id"]}
            result |= {"content": _text(m), "is_error": m["content"][:5] == "Error"}
            yield {"role": "user", "content": [result]}
        else:
            calls = [
                {"type": "tool_use", "id": id, "name": name, "input": arguments}
                for id, name, arguments in _calls(m)
            ]
            yield {"role": m["role"], "content": _text(m) + calls}


def vercel(chat):
    for m in chat:
        if m["role"] == "tool":
            result = {"type": "tool-result", "toolCallId": m["tool_call_id"]}
            result["output"] = {"type": "text", "value": m["content"]}
            yield {"role": "tool", "content": [result]}
        else:
            calls = [
                {"type": "tool-call", "toolCallId": id, "toolName": name, "input": args}
                for id, name, args in _calls(m)
            ]
            yield {"role": m["role"], "content": _text(m) + calls}


def vercel_ui(chat):
    """One message holds the assistant's whole turn, and a part its call's result."""
    messages = []
    for m in chat:
        if m["role"] == "tool":
            parts = reversed(messages[-1]["parts"])
            call = next(p for p in parts if p.get("toolCallId") == m["tool_call_id"])
            call |= {"state": "output-available", "output": m["content"]}
            continue
        if not messages or messages[-1]["role"] != m["role"]:
            messages.append({"id": "m", "role": m["role"], "parts": []})
        messages[-1]["parts"] += [{"type": "step-start"}, *_text(m)] + [
            {"type": f"tool-{name}", "toolCallId": id, "input": arguments}
            for id, name, arguments in _calls(m)
        ]
    return messages


def langchain(chat):
    for m in chat:
        kind = {"user": "human", "assistant": "ai"}.get(m["role"], m["role"])
        message = {"type": kind, "content": m["content"] or ""}
        if kind == "tool":
            message["tool_call_id"] = m["tool_call_id"]
        if kind == "ai":
            message["additional_kwargs"] = {"tool_calls": m.get("tool_calls")}
            message["tool_calls"] = [
                {"type": "tool_call", "id": id, "name": name, "args": arguments}
                for id, name, arguments in _calls(m)
            ]
        yield message


def langchain_dicts(chat):
    return [{"type": m["type"], "data": m} for m in langchain(chat)]


def langchain_dumpd(chat):
    for m in langchain(chat):
        name = {"ai": "AI"}.get(m["type"], m["type"].title()) + "Message"
        path = ["langchain", "schema", "messages", name]
        yield {"lc": 1, "type": "constructor", "id": path, "kwargs": m}


def gemini(chat):
    names = {}
    for m in chat:
        if m["role"] == "tool":
            result = {"name": names[m["tool_call_id"]], "response": m["content"]}
            yield {"role": "user", "parts": [{"functionResponse": result}]}
            continue
        parts = [{"text": m["content"]}] if m["content"] else []
        for id, name, arguments in _calls(m):
            names[id] = name
            parts.append({"functionCall": {"name": name, "args": arguments}})
        yield {"role": m["role"].replace("assistant", "model"), "parts": parts}


def gemini_sdk(chat):
    """As `model_dump` gives it: in snake case, with a null for each field not set."""
    blank = dict.fromkeys(("text", "thought", "function_call", "function_response"))
    spelt = {"functionCall": "function_call", "functionResponse": "function_response"}
    for m in gemini(chat):
        parts = [{spelt.get(k, k): v for k, v in p.items()} for p in m["parts"]]
        yield m | {"parts": [blank | part for part in parts]}


def bedrock(chat):
    for m in chat:
        text = [{"text": m["content"]}] if m["content"] else []
        if m["role"] == "tool":
            result = {"toolUseId": m["tool_call_id"], "content": text}
            yield {"role": "user", "content": [{"toolResult": result}]}
            continue
        calls = [
            {"toolUse": {"toolUseId": id, "name": name, "input": arguments}}
            for id, name, arguments in _calls(m)
        ]
        yield {"role": m["role"], "content": text + calls}


def genai(chat):
    for m in chat:
        parts = [{"type": "text", "content": m["content"]}] if m["content"] else []
        if m["role"] == "tool":
            result = {"id": m["tool_call_id"], "response": m["content"]}
            parts = [{"type": "tool_call_response", **result}]
        parts += [
            {"type": "tool_call", "id": id, "name": name, "arguments": arguments}
            for id, name, arguments in _calls(m)
        ]
        yield {"role": m["role"], "parts": parts}


def openinference(chat):
    for m in chat:
        flat = {f"message.{k}": v for k, v in m.items() if isinstance(v, str)}
        for n, (id, name, arguments) in enumerate(_calls(m)):
            at = f"message.tool_calls.{n}.tool_call"
            flat |= {f"{at}.id": id, f"{at}.function.name": name}
            flat[f"{at}.function.arguments"] = json.dumps(arguments)
        yield flat


def pydantic_ai(chat):
    names = {}
    for m in chat:
        kind = {"user": "user-prompt", "tool": "tool-return"}.get(m["role"], "text")
        part = {"part_kind": kind, "content": m["content"]}
        if id := m.get("tool_call_id"):
            part |= {"tool_call_id": id, "tool_name": names[id]}
        parts = [] if m["content"] is None else [part]
        for id, name, arguments in _calls(m):
            names[id] = name
            call = {"tool_call_id": id, "tool_name": name, "args": arguments}
            parts.append({"part_kind": "tool-call", **call})
        yield {"kind": "response" if kind == "text" else "request", "parts": parts}


def openai(chat):
    return chat


SHAPES = [
    openai, responses, anthropic, vercel, vercel_ui, langchain, langchain_dicts,
    langchain_dumpd, gemini, gemini_sdk, bedrock, genai, openinference, pydantic_ai,
]  # fmt: skip


def user(text):
    return {"role": "user", "content": text}


def said(text):
    return {"role": "assistant", "content": text}


def called(name, result="ok", id="c", **arguments):
    """A call, and its result."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": id, "type": "function", "function": function}
    return [
        said(None) | {"tool_calls": [call]},
        {"role": "tool", "tool_call_id": id, "content": result},
    ]
