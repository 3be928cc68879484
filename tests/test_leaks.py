"""No key leaves for a terminal, a file or the wrong server, and no CI command."""

import html
import json
import re
from pathlib import Path

import pytest

from evals_lie import LLM, EvalError
from evals_lie.files import append_text, write_atomic
from evals_lie.llm.providers import key_name
from evals_lie.settings import Settings, redact
from evals_lie.terminal import show
from evals_lie.text import shorten

from support import cli, run, write

KEY = "sk-live_4f9a8b7c6d5e4f3a2b1c"


@pytest.mark.parametrize("name", ["LLM_API_KEY", "ANTHROPIC_API_KEY"])
@pytest.mark.parametrize("verb", ["raise RuntimeError", "return str"])
def test_a_key_that_the_system_shows_is_in_no_output(name, verb):
    write("s.py", f"import os\ndef s(q): {verb}('x ' * 20 + os.environ['{name}'])")
    files = {"--out": "r.json", "--html": "r.html", "--markdown": "r.md"}
    files["--junit"] = "r.xml"
    rows = write("a.csv", "question,must_contain\nq,14 days\n")
    flags = [word for pair in files.items() for word in pair]
    done = cli("check", rows, "--system", "s:s", *flags, env={name: KEY})
    assert f"[{name}]" in done.out
    texts = [done.out, done.err, *(Path(file).read_text() for file in files.values())]
    assert not [text for text in texts if KEY[-8:] in text]


def test_each_spelling_of_a_secret_in_the_env_file_is_hidden():
    secret = 'p<4>"&é\\/word'
    write(".env", f"SHOP_DB_PASSWORD='{secret}'")
    Settings()
    text = " ".join([secret, html.escape(secret), json.dumps(secret)[1:-1]])
    write_atomic(Path("a"), text.encode())
    append_text(write("b", "earlier "), text)
    hidden = " ".join(["[SHOP_DB_PASSWORD]"] * 3)
    assert redact(text) == Path("a").read_text() == hidden
    assert Path("b").read_text() == f"earlier {hidden}"
    assert secret[:5] not in shorten(f"see {secret}", 13)


@pytest.mark.parametrize("dummy", ["x", "ollama", "test", "not-needed", "12345678"])
def test_a_dummy_key_garbles_nothing(monkeypatch, dummy):
    monkeypatch.setenv("LLM_API_KEY", dummy)
    Settings()
    assert redact(f"a {dummy} here") == f"a {dummy} here"


def test_a_crash_shows_no_key():
    code = (
        "import os, sys\nfrom evals_lie.terminal.running import exit_with\n"
        "sys.stderr = sys.stdout\nexit_with(lambda: {}[os.environ['LLM_API_KEY']])"
    )
    done = run("-c", code, env={"LLM_API_KEY": KEY})
    assert done.code == 2 and "KeyError: '[LLM_API_KEY]'" in done.out


def test_a_recording_holds_no_key_and_replays_with_or_without_it(model, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    model.says("No.")
    LLM(record="r.jsonl").answer(f"Is {KEY} valid?")
    assert KEY not in Path("r.jsonl").read_text()
    code = "from evals_lie import LLM\n"
    code += f"print(LLM(replay='r.jsonl').answer('Is {KEY} valid?'))"
    for key in (KEY, ""):
        assert run("-c", code, env={"LLM_API_KEY": key}).out == "No."


@pytest.mark.parametrize(
    ("host", "gets_it"),
    [
        ("openrouter.ai", True),
        ("eu.openrouter.ai", True),
        ("localhost:4000", True),
        ("[::1]:4000", True),
        ("models.example", False),
        ("openrouter.ai.example", False),
        ("localhost.example", False),
    ],
)
def test_openrouters_key_is_chosen_only_for_openrouter_or_loopback(host, gets_it):
    """This only reads the settings. No client is made."""
    url = f"https://{host}/v1"
    settings = Settings().replacing(LLM_BASE_URL=url, OPENROUTER_API_KEY=KEY)
    if gets_it:
        assert key_name(settings) == "OPENROUTER_API_KEY"
    else:
        with pytest.raises(EvalError, match="LLM_API_KEY"):
            key_name(settings)
    assert key_name(settings.replacing(LLM_API_KEY="none")) == "LLM_API_KEY"


def test_no_wrapping_makes_a_ci_command(capsys):
    for words in range(20):
        text = f"{'word ' * words}::error::boo ##[error]boo\n\u00a0::stop-commands::x"
        for display in (show.say, show.warn, show.verbatim):
            display(text)
        show.fields(("Answer", text))
        show.table(["A"], [[text]])
    printed = "".join(capsys.readouterr())
    assert "boo" in printed and not re.search(r"(?m)^\s*::.*::|##\[", printed)


def test_json_keeps_its_values_and_code_its_colons(capsys):
    value = {"answer": "\\##[error]boo ###vso[x]\n::error::boo"}
    show.json_object(value)
    show.say("std::vector::size")
    line, code = capsys.readouterr().out.splitlines()
    assert json.loads(line) == value and "##[" not in line
    assert code == "std::vector::size"
