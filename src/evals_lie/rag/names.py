"""Did retrieval find the gold documents? Only their names are compared."""

import re
from collections.abc import Sequence

from evals_lie.errors import EvalError
from evals_lie.text import normalise
from evals_lie.values import same_id

Names = Sequence[Sequence[str]]  # For each retrieved chunk, best first, all its names.


def split_names(cell: str) -> list[str]:
    return [name for part in re.split(r"[,;|\n]", cell) if (name := part.strip())]


def _path(name: str) -> str:
    return "/" + same_id(
        normalise(name).replace("\\", "/").removeprefix("./").strip("/")
    )


def _rank(gold: str, retrieved: Names, is_exact: bool) -> int:
    """A gold name may leave out its folders. 0 if it was not retrieved."""
    wanted = _path(gold)
    for rank, names in enumerate(retrieved, 1):
        if any(
            p == wanted or (p.endswith(wanted) and not is_exact)
            for p in map(_path, names)
        ):
            return rank
    return 0


def missing_document(
    gold: Sequence[str], retrieved: Names, is_exact: bool
) -> tuple[str, int]:
    """One that was not retrieved, or "". And the first gold one's rank, or 0."""
    ranks = {}
    for name in gold:  # "a.md, b.md" may be one name, or two.
        is_one = is_exact or _rank(name, retrieved, is_exact)
        for one in [name] if is_one else split_names(name) or [name]:
            ranks[one] = _rank(one, retrieved, is_exact)
    missing = (name for name, rank in ranks.items() if not rank)
    return next(missing, ""), min(filter(None, ranks.values()), default=0)


class Shelf:
    """The documents of a folder, which say what each gold name means."""

    def __init__(self, documents: Sequence[str]) -> None:
        self._by_path = {_path(name): name for name in documents}

    def holds(self, name: str) -> bool:
        return _path(name) in self._by_path

    def meant_by(self, gold: str) -> list[str]:
        """A name that no document has stays as it is."""
        if self.holds(gold):
            return [self._by_path[_path(gold)]]
        if (parts := split_names(gold))[1:] and not self._alike(gold):
            return [name for part in parts for name in self.meant_by(part)]
        if (found := self._alike(gold))[1:]:
            raise EvalError(
                f'The source "{gold}" could be {found[0]} or {found[1]}. Write its '
                "path from the --docs folder."
            )
        return found or [gold]

    def _alike(self, gold: str) -> list[str]:
        """Apart from the folders above, or the extension."""
        wanted = _path(gold)
        return [
            name
            for path, name in self._by_path.items()
            if wanted.endswith(path)
            or path.endswith(wanted)
            or path.rpartition(".")[0].endswith(wanted)
        ]
