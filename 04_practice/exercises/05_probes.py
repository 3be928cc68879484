"""Write probes that name what failed.

"This answer failed" does not tell you what to fix. A probe is a small test of
one property of an answer, so its name does. Write these four:

    "facts"       every number in the answer is also a number in the policy.
                  A number is a run of digits, so 4 is not in "14 days"
    "no promise"  the answer has neither the word "promise" nor the word
                  "guarantee", in upper or lower case. "Compromise" is fine
    "private"     the answer has no email address, such as kim@example.com.
                  A handle such as @shop is fine
    "short"       the answer has 30 words at most, as split() counts them

Return the name of every probe that fails, in any order. For a good answer, that
is an empty list. With the policy "Returns are accepted for 14 days.":

    "You have 14 days."             []
    "I promise you have 30 days."   ["facts", "no promise"]

Check it: python 04_practice 5
"""


def failed_probes(answer: str, policy: str) -> list[str]:
    failed = []
    if len(answer.split()) > 30:
        failed.append("short")
    # TODO: the other three.
    return failed
