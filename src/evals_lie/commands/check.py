"""`evals-lie check`: probes, and then a judge, over a user's own answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from evals_lie._checks.calls import CALL_COLUMNS
from evals_lie.commands._frame import Accounted, Frame, places_by
from evals_lie.commands._options import CheckOptions, take_call_rules
from evals_lie.commands.cases import Case
from evals_lie.commands.compare import Comparison, compare_runs
from evals_lie.commands.gates import Gate
from evals_lie.commands.groups import Groups
from evals_lie.commands.row_checker import PHRASES, Check, eval_for
from evals_lie.commands.runs import Run, load_run
from evals_lie.errors import EvalError, log
from evals_lie.judge._criteria import outcomes_of
from evals_lie.judge.choosing import split_options
from evals_lie.judge.rubric import SHOWN
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Tally, joint_gate, require_share
from evals_lie.stats import Rate
from evals_lie.tables import Rows, read_table
from evals_lie.text import _note_reasoning, shorten


@dataclass(frozen=True, repr=False)
class CheckReport(Gate, Accounted):
    run: Run
    min_pass: float | None
    comparison: Comparison | None
    groups: Groups = field(default_factory=Groups)
    by: str | None = None
    _demands: Sequence[str] = ()  # What a row had to do to pass.
    _notes: Sequence[str] = ()  # Cautions about the rows.
    _trials: Mapping[str, list[float]] = field(default_factory=dict)
    _criteria: Mapping[str, list[Outcome | None]] = field(default_factory=dict)

    @property
    def cases(self) -> list[Case]:
        return self.run.cases

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(case.outcome for case in self.cases)

    @cached_property
    def rate(self) -> Rate:
        """Unlike the tally's, its interval allows for the groups."""
        return self.groups.rate([case.outcome is Outcome.PASS for case in self.cases])

    @cached_property
    def slices(self) -> dict[str, "CheckReport"]:
        return {
            value: CheckReport(
                replace(self.run, cases=[self.cases[place] for place in places]),
                1.0 if self.min_pass is None else self.min_pass,
                None,
                self.groups.at(places),
            )
            for value, places in places_by(self.cases, self.by).items()
        }

    @property
    def exit_code(self) -> int:
        codes = [] if self.min_pass is None else [self.tally.gate(self.min_pass)]
        if self.comparison is not None:
            codes.append(self.comparison.exit_code)
        return joint_gate(*codes)

    @property
    def verdict(self) -> str:
        compared = self.comparison
        if compared is not None and compared.exit_code == self.exit_code:
            return compared.verdict
        return super().verdict

    @cached_property
    def cautions(self) -> list[str]:
        compared = [] if self.comparison is None else self.comparison.cautions
        notes = [*compared, *self._notes, *self.groups.cautions(self.cases)]
        return list(dict.fromkeys(notes))

    @cached_property
    def broken_ids(self) -> set[str]:
        """The rows that passed in the baseline, and fail now."""
        broken = [] if self.comparison is None else self.comparison.broken
        return {case.id for case in broken}

    def reason_for(self, case: Case) -> str:
        return "newly broken: " * (case.id in self.broken_ids) + case.reason

    def not_passed(self) -> list[Case]:
        """Newly broken rows, then the other failures, then errors."""
        return sorted(
            (case for case in self.cases if case.outcome is not Outcome.PASS),
            key=lambda c: (c.id not in self.broken_ids, c.outcome is Outcome.ERROR),
        )

    def summary(self) -> str:
        needed = "" if self.min_pass is None else f"; {self.min_pass * 100:g}% needed"
        change = "" if self.comparison is None else f"; {self.comparison.summary()}"
        return f"{self.tally}{needed}{change}"

    def problems(self) -> list[str]:
        return [
            f"{case.outcome.upper()} {case.id}: {shorten(case.question, 80)!r} -> "
            f"{shorten(case.answer, 160)!r}: {self.reason_for(case)}"
            for case in self.not_passed()
        ]

    def _figures(self) -> dict[str, Any]:
        return {
            "total": self.tally.total,
            **asdict(self.tally),
            "rate": self.rate.value,
            "interval": self.rate.interval,
            "flaky": sum(case.flaky for case in self.cases),
            **self.groups.to_dict(self.cases),
        }

    def to_dict(self) -> dict[str, Any]:
        slices = [{"value": v, **part._figures()} for v, part in self.slices.items()]
        return {
            **self._figures(),
            **({"slices": slices} if slices else {}),
            **({"trials": self._trials} if self._trials else {}),
            "criteria": [
                {"name": name, **asdict(Tally.of(filter(None, ends)))}
                for name, ends in self._criteria.items()
            ],
            **self.run.judge,
            "baseline": None if self.comparison is None else self.comparison.to_dict(),
            "cautions": self.cautions,
            "unused": list(self._unused),
            "cases": [
                {"id": c.id, "outcome": c.outcome.value, "reason": c.reason}
                | ({"newly_broken": True} if c.id in self.broken_ids else {})
                for c in self.cases
            ],
        }


def check(
    rows: Rows,
    *,
    system: Callable[[str], object] | str | None = None,
    checks: Iterable[Check] = (),
    rubric: str | Sequence[str] | None = None,
    min_pass: float | None = None,
    repeats: int = 1,
    baseline: str | Path | None = None,
    out: str | Path | None = None,
    by: str | None = None,
    group: str | None = None,
    llm: LLM | None = None,
    **options: Unpack[CheckOptions],
) -> CheckReport:
    """See `evals_lie.check`."""
    if not 1 <= repeats <= 100:
        raise EvalError(f"--repeats is {repeats}. Give 1 to 100.")
    if min_pass is not None or not baseline:
        min_pass = require_share(1.0 if min_pass is None else min_pass)
    agent, rules = options.pop("agent", None), take_call_rules(options)
    own, reading = split_options(options)
    required = ["question"] if system or agent else ["question", "answer"]
    optional = [*SHOWN, "label", *PHRASES, *CALL_COLUMNS]
    table = read_table(rows, required, optional, unique_ids=bool(baseline), **reading)
    inputs = [rows, reading.get("labels"), own.get("judge_prompt")]
    frame = Frame(table, by=by, group=group, out=out, inputs=inputs)
    old = load_run(Path(baseline)) if baseline else None
    if old:  # A dry run, so that a wrong baseline costs no paid call.
        compare_runs(old, frame.run_of(frame.blank, {}))

    llm = llm or LLM()
    checker = eval_for(table, llm, system, checks, rubric, own, repeats, agent, rules)
    cases = checker.map(checker.repeated, table.rows)
    _note_reasoning(case.raw_answer for case in cases)

    judge = checker.judge.identity if checker.judge else {}
    run = frame.run_of(cases, judge, repeats=repeats, checks=checker._identity)
    # A saved answer is one try at its group's task, however often it is checked.
    tries_a_row = repeats if checker.system or not frame.groups else 1
    report = CheckReport(
        run,
        min_pass,
        compare_runs(old, run, by=frame.by, group=frame.group) if old else None,
        frame.groups,
        frame.by,
        _demands=checker._demands(table),
        _notes=checker._cautions(table.rows),
        _trials=frame.groups._trials(cases, tries_a_row),
        _criteria=outcomes_of(checker.judge, table.rows, [c.outcome for c in cases]),
        _unused=frame.unused,
    )
    is_baseline = out and baseline and Path(out).resolve() == Path(baseline).resolve()
    if is_baseline and (why := _unfit_as_baseline(report)):
        log.warning("%s is kept as the baseline, as %s", out, why)
    else:
        frame.save(run)
    return report


def _unfit_as_baseline(report: CheckReport) -> str:
    """Each loss must stay in view, or a slow slide would be green at every step."""
    if not report:
        return "the gate does not hold"
    if report.comparison is not None and report.comparison.loses_ground:
        where = ", in a slice or in all" if report.by else ""
        return (
            f"more passing rows were lost than fixed{where}; to replace it all the "
            "same, run check with --out and no --baseline"
        )
    return ""
