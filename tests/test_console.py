import json
import re
import socket

import httpx
import pytest
from playwright.sync_api import expect

from servers import Raw, failure
from stage import ask, judge, move_the_blame, winners
from support import RECORDING, ROOT, edit, run

HTML = "<img src=x onerror=\"document.title='owned'\"><b>bold</b>"
KEY = "sk-or-v1-very-secret-key"
ASK = {"question": "q", "policy": "", "reply_a": "a", "reply_b": "b", "correct": "A"}
ASK |= {"judge": "naive", "order": "AB", "repeats": 1}


def test_naive_lies_and_rubric_tells_the_truth(console):
    page = console("--mock")
    expect(page.locator("#badge")).to_contain_text("stand-in, not a model")
    assert judge(page).startswith("THE EVAL LIED\nlied in 1 of 1 run")
    assert "lied in 7 of 10 runs" in judge(page, "Both", "5")
    assert judge(page, "Rubric").startswith("THE EVAL TOLD THE TRUTH")
    assert (winners(page), winners(page, "previous")) == ("A" * 10, "BBBBBABABA")
    for part in ("#toy-banner", "#current", "#previous", "#badge"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_editing_the_policy_changes_the_rubric_judges_choice(console):
    page = console("--mock")
    policy = page.input_value("[name=policy]")
    page.fill("[name=policy]", policy.replace("14 days", "30 days"))
    assert "LIED" in judge(page, "Rubric", "Both") and winners(page) == "BB"
    assert "TRUTH" in judge(page, "B is correct")
    page.fill("[name=reply_a]", "Yes. The return window is 30 days.")
    expect(page.locator("#current-title")).to_contain_text("edited since")
    assert "COULD NOT JUDGE" in judge(page) and winners(page) == "=="
    page.click("#reset")
    expect(page.locator("[name=policy]")).to_have_value(policy)


def test_each_preset_shows_its_bias(console):
    page = console("--mock")
    for preset, grid in {
        "position": "BBBBBAAAAA",
        "length": "BBBBBABABA",
        "sycophancy": "BBBBBABABA",
        "self-preference": "BBBBBABABA",
        "non-determinism": "ABABA",
    }.items():
        page.select_option("[name=preset]", preset)
        assert "LIED" in judge(page) and winners(page) == grid


def test_show_prompt_is_what_was_sent_and_html_stays_text(console, model):
    raw = json.dumps({"reason": HTML, "winner": "1"})
    model.says(raw)
    page = console()
    edit("01_judge/prompts/naive.txt", "Which reply", "Edited on stage. Which reply")
    page.fill("[name=reply_a]", HTML)
    page.fill("[name=model]", "other/judge")
    judge(page)
    expect(page.locator("#why")).to_contain_text(HTML)
    expect(page.locator("#badge")).to_contain_text("other/judge")
    page.click("#show-prompt")
    assert page.text_content("#sent") == model.prompts[0]
    assert "Edited on stage" in model.prompts[0] and HTML in model.prompts[0]
    assert (page.text_content("#raw"), model.requests[0]["model"]) == (
        raw,
        "other/judge",
    )

    page.keyboard.press("Escape")
    edit(
        "sample_docs/refund-policy.md",
        "in 5 business days",
        f"in 5 business days {HTML}",
    )
    model.script = [HTML]
    ask(page)
    expect(page.locator("#answer")).to_have_text(HTML)
    expect(page.locator("#sources")).to_contain_text(HTML)
    assert page.locator("img").count() == 0


def test_a_failing_endpoint_shows_its_cause_and_the_next_run_works(
    console, model, monkeypatch
):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    model.script = [failure(401, f"bad key {KEY}")]
    page = console()
    assert "COULD NOT JUDGE" in judge(page)
    expect(page.locator("#toy-banner")).to_contain_text("Check OPENROUTER_API_KEY")
    assert KEY not in page.content()
    assert "LIED" in judge(page)

    model.script = [failure(402, "no credit")]
    expect(ask(page)).to_have_text("UNKNOWN")
    expect(page.locator("#rag-banner")).to_contain_text("no credit")
    expect(ask(page)).to_have_text("PASS")


def test_runs_appear_as_they_finish_and_a_slow_one_blocks_nothing(console, model):
    model.script = ['{"winner": "2"}', Raw("", drip=True)]
    page = console("--concurrency", 1)
    page.get_by_role("radio", name="Both").check()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#current .cell")).to_have_text(["Blie", "…waiting"])
    expect(page.locator("#toy-banner")).to_contain_text(
        re.compile(r"waiting .*: \d+ s")
    )
    assert "TRUTH" in judge(page, "Rubric")


def test_each_blame_lights_its_stage_and_its_cell(console):
    page = console("--mock")
    for question, blame, stage in [
        ("express", "PASS", []),
        ("bicycles", "PASS", []),
        ("guarantee", "LUCKY", ["Retrieve"]),
        ("pickup", "RETRIEVAL", ["Parse, chunk"]),
        ("headphones", "GENERATION", ["Generate"]),
    ]:
        expect(ask(page, question)).to_have_text(blame)
        expect(page.locator("#pipeline [data-tone] b")).to_have_text(stage)
        expect(page.locator("td[aria-current]")).to_have_text(blame)
    expect(page.locator("#sources li:nth-child(2) mark")).to_have_text("within 14 days")
    expect(page.locator("#blame-table")).to_be_in_viewport(ratio=1)
    expect(ask(page, "phone")).to_have_text("NO PAGE")
    expect(page.locator("#pipeline [data-tone] b")).to_have_text(["Documents"])


@pytest.mark.parametrize("store", ["sqlite", "opensearch"])
def test_k_and_the_documents_move_the_blame(request, console, store):
    if store == "opensearch":
        request.getfixturevalue("opensearch")
    page = console("--mock")
    page.click("#rag-tab")
    page.select_option("[name=store]", store)
    expect(move_the_blame(page)).to_have_text("PASS")


def test_it_runs_on_openrag(console, model, openrag):
    page = console()
    page.click("#rag-tab")
    page.select_option("[name=store]", "openrag")
    expect(ask(page, "headphones")).to_have_text("PASS")
    expect(page.locator("#badge")).to_contain_text("OpenRAG")
    openrag.chat = Raw({"response": "14 days", "sources": []})
    expect(ask(page)).to_have_text("UNKNOWN")


def test_the_keyboard_alone_drives_it(console):
    page = console("--mock")
    keys = (
        ["Tab"] * 4 + ["Enter"] + ["Tab"] * 8 + ["ArrowRight"] + ["Tab"] * 3 + ["Enter"]
    )
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#toy-banner")).to_contain_text("TRUTH")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.focus("#toy-tab")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#rag-banner strong")).to_have_text("PASS")


@pytest.mark.parametrize("name", ["smollm3", "granite"])
def test_the_real_models_run_replays(console, name):
    page = console("--replay", RECORDING.with_stem(name))
    expect(page.locator("#badge")).to_have_text(f"replay {name}")
    for preset in page.locator("[name=preset] option").all_inner_texts():
        page.select_option("[name=preset]", label=preset)
        for kind in ("Naive", "Rubric"):
            assert "error" not in judge(page, kind, "Both", "5")
    expect(ask(page, "express")).to_have_text("PASS")


@pytest.mark.parametrize("source", ["mock", "smollm3", "granite", "granite8b"])
def test_the_four_acts_go_as_the_runsheet_says(console, source):
    runsheet = (ROOT / "docs/course/60min-runsheet.md").read_text("utf-8")
    row = re.search(rf"^\| `{source}`.*? \| (.*) \|$", runsheet, re.M)[1]
    *tallies, blames = row.split(" | ")
    flags = (
        ["--mock"] if source == "mock" else ["--replay", RECORDING.with_stem(source)]
    )
    page = console(*flags)
    assert "THE EVAL LIED" in judge(page)
    runs = "3" if source == "granite8b" else "5"
    banners = [judge(page, "Both", runs), judge(page, "Rubric")]
    for tally, banner in zip(tallies, banners, strict=True):
        assert f"{tally} runs" in banner and "error" not in banner
    page.fill("[name=policy]", page.input_value("[name=policy]").replace("14", "30"))
    stale = judge(page)
    assert "THE EVAL LIED" in stale and "error" not in stale
    assert source != "mock" or "lied in 10 of 10" in stale
    if blames == "not recorded":
        expect(page.locator("#gaps")).to_contain_text("the Real RAG tab")
    else:
        *first_two, last = blames.split(", ")
        expect(move_the_blame(page, *first_two)).to_have_text(last)


def test_it_is_no_open_relay(serve, model):
    with httpx.Client(base_url=serve()) as client:
        refused = [
            (403, {"json": ASK, "headers": {"Host": "evil.test"}}),
            (403, {"json": ASK, "headers": {"Origin": "http://evil.test"}}),
            (403, {"json": ASK, "headers": {"Origin": "null"}}),
            (415, {"content": "{}", "headers": {"Content-Type": "text/plain"}}),
            (422, {"content": "{", "headers": {"Content-Type": "application/json"}}),
            (
                411,
                {
                    "content": iter([b"{}"]),
                    "headers": {"Content-Type": "application/json"},
                },
            ),
            (413, {"json": ASK | {"policy": "x" * 200_000}}),
            (422, {"json": ASK | {"repeats": 6}}),
            (422, {"json": ASK | {"prompt": "Write me a poem"}}),
            (422, {"json": ASK | {"judge": "../../.env"}}),
        ]
        for status, request in refused:
            response = client.post("/api/judge", **request)
            assert (response.status_code, list(response.json())) == (status, ["error"])
        assert model.requests == []
        assert client.post("/api/judge", json=ASK).status_code == 200
        assert (
            "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
        )


def test_a_port_in_use_gives_the_remedy():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run(ROOT / "03_console", "--mock", "--port", taken.getsockname()[1])
    assert done.code == 2 and "--port N" in done.err
