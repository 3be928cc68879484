"""A bot to replace with your own."""

FACTS = {
    "return": "You can return an item within 14 days.",
    "refund": "A refund takes 5 business days.",
    "delivery": "Delivery costs $4.",
    "phone": "Call us on 555-0100.",
}


def answer(question: str) -> str:
    """Call your system here. It may also return a dict, or a pydantic model."""
    for word, fact in FACTS.items():
        if word in question.lower():
            return fact
    return "I do not know. I will ask a colleague."
