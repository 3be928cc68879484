"""`evals-lie check`: probes, and then a judge, over a user's own answers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from evals_lie.attempts import require_repeats
from evals_lie.commands.cases import Case
from evals_lie.commands.compare import Comparison, compare_runs
from evals_lie.commands.gates import Gate
from evals_lie.commands.groups import Groups
from evals_lie.commands.row_checker import PHRASES, Check, eval_for
from evals_lie.commands.runs import Run, load_run, save_over
from evals_lie.commands.slices import (
    column_values,
    name_in_cases,
    sliced,
    unjudged_cases,
)
from evals_lie.files import require_writable
from evals_lie.judge.choosing import Options, split_options
from evals_lie.judge.rubric import SHOWN
from evals_lie.llm import LLM
from evals_lie.outcome import Outcome, Tally, joint_gate, require_share
from evals_lie.stats import Rate
from evals_lie.tables import Rows, read_table
from evals_lie.text import count, shorten

log = logging.getLogger("evals_lie")


@dataclass(frozen=True, repr=False)
class CheckReport(Gate):
    run: Run
    min_pass: float | None
    comparison: Comparison | None
    groups: Groups = field(default_factory=Groups)
    by: str | None = None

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
        if self.by is None:
            return {}
        values = column_values(self.cases, self.by)
        return {
            value: CheckReport(
                replace(self.run, cases=[self.cases[place] for place in places]),
                1.0 if self.min_pass is None else self.min_pass,
                None,
                self.groups.at(places),
            )
            for value, places in sliced(range(len(values)), values).items()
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
        return compared + self.groups.cautions(self.cases)

    @cached_property
    def broken_ids(self) -> set[str]:
        """The rows that passed in the baseline, and fail now."""
        return (
            set() if self.comparison is None else {c.id for c in self.comparison.broken}
        )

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
        tally = self.tally
        return {
            "total": tally.total,
            "passed": tally.passed,
            "failed": tally.failed,
            "errors": tally.errors,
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
            **self.run.judge,
            "baseline": None if self.comparison is None else self.comparison.to_dict(),
            "cautions": self.cautions,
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
    checks: Sequence[Check] = (),
    rubric: str | None = None,
    min_pass: float | None = None,
    repeats: int = 1,
    baseline: str | Path | None = None,
    out: str | Path | None = None,
    by: str | None = None,
    group: str | None = None,
    llm: LLM | None = None,
    **options: Unpack[Options],
) -> CheckReport:
    """Check each row's answer, or what `system(question)` returns.

    `min_pass` is 1.0 unless there is a baseline. A repeated case passes only if
    every repeat does. `system` and `checks` are called from several threads.
    `by` names a column to slice by. Rows that share a `group` count once.
    """
    require_repeats(repeats)
    if min_pass is not None or not baseline:
        min_pass = require_share(1.0 if min_pass is None else min_pass)
    own, reading = split_options(options)
    required = ["question"] if system else ["question", "answer"]
    table = read_table(
        rows,
        required,
        [*SHOWN, "label", *PHRASES],
        unique_ids=bool(baseline),
        **reading,
    )
    require_writable([out], [rows, reading.get("labels"), own.get("judge_prompt")])
    numbered = not any(row.text("id") for row in table.rows)
    old = load_run(Path(baseline)) if baseline else None
    by, group = name_in_cases(table, by), name_in_cases(table, group)
    if old or by is not None or group is not None:
        # A dry run, so that a wrong column or baseline costs no paid call.
        blank = unjudged_cases(table)
        for column in (by, group):
            if column is not None:
                column_values(blank, column)
        if old:
            compare_runs(old, Run(blank, numbered, {}))

    checker = eval_for(table, llm or LLM(), system, checks, rubric, own, repeats)
    cases = checker.map(checker.repeated, table.rows)
    if drafts := sum("think>" in case.raw_answer for case in cases):
        log.warning("a <think> block was left out of %s", count(drafts, "answer"))

    run = Run(cases, numbered, checker.judge.identity if checker.judge else {})
    comparison = compare_runs(old, run, by=by, group=group) if old else None
    groups = Groups.of(group, column_values(cases, group)) if group else Groups()
    report = CheckReport(run, min_pass, comparison, groups, by)
    if out:
        is_baseline = baseline and Path(out).resolve() == Path(baseline).resolve()
        if is_baseline and (why := _unfit_as_baseline(report)):
            log.warning("%s is kept as the baseline, as %s", out, why)
        else:
            save_over(run, Path(out))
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
