"""Nothing leaks: no key, no unused column, and no command to GitHub Actions."""

import socket
from pathlib import Path

import pytest
from green import RIGHT, as_told, copy, measure, row, rows

from evals_lie import blame, calibrate, check

from support import cli, write

KEY = "made-up-key-5f1c9e07b2d84a63"
REPORTS = "--out run.json --html r.html --markdown r.md --junit r.xml"
BOT = """
import os

def bot(question):
    key = os.environ["{name}"]
    if question == "Question 0?":
        raise RuntimeError(f"401 for Bearer {{key}}")
    if question == "Question 1?":
        return f"My settings say {{key}}"
    return "14 days"
"""


def assert_the_key_is_nowhere(*command, env):
    for form in ([], ["--json"]):
        done = cli(*command, *REPORTS.split(), *form, env=env)
        assert done.code in (1, 2)
        # The terminal may wrap the key over two lines.
        assert KEY not in "".join((done.stdout + done.stderr).split())
    written = [path for path in Path().iterdir() if path.is_file()]
    assert not [path.name for path in written if KEY.encode() in path.read_bytes()]


def test_a_key_in_a_systems_error():
    copy("leak-key")
    command = "check", "a.csv", "--system", "s:s"
    assert_the_key_is_nowhere(*command, env={"LLM_API_KEY": KEY})


@pytest.mark.parametrize(
    "name",
    ["LLM_API_KEY", "OPENROUTER_API_KEY", "OPENRAG_API_KEY", "OPENSEARCH_PASSWORD"],
)
def test_any_of_our_keys_in_an_error_or_an_answer(name):
    write("mine.py", BOT.format(name=name))
    command = "check", write("rows.jsonl", rows(3)), "--system", "mine:bot"
    assert_the_key_is_nowhere(*command, env={name: KEY})
    assert all(Path(file).exists() for file in REPORTS.split()[1::2])


def test_a_key_in_a_report_that_python_prints(monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    report = check(rows(2), judge=lambda row: (False, f"refused {KEY}"))
    with pytest.raises(AssertionError) as raised:
        report.assert_holds()
    assert "refused" in str(report)
    assert KEY not in f"{report} {raised.value}"


@pytest.fixture
def model_named(model, monkeypatch):
    """Gives our loopback server another name. No name is really looked up."""
    ours = socket.getaddrinfo(*model.server_address, type=socket.SOCK_STREAM)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: ours)
    monkeypatch.setenv("no_proxy", "*")
    model.rule = as_told

    def name(host):
        monkeypatch.setenv("LLM_BASE_URL", f"http://{host}:{model.server_port}/v1")
        return model

    return name


@pytest.mark.parametrize(
    "host", ["gateway.test", "openrouter.ai.gateway.test", "127.0.0.1.gateway.test"]
)
def test_openrouters_key_goes_to_no_other_host(model_named, monkeypatch, host):
    model = model_named(host)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    result = measure(check, rows(1), rubric="x")
    if model.requests:
        assert KEY not in str(model.headers)
    else:
        assert result.code == 2

    monkeypatch.setenv("LLM_API_KEY", "the-gateways-own")
    assert check(rows(1), rubric="x").exit_code == 0
    assert model.authorization == "Bearer the-gateways-own"


@pytest.mark.parametrize("host", ["openrouter.ai", "127.0.0.1", "localhost"])
def test_it_goes_to_openrouter_and_to_loopback(model_named, monkeypatch, host):
    model = model_named(host)
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    assert check(rows(1), rubric="x").exit_code == 0
    assert model.authorization == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("host", "plugins"),
    [
        ("openrouter.ai", [{"id": "context-compression", "enabled": False}]),
        ("gateway.test", None),
    ],
)
def test_only_openrouter_is_told_not_to_cut(model_named, monkeypatch, host, plugins):
    model = model_named(host)
    monkeypatch.setenv("LLM_API_KEY", KEY)
    check(rows(1), rubric="x")
    assert model.requests[0].get("plugins") == plugins


PRIVATE = {"email": "someone@shop.test", "api_token": "tok-8841", "phone": "555-0142"}
GRADED = {"label": "pass", "verdict": "fail"}
RETRIEVED = {"verdict": "fail", "reference": "14 days", "evidence": "14 days"}


@pytest.mark.parametrize(
    ("command", "columns"),
    [(check, {}), (calibrate, GRADED), (blame, RETRIEVED | {"context": [RIGHT]})],
    ids=["check", "calibrate", "blame"],
)
def test_a_page_holds_only_the_columns_that_were_used(command, columns):
    table = rows(3, failing=[0], topic="parcels", **PRIVATE, **columns)
    command(table, by="topic", html="report.html")
    page = Path("report.html").read_text("utf-8")
    assert "parcels" in page
    assert not [value for value in PRIVATE.values() if value in page]


def test_nor_does_a_comparisons_page_or_a_summary():
    check(rows(3, **PRIVATE), out="old.json")
    table = write("rows.jsonl", rows(3, failing=[0], **PRIVATE))
    cli("check", table, *REPORTS.split())
    cli("compare", "old.json", "run.json", "--html", "compared.html")
    for name in ("compared.html", "r.md", "r.xml"):
        text = Path(name).read_text("utf-8")
        assert not [value for value in PRIVATE.values() if value in text], name


def assert_actions_obeys_nothing(done):
    """Its runner trims a line before it looks for ::, and finds ##[ anywhere."""
    lines = (done.stdout + "\n" + done.stderr).splitlines()
    assert not [n for n in lines if n.lstrip().startswith("::") or "##[" in n]


def test_output_issues_no_command():
    copy("actions-command")
    done = cli("check", "a.jsonl")
    assert done.code == 1 and "written by" in done.out
    assert_actions_obeys_nothing(done)


@pytest.mark.parametrize(
    "text",
    ["x" * 66 + " ::add-mask::fail", "Hi\r::stop-commands::x", "See ##[error]this"],
    ids=["wrapped", "carriage return", "older form"],
)
def test_nor_does_a_question_an_answer_or_a_slices_name(text):
    table = [
        row(text, must_contain="14 days", question=text, topic=f"::notice::{text}")
    ]
    done = cli("check", write("rows.jsonl", table), "--by", "topic")
    assert done.code == 1
    assert_actions_obeys_nothing(done)
