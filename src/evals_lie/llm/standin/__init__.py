"""The mock stand-in: canned wording, chosen by the rules in this folder.

It is no model, and tells you nothing about one. It sees only the request, and
finds its way round a prompt by the <tags>. `reply_to` answers anything;
`require_readable` says whether that answer may be shown as a result.
"""

import json

from evals_lie.llm.messages import Request
from evals_lie.llm.standin import bot, judge
from evals_lie.llm.standin.gate import require_readable

__all__ = ["reply_to", "require_readable"]


def reply_to(request: Request) -> str:
    match request.schema and request.schema["title"]:
        case "Winner":
            return json.dumps(judge.pick(request.prompt, request.repeat))
        case "Verdict":
            return json.dumps(judge.grade(request.prompt))
        case "Claims":
            return json.dumps(judge.claims(request.prompt))
        case "Questions":
            return json.dumps(judge.questions(request.prompt))
    return bot.answer(request.prompt)
