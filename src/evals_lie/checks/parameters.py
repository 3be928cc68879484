"""Call a user's function with what it names: `def quick(answer, seconds)`."""

import hashlib
import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import deepcopy
from functools import partial
from types import CodeType
from typing import Any, get_type_hints

from evals_lie import calling
from evals_lie.case import Case
from evals_lie.errors import CaseError, EvalError
from evals_lie.llm import LLM
from evals_lie.read.table import Table
from evals_lie.text import shorten
from evals_lie.values import as_text

Getter = Callable[[Case], Any]

OUTPUTS = "answer", "calls", "seconds", "cost"  # A system has yet to give these.


def _calls(case: Case) -> list[dict[str, Any]] | None:
    if case.calls is None:
        return None
    return [
        {"name": c.name, "arguments": c.parsed_arguments, "result": c.result}
        for c in case.calls
    ]


FIELDS: dict[str, Getter] = {
    "id": lambda case: case.id,
    "question": lambda case: case.question,
    "answer": lambda case: case.answer,
    "reference": lambda case: None if case.reference == "" else case.reference,
    "context": lambda case: None if case.context is None else list(case.context),
    "conversation": lambda case: case.conversation,
    "messages": lambda case: case.messages,
    "calls": _calls,
    "label": lambda case: case.columns.get("label", case.label),
    "seconds": lambda case: case.seconds,
    "cost": lambda case: case.cost,
}


def _can_give(table: Table, field: str) -> bool:
    """If not, every row would give None, which a check may well pass."""
    if field in ("reference", "label"):
        return table.has(field)
    if field == "calls":
        return table.gets_new_answers or any(c.calls is not None for c in table.cases)
    if field in ("context", "seconds", "cost"):
        return table.gets_new_answers or table.has(field)
    return True


class Function:
    """Its first parameter is the caller's to give. The rest are filled by name."""

    def __init__(
        self,
        given: Callable[..., Any] | str,
        flag: str,
        table: Table,
        llm: LLM,
        unknown: Collection[str] = (),
    ) -> None:
        self.function = calling.load(given, flag)
        named = getattr(self.function, "func", self.function)  # Inside a partial.
        self.name: str = getattr(named, "__name__", type(named).__name__)
        self.reads: set[str] = set()
        self.asks_llm = False
        self._seconds = llm.settings.number("LLM_TIMEOUT")
        self._getters: dict[str, Getter] = {}
        self._by_position: list[str] = []
        for parameter in _further_parameters(self.function):
            name = parameter.name
            column = name if name in FIELDS else table.layout.in_cases(name)
            if not _can_give(table, name):
                column = None
            if name == "llm" and column is None:
                self._getters[name], self.asks_llm = lambda _: llm, True
                llm.open()
                continue
            if column is None or column in unknown:
                known = [n for n in FIELDS if n not in unknown and _can_give(table, n)]
                raise EvalError(
                    f'{flag} {self.name} names "{name}", which is no column of '
                    f"{table.name}. Give --column {name}=NAME, or a default value, or "
                    f"use one of: {', '.join(known)}. {table.layout.offer()}"
                )
            self.reads |= {"tool_calls", "messages"} if column == "calls" else {column}
            self._getters[name] = FIELDS.get(column) or self._cell(column, name)
            if parameter.kind is parameter.POSITIONAL_ONLY:
                self._by_position.append(name)

    def _cell(self, column: str, name: str) -> Getter:
        """A CSV file holds only text, so an annotation such as `float` converts it."""
        kind = None
        with suppress(Exception):  # An annotation may name what was never imported.
            kind = get_type_hints(self.function).get(name)
        if kind in (None, Any, object):
            return lambda case: case.columns.get(column)
        if kind is str:
            return lambda case: as_text(case.columns.get(column))
        from pydantic import ConfigDict, PydanticUserError, TypeAdapter

        try:
            adapter = TypeAdapter[Any](kind)
        except PydanticUserError:
            adapter = TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True))

        def converted(case: Case) -> Any:
            cell = case.columns.get(column)
            for validate in (adapter.validate_python, adapter.validate_json):
                with suppress(ValueError):
                    return validate(cell)  # type: ignore[arg-type]
            shown = shorten(as_text(cell), 40)
            raise CaseError(f'"{column}" is "{shown}", which {self.name} cannot take')

        return converted

    def __call__(self, first: Any, case: Case, role: str, awaiting: bool = True) -> Any:
        """Raises CaseError for its faults. It gets copies, so it can change no case."""
        named = {name: _copy(get(case)) for name, get in self._getters.items()}
        further = [named.pop(name) for name in self._by_position]
        work = partial(self.function, _copy(first), *further, **named)
        return calling.call(work, role, self._seconds, awaiting=awaiting)

    @property
    def code(self) -> str:
        """Changes when the function does. Empty if that cannot be seen."""
        function = getattr(self.function, "func", self.function)
        text = ""
        if self.name == "<lambda>":  # Its source is a whole line, with other things.
            text = _compiled(function.__code__)
        else:
            with suppress(OSError, TypeError):
                text = inspect.getsource(function)
        if isinstance(self.function, partial):
            given = [*self.function.args, *sorted(self.function.keywords.items())]
            text += "".join(
                shown for shown in map(repr, given) if " at 0x" not in shown
            )
        return text and hashlib.sha256(text.encode()).hexdigest()[:12]


def _further_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # Some built-in functions do not say.
        return []
    named = (
        p for p in parameters[1:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    )
    return [parameter for parameter in named if parameter.default is parameter.empty]


def _copy(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, dict | list) else value


def _compiled(code: CodeType) -> str:
    def shown(constant: object) -> str:
        if isinstance(constant, CodeType):
            return _compiled(constant)
        is_a_set = isinstance(constant, frozenset)  # Its order differs by process.
        return repr(sorted(map(repr, constant)) if is_a_set else constant)  # type: ignore[call-overload]

    return repr([code.co_code, code.co_names, *map(shown, code.co_consts)])
