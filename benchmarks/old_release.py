"""The release that the benchmarks run beside."""

import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def unpack_release(folder: Path) -> dict[str, str]:
    """Returns the environment in which Python imports the release's package."""
    with tarfile.open(ROOT / "tests" / "released" / "7894d96.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return {"PYTHONPATH": str(folder / "src")}
