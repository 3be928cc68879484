import os
import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import httpx
import pytest

from evals_lie.cli.course import FOLDERS
from evals_lie.lesson import talk_steps
from evals_lie.settings import DEFAULTS

from servers import Raw, failure, source, verdict
from support import ROOT, cli, need, run, write

IMPORT_ALL = """
import importlib, pkgutil, evals_lie
for module in pkgutil.walk_packages(evals_lie.__path__, "evals_lie."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""
COMMANDS = [
    "check mine/examples/answers.csv",
    "compare mine/examples/run-old.json mine/examples/run-new.json",
    "calibrate mine/examples/verdicts.csv",
    "audit mine/examples/pairs.csv --replay mine/recordings/smollm3.jsonl",
    "blame mine/examples/questions.csv --docs mine/sample_docs --retrieval-only",
]


@pytest.fixture
def checkout(tmp_path):
    """A git repository of this tree, littered as a developer's would be."""
    need(shutil.which("git"), "install git")
    copy = tmp_path / "checkout"
    shutil.copytree(
        ROOT,
        copy,
        ignore=shutil.ignore_patterns(".git", ".venv*", ".*_cache", "LLMBar"),
    )
    for litter in (".env", "01_judge/.env", "02_rag/__pycache__/x.pyc"):
        write(copy / litter, "secret")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        subprocess.run([*git, *command], cwd=copy, check=True, capture_output=True)
    return copy


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout_the_course_runs(checkout, route, monkeypatch):
    """The git route doubles as the check of a newer Python, if one is named."""
    newer = os.environ.get("TEST_NEWER_PYTHON") if route == "git" else None
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    package = f"git+{checkout.as_uri()}"
    if route == "wheel":
        assert run("-m", "build", "--wheel", "--outdir", "dist", checkout).code == 0
        [package] = Path("dist").glob("*.whl")
        with zipfile.ZipFile(package) as wheel:
            names = "\n".join(wheel.namelist())
        litter = r"\.env$|cache|\.pyc|(?<!/starter)/test_|^tests"
        assert not re.search(litter, names, re.M)
        assert set(re.findall(r"^evals_lie/course/(\w+)/", names, re.M)) == {*FOLDERS}
    assert run("-m", "venv", "--without-pip", "venv", python=newer).code == 0
    programs = Path("venv", "Scripts" if os.name == "nt" else "bin").absolute()
    python = programs / "python"
    installed = run("-m", "pip", "--python", "venv", "install", "--no-compile", package)
    assert installed.code == 0, installed.stderr
    shutil.rmtree(checkout, ignore_errors=True)

    demo = run("demo", python=programs / "evals-lie")
    assert demo.code == 0
    assert "".join(re.findall(r"\[exit (\d)", demo.stdout)) == "100000010000"

    assert run("init", "mine", python=programs / "evals-lie").code == 0
    assert Path("mine/.env.example").exists()
    assert (
        run(
            "mine/01_judge", "--replay", "mine/recordings/smollm3.jsonl", python=python
        ).code
        == 0
    )
    assert run("mine/02_rag", "--mock", python=python).code == 0
    assert run("mine/05_agent/03_do_nothing.py", "--mock", python=python).code == 0
    assert run("-c", IMPORT_ALL, python=python).code == 0
    for command in COMMANDS:
        words = *command.split(), "--html", "report.html"
        assert cli(*words, python=python).code in (0, 1), command
    practice = run("mine/04_practice", python=python)
    assert practice.code == 1 and "Your checker took" in practice.out
    command = [python, "mine/03_console", "--mock", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as console:
        try:
            url = next(
                m[0] for line in console.stdout if (m := re.search(r"http\S+", line))
            )
            for path in ("/", "/main.js", "/api/setup"):
                assert httpx.get(url + path, timeout=60).status_code == 200
        finally:
            console.kill()


def test_the_wheel_has_a_place_for_every_folder_of_the_course():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    sources = project["tool"]["hatch"]["build"]["targets"]["wheel"]["sources"]
    del sources["src/evals_lie"]
    assert sources == {name: f"evals_lie/course/{name}" for name in FOLDERS}


def test_the_talk_ends_at_the_first_take_home_step(tmp_path):
    talk = [write(tmp_path / name, '"""Why?"""') for name in ("01_a.py", "02_b.py")]
    write("03_c.py", '"""Take-home: why?"""')
    write("04_mine.py", "")
    write("dataset.py", "")
    assert talk_steps(tmp_path) == talk


def test_init_overwrites_nothing():
    mine = write("mine/01_judge/scenario.toml", "my work")
    done = cli("init", "mine")
    assert (done.code, mine.read_text()) == (0, "my work")
    assert "Kept 1 file" in done.out and Path("mine/01_judge/01_naive.py").exists()
    assert cli("init", mine).code == 2


def test_demo_exits_2_if_a_step_could_not_measure():
    done = cli("demo", "--replay", "missing.jsonl")
    assert done.code == 2 and "[exit 2: could not measure]" in done.out


def test_the_env_example_gives_every_setting_and_its_default():
    text = (ROOT / ".env.example").read_text("utf-8")
    assert dict(re.findall(r"^(?:# )?([A-Z_]+)=(.*)", text, re.M)) == DEFAULTS


def test_doctor_is_content_when_every_part_works(model, opensearch, openrag):
    model.says(verdict("pass"))
    done = cli("doctor", env={"SYSTEM_MODEL": "bot"})
    assert (done.code, len(re.findall("^ok", done.stdout, re.M))) == (0, 5)
    assert [body["model"] for body in model.requests] == ["test-judge", "bot"]


def test_doctor_gives_the_remedy_for_each_failure(model, openrag):
    model.says(failure(401))
    done = cli("doctor", env={"OPENRAG_API_KEY": "orag_wrong"})
    assert (done.code, done.out.count("PROBLEM")) == (2, 3)
    for name in ("LLM_API_KEY", "OPENSEARCH_URL", "OPENRAG_API_KEY"):
        assert name in done.out


@pytest.mark.parametrize(
    ("chat", "results", "remedy"),
    [
        (Raw("Internal Server Error", 500), [source()], "Langflow"),
        (Raw({"response": "Error code: 429", "sources": [source()]}), [], "credit"),
        (Raw({"response": "Refunds.", "sources": []}), [source()], "0.8 or later"),
        (Raw({"response": "Nothing.", "sources": []}), [], "ingest your documents"),
    ],
)
def test_doctor_needs_an_openrag_chat_with_sources(
    model, openrag, chat, results, remedy
):
    model.says(verdict("pass"))
    openrag.chat, openrag.results = chat, results
    done = cli("doctor", env={"OPENSEARCH_URL": ""})
    assert (done.code, done.out.count("PROBLEM")) == (2, 1)
    assert remedy in " ".join(done.out.split())


def test_doctor_calls_nothing_that_is_not_configured():
    unset = dict.fromkeys(DEFAULTS, "")
    done = cli("doctor", env=unset | {"MOCK_MODE": "true"})
    assert (done.code, done.out.count("skipped")) == (0, 3)
    done = cli("doctor", env=unset)
    assert done.code == 2 and "No API key" in done.out
