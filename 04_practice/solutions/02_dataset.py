"""Why: typical requests catch little, because faults hide at the edges.

So test both sides of each limit, a near miss for each rule, and each place
where two rules disagree. Ask only for the word that carries the decision: a
longer phrase fails a good bot for its wording.
"""

CASES = [
    # Both sides of each limit.
    {"item": "lamp", "day": 14, "must_say": "refund"},
    {"item": "lamp", "day": 15, "must_say": "refuse"},
    {"item": "lamp", "day": 30, "member": True, "must_say": "refund"},
    {"item": "lamp", "day": 31, "member": True, "must_say": "refuse"},
    {"item": "lamp", "day": 365, "faulty": True, "must_say": "replace"},
    {"item": "lamp", "day": 366, "faulty": True, "must_say": "refuse"},
    # Each exception, on a day when nothing else would refuse. Then near misses.
    {"item": "gift card", "day": 3, "must_say": "refuse"},
    {"item": "headphones", "day": 3, "opened": True, "must_say": "refuse"},
    {"item": "headphones", "day": 3, "must_say": "refund"},
    {"item": "lamp", "day": 3, "opened": True, "must_say": "refund"},
    # Where two rules disagree.
    {"item": "gift card", "day": 3, "faulty": True, "must_say": "refuse"},
    {
        "item": "headphones",
        "day": 3,
        "opened": True,
        "faulty": True,
        "must_say": "replace",
    },
]
