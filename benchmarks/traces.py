"""`check` on agents' traces, as chats and as spans: traces.py [TRACES...]

Each time is set beside that of a loop which only parses the same file. If the work is
linear, the time for each trace does not grow with their number.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from timing import in_turns, timed

BARE = "import json, sys; rows = list(map(json.loads, open(sys.argv[1])))"


def chat(n: int) -> list[dict[str, Any]]:
    refund = {"name": "refund", "arguments": json.dumps({"order": n})}
    return [
        {"role": "user", "content": f"Please refund order {n}."},
        {"role": "assistant", "tool_calls": [{"id": "c", "function": refund}]},
        {"role": "tool", "tool_call_id": "c", "content": "done"},
        {"role": "assistant", "content": f"Order {n} is refunded."},
    ]


def as_a_chat(n: int) -> Iterator[dict[str, Any]]:
    yield {"messages": chat(n), "expected_tool_calls": ["refund"]}


def as_spans(n: int) -> Iterator[dict[str, Any]]:
    def request(place: int) -> dict[str, str]:
        return {
            "gen_ai.input.messages": json.dumps(chat(n)[:place]),
            "gen_ai.output.messages": json.dumps([chat(n)[place]]),
        }

    root = {"expected_tool_calls": "refund"}
    tool = {"gen_ai.tool.name": "refund", "gen_ai.tool.call.result": "done"}
    for id, attributes in enumerate([root, request(1), tool, request(3)]):
        yield {
            "name": "step",
            "context": {"trace_id": str(n), "span_id": str(id)},
            "parent_id": "0" if id else None,
            "attributes": attributes,
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "traces.jsonl"
        for shape in (as_a_chat, as_spans):
            for traces in map(int, sys.argv[1:] or ["5000", "20000"]):
                lines = (json.dumps(line) for n in range(traces) for line in shape(n))
                path.write_text("\n".join(lines), encoding="utf-8")
                jobs = [("-m", "evals_lie", "check"), ("-c", BARE)]
                ours, bare = in_turns(
                    [partial(timed, sys.executable, *job, path) for job in jobs], 3
                )
                print(f"{traces:,} traces, {shape.__name__}  {ours}")
                print(f"  beside a bare loop, {ours.over(bare)}")
