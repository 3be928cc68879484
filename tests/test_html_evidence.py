"""A report finds any failure, shows what decided it, and says whether to go ahead."""

import re
from pathlib import Path

import pytest
from html_pages import HOSTILE, PAGE
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from evals_lie import EvalError, check, compare
from evals_lie.report.excerpts import fitted, with_quotes_marked, word_diff
from evals_lie.stats import points

from support import cli, write

FILLER = "We have read your message with care. " * 200


def test_the_search_covers_every_row_that_did_not_pass(opened):
    rows = [
        {"id": f"r{n}", "question": "?", "answer": f"no {n}z", "private": "SECRET"}
        for n in range(1200)
    ]
    rows[-1]["answer"] += f" {HOSTILE}"
    check(rows, checks=[lambda answer: "0z" in answer], html=PAGE)
    assert "SECRET" not in PAGE.read_text("utf-8")
    page = opened()
    cards = page.locator("article:visible")
    page.get_by_role("searchbox").fill("no 1199Z")
    expect(cards).to_have_count(1)
    expect(cards).to_contain_text("<img src=x")
    assert page.evaluate("window.ran") is None
    page.get_by_role("searchbox").fill("r11")
    expect(page.locator("output")).to_contain_text("100 of")
    page.get_by_role("button", name="Show more").click()
    expect(cards).to_have_count(100)
    expect(page.locator("#left-out")).to_contain_text("evals-lie label FILE --web")


def agent(order):
    arguments = {"note": "x" * 300, "order": order}
    calls = ["look_up", {"name": "refund", "arguments": arguments}, *["log"] * 8]
    wanted = {"name": "refund", "arguments": {"order": "A7", "note": "x" * 300}}
    row = {"id": 1, "question": "?", "answer": "Done.", "tool_calls": calls}
    return [row | {"expected_tool_calls": [wanted]}]


def test_the_blamed_call_is_marked_beside_the_expected_one_and_the_old_ones(opened):
    check(agent("A7"), out="old.json")
    check(agent("A1"), out="new.json")
    compare("old.json", "new.json", html=PAGE)
    page = opened()
    blamed = page.locator(".blamed")
    expect(blamed.locator("b")).to_have_text("2")
    assert blamed.locator("ins, del").all_inner_texts() == ["A1", "A7"]
    assert page.locator(".calls").nth(1).inner_text().count('"A7"') == 1
    done = cli("check", write("a.jsonl", agent("A1")), "--markdown", "a.md")
    assert re.search(r'Call 2 BLAMED: refund.*"A1".*Expected.*"A7".*Call 10', done.out)
    assert "Call 2: BLAMED" in Path("a.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "expected", "blamed"),
    [
        ({}, {"must_not_call": "pay"}, [3]),
        ({}, {"expected_tool_calls": ["read", "send"]}, [None]),
        ({"tool_match": "same"}, {"expected_tool_calls": ["pay", "read"]}, [1]),
        (
            {"tool_match": "ordered", "ignore_tool": ["think"]},
            {"expected_tool_calls": ["pay", "read"]},
            [2],
        ),
    ],
)
def test_each_kind_of_fault_blames_its_call(flags, expected, blamed):
    row = {"question": "?", "answer": "Done.", "tool_calls": ["think", "read", "pay"]}
    [graded] = check([row | expected], judge=lambda row: True, **flags).cases
    assert [call.number for call in graded.result.blamed] == blamed


def test_long_answers_that_differ_in_the_middle_show_where(opened):
    def rows(days):
        answer = f"{FILLER}It takes {days} days. {FILLER}"
        return [{"question": "When?", "answer": answer, "must_not_contain": "ninety"}]

    check(rows("five"), out="old.json")
    check(rows("ninety"), out="new.json")
    compare("old.json", "new.json", html=PAGE)
    changed = opened().locator(".evidence")
    assert [t.strip() for t in changed.locator("del, ins").all_inner_texts()] == [
        "five",
        "ninety",
    ]
    assert len(changed.inner_text()) < 400
    done = cli("check", write("a.jsonl", rows("ninety")), "--html", PAGE)
    assert "It takes ninety days" in done.out
    expect(opened().locator(".evidence mark")).to_have_text("ninety")


def test_markdown_is_rendered_with_a_switch_and_the_context_beside_it(opened):
    answer = "**Yes**\n\n| a |\n|--:|\n| ![x](http://127.0.0.1/x.png) <b>b</b> |"
    row = {"question": "?", "answer": answer, "context": ["The policy."]}
    check([row], checks=[lambda answer, context: False], html=PAGE)
    page = opened(java_script_enabled=False)
    expect(page.locator("dd strong")).to_have_text("Yes")
    expect(page.locator("td")).to_have_text("![x](http://127.0.0.1/x.png) <b>b</b>")
    said, context = (page.locator(s).bounding_box() for s in (".answer", "aside"))
    assert context["x"] > said["x"] + said["width"]
    page.get_by_label("Raw text").check()
    assert page.inner_text(".answer").strip() == answer


def test_the_first_line_gives_the_decision_in_its_colour_with_a_reason(opened):
    def run(failing, **options):
        rows = [
            {
                "id": n,
                "question": n,
                "answer": f"{n < failing}",
                "must_contain": "false",
            }
            for n in range(20)
        ]
        return check(rows, html=PAGE, **options).exit_code

    run(0, out="old.json")
    colours = set()
    for failing, code, opening in [
        (1, 0, "Go ahead: it loses 1 row"),
        (8, 1, "Do not go ahead: the new version is worse"),
        (3, 2, "Undecided: on balance 3 rows"),
    ]:
        assert run(failing, baseline="old.json") == code
        banner = opened().locator("#verdict")
        assert banner.inner_text().startswith(opening)
        assert "at most 5%" in banner.inner_text()
        colours.add(banner.evaluate("e => getComputedStyle(e).backgroundColor"))
    assert len(colours) == 3
    with pytest.raises(EvalError):
        check("absent.csv", html=PAGE)
    assert re.search(r"Run on\s+\d{4}-\d\d", opened().inner_text("#about"))


def test_only_what_a_reason_found_in_the_words_is_marked():
    reason = 'missing call: pay({"id": 1}); does not say "card"; says "30 days"'
    pieces = with_quotes_marked("Your id, card: 130 days, or **30** Days.", reason)
    assert [text for kind, text in pieces if kind == "quoted"] == ["30** Days"]


def test_an_interval_that_leaves_out_zero_is_not_rounded_to_it():
    assert points(-0.12, (-0.24, -0.003)) == "-12 (-24 to -0.3)"
    assert points(-0.12, (-0.24, 0.003)) == "-12 (-24 to +0)"


@given(*[st.text("ab \n.é", max_size=300)] * 2, st.integers(50, 400))
def test_a_diff_holds_both_texts_and_shortening_counts_what_it_cuts(old, new, limit):
    pieces = word_diff(old, new)
    for text, other in ((old, "new"), (new, "gone")):
        assert "".join(part for kind, part in pieces if kind != other) == text
    kept = (
        int(re.sub(r"\D", "", text)) if kind == "cut" else len(text)
        for kind, text in fitted(pieces, limit)
    )
    assert sum(kept) == sum(len(text) for _, text in pieces)
