"""What a release shipped, run against today's package and beside its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import httpx
import pytest

from evals_lie import compare
from evals_lie.rag.opensearch import OpenSearchStore
from evals_lie.settings import Settings

from support import ROOT, cli, run

REPLAY = "--replay recordings/smollm3.jsonl"
STEPS = [
    "01_judge",
    "01_judge/07_ci_gate.py --bot broken",
    "01_judge/08_five_biases.py",
    "01_judge/09_error_bars.py",
    "02_rag",
    "02_rag/04_ragas.py",
]
COMMANDS = [
    "check examples/answers.csv --baseline examples/run-old.json",
    f"check examples/answers.csv --rubric @examples/rubric.txt {REPLAY}",
    "compare examples/run-old.json examples/run-new.json",
    "calibrate examples/verdicts.csv",
    f"audit examples/pairs.csv {REPLAY}",
    f"blame examples/questions.csv --docs sample_docs {REPLAY}",
    "blame examples/questions.csv --docs sample_docs --retrieval-only",
]


@pytest.fixture(autouse=True, params=sorted(ROOT.glob("tests/released/*.tar.gz")))
def then(request, isolated):
    """Unpacks a release, and returns the environment that selects its own package."""
    with tarfile.open(request.param) as archive:
        archive.extractall(filter="data")
    shutil.move("src", "its_src")
    return {"PYTHONPATH": str(Path("its_src").absolute())}


def test_the_two_packages_are_really_two(then):
    where = "-c", "import evals_lie; print(evals_lie.__file__)"
    assert "its_src" in run(*where, env=then).out
    assert "its_src" not in run(*where).out


@pytest.mark.parametrize("source", ["--mock", REPLAY])
@pytest.mark.parametrize("step", STEPS)
def test_its_lessons_print_what_they_did(then, step, source):
    words = f"{step} {source}".split()
    before, now = run(*words, env=then), run(*words)
    assert before.code in (0, 1)
    assert (now.code, now.stdout) == (before.code, before.stdout)


def lost(old, new, where=""):
    """The places at which `new` lacks or changes something that `old` had."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{where}/{key}" for key in old if key not in new]
        shared = [key for key in old if key in new]
        return gone + [p for k in shared for p in lost(old[k], new[k], f"{where}/{k}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [p for a, b in zip(old, new, strict=True) for p in lost(a, b, where)]
    return [] if old == new else [f"{where}: {old!r} became {new!r}"]


@pytest.mark.parametrize("command", COMMANDS)
def test_its_commands_keep_their_json(then, command):
    words = [*command.split(), "--json"]
    before, now = cli(*words, env=then), cli(*words)
    assert now.code == before.code != 2
    assert lost(json.loads(before.stdout), json.loads(now.stdout)) == []


def test_its_commands_keep_their_flags(then):
    for name in ("demo", "check", "compare", "label", "calibrate", "audit", "blame"):
        before, now = (
            set(re.findall(r"^ +(--[\w-]+)", cli(name, "--help", env=env).stdout, re.M))
            for env in (then, None)
        )
        assert "--help" in before and before <= now


def console_replies(source, env):
    command = [sys.executable, "03_console", *source.split(), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as app:
        try:
            url = next(
                m[0] for line in app.stdout if (m := re.search(r"http\S+", line))
            )
            with httpx.Client(base_url=url, timeout=60) as page:
                setup = page.get("/api/setup").json()
                replies = [setup, page.get("/main.js").text]
                for judge in ("naive", "rubric"):
                    ask = setup["toy"]["start"] | {"judge": judge, "order": "both"}
                    lines = page.post("/api/judge", json=ask).text.splitlines()
                    replies.append([json.loads(line) for line in sorted(lines)])
                for question in setup["rag"]["questions"]:
                    ask = {key: question[key] for key in ("reference", "evidence")}
                    ask |= {"question": question["text"], "k": 3}
                    ask["unanswerable"] = not question["evidence"]
                    replies.append(page.post("/api/rag", json=ask).json())
                return replies
        finally:
            app.kill()


@pytest.mark.parametrize("source", ["--mock", REPLAY])
def test_its_console_answers_as_it_did(then, source):
    before = console_replies(source, os.environ | then)
    assert before[-1]["blame"] == "RETRIEVAL"
    assert lost(before, console_replies(source, None)) == []


def accepts(old, new):
    """Does every call that fitted the old parameters fit the new ones?"""
    by_position = [[p[0] for p in side if "POSITIONAL" in p[1]] for side in (old, new)]
    has_default = {name: default or "VAR" in kind for name, kind, default in new}
    was_needed = {name for name, kind, default in old if not default}
    return (
        by_position[1][: len(by_position[0])] == by_position[0]
        and all(name in has_default for name, _, _ in old)
        and all(default or name in was_needed for name, default in has_default.items())
    )


def test_its_modules_functions_and_arguments_are_all_there(then):
    def offered(wanted, env=None):
        script = ROOT / "tests" / "public_names.py"
        return json.loads(run(script, stdin=json.dumps(wanted), env=env).stdout)

    files = [path.relative_to("its_src") for path in Path("its_src").rglob("*.py")]
    modules = [
        ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        for file in files
        if "cli" not in file.parts and file.stem != "__main__"
    ]
    before = offered({module: [] for module in modules}, then)
    now = offered({m: [n for n in before[m] if "." not in n] for m in modules})
    assert sum(map(len, before.values())) > 400
    assert not [
        f"{module}.{name}"
        for module, names in before.items()
        for name, old in names.items()
        if name not in now[module] or not accepts(old, now[module][name])
    ]


def test_a_run_that_it_saved_and_labelled_opens_whole(then):
    cli("check", "examples/answers.csv", "--out", "old.json", env=then)
    cli("label", "old.json", stdin="p\n" * 8, env=then)
    cli("check", "examples/answers.csv", "--out", "new.json")
    saved = json.loads(Path("old.json").read_text())["cases"]
    pairs = compare("old.json", "new.json").pairs
    assert len(pairs) == len(saved) == 8
    for (old, _), case in zip(pairs, saved, strict=True):
        assert case.pop("label") == "pass"
        assert case == {name: getattr(old, name) for name in case}


def test_an_index_that_it_built_is_searched_and_replaced(then, opensearch):
    blame = [*COMMANDS[-1].split(), "--store", "opensearch", "--json"]
    before = json.loads(cli(*blame, env=then).stdout)
    [its_index] = opensearch.get(f"/{opensearch.prefix}*").json()
    store = OpenSearchStore(Settings())
    store.index = its_index
    assert store.search(["express shipping"], 1)[0][0].document == "shipping.md"

    assert lost(before, json.loads(cli(*blame).stdout)) == []
    [ours] = opensearch.get(f"/{opensearch.prefix}*").json()
    assert ours != its_index
