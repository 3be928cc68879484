"""Every step and every "try this" replays whole, on both real models.

To record them: TEST_RECORD=MODEL pytest tests/test_try_this.py -k MODEL, with that
model on the Ollama at OLLAMA_HOST.
"""

import os
import re
from pathlib import Path

import pytest

from support import ROOT, run

OLLAMA = os.environ.get("OLLAMA_HOST", "")
DECLINE = "If the policy does not cover it, say that you don't know.\n"
ARCHIVED = "../sample_docs/returns-2023-archived.md"
# A step, and its edits as (file in its folder, pattern, replacement or None to delete).
TRY_THIS = {
    "01_judge/01_naive.py": [("prompts/naive.txt", r"\A", "{policy}\n")],
    "01_judge/02_swap.py": [("02_swap.py", "REPEATS = 3", "REPEATS = 1")],
    "01_judge/03_rubric.py": [
        ("scenario.toml", "returned within 14", "returned within 30"),
        ("scenario.toml", 'correct = "A"', 'correct = "B"'),
    ],
    "01_judge/04_calibrate.py": [("labels.csv", r"(?m)^hard.*\n", "")],
    "01_judge/05_probes.py": [("05_probes.py", r'"(facts|no promise)": lambda.*', "")],
    "01_judge/06_dataset.py": [("prompts/bot.txt", "(?=Reply to)", DECLINE)],
    "01_judge/07_ci_gate.py": [("07_ci_gate.py", 'default="good"', 'default="broken"')],
    "01_judge/08_five_biases.py": [("08_five_biases.py", '= "naive"', '= "rubric"')],
    "02_rag/01_ask.py": [(ARCHIVED, "", None)],
    "02_rag/02_blame.py": [("pipeline.toml", "k = 3", "k = 8")],
    "02_rag/03_prove.py": [("pipeline.toml", "= 40", "= 80")],
    "02_rag/04_ragas.py": [(ARCHIVED, "", None)],
}


@pytest.mark.parametrize("name", ["smollm3", "granite"])
@pytest.mark.parametrize("edited", [False, True], ids=["shipped", "edited"])
@pytest.mark.parametrize("step", TRY_THIS)
def test_it_replays_whole(course, step, edited, name):
    for file, pattern, new in TRY_THIS[step] if edited else []:
        path = Path(step).parent / file
        if new is None:
            path.unlink()
        else:
            text, edits = re.subn(pattern, new, path.read_text("utf-8"))
            assert edits
            path.write_text(text, "utf-8")
    recording = ROOT / "recordings" / f"{name}.jsonl"
    if os.environ.get("TEST_RECORD") == name:
        run(step, "--local", name, "--record", recording, env={"OLLAMA_HOST": OLLAMA})
    done = run(step, "--replay", recording)
    assert done.code in (0, 1) and f"replay ({name})" in done.out
    assert "not in the recording" not in done.out + done.err
