"""The console shows what is happening now, and says where each result came from."""

import json
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from evals_lie.errors import CaseError
from evals_lie.llm import LLM, patience
from evals_lie.threads import within

from servers import failure
from stage import ask, judge
from support import RECORDING, write

IS_CUT_OFF = "(box) => box.scrollHeight > box.clientHeight + 1"


def test_a_failing_model_does_not_hold_up_the_next(console, model):
    slow_down = failure(429, "bad is busy", **{"Retry-After": "100"})
    model.rule = lambda body: slow_down if body["model"] == "bad" else '{"winner":"1"}'
    page = console()
    banner = page.locator("#toy-banner")
    page.fill("[name=model]", "bad")
    page.keyboard.press("Control+Enter")
    expect(banner).to_contain_text("bad is busy; trying again")
    expect(banner).to_contain_text("LIVE bad")
    page.fill("[name=model]", "good")
    page.keyboard.press("Control+Enter")
    assert "busy" not in banner.inner_text()
    expect(banner).to_contain_text("TRUTH")
    expect(banner).to_contain_text("LIVE good")


def test_an_abandoned_run_stops_asking(console, model):
    model.says(failure(503, "down", **{"Retry-After": "0.2"}))
    page = console()
    for tab, start in (("toy", "#reset"), ("rag", "#rag-reset")):
        page.click(f"#{tab}-tab")
        page.keyboard.press("Control+Enter")
        asked = len(model.requests)
        while len(model.requests) < asked + 2:
            page.wait_for_timeout(50)
        page.click(start)
        time.sleep(0.7)  # For a call that was already on its way.
        asked = len(model.requests)
        time.sleep(1)
        assert len(model.requests) == asked


def test_each_model_is_paced_by_itself(model, monkeypatch):
    monkeypatch.setattr(patience, "OUTAGE_SECONDS", 0)
    model.script = [failure(503, "down")] * 3
    llm = LLM()
    for name in ("one", "two", "three"):  # Three in a row on one model end the run.
        with pytest.raises(CaseError, match="down"):
            llm.ask("judge", "Hello", str, model=name)
    assert within(30, lambda: llm.ask("judge", "Hello", str, model="four"))


def test_the_last_source_chosen_is_the_one_that_runs(console, model):
    page = console("--mock")
    held = []
    page.route(
        "**/api/source",
        lambda route: (
            held.append(route)
            if "live" in (route.request.post_data or "")
            else route.continue_()
        ),
    )
    page.select_option("#choose-source", "live")
    page.select_option("#choose-source", "replay smollm3")
    page.keyboard.press("Control+Enter")
    page.wait_for_timeout(300)
    held[0].continue_()
    expect(page.locator("#toy-banner[data-tone]")).to_contain_text("REPLAY smollm3")
    expect(page.locator("#choose-source")).to_have_value("replay smollm3")
    assert model.requests == []
    page.unroute_all(behavior="ignoreErrors")


def test_a_verdict_of_the_stand_in_names_its_rule(console):
    page = console("--mock")
    assert "A rule chose this: it matches" in judge(page, "Rubric")
    page.fill("[name=reply_b]", "Bananas.")
    assert "A rule chose this: it favours the second" in judge(page, "Naive")
    page.click("#reset")
    page.select_option("#choose-source", "replay smollm3")
    assert "A rule" not in judge(page)


def test_nothing_is_cut_off_and_a_run_keeps_the_focus(console, model):
    page = console()
    for width, height in ((1280, 720), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        for box in page.locator("#toy textarea").all():
            assert not box.evaluate(IS_CUT_OFF)
            expect(box).to_be_in_viewport(ratio=0.99)
    page.select_option("#choose-source", "mock")
    expect(page.locator("#models")).to_have_text("stand-in, not a model")
    badge, button = (page.locator(part).bounding_box() for part in ("#badge", "#theme"))
    assert badge["height"] < 1.2 * button["height"]

    judge(page)
    for control in ("#current .cell", "#show-prompt", "[name=policy]"):
        page.focus(control)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#toy-banner")).to_contain_text("LIED")
        expect(page.locator(control)).to_be_focused()


def test_a_recording_says_what_is_not_in_it(console):
    lines = map(json.loads, Path(RECORDING).read_text("utf-8").splitlines())
    few = [line for line in lines if line["role"] == "judge" and line["repeat"] < 3]
    page = console("--replay", write("few.jsonl", few))
    gaps = page.locator("#gaps")
    expect(gaps).to_contain_text("recording: Runs above 3; the Real RAG tab.")
    assert "error" not in judge(page, "Both", "3")
    expect(ask(page)).to_have_text("UNKNOWN")
    with page.expect_response("**/api/gaps") as whole:
        page.select_option("#choose-source", "replay smollm3")
    assert whole.value.json() == {"gaps": []}
    expect(gaps).to_be_hidden()
