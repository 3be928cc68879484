"""Each command's report as a Page. Every sentence, order and colour is decided here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from importlib import import_module
from typing import Any

from evals_lie.outcome import NOT_MEASURED
from evals_lie.read.accounts import rank
from evals_lie.report.page import Page, sentence
from evals_lie.text import count, shorten

_MOST_NAMED = 6
_REMEDY = re.compile(r"--\w|evals-lie|[A-Z]+_[A-Z]+")  # A flag, a command or a setting.


def page_of(
    command: str, report: Any, subject: str = "", warnings: Sequence[str] = ()
) -> Page:
    """`subject` names the files. `warnings` are those that the run printed."""
    page: Page = import_module(f"{__name__}.{command}").page(report)
    return replace(
        page,
        about=[*page.about, *_when_and_on(subject)],
        unused=_unused(report.unused),
        notes=[*page.notes, *dict.fromkeys(warnings)],
    )


def _when_and_on(subject: str) -> list[tuple[str, str]]:
    when = f"{datetime.now().astimezone():%Y-%m-%d, %H:%M %Z}"
    return [("File", subject), ("Run on", when)]


def _unused(things: Sequence[dict[str, Any]]) -> str:
    """One line. The JSON has them all, each with its number of rows."""
    things = sorted(things, key=rank)
    telling = [thing for thing in things if rank(thing) < 2]
    names = [_named(**thing) for thing in (telling or things)[:_MOST_NAMED]]
    if rest := len(things) - len(names):
        names.append(f"{rest:,} more (see --json)")
    return f"Not used: {', '.join(names)}." if names else ""


def _named(kind: str, name: str, rows: int) -> str:
    name = shorten(name, 40) or "a column with no name"
    if kind in ("rows", "labels"):
        return f"{count(rows, kind[:-1])} {name}"
    if kind == "block":
        return f"{name} blocks in {count(rows, 'row')}"
    return f'the sheet "{name}"' if kind == "sheet" else name


def stopped_page(cause: str, subject: str) -> Page:
    page = Page("Could not measure", "unsure", cause, exit_code=NOT_MEASURED)
    return replace(page, about=_when_and_on(subject), is_measured=False)


def for_an_outsider(page: Page) -> Page:
    """Each caution keeps what it warns of. With its remedy, it goes in the notes."""
    short = [_without_remedy(caution) for caution in page.cautions]
    return replace(
        page,
        cautions=short,
        notes=[*(c for c in page.cautions if c not in short), *page.notes],
    )


def _without_remedy(caution: str) -> str:
    for end in re.finditer(r"[.;] ", caution):
        following = re.split(r"[.;] ", caution[end.end() :])[0]
        if _REMEDY.search(following):
            return sentence(caution[: end.start()])
    return caution
