"""Choose between real judges, when agreement misleads.

A judge is a model that grades replies. Its verdict on a reply is True (pass) or
False (fail). A label is the verdict that you trust. Compare the two:

    agreement  of all the replies, the share where the verdict equals the label
    TPR        of the good replies (label True), the share that the judge passed
    TNR        of the bad replies (label False), the share that the judge failed

TPR and TNR stand for true positive rate and true negative rate. If 9 replies in
10 are good, a judge that passes everything has 90% agreement, and a TNR of 0.

Write rates(), and make choose() return the name of the judge with the highest
mean of TPR and TNR. If several tie, any of them will do. The lists are in the
same order, and always hold both good and bad replies.

You get many samples drawn from 25 replies, whose labels a model wrote. The
judges are two real models, as recorded, and two rules: "both" passes a reply
only if both models did, and "always pass" does not read it.

Check it: python 04_practice 4
"""


def rates(labels: list[bool], verdicts: list[bool]) -> tuple[float, float]:
    # TODO: return (TPR, TNR), each from 0 to 1.
    return 1.0, 1.0


def choose(labels: list[bool], judges: dict[str, list[bool]]) -> str:
    # TODO: this goes by agreement.
    def agreement(name: str) -> int:
        return sum(a == b for a, b in zip(labels, judges[name], strict=True))

    return max(judges, key=agreement)
