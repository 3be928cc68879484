from itertools import count
from random import Random
from types import ModuleType

from evals_lie.lesson import ALPHA, sign_test

from graders.marking import Mark, Miss, brief, conclude, right

TITLE = "Decide whether a change is real"
SOURCE = "simulated runs; no model is asked"
HINT = "A case that passed both times, or failed both times, tells you nothing."
MORE_HINTS = [
    "Write is_real(fixed, broken) first, and call it from both functions. Count "
    "with zip(before, after).",
    "Before you loop in cases_needed(), ask which split stays a coin toss at every "
    "size.",
]


def try_verdict(work: ModuleType, random: Random) -> Miss | None:
    fixed, broken = random.sample([random.randint(0, 18), random.randint(0, 7)], 2)
    cases = [(False, True)] * fixed + [(True, False)] * broken
    cases += [(True, True)] * random.randint(5, 60)
    cases += [(False, False)] * random.randint(0, 9)
    random.shuffle(cases)
    p = sign_test(fixed, broken)
    wanted = "cannot tell" if p >= ALPHA else "better" if fixed > broken else "worse"
    got = work.verdict([old for old, _ in cases], [new for _, new in cases])
    if got == wanted:
        return None
    return Miss(
        f"Of {len(cases)} cases, a change fixed {fixed} and broke {broken}, so p = "
        f"{p:.2g}.\nYour verdict() returned {brief(got)}.",
        f"When p is {'below' if p < ALPHA else 'at least'} 0.05, the answer here is "
        f'"{wanted}". Count only the cases that changed.',
    )


def try_size(work: ModuleType, random: Random) -> Miss | None:
    # Small counts, as a near-even split of large ones takes long to work out.
    fixed, broken = random.sample([random.randint(0, 9), random.randint(0, 2)], 2)
    total = random.randint(15, 90)
    wanted, why = None, "An even split stays even at any size, so return None."
    if fixed != broken:
        times = next(n for n in count(1) if sign_test(fixed * n, broken * n) < ALPHA)
        wanted = total * times
        why = "Return the number of cases at the first multiple where p is below 0.05."
    got = work.cases_needed(fixed, broken, total)
    if got == wanted:
        return None
    if got is None:
        why = "Only an even split is never real. Any other gets there, so keep going."
    call = f"cases_needed(fixed={fixed}, broken={broken}, total={total})"
    return Miss(f"Your {call} returned {brief(got)}, not {wanted}.", why)


def grade(work: ModuleType) -> Mark:
    random = Random(7)
    verdicts = [try_verdict(work, random) for _ in range(300)]
    score = f"Your verdict() was right about {right(verdicts)} changes."
    if any(verdicts):
        return conclude(score, verdicts, "")
    sizes = [try_size(work, random) for _ in range(120)]
    return conclude(
        f"{score}\nYour cases_needed() was right about {right(sizes)}.",
        sizes,
        '"Cannot tell" does not mean "no effect". It means that you need more cases.',
    )
