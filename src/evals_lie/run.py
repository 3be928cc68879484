"""A run's cases with their results, and the file that `--out` saves them in.

Format 2 only adds optional keys to format 1, so one reader opens both.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.files import read_text, write_atomic
from evals_lie.outcome import BlamedCall, Outcome, Result
from evals_lie.read.answers import set_answer, set_calls
from evals_lie.read.formats.cells import Spelt
from evals_lie.scores import LABELS
from evals_lie.trace import calls_in, in_openai_shape
from evals_lie.values import as_json, as_text

FORMAT = 2
_KEYS = {
    "id", "outcome", "question", "answer", "reason", "flaky", "reference", "context",
    "raw_answer", "label", "judge_prompt", "judge_reply", "columns", "checks",
    "seconds", "cost", "blamed",
}  # fmt: skip
# What a run that does not list its expectations was checked against.
_ONCE_EXPECTED = (
    "must_contain",
    "must_not_contain",
    "expected_tool_calls",
    "must_not_call",
)


@dataclass(slots=True)
class Graded:
    case: Case
    result: Result  # Of all its checks together.
    results: Mapping[str, Result] = field(default_factory=dict)  # By the check's name.
    passes: int | None = None  # Among its repeats, if it had any.
    flaky: bool = False

    @classmethod
    def blank(cls, case: Case) -> "Graded":
        """With no verdict, as before it is checked."""
        return cls(case, Result(Outcome.ERROR))

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome

    @property
    def reason(self) -> str:
        return self.result.reason

    @property
    def verdict(self) -> bool | None:
        return None if self.result.outcome is Outcome.ERROR else self.result.passed

    @property
    def label(self) -> bool | None:
        return self.case.label


@dataclass(frozen=True)
class Run:
    rows: list[Graded]
    ids_are_row_numbers: bool = False
    # Its source, model and rubric. Empty if none was asked.
    judge: dict[str, str] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)  # Such as split and repeats.
    labels_from: dict[str, Any] = field(default_factory=dict)
    reads: tuple[str, ...] = ()  # The columns that bore on it.
    # Those of them that say what is right. None if the run kept no columns at all.
    expects: tuple[str, ...] | None = ()
    system: str = ""  # Its function or, for answers that were saved, their file.
    judge_cost: float | None = None
    time: str = ""  # When it was saved, in UTC.
    commit: str = ""

    @property
    def cases(self) -> list[Case]:
        return [row.case for row in self.rows]

    @property
    def checks(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.results))

    @property
    def has_verdicts(self) -> bool:
        """Not if the judge never answered, whatever the probes made of other rows."""
        asked = [row for row in self.rows if row.result.prompt] or self.rows
        return any(row.outcome is not Outcome.ERROR for row in asked)

    def save(self, path: Path) -> None:
        write_atomic(path, (line.encode(errors="replace") for line in self._lines()))

    def _lines(self) -> Iterator[str]:
        """A case a line: small, quick to write, and easy to diff."""
        head = {
            "format": FORMAT,
            "ids_are_row_numbers": self.ids_are_row_numbers,
            "time": self.time or None,
            "commit": self.commit or None,
            "system": self.system or None,
            "judge_cost": self.judge_cost,
            "judge": self.judge,
            "options": self.options,
            **({"labels_from": self.labels_from} if self.labels_from else {}),
            "reads": self.reads,
            "expects": self.expects,
        }
        yield f'{as_json(head)[:-1]}, "cases": ['
        for position, row in enumerate(self.rows):
            yield f"{',' if position else ''}\n{as_json(_saved(row))}"
        yield "\n]}\n"


def _saved(row: Graded) -> dict[str, Any]:
    """Empty parts are left out, to keep a large run small."""
    case, result = row.case, row.result
    saved = {
        "id": case.id,
        "outcome": result.outcome,
        "question": case.question,
        "answer": case.answer,
        "reason": result.reason,
        "flaky": row.flaky,
    }
    optional = {
        "checks": {name: its.outcome for name, its in row.results.items()},
        "reference": case.reference,
        "context": case.context,
        "raw_answer": case.raw_answer,
        "label": {True: "pass", False: "fail", None: ""}[case.label],
        "judge_prompt": result.prompt,
        "judge_reply": result.raw,
        "blamed": [call._asdict() for call in result.blamed],
        "columns": _columns(case, result),
    }
    saved |= {name: value for name, value in optional.items() if value}
    if case.seconds is not None:
        saved["seconds"] = round(case.seconds, 6)
    if case.cost is not None:
        saved["cost"] = case.cost
    return saved


def _columns(case: Case, result: Result) -> dict[str, Any]:
    cells = ((name, case.columns.get(name)) for name in case.expected)
    more: dict[str, Any] = {n: str(cell) for n, cell in cells if type(cell) is Spelt}
    if case.conversation:
        more["conversation"] = case.conversation
    if case.context == ():
        more["context"] = []
    if result.prompt and result.score is not None:  # So another mark costs no call.
        more["judge_score"] = result.score
    has_steps = case.trace and (case.calls or len(case.trace.own_steps) > 2)
    if case.trace and has_steps and "messages" not in case.columns:
        more["messages"] = in_openai_shape(
            case.trace.steps
        )  # The answer's cell had it.
        if (
            calls_in(case.trace.steps) != case.calls
            and "tool_calls" not in case.columns
        ):
            made = case.calls or []
            more["tool_calls"] = [
                {"name": c.name, "arguments": c.arguments} for c in made
            ]
    return case.columns | more if more else case.columns


def load_run(path: Path) -> Run:
    try:
        saved = json.loads(read_text(path))
        if saved["format"] > FORMAT:
            raise EvalError(f"{path} has a newer format. Upgrade evals-lie.")
        rows = [_loaded(one, number) for number, one in enumerate(saved["cases"], 1)]
        judge = {str(k): str(v) for k, v in saved["judge"].items()}
        once = (*_ONCE_EXPECTED, "reference") if judge else _ONCE_EXPECTED
        expects = saved.get("expects", once if saved["format"] > 1 else None)
        return Run(
            rows,
            bool(saved["ids_are_row_numbers"]),
            judge,
            {str(k): str(v) for k, v in saved.get("options", {}).items()},
            dict(saved.get("labels_from", {})),
            tuple(saved.get("reads", (*once, "context", "conversation"))),
            None if expects is None else tuple(expects),
            as_text(saved.get("system")),
            _amount(saved.get("judge_cost")),
            as_text(saved.get("time")),
            as_text(saved.get("commit")),
        )
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise EvalError(
            f"{path} is not a saved run ({type(error).__name__}: {error}). "
            "Make one with: evals-lie check FILE --out RUN"
        ) from None


def _loaded(saved: dict[str, Any], number: int) -> Graded:
    # Earlier releases of `label` wrote their notes beside the outcome.
    columns = saved.get("columns", {}) | {k: saved[k] for k in saved if k not in _KEYS}
    context = saved.get("context") or columns.pop("context", None)
    case = Case(
        as_text(saved["id"]),
        as_text(saved["question"]),
        reference=saved.get("reference", ""),
        context=None if context is None else tuple(context),
        conversation=as_text(columns.pop("conversation", "")),
        label=LABELS.get(str(saved.get("label")).lower()),
        columns=columns,
        seconds=_amount(saved.get("seconds")),
        cost=_amount(saved.get("cost")),
        number=number,
    )
    if isinstance(answer := saved["answer"], str):
        case.answer = case.text = answer
    else:
        set_answer(case, answer)
    set_calls(case)
    case.raw_answer = as_text(saved.get("raw_answer"))
    texts = (
        as_text(saved.get(key)) for key in ("reason", "judge_prompt", "judge_reply")
    )
    results = {k: Result(Outcome(v)) for k, v in saved.get("checks", {}).items()}
    whole = Result(Outcome(saved["outcome"]), *texts)  # type: ignore[arg-type]
    if blamed := saved.get("blamed"):
        whole = replace(whole, blamed=tuple(BlamedCall(**call) for call in blamed))
    return Graded(case, whole, results, flaky=bool(saved.get("flaky")))


def _amount(saved: Any) -> float | None:
    return None if saved is None else float(saved)
