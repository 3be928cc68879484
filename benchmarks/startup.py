"""How long each mock step takes, beside a Python that does nothing."""

import sys
from functools import partial
from pathlib import Path

from timing import in_turns, timed

ROOT = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    idle = partial(timed, sys.executable, "-c", "pass")
    for step in sorted(ROOT.glob("0[12]_*/0*.py")):
        mock = partial(timed, sys.executable, step, "--mock")
        ours, bare = in_turns([mock, idle], rounds=15)
        print(f"{step.name:<18} {ours}\n  beside bare Python, {ours.over(bare)}")
