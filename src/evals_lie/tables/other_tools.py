"""Read other eval tools' results, by the paths in other_tools.toml."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evals_lie.errors import EvalError, log
from evals_lie.files import read_toml
from evals_lie.remedies import in_quotes, literal
from evals_lie.tables import nested
from evals_lie.tables._ledger import Ledger
from evals_lie.tables.columns import column_key, keys_for
from evals_lie.tables.paths import follow, plain, quoted, rows_in
from evals_lie.tables.reading import Reading
from evals_lie.tables.records import Record
from evals_lie.tables.table import Table
from evals_lie.text import shorten


class Tool(NamedTuple):
    name: str
    marker: str
    rows: tuple[str, ...]
    columns: dict[str, str]
    metrics: str
    metric: Callable[[str], str]
    variants: tuple[str, ...] = ()
    about: str = "''"


def _metric_path(template: str, name: str) -> str:
    forms = {"{name}": literal(name), "{key}": quoted(name)}
    return re.sub(r"\{(name|key)\}", lambda place: forms[place[0]], template)


def _tools() -> Iterator[Tool]:
    for name, paths in read_toml(Path(__file__).with_name("other_tools.toml")).items():
        paths = {k: tuple(v) if isinstance(v, list) else v for k, v in paths.items()}
        paths["metric"] = partial(_metric_path, paths["metric"])
        for marker in paths.pop("markers"):
            yield Tool(name, marker, **paths)


TOOLS = list(_tools())
_RAGAS_TEXT = re.compile("user_input|response|reference|(retrieved|reference)_contexts")
_SCORE = re.compile(r"-?[\d.]+(e-?\d+)?")


def tool_records(table: Table, how: Reading) -> list[Record] | None:
    """None if no known tool wrote the file. Else it also sets the table's paths."""
    text, ledger, rows_at = table.origin.text, table.origin._ledger, how.get("rows_at")
    if not (found := _written_by(text)):
        return None
    tool, whole, path, every = found
    rows = rows_in(whole, rows_at) if rows_at else _one_variant(tool, path, every)
    where = "outside --rows-at" if rows_at else "of other runs"
    ledger.leave_out("rows", where, max(0, len(every) - len(rows)))
    if tool.name == "Inspect":
        _require_finished(table, whole, bool(rows_at))
        for row in rows:
            _spread_scores(row.get("scores") or {})
    table.paths = _paths(tool, rows, ledger)
    return [Record(None, row.items()) for row in rows]


def _written_by(text: str) -> tuple[Tool, Any, str, list[dict[str, Any]]] | None:
    """The tool, the whole document, the path to its rows, and those rows."""
    for tool in (tool for tool in TOOLS if f'"{tool.marker}"' in text):
        documents = [plain(found.value) for found in nested.values(text, 0)]
        whole = documents[0] if len(documents) == 1 else documents
        for path in tool.rows:
            rows = follow(f"({path})[?type(@) == 'object']", whole) or []
            if any(tool.marker in row for row in rows):
                return tool, whole, path, rows
    return None


def _require_finished(table: Table, whole: dict[str, Any], anyway: bool) -> None:
    """The samples that a run never reached are often its slow or its hard ones."""
    status, done = whole.get("status", "success"), len(whole["samples"])
    planned = follow("results.total_samples", whole)
    if status != "success":
        planned = planned or follow("eval.dataset.samples", whole)
    missing = max(0, planned - done) if isinstance(planned, int) else 0
    table.origin._ledger.leave_out("rows", "that Inspect never ran", missing)
    if (status != "success" or missing) and not anyway:
        raise EvalError(
            f"{table.origin.name} is an unfinished Inspect log: its status is "
            f"{status}, with {done} of {planned or 'its'} samples. Finish it with "
            "inspect eval-retry, or measure only these with --rows-at samples"
        )


def _spread_scores(scores: dict[str, Any]) -> None:
    """A scorer that gives a dict gives one metric for each of its keys."""
    for scorer, score in list(scores.items()):
        if isinstance(values := follow("value", score), dict):
            del scores[scorer]
            scores |= {f"{scorer}.{key}": {"value": v} for key, v in values.items()}


def _one_variant(
    tool: Tool, path: str, rows: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Pooled, several prompts or providers would give a rate that is none of theirs."""
    variants: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        tests = (f"{field}=={literal(follow(field, row))}" for field in tool.variants)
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


def _paths(tool: Tool, rows: list[dict[str, Any]], ledger: Ledger) -> dict[str, str]:
    metrics = list({m: 0 for row in rows for m in follow(tool.metrics, row) or []})
    paths = dict(tool.columns)
    used, counted = "all of them together", metrics
    if paths["verdict"] == "{metric}":
        used, counted = metrics[0] if metrics else "none", metrics[:1]
        paths["verdict"] = tool.metric(used)
    for row in rows:  # So that a metric can be chosen by its name.
        row.update({_column(m): follow(tool.metric(m), row) for m in metrics})
    if "verdict" in ledger.wanted:
        ledger.use(*re.findall(r"\w+", tool.metrics))  # Where the metrics come from.
        if "verdict" not in ledger.named:
            ledger.use(*map(_column, counted))
            if metrics[1:]:
                _offer_metrics(tool.name, used, [_column(m) for m in metrics])
    return paths


def _column(metric: str) -> str:
    return f"metric:{metric}"


def ragas_verdict(table: Table) -> dict[str, str]:
    """Ragas saves its texts, and then one column of scores for each metric."""
    keys = set(map(column_key, table.names))
    if "user_input" not in table.names or keys & keys_for(["verdict"]):
        return {}
    texts = [at for at, name in enumerate(table.names) if _RAGAS_TEXT.fullmatch(name)]
    metrics = [
        name
        for name in list(table.names)[texts[-1] + 1 :]
        if column_key(name) not in keys_for(["label", "id", "verdict"])
        and all(_SCORE.fullmatch(str(row.others.get(name, 0))) for row in table.rows)
    ]
    if metrics:
        _offer_metrics("Ragas", metrics[0], metrics)
    return {"verdict": metrics[0]} if metrics else {}


def _offer_metrics(tool: str, used: str, columns: list[str]) -> None:
    flags = "".join(f"\n  --column {in_quotes(f'verdict={c}')}" for c in columns)
    choose = f" To choose one:{flags}" if columns[1:] else ""
    log.warning("of %s's metrics, the verdict is that of %s.%s", tool, used, choose)
