"""Read other eval tools' results, by the paths in other_tools.toml."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from evals_lie.errors import Doubt, log
from evals_lie.files import read_toml
from evals_lie.read.formats.paths import follow, quoted, rows_in
from evals_lie.read.formats.sheet import Sheet, Wanted
from evals_lie.read.formats.tool_verdicts import READERS
from evals_lie.remedies import in_quotes, literal
from evals_lie.text import shorten

_RAGAS_TEXT = re.compile("user_input|response|reference|(retrieved|reference)_contexts")
_SCORE = re.compile(r"-?[\d.]+(e-?\d+)?|nan")
Results = list[dict[str, Any]]


class Tool(NamedTuple):
    """other_tools.toml explains each field."""

    name: str
    markers: list[str]
    rows: list[str]
    columns: dict[str, str]
    scores: list[str]
    variant: str = ""
    about: str = "''"
    task: str = ""


@cache
def _tools() -> list[Tool]:
    tools = read_toml(Path(__file__).with_name("other_tools.toml"))
    return [Tool(name, **paths) for name, paths in tools.items()]


def named_in(text: str) -> list[Tool]:
    """The tools that may have written it."""
    return [tool for tool in _tools() if any(m in text for m in tool.markers)]


def rows_of(
    sheet: Sheet, tools: list[Tool], documents: list[Any], wanted: Wanted
) -> Results | None:
    """None if none of them wrote the file. Else it also sets the sheet's paths."""
    whole: Any = documents[0] if len(documents) == 1 else documents
    for tool in tools:
        for path in tool.rows:
            every = follow(f"({path})[?type(@) == 'object']", whole) or []
            if not any(marker in row for row in every for marker in tool.markers):
                continue
            if wanted.rows_at:
                rows, where = rows_in(whole, wanted.rows_at), "outside --rows-at"
            else:
                rows, where = _one_variant(sheet, tool, path, every), "of other runs"
            if len(every) > len(rows):
                sheet.left_out["rows", where] = len(every) - len(rows)
            if tool.name == "Inspect":
                _doubt_unfinished(sheet, whole, wanted)
            sheet.paths = dict(tool.columns)
            _add_verdicts(sheet, tool, rows, wanted)
            _tell_tries_apart(sheet, tool, rows)
            return rows
    return None


def _one_variant(sheet: Sheet, tool: Tool, path: str, rows: Results) -> Results:
    """Pooled, several prompts or providers would give a rate that is none of theirs."""
    if not tool.variant:
        return rows
    variants: dict[str, Results] = {}
    for row in rows:
        test = f"{tool.variant}=={literal(follow(tool.variant, row))}"
        variants.setdefault(test, []).append(row)
    tests = sorted(variants)
    if len(tests) > 1:
        flags = "".join(
            f'\n  --rows-at "{path.lstrip("@")}[?{test}]"\n    '
            + shorten(str(follow(tool.about, variants[test][0])), 70)
            for test in tests[:12]
        )
        problem = f"{sheet.name} holds {len(tests)} {tool.name} runs of its cases."
        sheet.doubts.append(Doubt(problem, f"Choose one:{flags}"))
    return variants[tests[0]]


def _tell_tries_apart(sheet: Sheet, tool: Tool, rows: Results) -> None:
    """Tries of one task are not independent, and each needs an id of its own."""
    tasks = [follow(tool.task, row) for row in rows] if tool.task else []
    known = [str(task) for task in tasks if task is not None]
    if len(set(known)) == len(known):
        return
    tries: Counter[str] = Counter()
    own = tool.columns["id"]
    for row in rows:
        name = str(follow(own, row))
        tries[name] += 1
        if tries[name] > 1:  # The first keeps the id that its labels were given for.
            row["try_id"] = f"{name}#{tries[name]}"
    sheet.paths |= {"id": f"try_id || {own}", "tries_of": f"{tool.task} || {own}"}
    sheet.used |= {"epoch", "repeatIndex"}


def _doubt_unfinished(sheet: Sheet, whole: dict[str, Any], wanted: Wanted) -> None:
    """The samples that a run never reached are often its slow or its hard ones."""
    status, done = whole.get("status", "success"), len(whole["samples"])
    planned = follow("results.total_samples", whole)
    if status != "success":
        planned = planned or follow("eval.dataset.samples", whole)
    missing = max(0, planned - done) if isinstance(planned, int) else 0
    if missing:
        sheet.left_out["rows", "that Inspect never ran"] = missing
    if (status != "success" or missing) and not wanted.rows_at:
        problem = (
            f"{sheet.name} is an unfinished Inspect log: its status is {status}, "
            f"with {done} of {planned or 'its'} samples."
        )
        remedy = (
            "Finish it with inspect eval-retry, or measure only these with "
            "--rows-at samples"
        )
        sheet.doubts.append(Doubt(problem, remedy))


def _add_verdicts(sheet: Sheet, tool: Tool, rows: Results, wanted: Wanted) -> None:
    """Each metric becomes a column, so that it can be chosen by its name."""
    graded = list(map(READERS[tool.name], rows))
    columns = {f"metric:{name}": name for one in graded for name in one.metrics}
    has_its_own = tool.name != "Inspect" or not columns
    own = f"{tool.name.lower()}_verdict"
    for row, (verdict, metrics) in zip(rows, graded, strict=True):
        missing = verdict if verdict == "error" else None
        row |= {column: metrics.get(name, missing) for column, name in columns.items()}
        if has_its_own:
            row[own] = verdict
    sheet.paths["verdict"] = own if has_its_own else quoted(next(iter(columns)))
    sheet.used.add(own)
    if any(wanted.ours(name) == "verdict" for name in ("verdict", *columns)):
        sheet.used.update(tool.scores)
    if not _verdict_is_open([*rows[0], *columns], wanted):
        return
    if not has_its_own:
        _use_the_first(sheet, tool.name, list(columns), rows)
        return
    sheet.used.update(columns)
    if len(columns) > 1 and not sheet.doubts:
        said = "the verdict is that of all of %s's metrics together. %s"
        log.info(said, tool.name, _choices(list(columns)))


def find_ragas_verdict(sheet: Sheet, wanted: Wanted) -> None:
    """Ragas saves its texts, and then one column of scores for each metric."""
    if "user_input" not in sheet.names or not _verdict_is_open(sheet.names, wanted):
        return
    texts = [at for at, name in enumerate(sheet.names) if _RAGAS_TEXT.fullmatch(name)]
    metrics = [
        name
        for name in sheet.names[texts[-1] + 1 :]
        if not wanted.ours(name)
        and all(_SCORE.fullmatch(str(row.get(name, 0))) for row in sheet.records)
    ]
    if metrics:
        sheet.paths["verdict"] = quoted(metrics[0])
        _use_the_first(sheet, "Ragas", metrics, sheet.records)


def _verdict_is_open(headings: list[str], wanted: Wanted) -> bool:
    """Whether one is needed, and neither the user nor a heading has said where."""
    is_needed = "verdict" in wanted.required and wanted.ours("verdict") == "verdict"
    return is_needed and "verdict" not in map(wanted.ours, headings)


def _use_the_first(sheet: Sheet, tool: str, metrics: list[str], rows: Results) -> None:
    sheet.used.update(metrics[:1])
    if any(row.get(one) != row.get(metrics[0]) for row in rows for one in metrics[1:]):
        problem = f"{sheet.name} has {len(metrics)} {tool} metrics, and they differ."
        sheet.doubts.append(Doubt(problem, _choices(metrics)))
    elif metrics:
        log.info("of %s's metrics, the verdict is that of %s", tool, metrics[0])


def _choices(columns: list[str]) -> str:
    flags = "".join(f"\n  --column {in_quotes(f'verdict={c}')}" for c in columns)
    return f"To choose one:{flags}"
