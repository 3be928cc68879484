"""compare with three or more runs, and what a run knows of itself."""

import asyncio
import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evals_lie import LLM, EvalError, Reply, blame, check, compare
from evals_lie.analysis.groups import Groups
from evals_lie.analysis.standings import sure_lead, tied_with_best
from evals_lie.outcome import Outcome
from evals_lie.run import load_run

from servers import Raw, verdict
from support import ROOT, cli, cli_json, write

ANSWERS = {"p": "yes", "f": "no", "e": {"error": "down"}}


def rows(letters, **columns):
    """A letter a row: pass, fail, error, or - for a row that is not there."""
    return [
        {"id": f"r{n}", "question": f"q{n}", "answer": ANSWERS[letter]}
        | {"must_contain": "yes"}
        | {name: v(n) if callable(v) else v for name, v in columns.items()}
        for n, letter in enumerate(letters)
        if letter != "-"
    ]


def saved(name, letters, **columns):
    check(rows(letters, **columns), out=f"{name}.json")
    return f"{name}.json"


def tied(found):
    return [run["name"] for run in found["runs"] if run["tied_with_best"]]


def test_the_table_has_quality_speed_and_cost():
    files = [
        saved("bad", "f" * 30 + "p" * 10, cost=0.001),
        saved("dear", "p" * 38 + "ff", cost=0.02, seconds=lambda n: n + 1),
        saved("cheap", "fff" + "p" * 37, cost="$0.005", seconds=0.5),
    ]
    code, found = cli_json("compare", *files)
    assert (code, found["best"], found["cheapest"]) == (0, None, "cheap")
    assert tied(found) == ["dear", "cheap"]
    keys = "rate", "median_seconds", "p95_seconds", "cost"
    assert [[run[key] for key in keys] for run in found["runs"]] == [
        [0.95, 20.5, 38, pytest.approx(0.8)],
        [0.925, 0.5, 0.5, pytest.approx(0.2)],
        [0.25, None, None, pytest.approx(0.04)],
    ]
    assert found["disagreements"] == [f"r{n}" for n in (*range(30), 38, 39)]
    done = cli("compare", *files, "--html", "a.html", "--markdown", "a.md")
    assert max(map(len, done.stdout.splitlines())) <= 80
    for text in (done.out, Path("a.html").read_text(), Path("a.md").read_text()):
        assert "cheapest of those is cheap" in text and "$0.80" in text


def test_a_winner_must_beat_every_other_run():
    top, low = saved("top", "p" * 30), saved("low", "f" * 12 + "p" * 18)
    assert compare(low, top, saved("mid", "p" * 20 + "f" * 10)).best == "top"
    assert compare(low, top, saved("mid", "p" * 27 + "fff")).best is None
    assert compare(old=low, new=top).exit_code == 0


def test_a_gap_that_two_runs_would_call_real_is_luck_among_many():
    top, low = saved("top", "p" * 30), saved("low", "f" * 6 + "p" * 24)
    assert compare(top, low).exit_code == 1
    others = [saved(f"m{n}", "p" * 27 + "fff") for n in range(3)]
    assert "low" in tied(compare(top, low, *others).to_dict())


@pytest.mark.parametrize(("equal", "worse"), [(3, 0), (8, 0), (2, 6)])
def test_equal_systems_are_seldom_told_apart(equal, worse):
    rng, parted = random.Random(0), 0
    for _ in range(300):
        runs = [
            rng.choices([Outcome.PASS, Outcome.FAIL], [rate, 1 - rate], k=60)
            for rate in [0.7] * equal + [0.2] * worse
        ]
        passes = [run.count(Outcome.PASS) for run in runs]
        leaders = [n for n, hits in enumerate(passes) if hits == max(passes)]
        parted += not set(range(equal)) <= tied_with_best(
            runs, leaders, Groups(), sure_lead
        )
    assert parted <= 0.05 * 300


def test_copies_of_one_task_make_no_winner():
    runs = {"a": "p" * 40, "b": "f" * 10 + "p" * 30, "c": "p" * 30 + "f" * 10}
    files = [saved(*run, task=lambda n: n // 10) for run in runs.items()]
    assert [compare(*files, group=group).best for group in (None, "task")] == [
        "a",
        None,
    ]
    first = compare(*files, by="task").to_dict()["slices"][0]
    assert {run["name"]: run["rate"] for run in first["runs"]} == {
        "a": 1,
        "b": 0,
        "c": 1,
    }


def test_errors_make_no_winner_and_no_bargain():
    found = compare(
        saved("a", "p" * 30, cost=0.5),
        saved("b", "f" * 20 + "p" * 10, cost=0.2),
        saved("crashes", "e" * 20 + "p" * 10, cost=0.1),
    ).to_dict()
    assert (found["best"], found["cheapest"], tied(found)) == (
        None,
        "a",
        ["a", "crashes"],
    )


def test_a_run_cannot_win_by_leaving_out_rows():
    others = [saved(name, "f" * 8 + "p" * 32) for name in "bc"]
    assert compare(saved("a", "p" * 40), *others).best == "a"
    found = compare(saved("a", "p" * 28), *others).to_dict()
    assert (found["total"], found["best"]) == (28, None)


def test_a_cost_that_some_rows_lack_is_no_total():
    partly = saved("a", "pppp", cost=lambda n: 0.1 if n else None)
    found = compare(partly, *(saved(n, "pppp", cost=1) for n in "bc")).to_dict()
    assert ([run["cost"] for run in found["runs"]], found["cheapest"]) == (
        [None, 4, 4],
        None,
    )


def test_the_order_of_runs_and_of_rows_changes_nothing():
    files = [saved("a", "p" * 20), saved("b", "fp" * 10), saved("c", "ffpp" * 5)]
    before = compare(*files).to_dict()
    check(rows("fp" * 10)[::-1], out="b.json")
    after = compare(*files[::-1]).to_dict()
    assert before["best"] == after["best"] == "a"
    assert set(before["disagreements"]) == set(after["disagreements"])


@pytest.mark.parametrize(
    ("third", "how", "message"),
    [
        (rows("ppp"), {}, "too few rows"),
        ([row | {"question": "?"} for row in rows("p" * 10)], {}, "share no row"),
        (rows("p" * 10), {"checks": [str.islower]}, "checked differently"),
        (rows("p" * 10), {"judge": lambda row: True}, "checked differently"),
        (rows("p" * 10), {"repeats": 2}, "checked differently"),
        (rows("f" * 10, must_contain="no"), {}, "checked differently"),
        (rows("e" * 10), {}, "Every row is an error"),
    ],
)
def test_runs_that_cannot_be_ranked_stop(third, how, message):
    check(third, out="c.json", **how)
    with pytest.raises(EvalError, match=message):
        compare(saved("a", "p" * 10), saved("b", "pf" * 5), "c.json")


def test_no_run_is_given_twice_or_written_over():
    files = [saved("a", "pp"), saved("b", "pf"), saved("old/a", "ff")]
    assert [run.name for run in compare(*files).candidates] == files
    with pytest.raises(EvalError, match="once"):
        compare(*files, "./b.json")
    before = Path(files[2]).read_bytes()
    assert cli("compare", *files, "--html", files[2]).code == 2
    assert Path(files[2]).read_bytes() == before
    with pytest.raises(TypeError, match="no gate"):
        assert compare(*files)


def test_a_saved_eval_stands_for_its_run():
    for run in (("a", "p" * 20), ("b", "fp" * 10), ("c", "pf" * 10)):
        saved(*run)
    evals = [write(f"{n}.toml", f'out = "{n}.json"\nbaseline = "b.json"') for n in "ac"]
    assert compare(evals[0], "b.json", evals[1]).best == "a"


def test_the_page_shows_answers_as_text():
    files = [saved("a", "pp"), saved("b", "pf")]
    check(rows("pp", answer="<img src=x> no", secret="hidden"), out="c.json")
    compare(*files, "c.json", html="a.html")
    page = Path("a.html").read_text()
    assert (
        "&lt;img src=x&gt; no" in page and "<img" not in page and ">hidden" not in page
    )


def test_old_runs_are_ranked_with_blanks():
    old, new = (ROOT / "examples" / f"run-{name}.json" for name in ("old", "new"))
    found = compare(old, new, write("copy.json", old.read_bytes())).to_dict()
    blanks = "cost", "median_seconds", "time", "commit", "system"
    assert {run[key] for run in found["runs"] for key in blanks} == {None}


def test_runs_of_one_system_are_drawn_in_the_order_of_time():
    def git(*words):
        who = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false"
        return subprocess.check_output(["git", *who.split(), *words], text=True).strip()

    git("init", "-q")
    commits = {}
    for name, lost in (("z", 0), ("a", 3), ("m", 2)):
        git("commit", "-q", "--allow-empty", "-m", name)
        commits[name] = git("rev-parse", "HEAD")
        check(
            write("log.csv", rows("f" * lost + "p" * (20 - lost))), out=f"{name}.json"
        )
    found = compare("a.json", "m.json", "z.json", markdown="a.md").to_dict()
    assert found["history"] == [{"system": "log.csv", "runs": ["z", "a", "m"]}]
    assert {run["name"]: run["commit"] for run in found["runs"]} == commits
    assert "-10 (" in Path("a.md").read_text()


def priced(text, cost):
    choice = {"message": {"content": text}, "finish_reason": "stop"}
    return Raw({"choices": [choice], "usage": {"cost": cost}})


def twice(question, llm):
    llm.answer(question)
    return llm.answer(f"{question}!")


async def awaiting(question, llm):
    return await asyncio.to_thread(twice, question, llm)


def mapped(question, llm):
    return llm.map(llm.answer, [question, f"{question}!"])[0]


def streamed(question, llm):
    yield twice(question, llm)


@pytest.fixture
def shop(model):
    """Question n costs n + 1 a call, and a verdict costs 100."""
    model.by_prompt(
        lambda p: (
            priced("yes", int(p[1]) + 1)
            if p[0] == "q"
            else priced(verdict("pass"), 100)
        )
    )
    return model


@pytest.mark.parametrize("system", [twice, awaiting, mapped, streamed])
def test_each_case_has_its_own_cost_and_the_judge_stands_apart(shop, system):
    check(rows("ppp"), system=system, rubric="ok?", out="run.json")
    run = load_run(Path("run.json"))
    assert ([case.cost for case in run.cases], run.judge_cost) == ([2, 4, 6], 300)
    assert run.system.endswith(system.__name__) and run.time
    assert all(case.seconds > 0 for case in run.cases)


def test_an_empty_reply_is_paid_for_by_whoever_asked(shop):
    shop.script = [priced("", 0.5), priced("yes", 1), priced("yes", 1), priced("", 7)]
    run = check(rows("p"), system=twice, rubric="ok?").run
    assert (run.cases[0].cost, run.judge_cost) == (2.5, 107)


def test_a_system_that_raises_has_still_spent(shop):
    run = check(rows("p"), system=lambda question, llm: twice(question, llm) / 2).run
    assert (run.rows[0].outcome, run.cases[0].cost) == ("error", 2)


def test_a_cost_or_a_time_that_is_not_known_is_blank(shop):
    def pooled(question, llm):
        with ThreadPoolExecutor() as pool:
            return llm.answer(question) and pool.submit(llm.answer, question).result()

    assert check(rows("p"), system=pooled).run.cases[0].cost is None
    check(rows("p"), system=twice, llm=LLM(record="r.jsonl"))
    [case] = check(rows("p"), system=twice, llm=LLM(replay="r.jsonl")).run.cases
    assert (case.text, case.cost, case.seconds) == ("yes", None, None)
    shop.script = ["yes"]  # With no price.
    shop.rule = lambda body: priced("yes", None)
    assert check(rows("p"), system=twice).run.cases[0].cost is None


def test_blame_keeps_the_cost_of_its_answers_apart_too(model):
    write("docs/a.md", "Returns take 14 days.")
    model.script = [priced("14 days", 1), priced(verdict("pass"), 100)]
    row = {"question": "Returns?", "reference": "14 days", "evidence": "14 days"}
    run = blame([row], docs="docs").run
    assert (run.cases[0].cost, run.judge_cost) == (1, 100)


def test_a_system_may_say_what_it_cost():
    check(rows("p"), system=lambda _: Reply("yes", cost=0.25), out="run.json")
    assert json.loads(Path("run.json").read_text())["cases"][0]["cost"] == 0.25


@pytest.mark.parametrize("cost", ["free", float("nan"), -1])
def test_a_cost_that_is_no_amount_is_an_error_and_spoils_no_run(cost):
    check(rows("p"), system=lambda _: Reply("yes", cost=cost), out="run.json")
    assert load_run(Path("run.json")).rows[0].outcome == "error"
