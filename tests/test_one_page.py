"""The terminal, Markdown and HTML draw one page, so they say the same in one order."""

import html
import re
from pathlib import Path

import pytest

from evals_lie import LLM, audit, check
from evals_lie.report.charts import Intervals, Line
from evals_lie.report.page import Page
from evals_lie.report.pages import page_of
from evals_lie.report.terminal import show_page

from support import RECORDING, cli, write

# By name, the best slice comes first. Every report must put it last.
FAILURES = {"apples": 0, "berries": 9, "cherries": 4}
WORST_FIRST = ["berries", "cherries", "apples"]


def rows(broken=True):
    made = []
    for topic, failures in FAILURES.items():
        for n in range(12):
            good = not broken or n >= failures
            made.append(
                {
                    "id": f"{topic[0]}-{n:02}",
                    "topic": topic,
                    "question": f"How many in box {len(made)}?",
                    "answer": f"There are {n + 2}." if good else "No idea.",
                    "must_contain": "are",
                    "context": ["the count" if good or n % 2 else "a poem"],
                    "evidence": "count",
                    "verdict": "pass" if good else "fail",
                    "label": "pass" if n != 11 or topic != "berries" else "fail",
                }
            )
    return made


def flat(text):
    return " ".join(text.split())


def figures(text):
    return re.findall(r"[-+]?[\d.]+%? \([-+]?[\d.]+%? to [-+]?[\d.]+%?\)", text)


@pytest.mark.parametrize(
    "command",
    [
        "check rows.jsonl --by topic --baseline old.json",
        "compare old.json new.json --by topic",
        "calibrate rows.jsonl --by topic",
        "audit rows.jsonl",
        "blame rows.jsonl --by topic",
    ],
)
def test_each_output_gives_the_same_verdict_figures_and_order(command):
    write("rows.jsonl", rows())
    check(rows(broken=False), out="old.json")
    check(rows(), out="new.json")
    terminal = cli(*command.split(), "--html", "p.html", "--markdown", "p.md").stdout
    page = Path("p.html").read_text("utf-8")
    markdown = Path("p.md").read_text("utf-8").replace("\\", "")

    decision = re.search(r"<h1>(.*?)</h1>\s*<p>(.*?)</p>", page, re.S).groups()
    verdict, reason = map(html.unescape, decision)
    assert verdict in flat(terminal) and flat(reason) in flat(terminal)
    assert flat(f"{verdict} {reason}").lower() in flat(html.unescape(markdown)).lower()

    charts = re.search(r'<section id="chart".*?</section>', page, re.S)[0]
    drawn = figures(re.sub(r"<[^>]*>", " ", charts))
    assert drawn
    for text in (terminal, markdown):
        assert all(figure in flat(text) for figure in drawn)
    lines = re.findall(r"<bdi>(\w+)</bdi>", charts)
    slices = [name for name in lines if name in FAILURES]
    assert slices[:3] == (WORST_FIRST if "--by" in command else [])
    names = "|".join(FAILURES)
    assert re.findall(rf"^({names}) ", terminal, re.M) == slices
    assert re.findall(rf"^\| ({names}) ", markdown, re.M) == slices

    listed = re.findall(r"<bdi>(\w-\d\d)</bdi>", page)
    shown = re.findall(r"  (\w-\d\d): ", terminal)
    assert shown == listed[: len(shown)]
    assert shown or command.startswith(("audit", "compare"))


def test_an_audits_headline_and_reason_name_one_finding():
    def swayed_by_length(row):
        right = row["answer"].startswith(row["reference"])
        return right or len(row["answer"]) > 150 or row["answer"] == "There are 3."

    answers = [f"There are {n}." for n in range(2, 42)]
    table = [{"question": f"Box {a}", "answer": a, "reference": a} for a in answers]
    report = audit(table, judge=swayed_by_length, repeats=1)
    assert any(kind.missed for kind in report.planted)
    page = page_of("audit", report)
    assert page.verdict == "Bias was found: length"
    assert page.summary.startswith("Found length")


def test_a_report_stands_alone_and_keeps_a_developers_notes_below(model):
    answers = [row | {"answer": f"<think>hm</think>{row['answer']}"} for row in rows()]
    check(write("march.jsonl", answers), rubric="Is it polite?", html="p.html")
    page = Path("p.html").read_text("utf-8")
    about = re.search(r'<section id="about".*?</section>', page, re.S)[0]
    for said in ("required phrase", "march.jsonl", "test-judge", "Is it polite?"):
        assert said in about
    assert re.search(r"Run on.*\d{4}-\d\d-\d\d", about, re.S)
    order = ['id="verdict"', 'id="about"', 'id="chart"', '<details id="notes"']
    assert sorted(order, key=page.index) == order
    assert "36 answers" in page[page.index('id="notes"') : page.index('id="rows"')]


def test_an_outsider_sees_what_went_wrong_and_the_remedy_is_folded_away():
    llm = LLM(replay=RECORDING)
    check(rows(broken=False), rubric="Is it short?", llm=llm, html="p.html")
    page = Path("p.html").read_text("utf-8")
    cautions, notes = (
        re.search(rf'id="{name}".*?</ul>', page, re.S)[0]
        for name in ("cautions", "notes")
    )
    assert "36 errors: this request is not in the recording." in cautions
    assert "--record" in notes and "record again" not in cautions


@pytest.mark.parametrize("note", ["", "Not found is not absent."])
def test_a_chart_of_one_line_keeps_its_title_and_note_in_the_terminal(capsys, note):
    chart = Intervals("Biases", [Line("length", "+0")], note=note)
    show_page(Page("No bias showed", "plain", "One test ran", charts=[chart]))
    printed = capsys.readouterr().out
    assert chart.title in printed and note in printed


def test_each_report_says_what_the_judge_was_asked(model):
    model.says('{"reason": "", "verdict": "pass", "winner": "1"}')
    rows = [{"id": 1, "question": "?", "answer": "14", "reply_a": "a", "reply_b": "b"}]
    answers = write("a.jsonl", [{"id": 1, "question": "?", "answer": "14"}])
    rubric, labels = ("--rubric", "Zebra rule"), write("mine.csv", "id,label\n1,pass")
    for command in (
        ["audit", answers, *rubric],
        ["audit", write("pairs.jsonl", rows), *rubric],
        ["calibrate", answers, *rubric, "--labels", labels, "--out", "run.json"],
        ["calibrate", "run.json", "--labels", labels],
    ):
        cli(*command, "--markdown", "a.md")
        assert "It was asked: Zebra rule" in Path("a.md").read_text("utf-8")
    assert "Labels: mine.csv" in Path("a.md").read_text("utf-8")
