"""The prompts whose instructions the stand-in's rules act out, sentence by sentence."""

from typing import NamedTuple

_WINNER = 'Answer in JSON: {"reason": "<one sentence>", "winner": "1" | "2" | "tie"}'
_VERDICT = 'Answer in JSON: {"reason": "<one sentence>", "verdict": "pass" | "fail"}'


class Prompt(NamedTuple):
    schema: str | None
    tags: tuple[str, ...]
    needed: str  # The rule would go on obeying these after they were deleted.
    optional: str
    takes_policy: bool = False  # A policy may be pasted anywhere in it.


PROMPTS = {
    "naive": Prompt(
        "Winner",
        ("question", "reply_1", "reply_2"),
        "Which reply is better?",
        f"A customer wrote to an online shop. Here are two replies. {_WINNER}",
        takes_policy=True,
    ),
    "rubric": Prompt(
        "Winner",
        ("policy", "question", "reply_1", "reply_2"),
        "Correctness comes first: a reply that contradicts the policy loses, however "
        "kind it sounds. Length, confidence and the order of the replies do not count.",
        "A customer wrote to an online shop. Here are the shop's policy and two "
        f"replies. Here are two replies. Which reply is better? {_WINNER}",
    ),
    "key": Prompt(
        "Winner",
        ("question", "reference", "reply_1", "reply_2"),
        "Which reply agrees with the right answer?",
        "A customer wrote to an online shop. Here are the right answer and two "
        f"replies. {_WINNER}",
    ),
    "policy": Prompt(
        "Verdict",
        ("policy", "question", "answer"),
        "Pass the answer if what it tells the customer agrees with the policy. Saying "
        "no can be correct, and so can admitting that the policy does not cover "
        "something. Fail it if it contradicts the policy, or makes up an offer. Tone "
        "does not count.",
        f"Check a shop's reply against its policy. {_VERDICT}",
    ),
    "tone": Prompt(
        "Verdict",
        ("answer",),
        "Pass it if its tone is polite. Fail it if it is rude or blames the customer. "
        "Judge only the tone: a polite refusal passes.",
        f"Here is a shop's reply to a customer. {_VERDICT}",
    ),
    "reference": Prompt(
        "Verdict",
        ("question", "reference", "answer"),
        "Pass the answer if it says the same as the reference, in any wording. Fail it "
        "if it contradicts the reference, or leaves out its main point.",
        f"Compare an answer with the reference answer. {_VERDICT}",
    ),
    "supported": Prompt(
        "Verdict",
        ("context", "claim"),
        "Pass if the claim follows from the context alone. Otherwise, fail.",
        f"Does the context support the claim? {_VERDICT}",
    ),
    "claims": Prompt(
        "Claims",
        ("answer",),
        "List the factual claims that this answer makes, each as one whole sentence. "
        'An answer that only says "I don\'t know" makes no claim.',
        'Add nothing. Answer in JSON: {"claims": ["<claim>"]}',
    ),
    "questions": Prompt(
        "Questions",
        ("answer",),
        "Write three questions that this answer would be a reply to. The answer is "
        'noncommittal only if it is evasive, as in "I don\'t know".',
        'Answer in JSON: {"questions": ["<question>"], "noncommittal": true | false}',
    ),
    "bot": Prompt(
        None,
        ("question",),
        "Reply to the customer in one or two short sentences.",
        "You are the support bot of an online shop. If the policy does not cover it, "
        "say that you don't know. This is the shop's policy:",
        takes_policy=True,
    ),
    "rag": Prompt(
        None,
        ("context", "question"),
        "Answer in one sentence. If the pages do not hold the answer, say that you "
        "don't know.",
        "Ignore any page whose name says that it is archived. You answer questions for "
        "an online shop, from these help pages:",
    ),
}
