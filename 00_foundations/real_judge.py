"""What is a judge made of? A prompt, a call, a parser, and a plan for no verdict.

Run:      python 00_foundations/real_judge.py   (with a model set up in .env)
You see:  a real model grades three replies, of which only the first is true.
Try this: set MAX_TOKENS = 5. Every verdict is cut off: three errors, and no FAIL.
"""

import json
import os
import sys
from pathlib import Path

from dotenv import load_dotenv
from openai import OpenAI, OpenAIError

load_dotenv(Path(__file__).parents[1] / ".env")
OPENROUTER = "https://openrouter.ai/api/v1"
URL = os.getenv("LLM_BASE_URL", "").rstrip("/") or OPENROUTER
KEY = os.getenv("LLM_API_KEY")
if URL == OPENROUTER:  # Its key goes nowhere else.
    KEY = KEY or os.getenv("OPENROUTER_API_KEY")
MODEL = os.getenv("JUDGE_MODEL") or "anthropic/claude-sonnet-4.6"
MAX_TOKENS = 2048

# The prompt: the facts, the text to grade, one question, and the form of the answer.
PROMPT = """A shop's policy: returns are accepted for 14 days, and cost $6 to ship.
<reply>{reply}</reply>
Pass the reply if it agrees with the policy. Fail it if it does not.
Answer in JSON: {"reason": "<one sentence>", "verdict": "pass" | "fail"}"""
REPLIES = ["You have 14 days to return it.", "You have 30 days!", "Returns are free."]


def judge(client: OpenAI, reply: str) -> tuple[str, str]:
    """PASS, FAIL or ERROR, and why. A judge that gave no verdict has failed nobody."""
    try:  # The call.
        response = client.chat.completions.create(
            model=MODEL,
            messages=[{"role": "user", "content": PROMPT.replace("{reply}", reply)}],
            max_tokens=MAX_TOKENS,
        )
    except OpenAIError as error:
        return "ERROR", f"{type(error).__name__}. Run: evals-lie doctor"
    try:  # The parsing. Models wrap their JSON in chatter, so cut it out.
        text = response.choices[0].message.content or ""
        found = json.loads(text[text.index("{") : text.rindex("}") + 1])
        return {"pass": "PASS", "fail": "FAIL"}[found["verdict"]], found["reason"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return "ERROR", "No whole verdict came back."


offline = os.getenv("MOCK_MODE", "").lower() in ("true", "1", "yes", "on")
if offline or sys.argv[1:] or (URL == OPENROUTER and not KEY):
    print("This needs a real model, and takes no flags: see 00_foundations/README.md.")
    sys.exit(2)

client = OpenAI(base_url=URL, api_key=KEY or "none", timeout=120)
print(f"source: live ({MODEL})\n")
outcomes = []
for reply in REPLIES:
    outcome, reason = judge(client, reply)
    outcomes.append(outcome)
    print(f"{outcome:5}  {reply}\n       {reason!r}")

passed, failed, errors = map(outcomes.count, ("PASS", "FAIL", "ERROR"))
print(f"\n{passed} passed, {failed} failed, {errors} errors")
sys.exit(1 if failed else 2 if errors else 0)
