"""Dev rows, on which a judge is tuned, and test rows, on which it is measured once."""

import hashlib
from collections.abc import Sequence

from evals_lie.analysis.slices import column_values
from evals_lie.case import Case
from evals_lie.errors import EvalError
from evals_lie.marks import as_drawn, was_found
from evals_lie.text import shorten

_NAMES = {
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "holdout"], "test"),
    "train": "train",  # Examples in the judge's prompt, which measure nothing.
}


def splits_of(cases: Sequence[Case], group: str | None = None) -> list[str]:
    """Each case's split: by its `split` cell, or else a hash of its group or id."""
    keys = _keys(cases, group)
    stated = _stated(cases, keys)
    return [stated.get(key) or _hashed(key[1]) for key in keys]


def places_in(split: str, cases: Sequence[Case], group: str | None) -> list[int]:
    """Where the cases are that this split measures."""
    if split not in ("dev", "test"):
        raise EvalError(f'--split is "{split}". Give dev or test.')
    keys, splits = _keys(cases, group), splits_of(cases, group)
    labelled = [place for place, case in enumerate(cases) if case.label is not None]
    if not (own := [place for place in labelled if splits[place] == split]):
        raise EvalError(
            f"No labelled row is in the {split} split. Label more rows, or write "
            f'{split} in a "split" column.'
        )
    if split == "dev":
        return own
    # A judge looks too good on what it was tuned on, so even its verdicts there are
    # left out. Other unlabelled rows are as new to it as the test rows are.
    tuned = {keys[place] for place in labelled if splits[place] != "test"}
    tuned |= {key for key, name in _stated(cases, keys).items() if name != "test"}
    return [place for place, key in enumerate(keys) if key not in tuned]


def without_found_dev_labels(cases: Sequence[Case], group: str | None) -> list[Case]:
    """For the test split, which leaves out labelled dev rows. If it left out those that
    a search for bad answers found, the rest would look better than the whole."""
    if not any(map(was_found, cases)):
        return list(cases)
    splits = zip(cases, splits_of(cases, group), strict=True)
    return [as_drawn(case) if split == "dev" else case for case, split in splits]


def _keys(cases: Sequence[Case], group: str | None) -> list[tuple[str, str]]:
    values = column_values(cases, group) if group else [""] * len(cases)
    return [
        ("group", value) if value else ("id", case.id)
        for case, value in zip(cases, values, strict=True)
    ]


def _stated(
    cases: Sequence[Case], keys: list[tuple[str, str]]
) -> dict[tuple[str, str], str]:
    try:
        cells = column_values(cases, "split")
    except EvalError:
        return {}
    stated: dict[tuple[str, str], str] = {}
    for case, key, cell in zip(cases, keys, cells, strict=True):
        if name := _NAMES.get(cell.lower()):
            if stated.setdefault(key, name) != name:
                raise EvalError(
                    f'The {key[0]} "{shorten(key[1], 40)}" is in both {stated[key]} '
                    f"and {name}. Keep all of its rows in one split."
                )
        elif cell and case.label is not None:
            raise EvalError(
                f'Row {case.id}: "split" is "{shorten(cell, 40)}". '
                "Use dev, test or train, or leave it empty."
            )
    return stated


def _hashed(name: str) -> str:
    # Not hash(), which differs from one process to the next.
    digest = hashlib.sha256(name.encode(errors="replace")).digest()
    return "test" if digest[0] % 2 else "dev"
