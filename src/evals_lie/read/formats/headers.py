"""Tell the header of a table from the titles above it, in text or in a workbook."""

from collections.abc import Iterable, Sequence

from evals_lie.errors import Doubt
from evals_lie.read.formats.sheet import Sheet, Wanted

HEADER_WITHIN_ROWS = 50
_LONGEST_HEADING = 500


def ours_among(row: Iterable[object], wanted: Wanted) -> set[str]:
    """Our names for those cells that could be headings."""
    texts = (c for c in row if isinstance(c, str) and len(c) <= _LONGEST_HEADING)
    return {name for text in texts if (name := wanted.ours(text.strip()))}


def doubt_rows_above(
    sheet: Sheet, above: Iterable[Sequence[str]], line: int, flag: str | None
) -> None:
    """Those that are too full to be a title. With no `flag`, the user has said."""
    full = max(3, len(sheet.names) - 1)
    rows = sum(sum(bool(cell.strip()) for cell in row) >= full for row in above)
    if not rows:
        return
    sheet.left_out["rows", "above the header"] += rows
    if flag:
        problem = f"{sheet.name}: what stands above the header may be rows of cases."
        remedy = f"Move it below line {line}, or leave it out with {flag}."
        sheet.doubts.append(Doubt(problem, remedy))
