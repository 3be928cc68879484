"""What does an eval look like when a real model answers?

Run:      python 00_foundations/real_call.py   (with a model set up in .env)
You see:  three calls to the model, each reply with PASS or FAIL, and a score.
Try this: set POLICY to "". The model has to guess, so expect a lower score.
"""

import os
import re
import sys
from pathlib import Path

from dotenv import load_dotenv
from openai import OpenAI, OpenAIError

POLICY = "Returns: within 17 days. Return shipping: $6. Refunds: in 4 business days."
CASES = {  # A question, and the first number in a right answer.
    "How many days do I have to return an item?": "17",
    "What does return shipping cost?": "6",
    "How many business days does a refund take?": "4",
}

# Which model, where, and with what key. Ollama needs no key.
load_dotenv(Path(__file__).parents[1] / ".env")
OPENROUTER = "https://openrouter.ai/api/v1"
URL = os.getenv("LLM_BASE_URL", "").rstrip("/") or OPENROUTER
KEY = os.getenv("LLM_API_KEY")
if URL == OPENROUTER:  # Its key goes nowhere else.
    KEY = KEY or os.getenv("OPENROUTER_API_KEY")
MODEL = os.getenv("SYSTEM_MODEL") or os.getenv("JUDGE_MODEL")
MODEL = MODEL or "anthropic/claude-sonnet-4.6"

offline = os.getenv("MOCK_MODE", "").lower() in ("true", "1", "yes", "on")
if offline or sys.argv[1:] or (URL == OPENROUTER and not KEY):
    print("This needs a real model, and takes no flags: see 00_foundations/README.md.")
    sys.exit(2)

client = OpenAI(base_url=URL, api_key=KEY or "none", timeout=120)
print(f"source: live ({MODEL})\n")
passed = 0
for question, number in CASES.items():
    # Ask. Every call in this course comes down to this one.
    prompt = f"You work in a shop. {POLICY}\nAnswer in one sentence: {question}"
    try:
        reply = client.chat.completions.create(
            model=MODEL, messages=[{"role": "user", "content": prompt}], max_tokens=2048
        )
    except OpenAIError as error:  # No answer is not a wrong answer.
        print(f"Could not measure: {type(error).__name__}. Run: evals-lie doctor")
        sys.exit(2)
    choice = reply.choices[0] if getattr(reply, "choices", None) else None
    if not (choice and choice.message.content) or choice.finish_reason == "length":
        print("Could not measure: no whole reply came. Try a larger max_tokens.")
        sys.exit(2)
    # Check, and count.
    answer = choice.message.content
    good = re.findall(r"\d+", answer)[:1] == [number]
    passed += good
    print(f"{'PASS' if good else 'FAIL'}  {question}\n      {answer!r}")

print(f"\n{passed}/{len(CASES)}")
sys.exit(0 if passed == len(CASES) else 1)
