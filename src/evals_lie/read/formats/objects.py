"""Rows that are in Python: dicts, data frames, arrays, datasets, and Parquet's."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from evals_lie.errors import EvalError
from evals_lie.read.formats import cells
from evals_lie.read.formats.paths import follow
from evals_lie.read.formats.sheet import Sheet

_AS_1_AND_0 = (["bad", "good"], ["neg", "pos"], ["negative", "positive"])
_GIVE_ROWS = "give a path, a data frame, a dataset, or dicts."


def read(sheet: Sheet, source: Any) -> None:
    features = getattr(source, "features", None)
    if not isinstance(features, dict):
        features = {}
    classes = {name: getattr(one, "names", None) for name, one in features.items()}
    _add(sheet, _rows(sheet, source), classes)


def read_parquet(sheet: Sheet, data: bytes) -> None:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise EvalError(
            f'{sheet.name} is Parquet, which needs: pip install "evals-lie[parquet]"'
        ) from None
    try:
        file = ParquetFile(pyarrow.BufferReader(data))
        sheet.names = cells.distinct(file.schema_arrow.names)
        about = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        features = follow("info.features", about) or {}
        classes = {name: follow("names", one) for name, one in features.items()}
        _add(sheet, _parquet_rows(sheet, file), classes)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise EvalError(
            f"{sheet.name} cannot be read as Parquet ({error}). Save it again."
        ) from None


def _parquet_rows(sheet: Sheet, file: Any) -> Iterator[dict[str, Any]]:
    about, limit = file.metadata, cells.MAX_TABLE_BYTES
    too_large = EvalError(
        f"{sheet.name} unpacks to over the limit of {limit / 1e6:g} MB. "
        "Split it into smaller files."
    )
    groups = map(about.row_group, range(about.num_row_groups))
    least = 8 * about.num_rows * about.num_columns
    if max(least, sum(group.total_byte_size for group in groups)) > limit:
        raise too_large
    size = 0  # A text that many rows share is stored once, so count again.
    for batch in file.iter_batches(batch_size=256):
        size += batch.nbytes
        if size > limit:
            raise too_large
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            yield dict(zip(sheet.names, row, strict=True))


def _add(sheet: Sheet, rows: Iterable[Any], classes: dict[str, Any]) -> None:
    # A Hugging Face ClassLabel is stored as an index, and 0 may well mean "pass".
    by_index = {
        column: dict(enumerate(names))
        for column, names in classes.items()
        if isinstance(names, list) and names not in _AS_1_AND_0
    }

    def plain_rows() -> Iterator[Iterable[tuple[str, Any]]]:
        for number, row in enumerate(rows, 1):
            if hasattr(row, "get_span_context") and hasattr(row, "to_json"):
                row = json.loads(row.to_json())  # A span, from an exporter in memory.
            if not isinstance(row, Mapping):
                raise sheet.error(number, _GIVE_ROWS)
            try:
                plain = {str(name): _plain(cell) for name, cell in row.items()}
            except RecursionError:
                raise sheet.error(number, cells.TOO_DEEP) from None
            for column, names in by_index.items():
                plain[column] = names.get(plain.get(column))  # type: ignore[arg-type]
            yield plain.items()

    cells.add_rows(sheet, plain_rows())


def _rows(sheet: Sheet, source: Any) -> Any:
    if hasattr(source, "itertuples"):  # pandas, where two columns can share a name.
        named = all(source.index.names) and not set(source.index.names) & set(source)
        frame = source.reset_index() if named else source
        names, rows = frame.columns, frame.itertuples(index=False, name=None)
    elif hasattr(source, "iter_rows"):  # Polars
        names, rows = source.columns, source.iter_rows()
    elif getattr(getattr(source, "dtype", None), "names", None):  # NumPy
        names, rows = source.dtype.names, source.tolist()
    elif isinstance(source, Mapping):
        names, rows = source, zip(*_columns(sheet, source), strict=True)
    elif isinstance(source, Iterable):
        return source
    else:
        raise EvalError(f"{sheet.name}: {_GIVE_ROWS}")
    sheet.names = cells.distinct(map(str, names))
    return (dict(zip(sheet.names, row, strict=True)) for row in rows)


def _columns(sheet: Sheet, source: Mapping[str, Any]) -> list[Any]:
    if any(hasattr(part, "column_names") for part in source.values()):
        problem = f"this dataset has splits ({', '.join(source)}). Give one of them."
        raise EvalError(f"{sheet.name}: {problem}")
    columns = [c.tolist() if hasattr(c, "tolist") else c for c in source.values()]
    if all(isinstance(c, list | tuple) and len(c) == len(columns[0]) for c in columns):
        return columns
    problem = "give a list of dicts, or a dict of equally long lists."
    raise EvalError(f"{sheet.name}: {problem}")


def _plain(cell: Any, depth: int = 1) -> Any:
    """As JSON would hold it. An object of the user's own stays as it is."""
    if type(cell) is str:
        return cell
    if depth > cells.MAX_NESTING:
        raise RecursionError
    if hasattr(cell, "tolist"):  # NumPy's arrays and scalars.
        cell = cell.tolist()
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, float | Decimal) and cell != cell:
        return None
    if isinstance(cell, Decimal):
        return cells.as_float(str(cell))
    if isinstance(cell, datetime.date | datetime.time):
        return str(cell)
    if isinstance(cell, set | frozenset):
        cell = sorted(cell, key=str)
    if isinstance(cell, list | tuple):
        return [_plain(item, depth + 1) for item in cell]
    if isinstance(cell, dict):
        return {key: _plain(item, depth + 1) for key, item in cell.items()}
    return cell
