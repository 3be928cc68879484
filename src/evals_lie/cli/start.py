"""`init --eval`: a small working eval for the user's own repository."""

import json
from pathlib import Path

from evals_lie.files import write_atomic
from evals_lie.remedies import command_line
from evals_lie.terminal import show

_STARTER = Path(__file__).with_name("starter")
_FILES = "eval.toml", "cases.csv", "bot.py", "test_eval.py"


def write_starter(folder: Path) -> None:
    files = {folder / name: (_STARTER / name).read_bytes() for name in _FILES}
    # GitHub looks for workflows only at the top of a repository.
    top = _top_of_repository(folder.resolve())
    inside = folder.resolve().relative_to(top)
    workflow = (_STARTER / "workflow.yml").read_text("utf-8")
    workflow = workflow.replace('"."', json.dumps(inside.as_posix()))
    name = "-".join(inside.parts) or "eval"
    files[top / ".github" / "workflows" / f"{name}.yml"] = workflow.encode()
    for path, data in files.items():
        if path.exists() or path.is_symlink():
            show.verbatim(f"Kept your own {path}")
        else:
            write_atomic(path, data)
            show.verbatim(f"Wrote {path}")
    show.say("\nPut your system in bot.py and your rows in cases.csv. To run it:")
    show.verbatim(command_line(["evals-lie", "check", str(folder / "eval.toml")]))


def _top_of_repository(folder: Path) -> Path:
    """The one that the user is working in, or else the folder itself."""
    here = Path.cwd().resolve()
    tops = (top for top in (folder, *folder.parents) if (top / ".git").exists())
    top = next(tops, folder)
    return top if here.is_relative_to(top) or top.is_relative_to(here) else folder
