"""The console's RAG tab in a browser: its search, its key, and what it awaits."""

import socket

import pytest
from playwright.sync_api import expect

from servers import Raw, failure
from stage import ask
from support import RECORDING, edit

QUESTION = "#rag [name=question]"


def key(page):
    return [page.input_value(f"[name={name}]") for name in ("reference", "evidence")]


def type_key(page, reference, evidence):
    page.fill("[name=reference]", reference)
    page.fill("[name=evidence]", evidence)


def test_the_search_is_switched_and_mock_says_what_it_lacks(console):
    page = console("--replay", RECORDING)
    expect(ask(page, "guarantee")).to_have_text("RETRIEVAL")
    expect(page.locator("#sources mark")).to_have_count(0)
    for search in ("meaning", "hybrid"):
        page.select_option("[name=search]", search)
        expect(page.locator("#sources li:nth-child(2) mark")).to_have_text("12 months")
        expect(page.locator("#sources-title")).to_contain_text("all-minilm")
    page.select_option("#choose-source", "mock")
    expect(ask(page)).to_have_text("UNKNOWN")
    expect(page.locator("#rag-banner")).to_contain_text("a recording or a model")


def test_typing_a_question_loses_no_typed_key(console):
    page = console("--mock")
    page.click("#rag-tab")
    page.fill("[name=reference]", "We ship to Canada.")
    page.fill(QUESTION, "Do you ship to Canda?")
    assert key(page) == ["We ship to Canada.", ""]  # The dataset's evidence has gone.
    page.fill("[name=evidence]", "Canada")
    expect(ask(page)).to_have_text("THE STAND-IN DECLINES")
    page.reload()
    expect(page.locator(QUESTION)).to_have_value("Do you ship to Canda?")
    page.fill(QUESTION, "Do you ship to Canada?")
    page.click("#restore-key")
    expect(ask(page)).to_have_text("PASS")

    page.locator(QUESTION).clear()
    page.locator(QUESTION).press_sequentially("Any discount?")
    assert key(page) == ["", ""]
    page.click("#restore-key")
    assert key(page) == ["We ship to Canada.", "Canada"]

    page.select_option("[name=pick]", "express")
    page.locator(QUESTION).press_sequentially("!")
    assert key(page) == ["", ""]
    page.click("#restore-key")
    assert key(page) == ["We ship to Canada.", "Canada"]


def test_a_key_belongs_to_its_question_and_bring_back_swaps(console):
    express, standard = ["Express shipping costs $9.", "$9"], ["It is free.", "free"]
    question = "How much does express shipping cost?"
    page = console("--mock")
    page.click("#rag-tab")
    page.fill(QUESTION, question)
    type_key(page, *express)
    expect(ask(page)).to_have_text("PASS")
    page.fill(QUESTION, question.replace("express", "standard"))
    assert key(page) == ["", ""]
    page.fill(QUESTION, question)
    assert key(page) == express
    page.fill(QUESTION, question.replace("express", "standard"))
    type_key(page, *standard)
    for offered in (express, standard, express):
        expect(page.locator("#restore-key")).to_contain_text(offered[0])
        page.click("#restore-key")
        assert key(page) == offered


def test_a_key_typed_over_the_datasets_can_be_brought_back(console):
    page = console("--mock")
    page.click("#rag-tab")
    page.fill("[name=evidence]", "my own")
    page.select_option("[name=pick]", "express")
    page.click("#restore-key")
    assert key(page)[1] == "my own"


def test_it_names_what_it_waits_for_and_a_401_hides_no_source(
    console, model, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv(
            "OPENSEARCH_URL", f"http://127.0.0.1:{mute.getsockname()[1]}"
        )
        page = console()
        banner, sources = page.locator("#rag-banner"), page.locator("#sources")
        page.click("#rag-tab")
        page.select_option("[name=store]", "opensearch")
        ask(page)
        expect(banner).to_contain_text("waiting for OpenSearch")
        model.script = [Raw("", drip=True)]
        page.select_option("[name=store]", "sqlite")
        expect(banner).to_contain_text("waiting for the model")
        expect(sources).to_contain_text("5 business days")
    model.says(failure(401, "bad key"))
    expect(ask(page, "express")).to_have_text("UNKNOWN")
    expect(banner).to_contain_text("bad key")
    expect(sources.locator("mark")).to_have_text("$9")


def test_a_reworded_or_stale_key_lands_in_no_box(console):
    page = console("--mock")
    banner = page.locator("#rag-banner")
    expect(ask(page, "express")).to_have_text("PASS")
    page.fill("[name=evidence]", "nine dollars")
    expect(ask(page)).to_have_text("NO PAGE")
    expect(banner).to_contain_text("“nine dollars” is in no page")
    expect(page.locator("td[aria-current]")).to_have_count(0)
    edit("sample_docs/shipping.md", "$9", "$11")
    ask(page, "express")
    expect(banner).to_contain_text("in shipping.md: “Express shipping costs $11.”")


def test_evidence_is_marked_across_a_cut_and_inside_quotation_marks(console):
    page = console("--mock")
    page.click("#rag-tab")
    page.fill("[name=k]", "8")
    ask(page, "pickup")
    marks = page.locator("#sources mark")
    expect(marks).to_have_count(2)
    words = " ".join(marks.all_inner_texts()).split()
    assert sorted(words) == sorted(key(page)[1].split())

    page.select_option("[name=pick]", "express")
    for quoted in ('"costs $9"', "\u201ccosts $9\u201d"):
        page.fill("[name=evidence]", quoted)
        expect(ask(page)).to_have_text("PASS")
        expect(marks).to_have_text("costs $9")


def test_no_sentence_is_called_nearest_unless_it_is_about_the_key(console):
    page = console("--mock")
    banner = page.locator("#rag-banner")
    expect(ask(page, "phone")).to_have_text("NO PAGE")
    expect(banner).not_to_contain_text("Nearest")
    page.select_option("[name=pick]", "password")
    page.fill("[name=evidence]", "three quarters of an hour")
    expect(ask(page)).to_have_text("NO PAGE")
    expect(banner).to_contain_text("stays valid for 45 minutes")


def test_granite_holds_every_search_for_every_question(console):
    page = console("--replay", RECORDING.with_stem("granite"))
    banner = page.locator("#rag-banner[data-tone] strong")
    page.click("#rag-tab")
    for search in ("words", "meaning", "hybrid"):
        page.click("#rag-reset")
        page.select_option("[name=search]", search)
        for question in page.locator("[name=pick] option").all_inner_texts()[:-1]:
            ask(page, question)
            assert banner.inner_text() != "UNKNOWN"
    page.select_option("[name=pick]", "headphones")
    expect(page.locator("#recorded")).to_contain_text("1-3")


def test_a_recording_says_which_settings_it_holds_before_any_is_asked(console, model):
    page = console("--record", "mine.jsonl")
    line = page.locator("#recorded")
    page.click("#rag-tab")
    for k in "134":
        page.select_option("[name=pick]", "express")
        page.fill("[name=k]", k)
        expect(ask(page)).to_have_text("PASS")
    expect(line).to_be_hidden()
    page.select_option("#choose-source", "replay mine")
    page.select_option("[name=pick]", "express")
    expect(line).to_have_text("Recorded k: words 1, 3-4; meaning, hybrid none")
    expect(line).not_to_have_attribute("data-tone", "unsure")
    page.fill("[name=k]", "2")
    expect(line).to_have_attribute("data-tone", "unsure")
    page.select_option("[name=pick]", "password")
    expect(line).to_contain_text("Not recorded")


@pytest.mark.parametrize("question", ["headphones", "pickup"])
def test_a_triple_click_takes_evidence_that_is_in_its_source(console, question):
    page = console("--mock")
    ask(page, question)
    for rank in range(3):
        expect(page.locator("#rag-banner[data-tone]")).to_be_visible()
        source = page.locator("#sources li").nth(rank)
        low = {"x": 20, "y": source.bounding_box()["height"] - 12}
        source.click(click_count=3, position=low)
        page.click("#use-selection")
        [_, evidence] = key(page)
        assert len(evidence) > 20
        ask(page)
        expect(source.locator("mark")).to_have_text(evidence)
