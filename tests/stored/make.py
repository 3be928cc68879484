"""Have a release write its files: make.py RELEASE ITS_SRC OPENSEARCH_URL"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from servers import ModelServer, Raw  # noqa: E402

RELEASES = ["7894d96", "46eee15", "073bb42"]
FIGURES = {
    "check": ["total", "passed", "failed", "errors", "flaky"],
    "calibrate": ["tp", "fn", "fp", "tn", "unjudged"],
    "audit": ["pairs", "accuracy", "flips", "unjudged", "failed_calls"],
    "blame": ["total", "pass", "retrieval", "generation", "lucky", "unknown", "mrr"],
}
RUBRIC = "--rubric 'The reply is right.'"
OWN = "--verdict-pattern '(PASS|FAIL)' --judge-prompt"
DOCS = "blame questions.csv --docs docs --k 2"

# Each job starts with the place, in RELEASES, of the first release that can do it.
RUNS = [
    (0, "check", "check plain.csv"),
    (0, "no-ids", "check no-ids.csv"),
    (0, "repeats", f"check plain.csv {RUBRIC} --repeats 2"),
    (0, "labelled", f"check plain.csv {RUBRIC}"),
    (1, "groups", "check plain.csv --group topic --by topic"),
    (1, "chats", f"check chats.jsonl {RUBRIC}"),
    (1, "calibrate", f"calibrate plain.csv --labels labels-plain.csv {RUBRIC}"),
    (1, "blame", DOCS),
    (1, "retrieval", f"{DOCS} --retrieval-only"),
    (2, "criteria", f"check plain.csv {RUBRIC} --rubric 'It is kind.'"),
    (2, "calls", f"check calls.jsonl {RUBRIC}"),
]
LABELS = [
    (1, "plain.csv", "plain.csv"),
    (1, "plain.jsonl", "plain.jsonl"),
    (1, "no-ids.csv", "no-ids.csv"),
    (1, "chats.jsonl", "chats.csv"),
    (1, "chat-cells.jsonl", "chat-cells.jsonl"),
    (1, "unanswered.jsonl", "unanswered.csv"),
    (1, "calls.jsonl", "calls.jsonl"),
    (1, "prices.xlsx", "prices.csv"),
    (2, "shapes.jsonl", "shapes.csv"),
]
RECORDINGS = [
    (0, "rubric", f"check keyed.jsonl {RUBRIC}"),
    (0, "repeats", f"check plain.csv {RUBRIC} --repeats 2"),
    (0, "object-reference", f"check object-reference.jsonl {RUBRIC}"),
    (0, "calibrate", f"calibrate in-place.csv {RUBRIC}"),
    (0, "pairs", "audit pairs.csv --repeats 1"),
    (0, "blame", DOCS),
    (1, "chats", f"check chats.jsonl {RUBRIC}"),
    (1, "chat-cells", f"check chat-cells.jsonl {RUBRIC}"),
    (1, "calls", f"check calls.jsonl {RUBRIC}"),
    (1, "own-prompt", f"check plain.csv {OWN} prompt.txt"),
    (1, "own-prompt-calls", f"check calls.jsonl {OWN} chat-prompt.txt"),
    (1, "export", "blame export.jsonl"),
    (2, "shapes", f"check shapes.jsonl {RUBRIC}"),
    (2, "embeddings", f"{DOCS} --retrieval-only --search hybrid"),
]


def reply(body):
    """No model: it objects to "30 days", and its vectors count letters."""
    if "input" in body:
        vectors = [[text.count(c) + 0.5 for c in "rxp$"] for text in body["input"]]
        data = [{"index": n, "embedding": v} for n, v in enumerate(vectors)]
        return Raw({"data": data})
    prompt = body["messages"][-1]["content"]
    objects = "30 days" in prompt
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    if schema:
        choices = {
            name: field.get("enum", ["A reason."] * 2)
            for name, field in schema["properties"].items()
        }
        return json.dumps({name: words[objects] for name, words in choices.items()})
    if "PASS or FAIL" in prompt:
        return "FAIL" if objects else "PASS"
    return "30 days." if "does express" in prompt else "14 days."


def make(release, source, opensearch, model):
    age, printed = RELEASES.index(release), {"labels": {}, "runs": {}, "replays": {}}
    prefix = f"stored-{release}"
    env = os.environ | {
        "PYTHONPATH": source,
        "LLM_BASE_URL": f"{model.url}/v1",
        "OLLAMA_HOST": model.url,
        "OPENRAG_URL": model.url,
        "OPENSEARCH_URL": opensearch,
        "OPENSEARCH_INDEX": prefix,
        "JUDGE_MODEL": "stub",
        "EMBEDDING_MODEL": "stub-vectors",
    }

    def run(command, stdin=""):
        words = [sys.executable, "-m", "evals_lie", *shlex.split(command)]
        done = subprocess.run(
            words, input=stdin, env=env, capture_output=True, text=True
        )
        assert done.returncode in (0, 1), (command, done.stdout, done.stderr)
        return done.stdout

    def figures(command):
        report = json.loads(run(f"{command} --json"))
        return {key: report[key] for key in FIGURES[command.split()[0]]}

    def label(rows):
        notes = [f" remark-{n}, “déjà vu”" if age else "" for n in range(9)]
        marks = "".join(f"{'pfp'[n % 3]}{note}\n" for n, note in enumerate(notes))
        run(f"label {rows} --seed 1", marks)
        if age or not rows.startswith("run-"):  # The first could not calibrate a run.
            printed["labels"][rows] = figures(f"calibrate {rows}")

    for kind in ("csv", "jsonl"):
        label(shutil.copy(f"plain.{kind}", f"in-place.{kind}"))
    for since, rows, name in LABELS:
        if since <= age:
            label(f"{rows} --labels labels-{name}")
    for since, name, command in RUNS:
        if since <= age:
            run(f"{command} --out run-{name}.json")
            printed["runs"][f"run-{name}.json"] = command
    label("run-labelled.json")
    if age:
        for split in ("dev", "test"):
            rows = f"in-place.csv --split {split}"
            printed["labels"][rows] = figures(f"calibrate {rows}")
    for since, name, command in RECORDINGS:
        if since <= age:
            file = f"recording-{name}.jsonl"
            found = figures(f"{command} --record {file}")
            printed["replays"][f"{command} --replay {file}"] = found
    Path("printed.json").write_text(json.dumps(printed, indent=1) + "\n")

    search = "--search hybrid" if age > 1 else ""
    run(f"{DOCS} --retrieval-only --store opensearch {search}")
    indexes = httpx.get(f"{opensearch}/{prefix}*/_mapping").json()
    Path("indexes.json").write_text(json.dumps(indexes, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        server.rule = reply
        shutil.copytree(HERE / "rows", scratch, dirs_exist_ok=True)
        os.chdir(scratch)
        make(*sys.argv[1:], server)
        given = shutil.ignore_patterns(
            ".*", *(path.name for path in HERE.glob("rows/*"))
        )
        shutil.copytree(scratch, HERE / sys.argv[1], ignore=given)
