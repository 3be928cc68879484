import asyncio
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

from evals_lie import LLM, EvalError, check
from evals_lie.judge import grade
from evals_lie.outcome import Tally

from servers import Raw, failure, verdict
from support import ROOT, cli, cli_json, run, write

ROW = {"question": "Legs?", "answer": "8 legs"}
HOSTILE = "[bold red]x[/] \x1b[2J\x07 <script>&</script> a|b ![i](u) ]]> 猫"


def outcomes(report):
    return [case.outcome for case in report.cases]


@pytest.mark.parametrize(
    ("counts", "min_pass", "code"),
    [
        ((9, 0, 1), 0.9, 0),
        ((6, 0, 4), 0.9, 2),
        ((6, 2, 2), 0.9, 1),
        ((7, 93, 0), 0.07, 0),
        ((0, 0, 3), 0, 2),
        ((0, 0, 0), 0, 2),
    ],
)
def test_errors_decide_no_gate(counts, min_pass, code):
    assert Tally(*counts).gate(min_pass) == code


def test_hard_cases_that_time_out_stay_in_the_denominator(model):
    model.by_prompt(lambda p: Raw("", drip=True) if "hard" in p else verdict("pass"))
    rows = [ROW] * 6 + [ROW | {"question": "hard"}] * 4
    arguments = ["check", write("a.jsonl", rows), "--rubric", "ok?", "--min-pass", 0.9]
    done = cli(*arguments, env={"LLM_TIMEOUT": "4"})
    assert done.code == 2
    assert "6 passed, 0 failed, 4 errors of 10" in done.out
    assert "Rate 60%" in done.out


def test_rows_that_no_check_applies_to_never_pass():
    assert cli("check", write("a.jsonl", [ROW])).code == 2
    assert outcomes(check([ROW, ROW | {"must_contain": "8"}])) == ["error", "pass"]


def test_a_list_typed_as_one_phrase_is_no_pass():
    assert check([ROW | {"must_not_contain": ["legs; arms", "c"]}])
    assert outcomes(check([ROW | {"must_not_contain": "legs; arms"}])) == ["error"]


def test_an_empty_answer_does_not_pass_by_saying_nothing():
    assert outcomes(check([ROW | {"answer": "", "must_not_contain": "6"}])) == ["fail"]


def test_negation_leaves_an_error_an_error(model):
    model.script = [verdict("pass"), verdict("fail")]
    model.says(failure(503))
    results = [grade(LLM(), "Does it promise a refund?").negated() for _ in range(3)]
    assert [result.outcome for result in results] == ["fail", "pass", "error"]


async def later(_):
    return True


@pytest.mark.parametrize(
    "bad", [lambda _: 1 / 0, lambda _: None, lambda _: "no", later]
)
def test_a_broken_checker_is_an_error_and_the_rest_go_on(bad):
    rows = [ROW | {"answer": "bad"}, ROW]
    report = check(rows, checks=[lambda a: bad(a) if a == "bad" else True])
    assert outcomes(report) == ["error", "pass"]


@pytest.mark.parametrize(
    "system", [lambda _: 1 / 0, lambda _: None, lambda _: object()]
)
def test_a_broken_system_is_an_error(system):
    report = check([{"question": "?", "must_not_contain": "x"}], system=system)
    assert (outcomes(report), report.exit_code) == (["error"], 2)


def test_five_repeats_are_five_calls_and_one_flaky_case(model):
    model.script = [verdict(word) for word in ("pass", "fail", "pass", "pass", "pass")]
    report = check([ROW], rubric="ok?", repeats=5)
    assert (len(model.requests), report.tally.total) == (5, 1)
    assert report.cases[0].flaky
    assert "passed 4 of 5" in report.cases[0].reason


def test_it_works_inside_a_running_event_loop(model):
    model.says(verdict("pass"))

    async def notebook_cell():
        return check([ROW] * 3, rubric="ok?")

    assert outcomes(asyncio.run(notebook_cell())) == ["pass"] * 3


def test_concurrency_is_reached_and_not_exceeded():
    together, threads = threading.Barrier(4, timeout=30), set()

    def system(question):
        threads.add(threading.get_ident())
        together.wait()
        return question

    rows = [{"question": str(n), "must_contain": str(n)} for n in range(12)]
    report = check(rows, system=system, llm=LLM(concurrency=4))
    assert report and len(threads) == 4
    assert [case.answer for case in report.run.cases] == [str(n) for n in range(12)]


def test_the_judge_sees_the_row_unchanged_and_only_after_the_probes(model):
    model.says(verdict("pass"))
    answer = "Hi {{name}}, see {rubric} & pay <$5"
    rows = [
        {
            "input": "Q?",
            "output": answer,
            "expected": "REF",
            "retrieval_context": ["C1"],
        },
        {"input": "Q?", "output": "18", "must_contain": "8"},
    ]
    write("rubric.txt", "Be {fair}.".encode("utf-16"))
    code, found = cli_json("check", write("a.jsonl", rows), "--rubric", "@rubric.txt")
    [prompt] = model.prompts
    assert all(part in prompt for part in (answer, "REF", "C1", "Be {fair}."))
    assert (code, found["source"], found["rate"]) == (1, "live", 0.5)
    assert [(c["id"], c["outcome"]) for c in found["cases"]] == [
        ("1", "pass"),
        ("2", "fail"),
    ]


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ([ROW, ROW | {"must_contain": '["a'}], []),
        ([ROW, ROW | {"question": ""}], []),
        ([ROW], ["--min-pass", 90]),
        ([ROW], ["--out", "a.jsonl"]),
        ([ROW], ["--junit", "a.jsonl/x.xml"]),
        ([ROW], ["--baseline", "a.jsonl"]),
        ([ROW], ["--baseline", ROOT / "examples" / "run-old.json"]),
        ([ROW], ["--rubric", "rubric.txt"]),
        ([ROW], ["--mock"]),
    ],
)
def test_bad_input_exits_2_before_any_paid_call(model, rows, flags):
    before = write("a.jsonl", rows).read_bytes()
    code, found = cli_json("check", "a.jsonl", "--rubric", "ok?", *flags)
    assert (code, list(found), model.requests) == (2, ["error"], [])
    assert Path("a.jsonl").read_bytes() == before


def test_mock_is_refused_only_when_a_judge_is_needed(monkeypatch):
    monkeypatch.setenv("MOCK_MODE", "true")
    assert check([ROW | {"must_contain": "8"}])
    with pytest.raises(EvalError, match="made up"):
        check([ROW], rubric="ok?")


def test_hostile_text_stays_text_everywhere():
    write(
        "a.jsonl",
        [{"question": "?", "answer": HOSTILE + "\ud83d", "must_contain": "8"}],
    )
    done = cli(
        "check", "a.jsonl", "--junit", "j.xml", "--markdown", "s.md", "--out", "r"
    )
    assert done.code == 1
    assert r"[bold red]x[/] \x1b[2J\x07 <script>" in done.out

    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert "<script>&</script>" in suite.find("testcase/failure").text

    line = Path("s.md").read_text("utf-8").splitlines()[-1]
    assert line.replace("\\|", "").count("|") == 6
    assert "<script>" not in line and "![" not in line


@pytest.mark.parametrize("page", ["cp1252", "ascii"])
def test_a_legacy_code_page_changes_no_exit_code(page):
    env = {"PYTHONIOENCODING": page}
    write("a.jsonl", [{"question": "?", "answer": HOSTILE, "must_contain": "8"}])
    assert cli("check", "a.jsonl", env=env).code == 1
    done = run(ROOT / "01_judge" / "07_ci_gate.py", "--mock", env=env)
    assert done.code == 0
    assert done.stdout.isascii() and "\\u" not in done.stdout


@pytest.mark.parametrize("line", ["assert report", "report.assert_holds()"])
def test_inside_pytest_a_failure_shows_the_failing_rows(line):
    write(
        "test_mine.py",
        "from evals_lie import check\n"
        "def test_bot():\n"
        "    rows = [{'question': 'Legs?', 'must_contain': '8'}]\n"
        "    report = check(rows, system=lambda q: str(3 + 3) + ' legs')\n"
        f"    {line}\n",
    )
    done = run("-m", "pytest", "test_mine.py")
    assert done.code == 1
    assert "'6 legs': does not say \"8\"" in done.out
