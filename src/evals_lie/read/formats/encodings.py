"""Whether it matters that a file's encoding was guessed."""

import codecs
import re
from typing import Any

from evals_lie.errors import Doubt, log
from evals_lie.files import likely_encodings
from evals_lie.read.formats.sheet import Sheet, Wanted


def doubt_the_guess(sheet: Sheet, text: str, wanted: Wanted) -> None:
    """Try each encoding that is nearly as likely, on the cells that are matched."""
    guess = sheet.encoding
    log.info("%s is not Unicode, and is read as %s", sheet.name, guess)
    ours = {heading: wanted.ours(heading) or "" for heading in sheet.names}
    checks = [h for h in ours if ours[h].startswith("must_") or ours[h] == "evidence"]
    # Answers from a system are in no encoding of this file's.
    answers = [h for h in ours if ours[h] == "answer" and "answer" in wanted.required]
    pairs = {
        (str(row[check]), " ".join(str(row.get(h, "")) for h in answers))
        for row in sheet.records
        for check in checks
        if check in row
    }
    pairs = {pair for pair in pairs if not "".join(pair).isascii()}
    if not pairs:
        return

    def reading(phrase: str, answer: str, encoding: str) -> Any:
        phrase, answer = (
            cell.encode(guess, "replace").decode(encoding, "replace").casefold()
            for cell in (phrase, answer)
        )
        if not answers:
            return phrase
        return {*re.findall(r"\w+", phrase)} <= {*re.findall(r"\w+", answer)}

    for rival in likely_encodings(text.encode(guess, "replace")):
        if any(reading(*pair, guess) != reading(*pair, rival) for pair in pairs):
            rival = codecs.lookup(rival).name
            problem = (
                f"{sheet.name} is not Unicode. It may be in {guess} or in {rival}, "
                "and its phrases would match differently."
            )
            remedy = f"Save it as UTF-8, or say which, as in --encoding {guess}."
            sheet.doubts.append(Doubt(problem, remedy))
            return
