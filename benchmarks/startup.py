"""How long each mock step takes, beside the same step in the release."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from old_release import RELEASE, ROOT, unpack_release
from timing import in_turns, timed


def main(folder: Path) -> None:
    released = unpack_release(folder)
    for old in sorted(folder.glob("0[12]_*/0*.py")):
        step = ROOT / old.relative_to(folder)
        ours = partial(timed, sys.executable, step, "--mock")
        theirs = partial(timed, sys.executable, old, "--mock", env=released)
        now, then = in_turns([ours, theirs], rounds=15)
        print(f"{step.name:<18} {now}\n  beside {RELEASE}, {now.over(then)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
