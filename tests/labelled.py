"""What the labelling tests share."""

import re
import threading
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect

from evals_lie.labels.labelling import Labelling
from evals_lie.labels.server import make_app
from evals_lie.marks import Mark
from evals_lie.web.serving import listen

from support import write


def marks(path="a.csv", **reading):
    """Each row's mark by its id, as one who opens the file afresh finds it."""
    cases = Labelling(Path(path), reading).cases
    return {case.id: Mark.on(case) for case in cases if Mark.on(case) != Mark()}


class Desk:
    """The page's server, in this process, and a browser with any number of tabs."""

    def __init__(self, context):
        self.context, self.port, self.server, self.problems = context, 0, None, []

    def start(self, path, **reading):
        self.stop()
        listener = listen(self.port)
        self.port = listener.getsockname()[1]
        app = make_app(Labelling(Path(path), reading), self.port, 50, 1, None)
        self.server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        self.thread = threading.Thread(target=self.server.run, args=[[listener]])
        self.thread.start()

    def stop(self):
        if self.server:
            self.server.should_exit = True
            self.thread.join()

    def tab(self, address=""):
        tab = self.context.new_page()
        tab.on("pageerror", self.problems.append)
        tab.goto(f"http://127.0.0.1:{self.port}/{address}")
        return settled(tab)


@pytest.fixture
def desk(browser):
    desk = Desk(browser.new_context())
    yield desk
    desk.context.close()
    desk.stop()
    assert desk.problems == []


def settled(tab):
    expect(tab.locator("#reading")).to_have_attribute("aria-busy", "false")
    return tab


def keys(tab, text):
    tab.keyboard.type(text)
    return settled(tab)


def reload(tab):
    tab.reload()
    return settled(tab)


def row_in(tab):
    found = re.search(r"id (\S+)", tab.inner_text("#where"))
    return found and found[1]


def modes_in(tab):
    return [" ".join(t.split()) for t in tab.locator("#modes label").all_inner_texts()]


def table(count=4):
    lines = [f"r{n},q{n},a{n},pass,dev" for n in range(count)]
    return write("a.csv", "\n".join(["id,question,answer,verdict,split", *lines]))


def rename(tab, old, new):
    tab.evaluate(
        "name => { window.prompt = () => name; window.confirm = () => true }", new
    )
    tab.get_by_title(f"Rename or merge {old}", exact=True).click()
    return settled(tab)
