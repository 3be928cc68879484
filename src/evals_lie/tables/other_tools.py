"""Where other eval tools keep things in their results: a table of JMESPaths."""

import logging
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from evals_lie.tables import nested
from evals_lie.tables.columns import column_key, keys_for
from evals_lie.tables.paths import follow, plain, quoted, rows_in
from evals_lie.tables.reading import Reading
from evals_lie.tables.records import Record
from evals_lie.tables.table import Table
from evals_lie.text import shorten

log = logging.getLogger("evals_lie")


class Tool(NamedTuple):
    name: str
    marker: str  # A key of every row. A file without it is not even parsed.
    rows: tuple[str, ...]
    columns: dict[str, str]  # In "verdict", {metric} is the first metric's path.
    metrics: str  # The names of a row's metrics,
    metric: Callable[[str], str]  # and the path to one's verdict.
    variants: tuple[str, ...] = ()  # What tells apart several runs of the same cases.
    about: str = "''"  # And how to describe one.


def _unless(error: str, verdict: str) -> str:
    """These tools save an error as a failure, or leave the verdict out."""
    return f"({error}) && 'error' || to_string({verdict})"


def _inspect_score(scorer: str) -> str:
    value = f"scores.{quoted(scorer)}.value"
    letters = (
        f"{value} == 'C' && 'pass' || contains(['I', 'P', 'N'], {value}) && 'fail'"
    )
    return f"{letters} || {value} == `null` && 'error' || to_string({value})"


TOOLS = [
    Tool(
        "promptfoo",
        "promptIdx",
        ("results.results", "@"),
        {
            "id": "testIdx",
            "question": "vars.question || vars.query || vars.input || prompt.raw",
            "answer": "failureReason == `2` && {error: error} || response.output",
            "reference": "vars.reference || vars.expected",
            "context": "vars.context",
            "verdict": _unless("failureReason == `2`", "success"),
        },
        "gradingResult.componentResults[].assertion.metric",
        lambda name: (
            f"gradingResult.componentResults[?assertion.metric=='{name}'].pass|[0]"
        ),
        ("promptIdx",),
        "join(': ', [provider.label || provider.id, to_string(prompt.label)])",
    ),
    Tool(
        "DeepEval",
        "actualOutput",
        ("testRunData.testCases", "testCases"),
        {
            "id": "!starts_with(to_string(name), 'test_case_') && name || `null`",
            "question": "input",
            "answer": "actualOutput",
            "reference": "expectedOutput",
            "context": "retrievalContext || context",
            "verdict": (
                "metricsData[?error] && !(metricsData[?!error && !success]) "
                "&& 'error' || success"
            ),
        },
        "metricsData[].name",
        lambda name: f"metricsData[?name=='{name}' && !error].success|[0]",
    ),
    Tool(
        "Inspect",
        "epoch",
        ("eval && samples",),
        {
            "id": "id",
            "question": "input",
            "answer": "error && {error: error.message} || output.choices[0].message",
            "reference": "target",
            "verdict": "{metric}",
        },
        "keys(scores || `{}`)",
        _inspect_score,
        ("epoch",),
    ),
]
_RAGAS_TEXTS = (
    "user_input",
    "response",
    "reference",
    "retrieved_contexts",
    "reference_contexts",
)


def tool_records(table: Table, how: Reading) -> list[Record] | None:
    """None if no known tool wrote the file. Else it also sets the table's paths."""
    text = table.origin.text
    for tool in (tool for tool in TOOLS if f'"{tool.marker}"' in text):
        documents = [plain(found.value) for found in nested.values(text, 0)]
        whole = documents[0] if len(documents) == 1 else documents
        for path in tool.rows:
            found = follow(path, whole)
            rows = (
                [r for r in found if isinstance(r, dict)]
                if isinstance(found, list)
                else []
            )
            if any(tool.marker in row for row in rows):
                rows_at = how.get("rows_at")
                rows = (
                    rows_in(whole, rows_at)
                    if rows_at
                    else _one_variant(tool, path, rows)
                )
                table.paths = _paths(
                    tool, rows, "verdict" in (how.get("columns") or {})
                )
                return [Record(None, row.items()) for row in rows]
    return None


def _one_variant(
    tool: Tool, path: str, rows: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Pooled, several prompts or providers would give a rate that is none of theirs."""
    variants: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        tests = (f"{field}=={_literal(follow(field, row))}" for field in tool.variants)
        variants.setdefault(" && ".join(tests), []).append(row)
    names = sorted(variants)
    if names[1:]:
        flags = [
            f'--rows-at "{path.split()[-1].lstrip("@")}[?{name}]"\n    '
            + shorten(str(follow(tool.about, variants[name][0])), 70)
            for name in names[:12]
        ]
        log.warning(
            "this %s file holds %d runs of its cases. The first is used:\n  %s",
            tool.name,
            len(names),
            "\n  ".join(flag.rstrip() for flag in flags),
        )
    return variants[names[0]]


def _literal(value: object) -> str:
    """With no backtick, which a shell would run."""
    return f"'{value}'" if isinstance(value, str) else f"to_number('{value}')"


def _paths(tool: Tool, rows: list[dict[str, Any]], chosen: bool) -> dict[str, str]:
    metrics = list(
        dict.fromkeys(m for row in rows for m in follow(tool.metrics, row) or [])
    )
    paths = dict(tool.columns)
    used = "all of them together"
    if paths["verdict"] == "{metric}":
        used = metrics[0] if metrics else "none"
        paths["verdict"] = tool.metric(used)
    for row in rows:  # So that a metric can be chosen by its name.
        row.update({_column(m): follow(tool.metric(m), row) for m in metrics})
    if metrics[1:] and not chosen:
        _offer_metrics(tool.name, used, [_column(metric) for metric in metrics])
    return paths


def _column(metric: str) -> str:
    return f"metric:{metric}"


def ragas_verdict(table: Table) -> dict[str, str]:
    """Ragas saves its texts, and then one column of scores for each metric."""
    keys = set(map(column_key, table.names))
    if "user_input" not in table.names or keys & keys_for(["verdict"]):
        return {}
    texts = [at for at, name in enumerate(table.names) if name in _RAGAS_TEXTS]
    metrics = [
        name
        for name in list(table.names)[texts[-1] + 1 :]
        if column_key(name) not in keys_for(["label", "id", "verdict"])
        and all(_is_score(row.others.get(name, 0)) for row in table.rows)
    ]
    if metrics:
        _offer_metrics("Ragas", metrics[0], metrics)
    return {"verdict": metrics[0]} if metrics else {}


def _is_score(value: object) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+(e-?\d+)?", str(value)))


def _offer_metrics(tool: str, used: str, columns: list[str]) -> None:
    flags = "".join(f'\n  --column "verdict={column}"' for column in columns)
    choose = f" To choose one:{flags}" if columns[1:] else ""
    log.warning("of %s's metrics, the verdict is that of %s.%s", tool, used, choose)
