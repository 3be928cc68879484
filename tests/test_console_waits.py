"""A model that hangs or fails holds up no other, and lends none its trouble."""

import threading

import pytest
from playwright.sync_api import expect

from servers import ModelServer, failure
from stage import ask


class Ollama(ModelServer):
    """Sends nothing for the model `hung`, until its caller hangs up."""

    def __init__(self):
        super().__init__()
        self.hanging, self.hung_up = threading.Event(), threading.Event()

    def answer(self, request, data):
        if b'"model": "hung"' in data:
            self.hanging.set()
            request.rfile.read(1)
            self.hung_up.set()
        return super().answer(request, data)


@pytest.fixture
def ollama(monkeypatch):
    with Ollama() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


def run_on(page, name):
    page.click("#toy-tab")
    page.fill("[name=model]", name)
    page.keyboard.press("Control+Enter")
    return page.locator("#toy-banner")


def test_a_new_run_cuts_the_call_that_hangs(console, ollama):
    page = console("--local", "good")
    expect(run_on(page, "good")).to_contain_text("LIED")
    expect(run_on(page, "hung")).to_contain_text(" s (hung)")
    assert ollama.hanging.wait(30)
    expect(run_on(page, "good")).to_contain_text("LIED")
    assert ollama.hung_up.wait(30)


def test_a_wait_behind_the_other_tab_names_the_model_that_holds_it_up(console, ollama):
    page = console("--local", "good")
    expect(run_on(page, "hung")).to_contain_text(" s (hung)")
    assert ollama.hanging.wait(30)
    ask(page, "express")
    expect(page.locator("#rag-banner")).to_contain_text("behind a call to hung")
    page.click("#toy-tab")
    page.click("#reset")
    expect(page.locator("#rag-banner strong")).to_have_text("PASS")


def test_one_tabs_failing_model_is_not_reported_on_the_other(console, model):
    busy = failure(429, "too busy", **{"Retry-After": "100"})
    release = threading.Event()
    model.rule = lambda body: (
        busy if body["model"] == "bad" else release.wait(30) and "It is $9."
    )
    page = console()
    ask(page, "express")
    expect(page.locator("#rag-banner")).to_contain_text(" s (test-judge)")
    expect(run_on(page, "bad")).to_contain_text("bad is held up: error 429: too busy")
    page.wait_for_timeout(600)  # The other banner is drawn twice a second.
    assert "busy" not in page.text_content("#rag-banner")
    release.set()


def test_each_wait_and_error_of_the_pipeline_names_its_own_model(
    console, model, monkeypatch
):
    monkeypatch.setenv("SYSTEM_MODEL", "writer")
    monkeypatch.setenv("EMBEDDING_MODEL", "embedder")
    page = console()
    detail = page.locator("#rag-banner span")

    def ask_while(name, trouble):
        model.rule = lambda body: trouble if body["model"] == name else "It is $9."
        ask(page, "express")

    for name, search in (
        ("embedder", "hybrid"),
        ("test-judge", "words"),
        ("writer", "words"),
    ):
        page.click("#rag-tab")
        page.click("#rag-reset")
        page.select_option("[name=search]", search)
        for status in (400, 401):
            ask_while(name, failure(status, f"no {status}"))
            expect(detail).to_contain_text(f"{name}: error {status}")
        ask_while(name, failure(429, "busy", **{"Retry-After": "100"}))
        expect(detail).to_contain_text(f"{name} is held up: error 429")
