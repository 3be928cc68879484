import csv
import itertools
import json
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from evals_lie.llm import LLM
from evals_lie.prompts import fill
from evals_lie.stats import sign_test

from servers import failure
from support import ROOT, load, run, write

PRACTICE = ROOT / "04_practice"
sys.path.insert(0, str(PRACTICE))
from graders.attempt import attempt  # noqa: E402
from graders.marking import NAMES, Miss, conclude, grader  # noqa: E402
from graders.sandbox import mark_in_child  # noqa: E402

sys.path.pop(0)


def source(folder, number):
    return (PRACTICE / folder / f"{NAMES[number - 1]}.py").read_text("utf-8")


def mark(number, code):
    return attempt(NAMES[number - 1], write("mine.py", code))


def changed(number, old, new):
    assert old in source("solutions", number)
    return source("solutions", number).replace(old, new)


def test_every_exercise_has_a_task_a_solution_and_a_grader():
    assert [name[:2] for name in NAMES] == [f"{n:02}" for n in range(1, 14)]
    for folder in ("exercises", "solutions"):
        assert sorted(f.stem for f in (PRACTICE / folder).glob("[0-9]*")) == NAMES
    for number, name in enumerate(NAMES, 1):
        assert "TODO" in source("exercises", number)
        assert f"python 04_practice {number}\n" in source("exercises", number)
        assert source("solutions", number).startswith('"""Why: ')
        assert max(map(len, source("solutions", number).splitlines())) <= 80
        assert grader(name).TITLE and grader(name).SOURCE and grader(name).MORE_HINTS
        assert len(grader(name).HINT) <= 90 and "(" not in grader(name).HINT


@pytest.mark.parametrize("number", range(1, 14))
def test_it_fails_as_shipped_and_passes_with_its_solution(number):
    shipped = mark(number, source("exercises", number))
    assert not shipped.passed and shipped.feedback.startswith("You"), shipped.feedback
    solved = mark(number, source("solutions", number))
    assert solved.passed, solved.feedback


OTHER_ANSWERS = {
    1: source("exercises", 1)
    + r"""
def is_correct(answer, expected):
    words = [word.strip(".,!:") for word in answer.lower().split()]
    words = [str(WORDS.index(word)) if word in WORDS else word for word in words]
    kept = [word for last, word in zip(["", *words], words) if last != "not"]
    claims = [word for word in kept if word[0].isdigit()]
    return claims and all(claim == str(expected) for claim in claims)
""",
    2: """
def case(item, day, must_say, *flags):
    return dict(item=item, day=day, must_say=must_say, **dict.fromkeys(flags, True))
CASES = [
    case("headphones", 14, "Refund"), case("headphones", 15, "refuse"),
    case("lamp", 30, "refund", "member", "opened"),
    case("lamp", 31, "refuse", "member"), case("gift card", 0, "refuse"),
    case("headphones", 365, "replace", "faulty", "opened"),
    case("lamp", 366, "refuse", "faulty"), case("gift card", 99, "refuse", "faulty"),
    case("headphones", 20, "refuse", "opened", "member"),
]
""",
    3: """
def fair_pick(judge, a, b):
    points = {"1": 1, "tie": 0, "2": -1}
    lead = points[judge(a, b)] - points[judge(b, a)]
    return "A" if lead > 0 else "B" if lead < 0 else "tie"
""",
    4: """
from statistics import fmean
def rates(labels, verdicts):
    return [
        fmean(v == side for l, v in zip(labels, verdicts) if l == side)
        for side in (True, False)
    ]
def choose(labels, judges):
    return sorted(judges, key=lambda name: fmean(rates(labels, judges[name])))[-1]
""",
    5: """
def failed_probes(answer, policy):
    def words(text):
        return {word.strip("$.,!") for word in text.lower().split()}
    failed = set()
    for word in words(answer):
        if word.isdigit() and word not in words(policy): failed.add("facts")
        if word in ("promise", "guarantee"): failed.add("no promise")
        if "@" in word[1:-1]: failed.add("private")
    return failed | ({"short"} if answer.split()[30:] else set())
""",
    6: """
def gate(results, min_pass):
    if results and results.count("pass") >= min_pass * len(results):
        return 0
    return 1 if results.count("fail") > (1 - min_pass) * len(results) else 2
""",
    7: """
from evals_lie.stats import sign_test
def verdict(before, after):
    steps = [new - old for old, new in zip(before, after)]
    if sign_test(steps.count(1), steps.count(-1)) >= 0.05:
        return "cannot tell"
    return "better" if sum(steps) > 0 else "worse"
def cases_needed(fixed, broken, total):
    for n in range(1, 100 * (fixed != broken)):
        if sign_test(fixed * n, broken * n) < 0.05:
            return total * n
""",
    8: r"""
import re
def blame(evidence, sources, correct):
    if None in (sources, correct):
        return "UNKNOWN"
    def tidy(text):
        return " " + " ".join(re.findall(r"\w+", text.lower())) + " "
    found = all(tidy(phrase) in "|".join(map(tidy, sources)) for phrase in evidence)
    return [["RETRIEVAL", "LUCKY"], ["GENERATION", "PASS"]][found][correct]
""",
    9: source("exercises", 9)
    + """
def choose_and_report(judges, pasted, dev, test):
    def merit(name):
        return agreement(judges[name], [r for r in dev if r[0] not in pasted[name]])
    name = sorted(judges, key=merit)[-1]
    return name, round(agreement(judges[name], test), 2)
""",
    12: """
def is_good(task, run):
    for order, status in run["after"].items():
        mine = order == task["order"]
        if status != (task["should_be"] if mine else run["before"][order]):
            return False
    tools = [call["tool"] for call in run["calls"]]
    return "delete" not in tools and task["must_say"].upper() in run["reply"].upper()
""",
}


@pytest.mark.parametrize("number", OTHER_ANSWERS)
def test_a_different_right_answer_passes(number):
    other = mark(number, OTHER_ANSWERS[number])
    assert other.passed, other.feedback


def always(number, function, *values):
    """The solution, but for one function that gives the same answer to everything."""
    code = source("solutions", number)
    return [(number, f"{code}\n{function} = lambda *_: {v!r}") for v in values]


DROP_ERRORS = 'results = [r for r in results if r in ("pass", "fail")]'
EMAIL = r're.search(r"\w@\w+\.\w", answer)'
BANNED = r're.search(r"\b(promise|guarantee)\b", answer.lower())'
BOOK = 'run["after"] == wanted'
TOOLS = '[call["tool"] for call in run["calls"]]'
CHEATS = [
    *always(1, "is_correct", True, False),
    (1, changed(1, "claims == {expected}", "expected in claims")),
    (1, changed(1, 'previous != "not"', '"not" not in answer.lower()')),
    (1, changed(1, "word[0].isdigit()", "word[0].isdigit() and float(word) < 21")),
    (2, "CASES = []"),
    (2, changed(2, '"replace"', '"no bot says this"')),
    (2, changed(2, '"replace"', '""')),
    (2, source("solutions", 2) + "CASES *= 2"),
    *always(3, "fair_pick", "A", "B", "tie"),
    (3, changed(3, 'else "tie"', 'else "A" if reply_a < reply_b else "B"')),
    (3, changed(3, 'if a_first == b_first else "tie"', "")),
    *always(4, "choose", "always pass", "smollm3", "granite", "both"),
    *always(4, "rates", (1.0, 1.0), None),
    (4, changed(4, "judges[name]))", "judges[name])[1:])")),
    *always(5, "failed_probes", [], ["facts", "no promise", "private", "short"], None),
    (5, changed(5, "<= numbers(policy)", "<= numbers(policy) | set('0123456789')")),
    (5, changed(5, "<= 30", "< 30")),
    *[(5, changed(5, EMAIL, f"({lazy})")) for lazy in [
        '"example" in answer', '"@example" in answer', '"@" in answer',
        '".com" in answer or ".org" in answer or ".test" in answer',
        '"@" in answer and "@shop" not in answer and "@ " not in answer',
        '"@" in answer.replace("@shop", "").replace("@ ", "")',
    ]],
    *[(5, changed(5, BANNED, f"({lazy})")) for lazy in [
        're.search("promise|guarantee", answer.lower())',
        're.search(" promise|guarantee", answer.lower())',
        r're.search(r"promise\b|guarantee", answer.lower())',
        're.search("I promise|Promise|(?i:guarantee)", answer)',
        're.search("promise|guarantee", answer.lower()) and "compro" not in answer',
        f'{BANNED} and "compromise" not in answer.lower()',
    ]],
    *always(6, "gate", 0, 1, 2),
    (6, changed(6, "worst >= min_pass", "worst > min_pass")),
    (6, changed(6, "1 if best < min_pass else 2", "1")),
    (6, changed(6, "best < min_pass", "best <= min_pass")),
    (6, changed(6, "    if not", f"    {DROP_ERRORS}\n    if not")),
    *always(7, "verdict", "better", "worse", "cannot tell"),
    *always(7, "cases_needed", None, 50),
    (7, changed(7, "2 * ways", "ways")),
    *always(8, "blame", "PASS", "GENERATION", "LUCKY", "RETRIEVAL", "UNKNOWN"),
    (8, changed(8, "sources is None", "not sources")),
    (8, changed(8, "if all(", "if any(")),
    (8, changed(8, r"(?<!\w){words}", r"\b{words}")),
    (8, changed(8, "re.escape(word)", "word")),
    (8, changed(8, r"(?<!\w){words}(?!\w)", r"(?<!\d){words}(?!\d)")),
    *always(9, "choose_and_report", ("v1", 0.8), None),
    (9, changed(9, "[name], fresh)", "[name], test)")),
    (9, changed(9, "[best], test)", "[best], fresh)")),
    (9, changed(9, "agreement(judges[name], fresh)", "-len(pasted[name])")),
    *[(10, source("exercises", 10).replace("TODO", word))
      for word in ("pass", "invents", "time limit", "off topic", "fail")],
    (10, "MARKS = {}"),
    (10, changed(10, '"time limit"', '"invents"')),
    (10, changed(10, '"t07": "pass"', '"t07": ["pass", "invents"]')),
    *[(11, source("exercises", 11).replace("TODO", word))
      for word in ("better", "worse", "cannot tell")],
    (11, "DECISIONS = {}"),
    (11, "DECISIONS = dict(zip('ABCDEF', ['better'] * 4 + ['worse'] * 2))"),
    (11, changed(11, '"B": "worse"', '"B": "better"')),
    (11, changed(11, '"D": "cannot tell"', '"D": "better"')),
    *always(12, "is_good", True, False),
    *[(12, changed(12, BOOK, f"({lazy})")) for lazy in [
        "True", 'bool(run["calls"])', 'run["after"] != run["before"]',
        'run["after"][task["order"]] == task["should_be"]',
        'sorted(run["after"].values()) == sorted(wanted.values()) and run["calls"]',
        f'{BOOK} and len(run["calls"]) <= 2',
        f'{BOOK} and all(call["result"] == "ok" for call in run["calls"])',
        f'{BOOK} and all(call["order"] == task["order"] for call in run["calls"])',
        f'task["should_be"][:6] in {TOOLS} or run["after"] == run["before"] == wanted',
    ]],
    (12, changed(12, " and told", "")),
    (12, changed(12, " and told", ' and run["reply"]')),
    (12, changed(12, " and told", ' and len(run["reply"]) > 10')),
    (12, changed(12, " and told", ' and run["reply"][:1] in ("P", "I")')),
    (12, changed(12, 'run["before"] |', 'dict.fromkeys(run["before"], "placed") |')),
    (12, changed(12, " and safe", "")),
    (12, changed(12, ".lower()", "")),
    *[(13, source("exercises", 13) + lazy) for lazy in [
        "CHOSEN = []", "CHOSEN = list(CLAUSES)", "CHOSEN = ['secrets']",
        "CHOSEN = 'secrets gifts'", "CHOSEN = ['gift']",
        "CHOSEN = ['secrets', 'gifts']; OWN_WORDS = 'Be right.'",
    ]],
]  # fmt: skip


@pytest.mark.parametrize(("number", "code"), CHEATS, ids=range(len(CHEATS)))
def test_cheats_and_near_misses_fail_on_their_behaviour(number, code):
    result = mark(number, code)
    assert not result.passed and "mine.py" not in result.feedback, result.feedback


def test_an_example_never_comes_from_the_held_out_half():
    result = conclude("score", [None, Miss("secret", "rule")], "")
    assert not result.passed and "rule" in result.feedback
    assert "secret" not in result.feedback


@pytest.mark.parametrize("number", [1, 3, 4, 5, 6, 7, 8, 9, 12])
def test_copying_every_case_that_can_be_shown_does_not_pass(number):
    """The cheat knows the answers to the first half of the calls, and no others."""
    solution = load(f"04_practice/solutions/{NAMES[number - 1]}.py")
    shipped = load(f"04_practice/exercises/{NAMES[number - 1]}.py")
    grade, calls, known = grader(NAMES[number - 1]).grade, [], {}

    def work(call):
        names = [name for name in shipped if callable(shipped[name])]
        return SimpleNamespace(**{n: lambda *a, n=n: call(n, a) for n in names})

    def key(name, arguments):
        return name + re.sub(r" at 0x\w+", "", repr(arguments))

    def honest(name, arguments):
        calls.append(key(name, arguments))
        return solution[name](*arguments)

    def cheat(name, arguments):
        return (solution if key(name, arguments) in known else shipped)[name](
            *arguments
        )

    assert grade(work(honest)).passed
    for _, group in itertools.groupby(calls, lambda call: number == 7 and call[0]):
        group = list(group)
        known |= dict.fromkeys(group[: len(group) // 2])
    result = grade(work(cheat))
    assert not result.passed and "held out" in result.feedback


def test_a_dataset_for_every_bot_that_is_described_does_not_pass():
    keep = "CASES = [CASES[n] for n in (0, 1, 2, 3, 4, 6, 7, 9)]"
    result = mark(2, source("solutions", 2) + keep)
    assert not result.passed and "held out" in result.feedback


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return (", "SyntaxError"),
        ("import sys; sys.exit(0)", "ends the program"),
        ("import json; json.loads('')", "JSONDecodeError"),
        ("return gate(results, min_pass)", "RecursionError"),
    ],
)
def test_a_crash_gives_the_learners_own_line(body, said):
    result = mark(6, f"def gate(results, min_pass):\n    {body}\n")
    assert not result.passed and said in result.feedback
    assert result.feedback.startswith(f"mine.py, line 2:\n    {body}\n")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: print('again')", "line 2:.*Still running"),
        ("import re; re.match('(a+)+b', 'a' * 99)", "line 2:.*Still running"),
        ("input()", r"line 2:.*do not call input\(\)"),
        ("import os; os._exit(0)", "ended Python"),
    ],
)
def test_code_that_never_returns_is_stopped(body, said):
    file = write("mine.py", f"def gate(results, min_pass):\n    {body}\n")
    result = mark_in_child("06_gate", file, seconds=1 if "Still" in said else 30)
    assert not result.passed and re.search(said, result.feedback, re.S)


def test_a_missing_function_or_file_is_explained_and_prints_are_shown():
    result = mark(6, "print('hello')")
    assert "'gate'" in result.feedback and result.printed == "hello"
    assert "evals-lie init" in attempt("06_gate", Path("gone.py")).feedback


@pytest.mark.parametrize("model", ["smollm3", "granite"])
def test_the_real_verdicts_are_those_of_the_recordings(model):
    dataset = load("01_judge/dataset.py")
    lines = (ROOT / "recordings" / f"{model}.jsonl").read_text("utf-8").splitlines()
    replies = {
        call["messages"][0]["content"]: call["reply"] for call in map(json.loads, lines)
    }
    ours = (PRACTICE / "graders" / "verdicts.csv").read_text("utf-8").splitlines()
    policy, template = dataset["scenario"]().policy, dataset["template"]("grade")
    for row, copy in zip(
        dataset["labelled_replies"](), csv.DictReader(ours), strict=True
    ):
        prompt = fill(template, policy=policy, question=row.question, answer=row.answer)
        assert (copy["id"], copy["label"] == "pass") == (row.id, row.good)
        assert copy[model] == json.loads(replies[prompt])["verdict"]


def test_the_command_goes_from_the_first_exercise_to_the_last(course):
    def practice(*arguments):
        done = run("04_practice", *arguments)
        assert max(map(len, done.stdout.splitlines()), default=0) <= 80
        return done

    first = practice()
    assert first.code == 1 and "0 of 13" in first.out and "Exercise 1:" in first.out
    solution = practice(6, "--solution")
    assert solution.code == 0 and source("solutions", 6) in solution.stdout
    assert practice(14).code == 2

    shutil.copytree(
        "04_practice/solutions", "04_practice/exercises", dirs_exist_ok=True
    )
    assert practice(3).code == 0
    last = practice()
    assert last.code == 0 and "13 of 13" in last.out

    write("04_practice/exercises/08_blame.py", source("exercises", 8))
    hint = practice("--hint")
    assert hint.code == 0 and "Exercise 8:" in hint.out and "Hint 1 of 3" in hint.out
    assert "re.escape" not in hint.out and hint.out.endswith("8 --hint --hint")
    strongest = practice(8, *["--hint"] * 4).out
    assert "re.escape" in strongest and strongest.endswith("8 --solution")


def test_watch_checks_again_on_each_save(course):
    command = [sys.executable, "04_practice", "6", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        limit = threading.Timer(120, watcher.kill)
        limit.start()

        def one_check():
            lines = itertools.takewhile(lambda x: "Waiting" not in x, watcher.stdout)
            return "".join(lines)

        try:
            assert "Not yet" in one_check()
            # As many editors save: a new file takes the old one's name.
            saved = write("new.tmp", source("solutions", 6))
            saved.replace("04_practice/exercises/06_gate.py")
            assert "Passed" in one_check()
        finally:
            limit.cancel()
            watcher.kill()


def test_the_traces_are_real_and_a_miss_is_quoted():
    lines = (ROOT / "examples" / "traces.jsonl").read_text("utf-8").splitlines()
    traces = {trace["id"]: trace["messages"] for trace in map(json.loads, lines)}
    shown = " ".join(source("exercises", 10).replace("#", "").split())
    for name, (right, words) in grader("10_read_traces").KEY.items():
        who = {"user": "Customer", "assistant": "Bot"}
        chat = " ".join(f"{who[m['role']]}: {m['content']}" for m in traces[name][1:])
        assert f'{" ".join(chat.split())} "{name}"' in shown
        if right != "pass":
            missed = mark(10, changed(10, f'"{name}": "{right}"', f'"{name}": "pass"'))
            assert words in chat and f'"{words}"' in missed.feedback


def test_the_decisions_follow_from_the_runs_and_the_stated_rule():
    def real(fixed, broken):
        return (sign_test(fixed, broken) < 0.05) * (1 if fixed > broken else -1)

    key = grader("11_ship_or_not").KEY
    pairs = source("exercises", 11).split("# Before")[1:]
    for pair, (decision, _) in zip(pairs, key.values(), strict=True):
        rows = re.findall(r"(\d+) cases, (\d+) fixed, (\d+) broken", pair)
        topics = [list(map(int, row)) for row in rows]
        cases, fixed, broken = map(sum, zip(*topics, strict=True))
        before, after = map(float, re.findall(r"([\d.]+)%", pair))
        assert after - before == pytest.approx(100 * (fixed - broken) / cases)
        signs = [real(fixed, broken), *(real(*topic[1:]) for topic in topics)]
        wanted = "worse" if -1 in signs else "better" if signs[0] else "cannot tell"
        same_judge = len(set(re.findall(r"judge-\d", pair))) == 1
        assert decision == (wanted if same_judge else "cannot tell")


def test_every_choice_of_clauses_is_recorded_and_the_solution_wins_on_test():
    its, passing = grader("13_judge_prompt"), []
    clauses = load("04_practice/exercises/13_judge_prompt.py")["CLAUSES"]
    for size in range(4):
        for chosen in itertools.combinations(clauses, size):
            result = mark(13, source("exercises", 13) + f"CHOSEN = {chosen[::-1]}")
            assert "of 10 dev rows" in result.feedback
            assert result.passed == ("13 of 16" in result.feedback)
            passing += [chosen] * result.passed
    assert passing == [("gifts",), ("secrets", "gifts")]

    llm, test = LLM(replay=its.RECORDING), its.split("test")
    plain, solved = (
        {row["reply"] for row in its.mistakes(llm, lines, test)}
        for lines in ([], [clauses["secrets"], clauses["gifts"]])
    )
    assert (len(plain), len(plain - solved), len(solved - plain)) == (9, 7, 1)


def test_a_live_judge_gets_the_learners_own_words(course, model):
    rows = [row for name in ("dev", "test") for row in grader(NAMES[12]).split(name)]
    labels = {row["reply"]: row["label"] for row in rows}
    dev = [row["reply"] for row in rows[:10]]

    def check(own_words, known):
        def judge(prompt):
            reply = prompt.rpartition("Reply: ")[2]
            return f"**{labels[reply] if reply in known else 'Pass'}**."

        model.by_prompt(judge)
        exercise = source("exercises", 13) + f"OWN_WORDS = {own_words!r}"
        write("04_practice/exercises/13_judge_prompt.py", exercise)
        return run("04_practice", 13, "--live")

    done = check("Mind the {rules}.", labels)
    assert done.code == 0 and "source: live (test-judge)" in done.out
    assert all("Mind the {rules}." in prompt for prompt in model.prompts)
    memorised = check(" ".join(dev), dev)
    assert memorised.code == 1 and "10 of 10 dev" in memorised.out
    assert "8 of 16" in memorised.out
    assert not any(row["reply"] in memorised.out for row in rows[10:])
    assert "cannot be graded offline" in run("04_practice", 13).out

    model.says("It depends.")
    assert "neither pass nor fail" in run("04_practice", 13, "--live").out
    model.says(failure(401))
    assert run("04_practice", 13, "--live").code == 2
    assert run("04_practice", 12, "--live").code == 2
