"""The flags that say how to read a table."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, TypedDict

from evals_lie.options import READING, Flag


class Reading(TypedDict, total=False):
    """What a user can say about how to read a table."""

    columns: Annotated[
        Mapping[str, str] | None,
        Flag(READING, "NAME=SOURCE", "Read NAME from this column or path.", "column"),
    ]
    ignore_column: Annotated[
        Sequence[str] | None, Flag(READING, "NAME", "This column is no check.")
    ]
    rows_at: Annotated[
        str | None, Flag(READING, "PATH", "The rows' JMESPath, sheet or header line.")
    ]
    encoding: Annotated[str | None, Flag(READING, "NAME", "If it is read garbled.")]
    closing_turn: Annotated[
        bool | None, Flag(READING, "", 'A last user turn, as "Bye", needs no reply.')
    ]
    labels: Annotated[
        str | os.PathLike[str] | None,
        Flag(READING, "FILE", "The labels, if not in NAME.labels.csv."),
    ]
    pass_at: Annotated[
        float | None, Flag(READING, "X", "The lowest verdict that passes.")
    ]
    lower_is_better: Annotated[
        bool | None, Flag(READING, "", "Verdicts pass up to --pass-at, or else at 0.")
    ]
    label_pass_at: Annotated[
        float | None, Flag(READING, "X", "The lowest label that passes.")
    ]
