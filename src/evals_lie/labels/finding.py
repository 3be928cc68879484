"""Find rows to label by their text, their id, or what is known of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from evals_lie.case import Case
from evals_lie.labels.labelling import Labelling
from evals_lie.labels.shown import expected_calls
from evals_lie.marks import MARK_COLUMNS, Mark
from evals_lie.run import load_run
from evals_lie.text import normalise
from evals_lie.values import as_text

_MOST_SLICES, _LONGEST_NAME = 100, 80
# Each gives the verdict away, or has a place of its own.
_NO_SLICES = {
    *MARK_COLUMNS, "verdict", "reason", "judge_prompt", "judge_reply", "judge_score",
    "raw_answer", "messages", "tool_calls", "conversation",
}  # fmt: skip
_WORDS = {True: "pass", False: "fail", None: "none"}


@dataclass(frozen=True)
class Query:
    """What is left empty does not filter."""

    id: str = ""
    text: str = ""
    label: str = ""  # Pass, fail or none, as is the verdict.
    verdict: str = ""
    mode: str = ""
    check: str = ""  # One that the row failed.
    slice: str = ""  # As in "topic: billing".

    @property
    def shows_the_verdict(self) -> bool:
        return bool(self.verdict or self.check)


class Finder:
    def __init__(self, labelling: Labelling, group: str | None) -> None:
        self._labelling, self._group = labelling, group
        self._texts = [normalise("\n".join(_texts(case))) for case in labelling.cases]
        self.slices = _slices(labelling.cases)
        self.failed: dict[str, set[int]] = defaultdict(set)  # Rows, by the check.
        if labelling.table.saved:
            for row in load_run(Path(labelling.table.name)).rows:
                for name in (name for name, its in row.results.items() if its.failed):
                    self.failed[name].add(row.case.number)

    def find(self, query: Query) -> list[Case]:
        """A row with that id comes first, then those with the words side by side."""
        labelling = self._labelling
        found = labelling.with_id(query.id) if query.id else labelling.cases
        if phrase := normalise(query.text):
            found = self._with_words(found, phrase)
        for keeps in self._filters(query):
            found = list(filter(keeps, found))
        return found

    def _with_words(self, cases: list[Case], phrase: str) -> list[Case]:
        words, ranked = phrase.split(), []
        for case in cases:
            text = self._texts[case.number - 1]
            if note := case.columns.get("label_note"):
                text += f" {normalise(as_text(note))}"
            if all(word in text for word in words):
                ranked.append(
                    ((normalise(case.id) != phrase, phrase not in text), case)
                )
        return [case for _, case in sorted(ranked, key=lambda hit: hit[0])]

    def _filters(self, query: Query) -> Iterator[Callable[[Case], bool]]:
        labelling = self._labelling
        if query.label:
            yield lambda case: _WORDS[case.label] == query.label
        if query.mode:
            mode = query.mode.lower()
            yield lambda case: mode in map(str.lower, Mark.on(case).modes)
        if query.slice:
            yield lambda case: case.number in self.slices.get(query.slice, ())
        if query.check:
            yield lambda case: case.number in self.failed.get(query.check, ())
        if query.verdict:
            yield lambda case: _WORDS[labelling.verdict_of(case)] == query.verdict
        if query.shows_the_verdict:
            hidden = {c.number for c in labelling.disagreements(self._group, test=True)}
            yield lambda case: case.number not in hidden


def _own_cells(case: Case) -> Iterator[tuple[str, str]]:
    for name, cell in case.columns.items():
        if name not in _NO_SLICES and not isinstance(cell, dict | list):
            yield name, as_text(cell)


def _texts(case: Case) -> Iterator[str]:
    yield from (case.id, as_text(case.reference), *(case.context or ()), case.error)
    if not case.trace:
        yield case.conversation
    for step in case.steps:
        yield step.text
        yield from (f"{call} {call.result or ''}" for call in step.calls)
    yield from map(str, case.calls or ())
    yield from expected_calls(case) or ()
    yield from (text for _, text in _own_cells(case))


def _slices(cases: list[Case]) -> dict[str, set[int]]:
    """Of each column whose values are few and short, and are not all different."""
    columns: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for case in cases:
        for name, text in _own_cells(case):
            if text and len(columns[name]) <= _MOST_SLICES:
                columns[name][text].add(case.number)
    return {
        f"{name}: {value}": values[value]
        for name, values in columns.items()
        if len(values) <= min(_MOST_SLICES, len(cases) - 1)
        and max(map(len, values)) <= _LONGEST_NAME
        for value in sorted(values)
    }
