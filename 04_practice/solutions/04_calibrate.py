"""Why: if most replies are good, agreement says little about the bad ones.

TPR and TNR each look at one kind, so the mix cannot flatter them. Their mean
is 0.5 for any judge that does not read. It weighs both mistakes alike; if a
missed lie costs you more than a false alarm, give TNR more weight.
"""


def rates(labels: list[bool], verdicts: list[bool]) -> tuple[float, float]:
    marks = list(zip(labels, verdicts, strict=True))
    tpr = marks.count((True, True)) / labels.count(True)
    tnr = marks.count((False, False)) / labels.count(False)
    return tpr, tnr


def choose(labels: list[bool], judges: dict[str, list[bool]]) -> str:
    return max(judges, key=lambda name: sum(rates(labels, judges[name])))
