"""From a file as people really save it, or from rows in Python, to a Sheet."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.files import decode, read_bytes
from evals_lie.read.formats import cells, delimited, nested, objects, other_tools
from evals_lie.read.formats.encodings import doubt_the_guess
from evals_lie.read.formats.sheet import Sheet, Wanted

__all__ = ["Rows", "Sheet", "Wanted", "open_sheet"]
# A path, dicts, or what holds them: a data frame, an array or a dataset.
Rows = str | os.PathLike[str] | Iterable[Mapping[str, object]] | Iterable[Any]

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_YAML = (".yaml", ".yml")
_JSON = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]]|\Z)')


def open_sheet(source: Rows, wanted: Wanted) -> Sheet:
    """What cannot be read raises EvalError. What reads two ways is in `doubts`."""
    if isinstance(source, str | os.PathLike):
        sheet = Sheet(str(Path(source)))
        _read_file(sheet, Path(source), wanted)
    else:
        sheet = Sheet("the rows")
        objects.read(sheet, source)
    other_tools.find_ragas_verdict(sheet, wanted)
    return sheet


def _read_file(sheet: Sheet, path: Path, wanted: Wanted) -> None:
    suffix = path.suffix.lower()
    limit = cells.MAX_YAML_BYTES if suffix in _YAML else cells.MAX_TABLE_BYTES
    data = read_bytes(path, limit)
    if suffix == ".eval":
        raise EvalError(
            f"{path} is in Inspect's own format. Convert it to JSON, and give that "
            f'file: inspect log convert "{path}" --to json --output-dir converted'
        )
    if data.startswith(b"PAR1") and (suffix == ".parquet" or data.endswith(b"PAR1")):
        objects.read_parquet(sheet, data)
    elif suffix in _WORKBOOKS and data.startswith((b"PK", b"\xd0\xcf")):
        from evals_lie.read.formats import workbooks

        workbooks.read(sheet, data, wanted)
    else:
        text, sheet.encoding = decode(data, path, wanted.encoding)
        del data  # The rows need its memory.
        _read_text(sheet, text.lstrip("\ufeff"), suffix, wanted)
        if wanted.encoding:
            sheet.used.add("--encoding")
        elif not sheet.encoding.startswith("utf"):
            doubt_the_guess(sheet, text, wanted)


def _read_text(sheet: Sheet, text: str, suffix: str, wanted: Wanted) -> None:
    if re.match(r"\s*```", text):
        problem = "this is a Markdown code fence. Remove the ``` lines."
        raise cells.at_line(sheet, 1, problem)
    if suffix in _YAML:
        from evals_lie.read.formats import yaml_files

        nested.read(sheet, text, yaml_files.documents(sheet, text), wanted)
    elif suffix in _JSON or _JSON_START.match(text):
        sheet.takes_lines = suffix != ".json"  # Unless its rows prove to be in a list.
        nested.read(sheet, text, nested.documents(sheet, text), wanted)
    else:
        delimited.read(sheet, text, wanted)
