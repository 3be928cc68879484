"""Every kind of check. A new one is a file here, and its place in the two lists below.

A kind has COLUMNS, which the reader parses, and `build`, which makes its checks from
the table and the user's options. Its flags, if it has any, are the keys of its Options.
"""

from collections import Counter
from dataclasses import replace

from evals_lie.case import Check, Column
from evals_lie.checks import calls, equal, functions, judges, patterns, phrases, schema
from evals_lie.llm import LLM
from evals_lie.read.table import Table

# In order. Judges come last, as a check that fails spares them a call.
KINDS = phrases, patterns, schema, equal, calls, functions, judges


class CheckOptions(
    schema.Options,
    equal.Options,
    calls.Options,
    functions.Options,
    judges.Options,
    total=False,
):
    pass


COLUMNS: list[Column] = [column for kind in KINDS for column in kind.COLUMNS]


def checks_for(table: Table, options: CheckOptions, llm: LLM) -> list[Check]:
    return named_apart([c for kind in KINDS for c in kind.build(table, options, llm)])


def named_apart(checks: list[Check]) -> list[Check]:
    """Two lambdas share a name, so each gets a number."""
    times, seen = Counter(check.name for check in checks), Counter[str]()
    for place, check in enumerate(checks):
        if times[check.name] > 1:
            seen[check.name] += 1
            checks[place] = replace(check, name=f"{check.name} {seen[check.name]}")
    return checks
