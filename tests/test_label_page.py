"""`label --web`, in a real browser."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import labelled
import pytest
from playwright.sync_api import expect

from evals_lie import calibrate
from evals_lie.marks import Mark

from support import public_data, write

HTML = "<img src=x onerror=\"document.title='owned'\">"
NOTE = '=1+1, "quoted"; é'


def table(count=6):
    lines = [
        f"r{n},q{n},a{n},pass,JUDGE-SAID,{'dev' if n % 2 else 'test'}"
        for n in range(count)
    ]
    return write(
        "a.csv", "\n".join(["id,question,answer,verdict,reason,split", *lines])
    )


def marks(path="a.csv", **reading):
    return list(labelled.marks(path, **reading).values())


@pytest.fixture
def page(browser):
    page = browser.new_context(viewport={"width": 640, "height": 720}).new_page()
    problems, requested, servers = [], [], []
    page.on("pageerror", problems.append)
    page.on("request", lambda sent: requested.append(sent.url))

    def serve(*flags, port=0):
        command = [
            sys.executable,
            "-m",
            "evals_lie",
            "label",
            "--web",
            "--port",
            port,
            *flags,
        ]
        servers.append(
            subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        )
        return re.search(r"http\S+", servers[-1].stdout.readline())[0]

    def start(*flags):
        page.goto(serve(*flags))
        expect(page.locator("#where")).to_contain_text("1 of")

    page.serve, page.start, page.servers = serve, start, servers
    yield page
    for server in servers:
        server.kill()
        server.communicate()
    assert problems == [] and all(
        url.startswith(page.url.partition("#")[0]) for url in requested
    )
    page.context.close()


def press(page, keys, then):
    page.keyboard.type(keys)
    expect(page.locator("body")).to_contain_text(then)


def write_in(page, key, text):
    page.keyboard.press(key)
    expect(page.locator("#note:focus, #new-mode:focus")).to_be_in_viewport()
    page.keyboard.type(text + "\n")


@pytest.mark.parametrize("labels", [None, "labels.csv"])
def test_by_keyboard_through_a_restart_to_calibrate(page, labels):
    flags = [table(), *(["--labels", labels] if labels else [])]
    page.start(*flags)
    assert "JUDGE-SAID" not in httpx.get(page.url + "api/rows/2").text
    press(page, "pfu", "Undone")
    press(page, "ps", "4 of 6")
    write_in(page, "n", NOTE)
    write_in(page, "m", "made up")

    page.servers[0].kill()
    press(page, "ff", "Not saved")
    page.serve(*flags, port=urlsplit(page.url).port)
    page.reload()
    expect(page.locator("#note")).to_have_value(NOTE)
    press(page, "f1fp", "last one")
    press(page, "bbbb", "3 of 6")
    press(page, "p", "4 of 6")
    assert Mark(False, NOTE, ("made up",)) in marks(labels=labels)
    assert not re.search(r'[,"]=1', Path(labels or "a.labels.csv").read_text("utf-8"))
    assert calibrate("a.csv", labels=labels).matrix == (4, 0, 2, 0)


def test_modes_are_counted_opened_renamed_and_merged(page):
    page.start(table())
    for number, name in enumerate(["invents", "makes up", "rude"], 2):
        write_in(page, "m", name)
        press(page, "f", f"{number} of 6")
    page.on("dialog", lambda dialog: dialog.accept("invents"))
    page.get_by_title("Rename or merge makes up").click()
    expect(page.get_by_title("Show the rows of invents")).to_have_text("2 rows")
    page.get_by_title("Show the rows of invents").click()
    expect(page.locator("#where")).to_contain_text("Found: 1 of 2")
    assert sorted(mark.modes for mark in marks()) == [("invents",)] * 2 + [("rude",)]


def test_disagreements_hide_the_test_split_and_are_not_blind(page):
    page.start(table())
    press(page, "ffffff", "last one")
    assert "judge" not in httpx.get(page.url + "api/rows/1?verdict=true").json()
    page.click("#disagreements")
    expect(page.locator("#where")).to_contain_text("1 of 3 · id r1")
    expect(page.locator("#trace")).to_contain_text("JUDGE-SAID")
    press(page, "pf", "3 of 3")
    assert [mark for mark in marks() if not mark.blind] == [Mark(True, blind=False)]
    assert any("not blind" in caution for caution in calibrate("a.csv").cautions)


def test_a_second_tab_overwrites_nothing_unseen(page):
    page.start(table(), "--seed", 1)
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#where")).to_contain_text("1 of")
    press(page, "p", "2 of 6")
    press(other, "f", "marked elsewhere (pass)")
    assert marks() == [Mark(True)]
    headers = {"Origin": "http://evil.test"}
    assert (
        httpx.post(page.url + "api/modes", json={}, headers=headers).status_code == 403
    )


def test_html_in_a_trace_stays_text(page):
    call = {"function": {"name": HTML, "arguments": HTML}}
    chat = [
        {"role": role, "content": HTML}
        for role in ("system", "user", "tool", "assistant")
    ]
    chat[-1]["tool_calls"] = [call]
    page.start(write("a.jsonl", [{"id": HTML, "messages": chat, "contexts": [HTML]}]))
    write_in(page, "m", HTML)
    expect(page.locator(".graded p")).to_have_text(HTML)
    assert (page.locator("img").count(), page.locator("details").count()) == (0, 3)
    press(page, "f", "last one")
    assert marks("a.jsonl") == [Mark(False, modes=(HTML,))]


def test_a_long_real_trace_is_folded_and_fits(page):
    page.start(
        public_data("tau-bench") / "traces.jsonl", "--labels", "l.csv", "--seed", 1
    )
    assert page.locator("details:not([open])").count() > 2
    assert (
        page.evaluate("document.querySelector('#reading').scrollWidth")
        <= page.viewport_size["width"]
    )
    expect(page.locator("#fail")).to_be_in_viewport(ratio=1)


def test_a_file_with_nothing_left_to_label_says_so(page):
    write("a.csv", "question,answer,label\nq,a,pass\n")
    page.goto(page.serve("a.csv"))
    expect(page.locator("#trace")).to_contain_text("Every row has a label.")
