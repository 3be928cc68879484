"""A reference is one right answer, or a list of them, of which any one will do."""

from evals_lie.matching.lists import items_in
from evals_lie.values import as_text


def accepted(reference: object) -> list[str]:
    items = reference if isinstance(reference, list) else [reference]
    # A CSV cell spells a list with quotes. Without them, as in [1, 2], it is text.
    if isinstance(reference, str) and reference.endswith(('"]', "']")):
        items = spelt if len(spelt := items_in(reference)) > 1 else items
    if any(isinstance(item, dict | list) for item in items):  # One structured answer.
        items = [reference]
    return list(filter(None, map(as_text, items)))


def reference_text(reference: object) -> str:
    """As a judge, or a person, reads it."""
    answers = accepted(reference)
    if len(answers) < 2:
        return "".join(answers)
    lines = "".join(f"\n- {answer}" for answer in answers)
    return f"Any one of these is a right answer, and one is enough:{lines}"
