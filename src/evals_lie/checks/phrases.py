"""Phrases that an answer must say, and phrases that it must not."""

from evals_lie.case import Case, Check, Column
from evals_lie.llm import LLM
from evals_lie.matching.phrases import Phrases, banned, read_phrases, required
from evals_lie.outcome import Outcome, Result
from evals_lie.read.answers import answer_fields
from evals_lie.read.table import Table


def _phrases(cell: object) -> Phrases | None:
    return read_phrases(cell) or None


_BANS = (
    "must_not_include", "should_not_contain", "should_not_include", "not_contains",
    "banned_phrases", "forbidden_phrases", "banned_words", "forbidden_words",
)  # fmt: skip
COLUMNS = (
    Column(
        "must_contain", _phrases, ("must_include", "should_contain", "should_include")
    ),
    Column("must_not_contain", _phrases, _BANS),
)


def _says_each(case: Case) -> Result:
    phrases = case.expected["must_contain"]
    result = required(case.raw_answer or case.text, phrases)
    fields = answer_fields(case.text) if result.passed else {}
    if fields and not any(required(text, phrases).passed for text in fields.values()):
        name = next(iter(fields))
        return Result(
            Outcome.ERROR,
            f'a phrase is in the JSON, but not in its "{name}"; give that field alone '
            "as the answer, or check the others with must_equal",
        )
    return result


def _says_none(case: Case) -> Result:
    return banned(case.said, case.expected["must_not_contain"])


_CHECKS = (
    Check(
        "must_contain",
        "its answer has each required phrase",
        _says_each,
        reads={"answer", "must_contain"},
        column="must_contain",
    ),
    Check(
        "must_not_contain",
        "it says no banned phrase",
        _says_none,
        reads={"answer", "must_not_contain"},
        column="must_not_contain",
        is_a_ban=True,
    ),
)


def build(table: Table, options: object, llm: LLM) -> list[Check]:
    return [check for check in _CHECKS if table.asks(check.name)]
