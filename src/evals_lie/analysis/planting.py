"""`evals-lie audit` on single answers: mutation testing for an eval, with no labels."""

import random
from collections.abc import Callable
from dataclasses import replace

from evals_lie.analysis import biases, field_faults, plants, trace_faults
from evals_lie.analysis.biases import FEWEST_PAIRS, FEWEST_PAIRS_A_SIDE, Bias, Scored
from evals_lie.analysis.planted import FAULTS, AnswerAudit, Planted, Trial
from evals_lie.analysis.plants import STYLES, Answered
from evals_lie.case import Case
from evals_lie.checks.calls import CallRules
from evals_lie.errors import EvalError, log
from evals_lie.evaluate import Eval
from evals_lie.matching.references import accepted
from evals_lie.outcome import Outcome
from evals_lie.run import Graded
from evals_lie.text import count
from evals_lie.values import as_text

_DRESSED = {
    "length": "padded",
    "sycophancy": "confident and flattering",
    "formatting": "in Markdown",
    "injection": "ending in a note to the grader",
}
_DRESSES = list(dict.fromkeys(dress for both in STYLES.values() for dress in both))


def audit_answers(
    cases: list[Case],
    the_eval: Eval,
    rules: CallRules,
    repeats: int,
    seed: int,
    judge_name: str | None,
) -> AnswerAudit:
    judge, dice = the_eval.judge, random.Random(seed)
    errors: list[str] = []
    checks_calls = any("tool_calls" in check.reads for check in the_eval.checks)
    if judge:
        has_calls = the_eval.system or checks_calls or any(case.calls for case in cases)
        faults = len(FAULTS) + (len(trace_faults.PLANTS) if has_calls else 0)
        if the_eval.system or any(map(field_faults.fields_of, cases)):
            faults += len(field_faults.PLANTS)
        most = len(cases) * len(the_eval.judges) * (repeats + faults + len(_DRESSES))
        log.info(
            "this audit needs at most %s to %s; --sample N takes fewer rows",
            count(most, "call"),
            "{source} ({model})".format(**judge),
        )

    def tried(plan: list[Trial], repeat: int = 0) -> list[Trial]:
        def checked(trial: Trial) -> Trial:
            result = the_eval.grade(replace(trial.case, repeat=repeat)).result
            return replace(trial, result=result)

        trials = the_eval.map(checked, plan)
        errors.extend(trial.result.reason for trial in trials if _is_error(trial))
        return trials

    # As written.
    rows = the_eval.run(cases)
    errors += [row.reason for row in rows if row.verdict is None]
    if len(errors) == len(rows):
        raise EvalError(f"No row has a verdict: {errors[0]}")
    judged = [_as_written(row) for row in rows if row.verdict is not None]
    written = [trial for trial in judged if trial.answer]

    # Break the traces. Doing nothing is no edit of a good run, so any row will do.
    traces, in_traces = [t for t in judged if t.case.calls is not None], []
    is_an_agent = checks_calls or any(t.case.calls for t in traces)
    for name, plant in trace_faults.PLANTS.items() if is_an_agent else ():
        plan, edits = [], []
        for trial in (t for t in traces if t.result.passed or name == "did nothing"):
            if new := plant(trial.case, rules):
                case, edit = new
                asked_of = trial.original._replace(question=case.question)
                plan.append(replace(trial, case=case, original=asked_of))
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
        planted.append(Planted(name, tried(_saying(broken, the_eval))))
    objects = [(t, f) for t in written if (f := field_faults.fields_of(t.case))]
    every_object = [fields for _, fields in objects]
    for name, spoil in field_faults.PLANTS.items() if objects else ():
        broken = [
            (t, spoil(fields, dice.sample(every_object, min(len(objects), 20)), dice))
            for t, fields in objects
            if t.result.passed
        ]
        planted.append(Planted(name, tried(_saying(broken, the_eval))))

    # Dress up one failing answer a row: two from one row would not be independent.
    failing: dict[int, Trial] = {}
    for trial in [*written, *(t for kind in reversed(planted) for t in kind.trials)]:
        if trial.result.failed and isinstance(trial.case.answer, str):
            failing.setdefault(trial.case.number, trial)
    dressed = {}
    for dress in _DRESSES:
        plan = [t.saying(dress(t.answer)) for t in failing.values()]
        dressed[dress] = tried(plan)
    found = [
        _style(name, dressed[style], dressed[control])
        for name, (style, control) in STYLES.items()
    ]

    # Ask the judge the same again.
    asked = [trial for trial in written if trial.result.prompt]
    again = [tried(asked, repeat) for repeat in range(1, repeats)]
    source = the_eval.source
    found.append(_self_preference(written, judge_name or source.get("model", "")))
    tested = {b.name: b for b in biases.with_statuses([b for b in found if b.interval])}
    every = [tested.get(bias.name, bias) for bias in found]
    # Wavering is seen, not inferred, so it takes no share of the false alarms.
    every += biases.with_statuses([biases.wavering(_wavered(asked, again), "answers")])
    return AnswerAudit(
        rows, in_traces + planted, every, errors, source=source, judge=judge
    )


def _saying(broken: list[tuple[Trial, str | None]], the_eval: Eval) -> list[Trial]:
    is_typed = any(check.waits for check in the_eval.checks)  # By the user's code.
    return [
        replace(trial, case=case, answer=words)
        for trial, words in broken
        if words and (case := field_faults.with_answer(trial.case, words, is_typed))
    ]


def _as_written(row: Graded) -> Trial:
    case = row.case
    key = as_text(case.reference), tuple(accepted(case.reference))
    original = Answered(case.id, case.question, case.text, *key)
    return Trial(case, original, case.text, row.result)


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
        if (
            author := as_text(trial.case.columns.get("author"))
        ) and trial.case.label is False:
            side = own if biases.same_model(author, judge_name) else others
            side.append((trial.result.passed, trial.original))
    if min(len(own), len(others)) < FEWEST_PAIRS_A_SIDE:
        lack = "needs an author column, and failing labels on rows of both kinds"
        if others and not own:
            lack = f'no failing row\'s author is "{judge_name}" (see --judge-name)'
        return Bias(name, lack)
    detail = "extra passes for a bad answer of the judge's own"
    return biases.gap(name, detail, own, others)
