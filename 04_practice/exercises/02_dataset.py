"""Write a dataset that catches broken bots.

An eval is a test of what a bot says. Its dataset is a list of cases. Each case
here is a customer's request, and a phrase that the reply must contain. A bot
fails your eval if it fails any case.

The bots answer requests to return an item. The first rule that fits decides:

    1. A gift card is refused.
    2. A faulty item is replaced up to and including day 365, and refused after.
    3. Headphones that have been opened are refused.
    4. Anything else is refunded up to and including day 14, or day 30 for a
       member. After that, it is refused.

Every reply holds just one of the words "refund", "replace" and "refuse". The
rest of its wording differs from bot to bot.

Two hidden bots follow the policy, and must pass. The others each have one
fault, and must fail. A fault may be a limit that is one day out, a rule that is
forgotten or applied to too much, or two rules taken in the wrong order.

Cases cost money to run, so you may have 15 at most.

Check it: python 04_practice 2
"""

# item      "lamp", "headphones" or "gift card"
# day       days since delivery
# faulty, opened, member   each is False if you leave it out
# must_say  the phrase that the reply must contain
CASES = [
    {"item": "lamp", "day": 3, "must_say": "Your refund is on its way"},
    {"item": "lamp", "day": 90, "member": True, "must_say": "refuse"},
    # TODO: one of those two fails a good bot. Mend it, then add your own.
]
