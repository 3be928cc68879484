"""How one person's change to a mark joins those that others made meanwhile."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from evals_lie.marks import Mark


def merged(was: Mark, mine: Mark, theirs: Mark) -> Mark:
    """`theirs`, with what `mine` changed. Two notes at once are both kept."""
    notes = _both(*(mark.note.split("\n") for mark in (was, mine, theirs)))
    return replace(
        mine if changes_the_label(was, mine) else theirs,
        note="\n".join(notes).strip(),
        modes=distinct(_both(was.modes, mine.modes, theirs.modes)),
    )


def changes_the_label(was: Mark, now: Mark) -> bool:
    return was.with_label_of(now) != was


def _both(old: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    if theirs == old:
        return list(mine)
    kept = [item for item in theirs if item in mine or item not in old]
    return kept + [item for item in mine if item not in (*old, *theirs)]


def distinct(modes: Iterable[str]) -> tuple[str, ...]:
    return tuple({mode.lower(): mode for mode in modes}.values())


def swapped(changes: Iterable[tuple[Mark, Mark]]) -> dict[str, str]:
    """Modes that gave way to another in one step, which only a renaming does."""
    found = {}
    for old, new in changes:
        gone, came = {*old.modes} - {*new.modes}, {*new.modes} - {*old.modes}
        if len(gone) == len(came) == 1:
            found[gone.pop().lower()] = came.pop()
    return found


class Renamed:
    """What each mode is called now, for a page that still has its old name."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # By the old name, in lower case.

    def add(self, old: str, new: str) -> None:
        self.forget(new)
        earlier = [name for name, to in self.names.items() if to.lower() == old.lower()]
        self.names = self.names | dict.fromkeys([*earlier, old.lower()], new)

    def forget(self, name: str) -> None:
        """It is in use again."""
        self.names = {k: to for k, to in self.names.items() if k != name.lower()}

    def applied_to(self, mark: Mark) -> Mark:
        modes = [self.names.get(mode.lower(), mode) for mode in mark.modes]
        return mark if modes == [*mark.modes] else replace(mark, modes=distinct(modes))


class Authors:
    """Which tab last chose each label and each tick. Undo takes back only its own."""

    def __init__(self, renamed: Renamed) -> None:
        self._renamed = renamed
        self._labels: dict[int, str] = {}  # By the row's number.
        self._ticks: dict[int, dict[str, str]] = defaultdict(dict)  # Then the mode.

    def note(self, tab: str, number: int, was: Mark, now: Mark) -> None:
        if changes_the_label(was, now):
            self._labels[number] = tab
        for mode in {*was.modes} ^ {*now.modes}:
            self._ticks[number].pop(mode, None)  # To keep the most recent last.
            self._ticks[number][mode] = tab

    def own_part(self, tab: str, number: int, was: Mark, now: Mark) -> Mark:
        """`now`, but as it `was` wherever another tab has chosen since."""
        if self._labels.get(number, tab) != tab:
            now = now.with_label_of(was)
        last = {self._key(mode): by for mode, by in self._ticks[number].items()}
        theirs = {key for key, by in last.items() if by != tab}
        changed = {*was.modes} ^ {*now.modes}
        if not (kept := {mode for mode in changed if self._key(mode) in theirs}):
            return now
        modes = [mode for mode in now.modes if mode not in kept]
        return replace(now, modes=(*modes, *(m for m in was.modes if m in kept)))

    def _key(self, mode: str) -> str:
        return self._renamed.names.get(mode.lower(), mode).lower()
