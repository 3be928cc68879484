"""Rows that are already in Python: dicts, data frames, arrays and datasets."""

from collections.abc import Iterator, Mapping
from typing import Any

from evals_lie.tables.records import BadRecord, Record


def records(source: Any) -> Iterator[Record]:
    for row in _rows(source):
        if not isinstance(row, Mapping):
            raise BadRecord(None, "give a path, a data frame, a dataset, or dicts.")
        yield Record(None, [(str(name), _plain(cell)) for name, cell in row.items()])


def _rows(source: Any) -> Any:
    if hasattr(source, "itertuples"):  # pandas
        named = all(source.index.names) and not set(source.index.names) & set(source)
        frame = source.reset_index() if named else source
        rows = frame.itertuples(index=False, name=None)
        return (dict(zip(frame.columns, row, strict=True)) for row in rows)
    if hasattr(source, "to_dicts"):  # Polars
        return source.to_dicts()
    if names := getattr(getattr(source, "dtype", None), "names", None):  # NumPy
        return (dict(zip(names, row, strict=True)) for row in source.tolist())
    if not isinstance(source, Mapping):
        return source
    if any(hasattr(part, "column_names") for part in source.values()):
        splits = ", ".join(source)
        raise BadRecord(None, f"this dataset has splits ({splits}). Give one of them.")
    columns = [_plain(column) for column in source.values()]
    if not all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        raise BadRecord(None, "give a list of dicts, or a dict of equally long lists.")
    return (dict(zip(source, row, strict=True)) for row in zip(*columns, strict=True))


def _plain(cell: Any) -> Any:
    if hasattr(cell, "tolist"):  # NumPy's arrays and scalars.
        cell = cell.tolist()
    if type(cell).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(cell, float) and cell != cell:
        return None
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    return [_plain(item) for item in cell] if isinstance(cell, list | tuple) else cell
