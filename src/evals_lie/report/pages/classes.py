"""A classifier's part of the page of check."""

from collections import Counter

from evals_lie.analysis.classes import Class, Classes
from evals_lie.report.charts import Chart, Confusion, Intervals, Line
from evals_lie.text import shorten

MOST_CLASSES = 12  # More would not fit a page, or the eye.
_OTHER, _ERROR = "(other)", "(error)"


def charts(classes: Classes) -> list[Chart]:
    worst = sorted(classes.each, key=lambda one: one.recall.value or 0)
    note = (
        "Recall is the share of a class's rows that were given it. Precision is the "
        "share of the rows given it that belong to it."
    )
    recall = Intervals("Recall of each class", list(map(_line, worst)), note=note)
    return [recall, _confusion(classes)] if classes.confusions else [recall]


def facts(classes: Classes) -> list[tuple[str, str]]:
    name, rate = shorten(classes.each[0].name, 40), classes.always_the_commonest
    return [("To beat", f'Always saying "{name}" would score {rate:.0%}.')]


def _line(one: Class) -> Line:
    line, given = Line.of(shorten(one.name, 40), one.recall), one.precision
    precision = "never given"
    if given.value is not None:
        precision = f"precision {given.value:.0%} of {given.total:,}"
    return line._replace(note=f"{line.note}; {precision}")


def _confusion(classes: Classes) -> Confusion:
    names, confusions = [one.name for one in classes.each], classes.confusions
    known, note = set(names), ""
    if len(names) > MOST_CLASSES:
        confused = (name for two in confusions for name in two[:2] if name in known)
        chosen = list(dict.fromkeys([*confused, *names]))[:MOST_CLASSES]
        note = f"These are the {MOST_CLASSES} most confused of {len(names):,} classes."
        names = chosen
    names.sort(key=str.casefold)
    places = {name: place for place, name in enumerate(names)}
    other, error = len(names), len(names) + 1
    cells = Counter[tuple[int, int]]()
    for (expected, got), rows in classes.counts.items():
        if expected in places:
            column = error if got is None else places.get(got, other)
            cells[places[expected], column] += rows
    used = sorted({*places.values(), *(column for _, column in cells)})
    shown = [*(shorten(name, 40) for name in names), _OTHER, _ERROR]
    return Confusion(
        "What was taken for what",
        [shown[column] for column in used],
        [(shown[row], [cells[row, c] for c in used]) for row in places.values()],
        [(shorten(a, 40), shorten(b, 40) or "(empty)", n) for a, b, n in confusions],
        note,
    )
