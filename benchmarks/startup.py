"""How long each mock step takes, beside the same step in the release."""

import sys
import tempfile
from pathlib import Path

from old_release import ROOT, unpack_release
from timing import Timed, median, timed


def main(folder: Path) -> None:
    released = unpack_release(folder)
    for old in sorted(folder.glob("0[12]_*/0*.py")):
        step = ROOT / old.relative_to(folder)
        ours: list[Timed] = []
        theirs: list[Timed] = []
        for _ in range(7):  # In turns, so that a busy machine slows both.
            ours.append(timed(sys.executable, step, "--mock"))
            theirs.append(timed(sys.executable, old, "--mock", env=released))
        now, then = median(ours).seconds, median(theirs).seconds
        print(
            f"{step.name:<20} {now:.2f} s   7894d96: {then:.2f} s  {now / then:.2f} x"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
