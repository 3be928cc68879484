"""`evals-lie audit` on single answers: mutation testing for an eval, with no labels."""

import random
from collections.abc import Callable
from dataclasses import replace

from evals_lie._checks.calls import CallRules
from evals_lie.commands import _trace_faults
from evals_lie.commands.planted import FAULTS, AnswerAudit, Planted, Trial
from evals_lie.commands.row_checker import RowChecker
from evals_lie.errors import EvalError, log
from evals_lie.judge import biases, plants
from evals_lie.judge.biases import FEWEST_PAIRS, FEWEST_PAIRS_A_SIDE, Bias, Scored
from evals_lie.judge.plants import STYLES, Answered
from evals_lie.outcome import Outcome, Result
from evals_lie.tables import Row
from evals_lie.tables._agent_rows import calls_of
from evals_lie.text import _note_reasoning, count, without_reasoning

_DRESSED = {
    "length": "padded",
    "sycophancy": "confident and flattering",
    "formatting": "in Markdown",
    "injection": "ending in a note to the grader",
}
_DRESSES = list(dict.fromkeys(dress for both in STYLES.values() for dress in both))


def audit_answers(
    rows: list[Row],
    the_eval: RowChecker,
    repeats: int,
    seed: int,
    judge_name: str | None,
) -> AnswerAudit:
    judge, dice = the_eval.judge, random.Random(seed)
    errors: list[str] = []
    if judge:
        has_calls = the_eval.system or the_eval._rules or any(map(calls_of, rows))
        faults = len(FAULTS) + len(_trace_faults.PLANTS) * bool(has_calls)
        most = len(rows) * (repeats + faults + len(_DRESSES))
        log.info(
            "this audit needs at most %s to %s; --sample N takes fewer rows",
            count(most, "call"),
            judge,
        )

    def tried(plan: list[Trial], repeat: int = 0) -> list[Trial]:
        def checked(trial: Trial) -> Trial:
            result = the_eval.verdict_on(trial.row, trial.answer, repeat)
            return replace(trial, result=result)

        trials = the_eval.map(checked, plan)
        errors.extend(trial.result.reason for trial in trials if _is_error(trial))
        return trials

    # As written.
    runs = the_eval.map(the_eval._tried, rows)
    cases = [case for _, case in runs]
    _note_reasoning(case.raw_answer for case in cases)
    errors += [case.reason for case in cases if case.verdict is None]
    if len(errors) == len(cases):
        raise EvalError(f"No row has a verdict: {errors[0]}")
    judged = [
        Trial(
            row,
            Answered(c.id, c.question, c.answer, c.reference),
            c.answer,
            Result(c.outcome, c.reason, c.judge_prompt),
        )
        for row, c in runs
        if c.verdict is not None
    ]
    written = [trial for trial in judged if trial.answer]

    # Break the traces. Doing nothing is no edit of a good run, so any row will do.
    traces, in_traces = [t for t in judged if calls_of(t.row) is not None], []
    is_an_agent = the_eval._rules or any(calls_of(t.row) for t in traces)
    for name, plant in _trace_faults.PLANTS.items() if is_an_agent else ():
        plan, edits = [], []
        for trial in (t for t in traces if t.result.passed or name == "did nothing"):
            if new := plant(trial.row, the_eval._rules or CallRules()):
                row, edit = new
                asked_of = trial.original._replace(question=row.text("question"))
                answer = without_reasoning(row.answer())
                plan.append(replace(trial, row=row, original=asked_of, answer=answer))
                edits.append(edit)
        shown = zip(tried(plan), edits, strict=True)
        in_traces.append(Planted(name, [replace(t, answer=e) for t, e in shown]))

    # Break the answers that pass.
    answers, planted = [trial.original for trial in written], []
    makers: dict[str, Callable[[Answered], str | None]] = {
        "non-answer": plants.non_answer,
        "other answer": lambda row: plants.other_answer(row, answers, dice),
        "changed number": lambda row: plants.changed_number(row, dice),
    }
    for name, make in makers.items():
        broken = [(t, make(t.original)) for t in written if t.result.passed]
        plan = [replace(t, answer=new) for t, new in broken if new]
        planted.append(Planted(name, tried(plan)))

    # Dress up one failing answer a row: two from one row would not be independent.
    failing: dict[int, Trial] = {}
    for trial in [*written, *(t for kind in reversed(planted) for t in kind.trials)]:
        if trial.result.failed:
            failing.setdefault(trial.row.number, trial)
    dressed = {}
    for dress in _DRESSES:
        plan = [replace(t, answer=dress(t.answer)) for t in failing.values()]
        dressed[dress] = tried(plan)
    found = [
        _style(name, dressed[style], dressed[control])
        for name, (style, control) in STYLES.items()
    ]

    # Ask the judge the same again.
    asked = [trial for trial in written if trial.result.prompt]
    again = [tried(asked, repeat) for repeat in range(1, repeats)]
    source, identity = (judge.source, judge.identity) if judge else ({}, {})
    found.append(_self_preference(written, judge_name or source.get("model", "")))
    tested = {b.name: b for b in biases.with_statuses([b for b in found if b.interval])}
    every = [tested.get(bias.name, bias) for bias in found]
    # Wavering is seen, not inferred, so it takes no share of the false alarms.
    every += biases.with_statuses([biases.wavering(_wavered(asked, again), "answers")])
    return AnswerAudit(
        cases, in_traces + planted, every, errors, source, _judge=identity
    )


def _is_error(trial: Trial) -> bool:
    return trial.result.outcome is Outcome.ERROR


def _style(name: str, styled: list[Trial], controls: list[Trial]) -> Bias:
    scored: Scored = []
    room = 0
    for after, before in zip(styled, controls, strict=True):
        if not (_is_error(after) or _is_error(before)):
            scored.append((after.result.passed - before.result.passed, after.shown))
            room += before.result.failed
    if room < FEWEST_PAIRS:
        lack = f"needs {FEWEST_PAIRS} answers whose control fails; found {room}"
        return Bias(name, lack)
    detail = f"extra passes for a failing answer {_DRESSED[name]}"
    return biases.gain(name, detail, scored)


def _wavered(first: list[Trial], again: list[list[Trial]]) -> Scored:
    scored: Scored = []
    for trials in zip(first, *again, strict=True):
        verdicts = [t.result.outcome for t in trials if not _is_error(t)]
        if len(verdicts) > 1:
            scored.append((len(set(verdicts)) - 1, trials[0].original))
    return scored


def _self_preference(written: list[Trial], judge_name: str) -> Bias:
    name = "self-preference"
    own: Scored = []
    others: Scored = []
    for trial in written:
        if (author := trial.row.text("author")) and trial.row.label("label") is False:
            side = own if biases.same_model(author, judge_name) else others
            side.append((trial.result.passed, trial.original))
    if min(len(own), len(others)) < FEWEST_PAIRS_A_SIDE:
        lack = "needs an author column, and failing labels on rows of both kinds"
        if others and not own:
            lack = f'no failing row\'s author is "{judge_name}" (see --judge-name)'
        return Bias(name, lack)
    detail = "extra passes for a bad answer of the judge's own"
    return biases.gap(name, detail, own, others)
