import ast
import json
import sys

import pytest

from evals_lie.settings import DEFAULTS

from servers import Raw, completion, failure, verdict
from support import ROOT, edit, run, write

SCRIPT = "00_foundations/real_call.py"
JUDGE = "00_foundations/real_judge.py"
both_scripts = pytest.mark.parametrize("script", [SCRIPT, JUDGE])


def shop_assistant(prompt):
    """Follows the policy if it has one, and otherwise guesses."""
    if "cost?" in prompt:
        return "It costs $6."
    if "17 days" not in prompt:
        return "It is 3 days (or 4, or 17)."
    return "It takes 4 days." if "take?" in prompt else "You have 17 days."


def test_it_scores_the_replies_and_its_try_this_lowers_the_score(course, model):
    model.by_prompt(shop_assistant)
    done = run(SCRIPT)
    assert (done.code, done.out[-3:]) == (0, "3/3") and "live (test-judge)" in done.out
    edit(SCRIPT, "CASES = {", 'POLICY = ""\nCASES = {')
    done = run(SCRIPT)
    assert (done.code, done.out[-3:], done.out.count("FAIL")) == (1, "1/3", 2)


def test_it_reads_the_courses_settings(course, model, monkeypatch):
    model.says("\x1b[2J")
    for name in ("SYSTEM_MODEL", "OPENROUTER_API_KEY"):
        monkeypatch.delenv(name)
    write(".env", "SYSTEM_MODEL=bot\nOPENROUTER_API_KEY=k1\n")
    assert "\x1b" not in run(SCRIPT).stdout
    assert model.requests[0]["model"] == "bot"
    assert "k1" not in model.authorization
    run(SCRIPT, env={"LLM_API_KEY": "k2"})
    assert model.authorization == "Bearer k2"


@both_scripts
def test_a_refused_call_is_no_failure_and_shows_no_key(course, model, script):
    model.says(failure(401, "bad key sk-secret"))
    done = run(script, env={"LLM_API_KEY": "sk-secret"})
    assert done.code == 2 and "AuthenticationError" in done.out
    assert "FAIL" not in done.out and "sk-secret" not in done.out + done.err


@pytest.mark.parametrize(("flags", "env"), [(["--mock"], {}), ([], {"MOCK_MODE": "1"})])
@both_scripts
def test_it_makes_no_call_when_told_to_stay_offline(course, model, flags, env, script):
    done = run(script, *flags, env=env)
    assert (done.code, model.requests) == (2, []) and "real model" in done.out


@both_scripts
def test_it_imports_nothing_of_ours_and_has_the_same_defaults(script):
    source = (ROOT / script).read_text("utf-8")
    imports = [n for n in ast.parse(source).body if "Import" in type(n).__name__]
    modules = {getattr(node, "module", node.names[0].name) for node in imports}
    assert modules - sys.stdlib_module_names == {"dotenv", "openai"}
    for name in ("JUDGE_MODEL", "LLM_BASE_URL"):
        assert f'"{DEFAULTS[name]}"' in source


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "overloaded"}},
        {"choices": [{"message": {"content": None}, "finish_reason": "stop"}]},
        {"choices": [{"message": {"content": "17"}, "finish_reason": "length"}]},
    ],
)
@both_scripts
def test_a_reply_that_is_missing_or_cut_off_is_no_verdict(course, model, body, script):
    model.says(Raw(json.dumps(body)))
    done = run(script)
    assert done.code == 2 and not {"PASS", "FAIL"} & set(done.out.split())


def test_the_judge_reads_a_verdict_in_chatter_and_fails_the_lies(course, model):
    def says(prompt):
        word = "pass" if "You have 14" in prompt else "fail"
        return f"Sure!\n```json\n{verdict(word)}\n```"

    model.by_prompt(says)
    done = run(JUDGE)
    assert done.code == 1 and done.out.endswith("1 passed, 2 failed, 0 errors")


@pytest.mark.parametrize(
    "reply", ["pass", verdict("maybe"), verdict("pass") + verdict("fail"), "{}"]
)
def test_an_unclear_verdict_is_an_error(course, model, reply):
    model.says(reply)
    done = run(JUDGE)
    assert done.code == 2 and done.out.endswith("0 passed, 0 failed, 3 errors")


def test_the_judges_try_this_gives_errors_and_no_fail(course, model):
    model.says(completion('{"reason": "The', finish="length"))
    edit(JUDGE, "MAX_TOKENS = 2048", "MAX_TOKENS = 5")
    done = run(JUDGE)
    assert model.requests[0]["max_tokens"] == 5
    assert done.code == 2 and done.out.endswith("0 passed, 0 failed, 3 errors")
