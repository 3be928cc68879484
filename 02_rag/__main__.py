"""The talk steps in order. With --pause, it waits for Enter between them."""

import sys
from pathlib import Path

from evals_lie.lesson import run_folder, talk_steps

from system import rag_flags

steps = talk_steps(Path(__file__).parent)
# Step 3 rebuilds the index, which OpenRAG keeps to itself.
if any(word.endswith("openrag") for word in sys.argv):
    steps = [step for step in steps if not step.stem.endswith("_prove")]
run_folder(steps, rag_flags())
