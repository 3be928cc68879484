"""The labelling page: find any row, read its evidence, and take a mark back whole."""

import random
from pathlib import Path

import pytest
from labelled import keys, marks, modes_in, reload, rename, row_in, settled, table
from playwright.sync_api import expect

from evals_lie import calibrate, check, label
from evals_lie.labels.labelling import Labelling
from evals_lie.marks import Mark, fingerprint

from servers import verdict
from support import write


def found_in(tab):
    listed = settled(tab).locator("#listed:visible b").all_inner_texts()
    return listed or list(filter(None, [row_in(tab)]))


def test_a_row_is_found_by_words_filters_and_address(desk):
    rows = [
        {
            "id": f"r {n}&",
            "topic": "billing" if n % 2 else "travel",
            "question": f"Question {n}?",
            "answer": "Sorry, CAFÉ shut." if n in (7, 8) else f"Fine {n}.",
            "must_contain": "Question" if n == 9 else "",
            "must_not_contain": "sorry",
        }
        for n in range(120)
    ]
    check(rows, out="run.json")
    desk.start("run.json")
    tab = keys(desk.tab(), "s")
    drawn = tab.inner_text("#where")
    assert found_in(keys(tab, "/shut café\n")) == ["r 7&", "r 8&"]
    assert "judge" not in keys(tab, "fs").inner_text("#trace")
    tab.select_option("#slice", "topic: billing")
    assert "1 of 1 · id r 7&" in settled(tab).inner_text("#where")
    address = "#" + tab.url.partition("#")[2]
    assert "CAFÉ shut" in desk.tab(address).inner_text(".graded")

    tab.click("#blind")
    assert settled(tab).inner_text("#where") == drawn
    tab.select_option("#label", "fail")
    assert "1 of 1 · id r 7&" in reload(settled(tab)).inner_text("#where")
    tab.select_option("#label", "")
    settled(tab).select_option("#check", "must_contain")
    assert "The judge said fail" in settled(tab).inner_text("#trace")
    keys(tab, "f")
    assert marks("run.json") == {
        "r 7&": Mark(False, random=False),
        "r 9&": Mark(False, blind=False, random=False),
    }


def test_a_filter_by_verdict_shows_no_disagreement_of_the_test_split(desk):
    lines = ["a,x,pass,fail,test", "b,y,pass,fail,dev", "c,z,pass,pass,test"]
    desk.start(write("a.csv", "\n".join(["id,answer,verdict,label,split", *lines])))
    tab = desk.tab()
    tab.select_option("#verdict", "pass")
    assert found_in(tab) == ["b", "c"]


def test_a_found_row_counts_as_random_only_once_it_is_drawn(desk):
    desk.start(table(1))
    tab = keys(desk.tab(), "/a0\nf")
    assert marks() == {"r0": Mark(False, random=False)}
    tab.click("#blind")
    keys(settled(tab), "f")
    assert marks() == {"r0": Mark(False)}
    keys(tab, "u")
    assert marks() == {"r0": Mark(False, random=False)}


@pytest.mark.parametrize("split", [None, "test"])
def test_found_labels_do_not_move_the_corrected_rate(split):
    chance = random.Random(1)
    good = [chance.random() < 0.7 for _ in range(400)]
    rows = [
        {"id": n, "answer": f"{n} {ok}", "verdict": ok or chance.random() < 0.4}
        for n, ok in enumerate(good)
    ]
    path = write("a.jsonl", rows)
    label(path, sample=100, seed=1, ask=lambda row: row["answer"].endswith("True"))
    before = calibrate(path, split=split, min_pass=0.8)
    labelling = Labelling(path, {})
    for case in [c for c in labelling.cases if c.label is None and "F" in c.text][:40]:
        found = Mark(False, random=False)
        assert labelling.save(case.number, fingerprint(case), Mark(), found)
    after = calibrate(path, split=split, min_pass=0.8, out="run.json")
    assert sum(after.matrix) > sum(before.matrix)
    assert before.corrected and after.corrected == before.corrected
    assert calibrate("run.json").corrected == before.corrected
    assert any("not random" in caution for caution in after.cautions)


def test_a_live_judges_disagreement_is_corrected_and_undone_whole(desk, model):
    model.says(verdict("fail"))
    write("a.csv", "id,answer,label,split\nr0,yes,4,dev\nr1,no,1,dev\n")
    calibrate("a.csv", rubric="Kind?", label_pass_at=3, split="dev", out="dev.json")
    assert len(model.requests) == 2
    desk.start("dev.json")
    tab = desk.tab()
    tab.click("#disagreements")
    assert "The judge said fail\n\nbecause" in settled(tab).inner_text("#trace")
    keys(tab, "f")
    assert marks(label_pass_at=3)["r0"] == Mark(False, blind=False)
    keys(tab, "unstill a four\n")
    for path, at in [("a.csv", {"label_pass_at": 3}), ("dev.json", {})]:
        assert marks(path, **at)["r0"] == Mark(True, "still a four")
    assert marks(label_pass_at=5)["r0"].label is False


@pytest.mark.parametrize("first", ["mine", "theirs"])
def test_undo_leaves_a_mode_that_another_tab_ticked_too(desk, first):
    desk.start(table())
    mine, theirs = desk.tab(), desk.tab()
    for tab in (mine, theirs) if first == "mine" else (theirs, mine):
        keys(tab, "mrude\n")
    keys(mine, "fu")
    assert list(marks().values()) == [Mark(modes=("rude",))]


@pytest.mark.parametrize("who", ["another tab", "another program"])
def test_a_digit_follows_a_mode_that_someone_else_renamed(desk, who):
    desk.start(table())
    tab = keys(desk.tab(), "mrude\nf")
    if who == "another tab":
        rename(desk.tab(), "rude", "curt")
    else:
        Labelling(Path("a.csv"), {}).rename("rude", "curt")
    keys(tab, "1f1f")
    assert [mark.modes for mark in marks().values()] == [("curt",)] * 3
    assert modes_in(tab) == ["1 curt"]
    assert modes_in(keys(tab, "mrude\n")) == ["1 curt", "2 rude"]


@pytest.mark.parametrize("kept_in", ["the rows", "their labels", "labels alone"])
def test_a_mode_renamed_in_a_dev_run_is_renamed_in_every_row(kept_in):
    rows = [{"id": s, "answer": s, "verdict": 1, "split": s} for s in ("dev", "test")]
    said = {"label": "fail", "failure_modes": "Rude; late"}
    labels = None
    if kept_in == "the rows":
        rows = [row | said for row in rows]
    else:
        labels = write("l.jsonl", [{"id": row["id"], **said} for row in rows])
    path = write("a.jsonl", rows)
    source = rows if kept_in == "labels alone" else path
    calibrate(source, labels=labels, split="dev", out="dev.json")
    Labelling(Path("dev.json"), {}).rename("rude", "curt")
    renamed = Mark(False, modes=("curt", "late"))
    assert marks(path, labels=labels) == {"dev": renamed, "test": renamed}
    assert marks("dev.json") == {"dev": renamed}


def test_escape_drops_half_a_mode_and_a_second_note_has_its_own_line(desk):
    desk.start(table())
    tab = keys(desk.tab(), "nfirst\nmrud")
    tab.keyboard.press("Escape")
    keys(tab, "nsecond\nn\nf")
    assert list(marks().values()) == [Mark(False, "first\nsecond")]


def test_markdown_context_and_expected_calls_are_shown(desk):
    answer = "**Done**\n\n| a | b |\n|--:|---|\n| ![x](http://127.0.0.1/x) | <i>2</i> |"
    row = {
        "question": "Refund?",
        "answer": answer,
        "context": ["The policy."],
        "tool_calls": ["look_up", {"name": "refund", "arguments": {"order": "A1"}}],
        "Expected Tools": [{"name": "refund", "arguments": {"order": "A7"}}],
    }
    desk.start(write("a.jsonl", [row, {"answer": "Another."}]))
    tab = keys(desk.tab(), "/a7\n")
    assert tab.inner_text(".graded strong") == "Done"
    cells = tab.locator(".graded td").all_inner_texts()
    assert cells == ["![x](http://127.0.0.1/x)", "<i>2</i>"]
    assert 'Call 2: refund({"order": "A1"})' in tab.inner_text(".chat")
    assert 'refund({"order": "A7"})' in tab.inner_text(".expected")
    graded, beside = (tab.locator(s).bounding_box() for s in (".graded", ".beside"))
    assert beside["x"] > graded["x"] + graded["width"]
    expect(keys(tab, "r").locator(".graded table")).to_be_hidden()
    assert answer in tab.inner_text(".graded")
