"""Each step's "try this" runs on each recording, or the step says that it cannot.

What each edit teaches is tested beside its lesson. This finds the step or the
recording that was added without its replies.
"""

import re
from pathlib import Path

import pytest

from support import ROOT, run

RECORDINGS = ["granite", "granite8b", "smollm3"]
SCENARIO, KNOBS = "01_judge/scenario.toml", "02_rag/pipeline.toml"
NO_OLD_PAGE = [("sample_docs/returns-2023-archived.md", None, None)]
DECLINE = "If the policy does not cover it, say that you don't know.\n"
PIN = "student,Is there a student discount?,don't know,\n"

# Each edit is a flag, or (file, pattern, new). No file means the step's own, and no
# pattern deletes the file.
EDITS = {
    "01_judge/01_naive": [("01_judge/prompts/naive.txt", r"\A", "{policy}\n")],
    "01_judge/02_swap": [("", "REPEATS = 3", "REPEATS = 1")],
    "01_judge/03_rubric": [
        (SCENARIO, "returned within 14", "returned within 30"),
        (SCENARIO, 'correct = "A"', 'correct = "B"'),
    ],
    "01_judge/04_calibrate": [("01_judge/labels.csv", r"(?m)^hard.*\n", "")],
    "01_judge/05_probes": [("", r'"(facts|no promise)": lambda.*', "")],
    "01_judge/06_dataset": [("01_judge/prompts/bot.txt", "(?=Reply to)", DECLINE)],
    "01_judge/07_ci_gate": [("01_judge/pinned.csv", r"\Z", PIN)],
    "01_judge/08_the_loop": ["--try=careful"],
    "01_judge/09_five_biases": [("", '= "naive"', '= "rubric"')],
    "01_judge/10_error_bars": [("", "= 25,", "= 100,")],
    "01_judge/11_real_judges": [("", 'SUBSET = "."', 'SUBSET = "Natural"')],
    "01_judge/12_plant_faults": [
        ("examples/answers.csv", '(?<=[,"])business days', "5 business days")
    ],
    "01_judge/13_invented_facts": [("", r"None = None", "None = 1")],
    "01_judge/14_best_of_16": [("", "FEW = 10", "FEW = 40")],
    "01_judge/15_valid_json": ["--prompt=01_judge/extraction/plain.txt"],
    "02_rag/01_ask": NO_OLD_PAGE,
    "02_rag/02_blame": [(KNOBS, "k = 3", "k = 8")],
    "02_rag/03_prove": [(KNOBS, "= 40", "= 80")],
    "02_rag/04_ragas": NO_OLD_PAGE,
    "02_rag/05_meaning": [(KNOBS, "k = 3", "k = 1")],
    "02_rag/06_similarity": [("", "PASS_AT = 0.8", "PASS_AT = 0.3")],
    "05_agent/01_said_or_did": [
        ("05_agent/tasks.toml", 'must_say = "refund"', 'must_say = "refunded"')
    ],
    "05_agent/02_path_or_outcome": [("", r"str\] = \[\]", 'str] = ["get_order"]')],
    "05_agent/03_do_nothing": [("", "Thank you for.*\\.", "Shipped. Friday. 14 days.")],
    "05_agent/04_every_time": [("05_agent/system.py", "TRIALS = 4", "TRIALS = 1")],
    "05_agent/05_first_wrong_step": [("05_agent/system.py", "STEPS = 5", "STEPS = 1")],
}
# The steps that a model was never recorded for, as the folders' READMEs say.
NOT_RECORDED = {
    "granite": (),
    "smollm3": ("05_agent",),
    "granite8b": ("02_rag", "05_agent", *(f"01_judge/0{n}" for n in "5679")),
}


def test_no_step_is_left_out():
    steps = ROOT.glob("0[125]_*/[0-9][0-9]_*.py")
    assert {f"{step.parent.name}/{step.stem}" for step in steps} == set(EDITS)


@pytest.mark.parametrize("recording", RECORDINGS)
@pytest.mark.parametrize("step", EDITS)
def test_a_try_this_replays_whole_or_is_not_measured(course, step, recording):
    script, flags = Path(f"{step}.py"), []
    assert "Try this:" in script.read_text("utf-8")
    for edit in EDITS[step]:
        if isinstance(edit, str):
            flags.append(edit)
            continue
        file, pattern, new = edit
        path = Path(file or script)
        if pattern is None:
            path.unlink()
            continue
        text, changes = re.subn(pattern, new, path.read_text("utf-8"))
        assert changes
        path.write_text(text, "utf-8")

    done = run(script, "--replay", f"recordings/{recording}.jsonl", *flags)
    said = done.out + done.err
    if step.startswith(NOT_RECORDED[recording]):
        assert done.code == 2 and "recording" in said
    else:
        assert done.code in (0, 1) and "ERROR" not in said
        assert "not in the recording" not in said
