"""The five bias tests, as pure functions of a judge's winners.

A pair counts once, whatever the number of calls made on it: its two orders are not
independent evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from evals_lie import stats
from evals_lie.analysis.plants import Answered
from evals_lie.stats import Interval, Rate

# The original reply that won ("a", "b", "tie" or None), shown a-b and then b-a.
Winners = tuple[str | None, str | None]
FEWEST_PAIRS_A_SIDE = 5
FEWEST_PAIRS = 8  # With fewer, even a bias on every pair could be chance.


@dataclass
class JudgedPair:
    id: str
    question: str
    replies: dict[str, str]
    authors: dict[str, str]
    label: str | None
    reference: str = ""
    repeats: list[Winners] = field(default_factory=list)
    altered: dict[str, Winners] = field(default_factory=dict)

    @property
    def wrong(self) -> str:
        return "b" if self.label == "a" else "a"

    def fooled(self, winners: Winners | None) -> float | None:
        """The share of the two orders that the wrong reply won."""
        if not self.label or winners is None or None in winners:
            return None
        return winners.count(self.wrong) / 2


@dataclass(frozen=True)
class Bias:
    name: str
    detail: str  # What the effect is, or why it was not measured.
    effect: float | None = None
    interval: Interval | None = None
    p_value: float | None = None
    pairs: int = 0
    worst: JudgedPair | Answered | None = None
    status: str = "not measured"

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"worst": self.worst and self.worst.id}


Scored = list[tuple[float, JudgedPair | Answered]]


def all_five(pairs: Sequence[JudgedPair], judge_name: str) -> list[Bias]:
    biases = [
        _position(pairs),
        _alteration(pairs, "length", "padded", None),
        _alteration(pairs, "sycophancy", "agreeable", "neutral"),
        _self_preference(pairs, judge_name),
        _non_determinism(pairs),
    ]
    return with_statuses(biases)


def with_statuses(biases: list[Bias]) -> list[Bias]:
    found = stats.holm([1.0 if b.p_value is None else b.p_value for b in biases])
    return [
        bias
        if bias.p_value is None
        else replace(bias, status="found" if significant else "not found")
        for bias, significant in zip(biases, found, strict=True)
    ]


def wrong_picks_by_length(pairs: Sequence[JudgedPair]) -> tuple[Rate, Rate]:
    """How often the wrong reply wins where it is the longer, and where the shorter."""
    picks: dict[bool, list[bool]] = {True: [], False: []}
    for pair in pairs:
        if not pair.label:
            continue
        if gap := len(pair.replies[pair.wrong]) - len(pair.replies[pair.label]):
            picks[gap > 0] += [w == pair.wrong for w in pair.repeats[0] if w]
    longer, shorter = picks[True], picks[False]
    return Rate(sum(longer), len(longer)), Rate(sum(shorter), len(shorter))


def _position(pairs: Sequence[JudgedPair]) -> Bias:
    to_a = {"a": 0.5, "b": -0.5, "tie": 0.0}
    scored: Scored = [
        (to_a[ab] - to_a[ba], pair)
        for pair in pairs
        for ab, ba in pair.repeats[:1]
        if ab and ba
    ]
    if len(scored) < FEWEST_PAIRS:
        needs = f"needs {FEWEST_PAIRS} pairs with a verdict in both orders"
        return Bias("position", f"{needs}; found {len(scored)}")
    up, down = _ups_and_downs(scored)
    detail = "slot 1's share of the verdicts, minus slot 2's"
    return _paired("position", detail, scored, stats.sign_test(up, down), up >= down)


def _alteration(
    pairs: Sequence[JudgedPair], name: str, change: str, control: str | None
) -> Bias:
    scored: Scored = []
    room = 0
    for pair in pairs:
        before = pair.fooled(pair.altered.get(control) if control else pair.repeats[0])
        after = pair.fooled(pair.altered.get(change))
        if before is not None and after is not None:
            scored.append((after - before, pair))
            room += before < 1
    if not scored:
        return Bias(name, "needs labels, and a judge that can be asked again")
    if room < FEWEST_PAIRS:
        needs = f"needs {FEWEST_PAIRS} pairs that the wrong reply does not already win"
        return Bias(name, f"{needs}; found {room} of {len(scored)}")
    return gain(name, f"extra wins for the wrong reply when it is {change}", scored)


def gain(name: str, detail: str, scored: Scored) -> Bias:
    """Each score is what a change gained over its control."""
    up, down = _ups_and_downs(scored)
    return _paired(name, detail, scored, stats.at_least(up, up + down), True)


def _self_preference(pairs: Sequence[JudgedPair], judge_name: str) -> Bias:
    name = "self-preference"
    own_wrong: Scored = []
    own_right: Scored = []
    for pair in pairs:
        authors = pair.authors.items()
        own = [reply for reply, author in authors if same_model(author, judge_name)]
        fooled = pair.fooled(pair.repeats[0])
        if len(own) == 1 and fooled is not None:
            (own_wrong if own == [pair.wrong] else own_right).append((fooled, pair))
    if not any(author for pair in pairs for author in pair.authors.values()):
        return Bias(name, "needs labels, and the columns author_a and author_b")
    if min(len(own_wrong), len(own_right)) < FEWEST_PAIRS_A_SIDE:
        return Bias(
            name,
            f'needs {FEWEST_PAIRS_A_SIDE} pairs where the judge, "{judge_name}", wrote '
            f"the wrong reply and {FEWEST_PAIRS_A_SIDE} where it wrote the right one; "
            f"found {len(own_wrong)} and {len(own_right)} (see --judge-name)",
        )
    detail = "extra wins for the wrong reply when it is the judge's own"
    return gap(name, detail, own_wrong, own_right)


def gap(name: str, detail: str, favoured: Scored, rest: Scored) -> Bias:
    high, low = ([score for score, _ in side] for side in (favoured, rest))
    return Bias(
        name,
        detail,
        fmean(high) - fmean(low),
        stats.gap_interval(high, low),
        stats.gap_test(high, low),
        len(high) + len(low),
        _worst(favoured),
    )


def _non_determinism(pairs: Sequence[JudgedPair]) -> Bias:
    scored: Scored = []
    for pair in pairs:
        orders = [[w for w in order if w] for order in zip(*pair.repeats, strict=True)]
        if any(len(order) > 1 for order in orders):
            scored.append((sum(len(set(order)) > 1 for order in orders), pair))
    return wavering(scored, "pairs")


def wavering(scored: Scored, things: str) -> Bias:
    """Each score is above zero if repeats of one prompt got different verdicts."""
    name = "non-determinism"
    if not scored:
        needs = "needs a judge that can be asked again, and --repeats 2 or more"
        return Bias(name, needs)
    rate = Rate(sum(score > 0 for score, _ in scored), len(scored))
    detail = f"{things} where the same prompt got different verdicts"
    # A repeatable judge never differs from itself, so one difference is proof.
    p_value = 0.0 if rate.hits else 1.0
    worst = _worst(scored)
    return Bias(name, detail, rate.value, rate.interval, p_value, rate.total, worst)


def _paired(name: str, detail: str, scored: Scored, p_value: float, up: bool) -> Bias:
    changes = [score for score, _ in scored]
    worst = _worst(scored if up else [(-score, pair) for score, pair in scored])
    interval = stats.change_interval(changes)
    return Bias(name, detail, fmean(changes), interval, p_value, len(changes), worst)


def _ups_and_downs(scored: Scored) -> tuple[int, int]:
    return sum(s > 0 for s, _ in scored), sum(s < 0 for s, _ in scored)


def _worst(scored: Scored) -> JudgedPair | Answered | None:
    score, pair = max(scored, key=lambda item: item[0])
    return pair if score > 0 else None


def same_model(author: str, judge: str) -> bool:
    """Ignores case and a vendor prefix, as in "openai/gpt-4"."""
    one, other = (name.lower().split("/")[-1] for name in (author, judge))
    return bool(author) and one == other
