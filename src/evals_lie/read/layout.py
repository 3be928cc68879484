"""Decide which of a file's columns is which of ours."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from evals_lie.errors import EvalError, log
from evals_lie.read.columns import ALIASES, SECOND_CHOICES, column_key, keys_for
from evals_lie.read.formats.paths import follow, paths_in, quoted
from evals_lie.read.formats.sheet import Sheet
from evals_lie.text import shorten

Names = Mapping[str, Sequence[str]]  # Each column of ours, and its second choices.

_REMEDIES = {
    "label": "Add it with: evals-lie label FILE.",
    "verdict": "Add it, or give --rubric, --judge-prompt or --judge to ask a judge.",
}


@dataclass
class Layout:
    """A file's columns, and which of ours each one is."""

    sheet: Sheet
    wanted: Names
    held: Counter[str]  # How many rows fill each of the file's columns.
    given: dict[str, str]  # Each --column NAME=SOURCE.
    sources: dict[str, list[str]]  # For each of ours that it has, the file's columns.
    paths: dict[str, str]  # Those of ours that a JMESPath leads to.
    ignored: set[str]
    first: dict[str, Any]  # Its first record, to show what it holds.

    @property
    def name(self) -> str:
        return self.sheet.name

    def has(self, column: str) -> bool:
        if column in self.sources:
            return True
        return column not in self.wanted and self.heading_for(column) is not None

    def spelt(self, column: str) -> str:
        """The file's name for one of ours."""
        is_a_heading = column not in self.paths and self.sources.get(column)
        return self.sources[column][0] if is_a_heading else column

    def heading_for(self, name: str) -> str | None:
        alike = (n for n in self.sheet.names if column_key(n) == column_key(name))
        return name if name in self.sheet.names else next(alike, None)

    def in_cases(self, name: str) -> str | None:
        """What a column that the user names is called in a case, if there is one."""
        if name in self.sources:
            return name
        heading = self.heading_for(name)
        ours = (c for c in self.sources if heading and self.spelt(c) == heading)
        return next(ours, heading)

    def lacking(self, *columns: str) -> list[str]:
        """For each of these that it lacks, a sentence with the flag that mends it."""
        return [self._lack(column) for column in columns if not self.has(column)]

    def require(self, *columns: str, also: Sequence[object] = ()) -> None:
        """One message gives all that the file needs, with the problems in `also`."""
        if lacks := self.lacking(*columns):
            raise EvalError("\n".join([*lacks, *map(str, also), self.offer()]))

    def offer(self) -> str:
        """What the file does have."""
        inside = dict(paths_in(self.first))
        deeper = [p for p, v in inside.items() if "." in p and not isinstance(v, dict)]
        said = f"The file has: {shorten(', '.join([*self.sheet.names, *deeper]), 600)}"
        lists = [path.removesuffix("[0]") for path in inside if path.endswith("[0]")]
        if max(self.held.values(), default=0) == 1 and lists and not self.sources:
            places = ", ".join(lists[:8])
            said += f"\nIf the rows lie deeper, give --rows-at with one of: {places}"
        return said

    def _lack(self, column: str) -> str:
        others, keys = ALIASES.get(column), keys_for([column])
        also = f" (or {', '.join(others)})" if others else ""
        paths = (path for path, _ in paths_in(self.first))
        likely = next(
            (p for p in paths if column_key(p.split(".")[-1]) in keys), "NAME"
        )
        return (
            f'{self.name} has no "{column}" column{also}. '
            f"{_REMEDIES.get(column, 'Add it.')} "
            f"If it has another name, give --column {column}={likely}."
        )


def names_for(*columns: str) -> dict[str, Sequence[str]]:
    return {column: SECOND_CHOICES.get(column, ()) for column in (*columns, "id")}


def by_our_names(given: Mapping[str, str], wanted: Names) -> dict[str, str]:
    ours = {column_key(name): name for name in wanted}
    found = {ours.get(column_key(name), name): source for name, source in given.items()}
    if len(found) < len(given):
        raise EvalError(f"Two of {', '.join(given)} name one --column. Keep one.")
    return found


def lay_out(
    sheet: Sheet, wanted: Names, given: Mapping[str, str], ignore: Sequence[str] = ()
) -> Layout:
    ignore = [ignore] if isinstance(ignore, str) else ignore
    ignored = {name for source in ignore if (name := _heading(sheet, source))}
    usual = {c: path for c, path in sheet.paths.items() if c not in given}
    usual = {c: path for c, path in usual.items() if c in wanted}
    chosen = _gold_apart(sheet, wanted, given, usual) | dict(given)
    sources = {c: [name] for c, s in chosen.items() if (name := _heading(sheet, s))}
    paths = usual | {c: path for c, path in chosen.items() if c not in sources}
    free = [n for n in sheet.names if n not in {*ignored, *chain(*sources.values())}]
    for column in (c for c in wanted if c not in sources and c not in paths):
        for choice in (column, *wanted[column]):
            if names := [n for n in free if column_key(n) == column_key(choice)]:
                if choice != column:
                    log.info('the column "%s" is read as %s', names[0], column)
                sources[column] = names
                break
    for column, path in paths.items():
        words = re.findall(r'"[^"]*"|\w+', path)
        sources[column] = [name for name in sheet.names if quoted(name) in words]
    held = Counter(chain.from_iterable(sheet.records))
    first = dict(sheet.records[0]) if sheet.records else {}
    return Layout(sheet, wanted, held, dict(given), sources, paths, ignored, first)


def holds(sheet: Sheet, source: str) -> bool:
    if _heading(sheet, source):
        return True
    with suppress(EvalError):  # The name of a column need not be a path.
        return any(follow(source, record) is not None for record in sheet.records)
    return False


def _heading(sheet: Sheet, source: str) -> str | None:
    alike = (n for n in sheet.names if n.strip().lower() == source.strip().lower())
    return source if source in sheet.names else next(alike, None)


def _gold_apart(
    sheet: Sheet, wanted: Names, given: Mapping[str, str], usual: dict[str, str]
) -> dict[str, str]:
    """DeepEval's `context` is the ideal one. Taken as retrieved, it hides a miss."""
    gold, ideal = "reference_contexts", _heading(sheet, "context")
    if gold not in wanted or "context" in given or not ideal:
        return {}
    if "retrievalContext" in usual.get("context", ""):
        usual |= {"context": "retrievalContext", gold: "context"}
        return {}
    alike = (name for name in sheet.names if column_key(name) == "context")
    if not (retrieved := next((n for n in alike if "retriev" in n.lower()), None)):
        return {}
    has_gold = any(column_key(name) == column_key(gold) for name in sheet.names)
    return {"context": retrieved} if has_gold else {"context": retrieved, gold: ideal}
