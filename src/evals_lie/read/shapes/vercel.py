"""The Vercel AI SDK's model messages and UI messages."""

from evals_lie.read.shapes.pieces import APPROVAL, Piece, Record, call_in, result_in


def part(block: Record) -> list[Piece] | None:
    match block.get("type"):
        case "step-start":
            return []
        case "tool-approval-request" | "tool-approval-response":
            return [APPROVAL]
        case "tool-result" | "tool-error":
            return [_result(block)]
        case _ if call := block.get("toolInvocation"):
            return [call_in(call)]
        case str(kind) if kind.startswith("tool-") or kind == "dynamic-tool":
            return [call_in(block)]
    return None


def _result(block: Record) -> Piece:
    result = result_in(block)
    match result.content:
        case {"type": "execution-denied"}:
            return result._replace(is_flagged=True)
        case {"type": str(kind), "value": value} if len(result.content) == 2:
            return result._replace(content=value, is_flagged=kind.startswith("error"))
    return result


def is_surely_a_part(block: Record) -> bool:
    is_a_tools = str(block.get("type")).startswith("tool-")
    has_a_call = not block.keys().isdisjoint({"toolCallId", "toolName", "input"})
    return "toolInvocation" in block or (is_a_tools and has_a_call)
