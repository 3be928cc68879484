"""A step loads only what it uses, so that it starts at once."""

import pytest

from evals_lie.judge import ask_for, grade, pick
from evals_lie.judge.shapes import Verdict, Winner
from evals_lie.llm import LLM

from support import ROOT, run

LIST_MODULES = """
import atexit, os, runpy, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
runpy.run_path(sys.argv[0], run_name="__main__")
"""
HEAVY = {"pydantic", "openai", "httpx", "typer", "jinja2", "numpy", "asyncio"}


def loaded_by(step):
    done = run("-c", LIST_MODULES, ROOT / step, "--mock")
    assert done.code == 0
    return set(done.stderr.split())


def test_the_first_step_loads_no_reader_matcher_or_command():
    loaded = loaded_by("01_judge/01_naive.py")
    ours = [name for name in loaded if name.startswith("evals_lie.")]
    parts = {name.split(".")[1] for name in ours}
    assert "judge" in parts and len(ours) <= 35
    assert not parts & {"read", "matching", "commands", "rag", "cli", "web"}
    assert not loaded & HEAVY


@pytest.mark.parametrize("step", ["01_judge/07_ci_gate.py", "02_rag/02_blame.py"])
def test_a_step_that_reads_a_table_and_grades_loads_no_heavy_library(step):
    loaded = loaded_by(step)
    assert "evals_lie.read" in loaded and not loaded & HEAVY


@pytest.mark.parametrize(("ask", "shape"), [(grade, Verdict), (pick, Winner)])
def test_without_pydantic_a_judge_is_sent_the_same_schema(model, ask, shape):
    model.says('{"reason": "", "verdict": "pass", "winner": "1"}')
    ask(LLM(), "?")
    ask_for(shape, LLM(), "?")
    plain, from_pydantic = (str(body["response_format"]) for body in model.requests)
    assert plain == from_pydantic
