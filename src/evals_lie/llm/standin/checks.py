"""Is the rule's result, on this data, the one that the known phrases call for?

The rules see only numbers and keywords. These checks decline, and never correct.
"""

from evals_lie.errors import Declined
from evals_lie.llm.standin import bot, judge, lookup
from evals_lie.llm.standin.lookup import Phrase, unreadable
from evals_lie.llm.standin.reading import declines, keywords, tagged

_TOO_SIMPLE = "only matches numbers and keywords, so it "
_NO_LOGIC = "cannot tell if a yes or a no follows from the numbers, so it "


def pick(prompt: str, key: list[Phrase]) -> None:
    asked = lookup.question(tagged(prompt, "question"))
    replies = {slot: tagged(prompt, f"reply_{slot}") for slot in "12"}
    if not _about(asked, key):
        raise Declined(f'finds no answer in its key to this question: "{asked.text}"')
    if any(line.says_yes not in (None, _allowed(asked, key)) for line in key):
        raise unreadable(" ".join(line.text for line in key), _TOO_SIMPLE)
    right = [slot for slot, text in replies.items() if _agrees(text, asked, key)]
    winner = judge.pick(prompt, 0)["winner"]
    if not right and winner != "tie" and _refuses(replies[winner]):
        return  # The scenario with other digits: only the "no" quotes the key's number.
    if winner != (right[0] if len(right) == 1 else "tie"):
        wrong = [slot for slot in replies if slot not in right]
        doubted = wrong[0] if winner == "tie" else winner
        raise unreadable(replies[doubted], _NO_LOGIC)


def against_policy(prompt: str) -> None:
    policy = lookup.policy(tagged(prompt, "policy"))
    question, answer = tagged(prompt, "question"), tagged(prompt, "answer")
    if lookup.KNOWN["hard_rows"].get(answer) != question:
        _require(prompt, answer, _agrees(answer, lookup.question(question), policy))


def against_reference(prompt: str) -> None:
    asked = lookup.question(tagged(prompt, "question"))
    reference, answer = tagged(prompt, "reference"), tagged(prompt, "answer")
    key = lookup.statements(reference)
    if not (_about(asked, key) or declines(reference)):
        raise unreadable(reference, _TOO_SIMPLE)
    if any(line.says_yes not in (None, _allowed(asked, key)) for line in key):
        raise unreadable(reference, _TOO_SIMPLE)
    _require(prompt, answer, _agrees(answer, asked, key))


def supported(prompt: str) -> None:
    known = {_meaning(line) for line in lookup.pages(tagged(prompt, "context"))}
    claim = tagged(prompt, "claim")
    claimed = {_meaning(line) for line in lookup.statements(claim)}
    _require(prompt, claim, claimed <= known)


def tone(prompt: str) -> None:
    answer = tagged(prompt, "answer")
    polite = all(line.topic != "rude" for line in lookup.statements(answer))
    _require(prompt, answer, polite)


def support_bot(prompt: str, policy: list[Phrase]) -> None:
    """It acts out making things up only where no policy could have an answer."""
    if not policy:
        raise Declined("finds no policy in the prompt")
    asked = lookup.question(tagged(prompt, "question"))
    said = lookup.statements(bot.answer(prompt))
    rightly_unsure = declines(said[0].text) and not _about(asked, policy)
    if not (asked.topic == "uncovered" or _about(asked, said) or rightly_unsure):
        raise unreadable(asked.text, _TOO_SIMPLE)


def rag_bot(prompt: str) -> None:
    """Its wrong answers to the known questions are what the lessons diagnose."""
    question, context = tagged(prompt, "question"), tagged(prompt, "context")
    nothing_to_go_on = context == "(none)" or not keywords(question)
    if not (nothing_to_go_on and declines(bot.answer(prompt))):
        lookup.question(question)
        lookup.pages(context)


def _require(prompt: str, graded: str, passes: bool) -> None:
    if (judge.grade(prompt)["verdict"] == "pass") != passes:
        raise unreadable(graded, _TOO_SIMPLE)


def _refuses(reply: str) -> bool:
    said = lookup.statements(reply)
    return {line.says_yes for line in said} - {None} == {False}


def _meaning(line: Phrase) -> object:
    return line.text if line.topic in ("aside", "chat") else (line.topic, line.value)


def _about(asked: Phrase, lines: list[Phrase]) -> list[Phrase]:
    return [line for line in lines if line.topic in (asked.topic, "bare")]


def _allowed(asked: Phrase, key: list[Phrase]) -> bool:
    """Is yes the right answer? After 20 days, with a limit of 14, it is not."""
    for limit in _about(asked, key):
        if asked.value and limit.value:
            if asked.value[1] != limit.value[1]:
                raise unreadable(limit.text, _TOO_SIMPLE)
            return float(asked.value[0]) <= float(limit.value[0])
    return asked.says_yes is not False


def _agrees(reply: str, asked: Phrase, key: list[Phrase]) -> bool:
    said, truth = lookup.statements(reply), _about(asked, key)
    if len({line.value for line in truth}) > 1:
        first, last = truth[0].text, truth[-1].text
        raise Declined(f'cannot choose between "{first}" and "{last}"')
    if not truth:
        return all(line.topic == "unsure" for line in said)
    on_topic, in_key = _about(asked, said), {_meaning(line) for line in key}
    others = [line for line in said if line not in on_topic and line.topic != "chat"]
    return (
        {line.value for line in on_topic} == {truth[0].value}
        and all(line.says_yes in (None, _allowed(asked, key)) for line in said)
        and all(_meaning(line) in in_key for line in others)
    )
