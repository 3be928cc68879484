"""An agent's calls as a report shows them: numbered, and with the blame marked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evals_lie.redaction import redact
from evals_lie.report.excerpts import Piece, on_one_line, word_diff
from evals_lie.run import Graded
from evals_lie.text import shorten
from evals_lie.trace import Call
from evals_lie.values import as_json

MOST_CALLS = 5  # In a short report, unless more than that are blamed.


class ShownCall(NamedTuple):
    number: int | None  # None if it was expected, and never made.
    text: str
    result: str = ""
    fault: str = ""
    expected: str = ""

    @property
    def pieces(self) -> list[Piece]:
        """What was expected in its place is marked as gone."""
        if self.expected:
            return word_diff(self.expected, self.text)
        return [Piece("same", redact(self.text))]


def calls_of(row: Graded) -> list[ShownCall]:
    blamed = {blame.number: blame for blame in row.result.blamed}
    shown = []
    for number, call in enumerate(row.case.calls or (), 1):
        result = "" if call.result is None else call.shown_result or "(nothing)"
        one = ShownCall(number, str(call), result)
        if blame := blamed.get(number):
            text = _in_the_order_of(call, blame.arguments) if blame.name else one.text
            expected = blame.name and _written(blame.name, blame.arguments)
            one = one._replace(text=text, fault=blame.fault, expected=expected)
        shown.append(one)
    return shown + [
        ShownCall(None, _written(blame.name, blame.arguments), fault=blame.fault)
        for blame in row.result.blamed
        if blame.number is None
    ]


def _written(name: str, arguments: object) -> str:
    return name if arguments is None else str(Call(name, as_json(arguments)))


def _in_the_order_of(call: Call, expected: object) -> str:
    """Spelt as the expected call is, so that only a real difference is marked."""

    def ordered(value: object, like: object) -> object:
        if isinstance(value, dict) and isinstance(like, dict):
            keys = (key for key in like | value if key in value)
            return {key: ordered(value[key], like.get(key)) for key in keys}
        if isinstance(value, list) and isinstance(like, list):
            return [*map(ordered, value, like), *value[len(like) :]]
        return value

    if not isinstance(call.parsed_arguments, dict):
        return str(call)
    return _written(call.name, ordered(call.parsed_arguments, expected))


def in_brief(calls: Sequence[ShownCall]) -> Iterator[tuple[str, str]]:
    """Those that are blamed, and then as many of the last as there is room for."""
    room = max(0, MOST_CALLS - sum(bool(call.fault) for call in calls))
    last = [call.number for call in reversed(calls) if not call.fault][:room]
    for call in calls:
        result = call.result and f" -> {shorten(call.result, 55)}"
        if call.number is None:
            yield "Not called", shorten(call.text, 200)
        elif call.fault:
            own = on_one_line([p for p in call.pieces if p.kind != "gone"], 200)
            if own.startswith("..."):
                own = f"{shorten(call.text.partition('(')[0], 80)}({own}"
            yield f"Call {call.number}", f"BLAMED: {own}{result}"
            wanted = [p for p in call.pieces if call.expected and p.kind != "new"]
            yield "Expected", on_one_line(wanted, 200)
        elif call.number in last:
            yield f"Call {call.number}", shorten(call.text, 80) + result
