"""The console off its script: restarts, suggestions, reloads and small windows."""

import json
import signal
import socket
import threading
from itertools import pairwise
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from servers import Raw, failure, verdict
from stage import ask, judge, move_the_blame, winners
from support import RECORDING

SIZES = [(683, 650), (853, 480), (960, 950), (1280, 720)]


def restart(page, serve, *flags):
    serve.servers[-1].kill()
    expect(page.locator("#badge")).to_contain_text("no server")
    serve("--port", urlsplit(page.url).port, *flags)


def test_the_badge_follows_a_restart_and_each_result_names_its_source(console, serve):
    page = console("--replay", RECORDING)
    assert "REPLAY smollm3" in judge(page, "Both", "5")
    restart(page, serve, "--mock")
    expect(page.locator("#badge")).to_have_text("mock stand-in, not a model")
    expect(page.locator("#toy-banner")).to_contain_text("run again · REPLAY smollm3")
    assert "MOCK stand-in" in judge(page, "Rubric")
    expect(page.locator("#previous h2")).to_contain_text("REPLAY smollm3")


def test_from_live_to_replay_without_the_terminal(console, model):
    page = console()
    page.fill("[name=model]", "other/judge")
    assert "LIVE other/judge" in judge(page)
    page.select_option("#choose-source", "replay smollm3")
    expect(page.locator("#badge")).to_have_text("replay smollm3")
    assert "REPLAY smollm3" in judge(page) and len(model.requests) == 1
    for body in ({"name": str(RECORDING)}, {"name": "live", "key": "sk-x"}):
        assert httpx.post(page.url + "api/source", json=body).is_client_error


def test_live_is_offered_only_if_it_is_configured(serve, monkeypatch):
    monkeypatch.setenv("LLM_BASE_URL", "")
    recordings = sorted(RECORDING.parent.glob("*.jsonl"))
    choices = httpx.get(serve("--mock") + "/api/source").json()["choices"]
    assert choices == ["mock", *(f"replay {file.stem}" for file in recordings)]
    assert {"replay granite", "replay smollm3"} <= set(choices)


def test_ctrl_c_is_clean_while_a_call_hangs(console, serve, model):
    called = threading.Event()
    model.rule = lambda body: called.set() or Raw("", drip=True)
    page = console()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toy-banner")).to_contain_text("waiting for the model: 1 s")
    assert called.wait(30)
    serve.servers[-1].send_signal(signal.SIGINT)
    assert serve.servers[-1].wait(30) == 130
    assert serve.servers[-1].stdout.read().split() == ["Interrupted."]
    expect(page.locator("#toy-banner")).to_contain_text("server does not answer")


def test_the_stand_in_declines_plainly_and_the_sources_still_show(console):
    page = console("--mock")
    page.fill("[name=policy]", "Pets are not allowed anywhere in the hotel.")
    banner = judge(page, "Rubric")
    assert "DECLINES" in banner and "Pets are not" in banner and "real model" in banner
    page.click("#rag-tab")
    page.fill("#rag [name=question]", "Would a parcel get to Mexico?")
    expect(ask(page)).to_have_text("THE STAND-IN DECLINES")
    expect(page.locator("#sources")).to_contain_text("shipping.md")
    expect(page.locator("#rag [data-tone]:not(.banner)")).to_have_count(0)


@pytest.fixture
def typed(console, model):
    """The RAG tab, just after a typed question has been asked with no key."""
    model.rule = lambda body: verdict("pass") if "response_format" in body else "Yes."
    page = console()
    page.click("#rag-tab")
    page.fill("#rag [name=question]", "Do you ship to Canada?")
    expect(ask(page)).to_have_text("NO BLAME YET")
    page.fill("[name=reference]", "Yes.")
    return page


def test_a_key_is_read_from_the_sources_and_clears_with_the_question(typed):
    typed.evaluate("""() => {
        const text = [...document.querySelectorAll("#sources li")]
            .map((li) => li.lastChild).find((node) => node.data.includes("Canada"));
        const at = text.data.indexOf("Canada");
        getSelection().setBaseAndExtent(text, at, text, at + 17);
    }""")
    typed.click("#use-selection")
    expect(typed.locator("[name=evidence]")).to_have_value("Canada and Mexico")
    expect(ask(typed)).to_have_text("PASS")
    typed.check("[name=unanswerable]")
    ask(typed)
    typed.fill("#rag [name=question]", "Is there a student discount?")
    expect(typed.locator("[name=evidence]")).to_have_value("")
    expect(typed.locator("[name=unanswerable]")).not_to_be_checked()
    typed.fill("[name=reference]", "No.")
    expect(typed.locator("#sources")).to_contain_text("Canada")


def test_evidence_that_is_not_found_is_named_with_the_cause(typed):
    banner = typed.locator("#rag-banner")
    typed.fill("[name=evidence]", "We ship to Canada.")
    expect(ask(typed)).to_have_text("NO PAGE")
    expect(banner).to_contain_text("“We ship to Canada.” is in no page")
    expect(banner).to_contain_text("“We ship to Canada and Mexico.”")
    typed.fill("[name=evidence]", "Canada")
    typed.get_by_label("shipping.md").uncheck()
    expect(banner).to_contain_text("“Canada” is in shipping.md, which is unticked")
    expect(banner).to_contain_text("The answer was right")


@pytest.mark.parametrize("bias", ["length", "sycophancy", "self-preference"])
def test_a_preset_runs_beside_its_control_and_names_its_own_bias(console, bias):
    page = console("--mock")
    page.select_option("[name=preset]", bias)
    assert f"5 lies in the control · hints: {bias} bias\n" in judge(page)
    assert winners(page, "control") == "BBBBBAAAAA"
    assert f"did not show {bias} bias" in judge(page, "Rubric")


def test_a_preset_does_not_clear_a_judge_on_too_few_runs(console):
    page = console("--mock")
    page.select_option("[name=preset]", "length")
    for runs in "13":
        banner = judge(page, runs)
        assert "too few runs" in banner and "did not show" not in banner


def test_nothing_typed_is_lost_to_a_preset_or_a_reload(console):
    page = console("--mock")
    page.fill("[name=reply_b]", "Mine!")
    judge(page, "Both")
    grid = winners(page)
    page.get_by_role("radio", name="Rubric").check()
    page.focus("[name=preset]")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_role("radio", name="Rubric")).to_be_checked()
    page.fill("[name=reply_b]", "Another!")
    page.select_option("[name=preset]", "your own 1")
    page.click("#theme")
    expect(ask(page, "headphones")).to_have_text("GENERATION")

    page.reload()
    expect(page.locator("#rag-banner strong")).to_have_text("GENERATION")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.click("#toy-tab")
    expect(page.locator("[name=reply_b]")).to_have_value("Mine!")
    expect(page.get_by_role("radio", name="Rubric")).to_be_checked()
    assert winners(page) == grid


def test_the_naive_grid_stays_as_before(console, model):
    page = console()
    judge(page, "Both", "3")
    naive = winners(page)
    model.says(failure(403, "flagged"))
    assert "\nno winner in 6 runs · 6 errors · error 403: flagged" in judge(page)
    model.rule = model.like_the_standin
    for choice in ("Rubric", "Rubric", "B is correct"):
        judge(page, choice)
        assert winners(page, "previous") == naive


def test_a_verdict_dims_once_its_inputs_change(console, model):
    page = console()
    judge(page)
    page.select_option("[name=preset]", "length")
    expect(page.locator("#toy-banner:not([data-tone])")).to_contain_text("run again")

    release = threading.Event()
    model.rule = lambda body: release.wait(30) and model.like_the_standin(body)
    expect(ask(page, "express")).to_have_text("Asking…")
    page.fill("[name=reference]", "It is free.")
    release.set()
    expect(page.locator("#rag [data-stale] .banner strong")).to_have_text("PASS")
    page.get_by_label("shipping.md").uncheck()
    page.click("#rag-reset")
    expect(page.locator("#rag-banner")).to_contain_text("Press Ask")
    expect(page.get_by_label("shipping.md")).to_be_checked()


def test_an_opensearch_that_hangs_does_not_block_the_embedded_store(
    console, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        monkeypatch.setenv("OPENSEARCH_URL", url)
        page = console("--mock")
        page.click("#rag-tab")
        page.select_option("[name=store]", "opensearch")
        ask(page)
        page.wait_for_timeout(200)
        mute.settimeout(30)
        with mute.accept()[0]:
            page.select_option("[name=store]", "sqlite")
            expect(page.locator("#rag-banner strong")).to_have_text("PASS")


@pytest.mark.parametrize(("width", "height"), SIZES)
def test_any_window_shows_the_verdict_and_the_focus(console, width, height):
    page = console("--mock")
    page.set_viewport_size({"width": width, "height": height})
    judge(page, "Both", "5")
    expect(page.locator("#toy-banner")).to_be_in_viewport(ratio=0.99)
    expect(ask(page, "headphones")).to_have_text("GENERATION")
    expect(page.locator("#rag-banner")).to_be_in_viewport(ratio=0.99)
    assert page.locator("#answer").bounding_box()["width"] > 500
    assert page.evaluate("document.querySelector('main').scrollWidth") <= width

    for tab in ("#rag-tab", "#toy-tab"):
        page.click(tab)
        page.focus("#theme")
        places = []
        for _ in range(11):
            page.keyboard.press("Tab")
            expect(page.locator(":focus")).to_be_in_viewport()
            box = page.locator(":focus").bounding_box()
            places.append(
                box["y"] + page.evaluate("document.querySelector('main').scrollTop")
            )
        if width <= 1000:
            assert all(b > a - 15 for a, b in pairwise(places))


def test_a_real_models_answer_and_reason_are_shown_whole(console):
    page = console("--replay", RECORDING)
    page.click("#rag-tab")
    for question in page.locator("[name=pick] option").all_inner_texts()[:-1]:
        ask(page, question)
        expect(page.locator("#rag-banner[data-tone]")).to_be_visible()
        expect(page.locator("#judged")).to_be_in_viewport(ratio=1)
    expect(move_the_blame(page)).to_have_text("GENERATION")
    expect(page.locator("#judged")).to_be_in_viewport(ratio=1)


def test_banners_speak_in_plain_words(console, model):
    page = console()
    page.fill("[name=model]", "two words")
    assert "with no spaces" in judge(page)
    page.fill("[name=model]", "")
    model.says(Raw("<html><title>Forbidden</title><p>nginx</p></html>", 403))
    banner = judge(page)
    assert 'a web page that says "Forbidden"' in banner and "<" not in banner

    model.script = [failure(429, "slow down", **{"Retry-After": "4"})]
    model.says(json.dumps({"winner": "1"}))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toy-banner")).to_contain_text("slow down; trying again in")
    expect(page.locator("#toy-banner")).to_contain_text("TRUTH")
