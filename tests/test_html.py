"""--html: each command's page, in a real browser and as a file."""

import pickle
import re
from pathlib import Path

import pytest
from html_pages import HOSTILE, PAGE
from playwright.sync_api import expect

from evals_lie import LLM, EvalError, audit, blame, calibrate, check, compare

from support import ROOT, cli, run, write

EXAMPLES = ROOT / "examples"


def answers(bad=(), size=24):
    return [
        {
            "id": f"row-{n}-{HOSTILE}",
            "topic": HOSTILE if n % 2 else "plain",
            "question": f"Question {n}? {HOSTILE}",
            "answer": f"{'wrong' if n in bad else 'right'} {n} {HOSTILE}",
            "reference": HOSTILE,
            "context": [f"found {HOSTILE}"],
            "evidence": "found" if n % 3 else "lost",
            "label": "fail" if n % 4 == 0 else "pass",
        }
        for n in range(size)
    ]


def judge(row):
    return not row["answer"].startswith("wrong"), HOSTILE


def checked(html):
    check(answers(), judge=judge, out="old.json")
    rows = answers(bad=range(8, 24))
    check(rows, judge=judge, baseline="old.json", by="topic", html=html)


def compared(html):
    check(answers(bad=[0, 1]), judge=judge, out="old.json")
    check(answers(bad=[0, 9]), judge=judge, out="new.json")
    compare("old.json", "new.json", by="topic", html=html)


def calibrated(html):
    calibrate(answers(bad=[0, 4]), judge=judge, by="topic", html=html)


def planted(html):
    audit(answers(), judge=judge, html=html)


def paired(html):
    replies = {"reply_a": HOSTILE, "reply_b": "b", "label": "a"}
    rows = [{"id": n, "question": HOSTILE, **replies} for n in range(12)]
    audit(rows, judge=lambda row: "1", html=html)


def blamed(html):
    blame(answers(bad=[3, 4]), judge=judge, by="topic", html=html)


@pytest.mark.parametrize(
    ("make", "verdict", "first", "drawn"),
    [
        (checked, "Do not go ahead", "newly broken", "All rows: 16 broken, 0 fixed"),
        (compared, "Go ahead", "newly broken", "All rows: 1 broken, 1 fixed"),
        (calibrated, "not shown to beat chance", "passed bad", "passed bad: 4"),
        (planted, "Your eval missed", "missed", "non-answer: 0%"),
        (paired, "Bias was found: position", "flipped", "position: +100"),
        (blamed, "Do not go ahead", "retrieval", "generation: 1. lucky: 7"),
    ],
)
def test_each_report_fits_and_keeps_text_as_text(opened, make, verdict, first, drawn):
    make(PAGE)
    assert not re.search("[\x1b\u202e]", PAGE.read_text("utf-8"))
    page = opened()
    expect(page.locator("h1")).to_contain_text(verdict)
    expect(page.locator("#source")).to_be_visible()
    expect(page.locator(f'svg[aria-label*="{drawn}"]').first).to_be_visible()
    row = page.locator("article").first
    expect(row.locator(".tag")).to_have_text(first)
    expect(row).to_contain_text(r"<img src=x onerror=window.ran=1>{{ 7*7 }}\x1b[2J")
    assert page.locator("img, script").count() == 1
    assert page.evaluate("window.ran") is None
    for width in (1280, 640):
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_search_themes_and_print(opened):
    checked(PAGE)
    page = opened(640, color_scheme="dark")
    rows, body = page.locator("article:visible"), page.locator("body")
    page.get_by_role("searchbox").fill("ROW-17 wrong")
    expect(rows).to_have_count(1)
    expect(page.locator("output")).to_have_text("1 of 24")
    page.get_by_role("searchbox").fill("")
    page.get_by_label("Kind of row").select_option("pass")
    expect(rows).to_have_count(8)
    expect(body).to_have_css("background-color", "rgb(17, 19, 24)")
    page.emulate_media(media="print")
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(rows.first.locator("dd").first).to_be_visible()


def test_the_judges_prompt_and_reply_open_with_scripts_off(opened, model):
    check(answers(size=1), rubric="Is it polite?", html=PAGE)
    page = opened(java_script_enabled=False)
    expect(page.locator("#source")).to_have_text("live test-judge")
    expect(page.get_by_role("searchbox")).to_be_hidden()
    for fold, text in [
        ("Judge's prompt", "Is it polite?"),
        ("Judge's reply", "verdict"),
    ]:
        expect(page.locator("pre", has_text=text).last).to_be_hidden()
        page.get_by_text(fold).click()
        expect(page.locator("pre", has_text=text).last).to_be_visible()


def test_the_test_split_shows_no_row():
    rows = answers(bad=[1, 2, 3], size=60)
    calibrate(rows, judge=judge, split="dev", html=PAGE)
    assert "row-" in PAGE.read_text("utf-8")
    report = calibrate(rows, judge=judge, split="test", by="id", html=PAGE)
    text = PAGE.read_text("utf-8")
    assert report.matrix[2]
    assert not re.search(r"row-\d|Question \d", text)
    assert "rows are hidden" in text


def test_every_caution_and_warning_is_on_the_page():
    rows = [
        {"question": "q", "answer": "<think>hm</think>\nyes", "must_contain": "yes"}
    ]
    report = check(rows * 20, html=PAGE)
    text = PAGE.read_text("utf-8")
    assert report.cautions
    assert all(caution in text for caution in report.cautions)
    assert "block was left out" in text


@pytest.mark.parametrize(
    ("size", "answer"), [(100_000, "yes"), (300, "'" * 20_000)], ids=["many", "long"]
)
def test_a_large_run_makes_a_small_page_and_says_so(size, answer):
    rows = [
        {
            "id": f"r{n}",
            "question": "q",
            "answer": answer,
            "verdict": "pass",
            "label": "pass",
        }
        for n in range(size)
    ]
    rows[-1]["label"] = "fail"
    calibrate(rows, html=PAGE)
    text = PAGE.read_text("utf-8")
    assert PAGE.stat().st_size < 2_000_000
    assert re.search(f"The first \\d+ of {size:,} rows", text)
    assert f"<bdi>r{size - 1}</bdi>" in text
    assert ("14,000 characters left out" in text) == (size == 300)


@pytest.mark.parametrize(
    "command",
    [
        ["check", "answers.csv"],
        ["compare", "run-old.json", "run-new.json"],
        ["calibrate", "verdicts.csv"],
        ["audit", "answers.csv"],
        ["blame", "rag-export.jsonl"],
    ],
    ids=lambda command: command[0],
)
def test_the_flag_writes_a_page_and_a_stopped_run_replaces_it(command):
    name, *files = command
    for file in files:
        write(file, (EXAMPLES / file).read_bytes())
    assert cli(*command, "--html", PAGE).code in (0, 1)
    assert "<svg" in PAGE.read_text("utf-8")

    write(files[-1], "broken")
    assert cli(*command, "--html", PAGE).code == 2
    assert "<h1>Undecided" in PAGE.read_text("utf-8")

    done = cli(name, *files, "--html", files[-1])
    assert (done.code, Path(files[-1]).read_text()) == (2, "broken")
    assert "already in use" in done.err


def test_one_bad_path_leaves_no_other_report_stale():
    old = [Path("j.xml"), PAGE]
    check(answers(size=1), judge=judge, junit=old[0], html=old[1])
    flags = ["--junit", old[0], "--html", old[1], "--markdown", "."]
    assert cli("check", EXAMPLES / "answers.csv", *flags).code == 2
    assert all("not measure" in path.read_text("utf-8") for path in old)


@pytest.mark.parametrize(
    "path", [".", "rows.jsonl", "rubric.txt", "run.json", "tape.jsonl"]
)
def test_a_bad_path_costs_no_call(model, path):
    rows, rubric = write("rows.jsonl", answers(size=1)), write("rubric.txt", "Polite?")
    llm = LLM(record="tape.jsonl")
    with pytest.raises(EvalError, match="Name a"):
        check(rows, rubric=f"@{rubric}", out="run.json", llm=llm, html=path)
    assert (llm.usage.calls, rubric.read_text()) == (0, "Polite?")


def test_a_page_is_not_written_among_the_documents():
    document = write("docs/returns.html", "14 days")
    with pytest.raises(EvalError, match="read as a document"):
        blame(EXAMPLES / "questions.csv", docs="docs", html=document)
    assert document.read_text() == "14 days"


def test_a_run_that_is_killed_leaves_no_old_verdict():
    check(answers(size=1), judge=judge, html=PAGE)
    seen = []
    check(
        answers(size=1),
        judge=lambda _: seen.append(PAGE.read_bytes()) or True,
        html=PAGE,
    )
    assert b"did not finish" in seen[0]


def test_the_functions_can_be_pickled_and_import_little():
    for function in (audit, blame, calibrate, check, compare):
        assert pickle.loads(pickle.dumps(function)) is function
    code = "import sys; from evals_lie import check; print(*sys.modules)"
    assert not {"jinja2", "evals_lie.commands.blame"} & {*run("-c", code).out.split()}
