def rag(question):  # the shape that docs/toolbox/blame.md asks of --system
    return "I don't know.", ["Returns are accepted for 14 days."]


def agent(chat):  # plays two scripted turns; refunds in the first
    return [
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "1", "function": {"name": "refund", "arguments": "{}"}}
            ],
        },
        {"role": "tool", "tool_call_id": "1", "content": "done"},
        {"role": "assistant", "content": "Refunded."},
        {"role": "user", "content": "No, don't!"},
        {"role": "assistant", "content": "OK."},
    ]
