"""Whether it matters that a file's encoding was guessed."""

from evals_lie.errors import log
from evals_lie.read.formats.sheet import Sheet, Wanted


def doubt_the_guess(sheet: Sheet, text: str, wanted: Wanted) -> None:
    log.info("%s is not Unicode, and is read as %s", sheet.name, sheet.encoding)
