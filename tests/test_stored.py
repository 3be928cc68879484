"""What each release wrote still opens whole. See stored/README.md."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from evals_lie import calibrate, compare

from support import ROOT, cli, cli_json, edit, load, write

STORED = ROOT / "tests" / "stored"
MAKE = load("tests/stored/make.py")
RELEASES = MAKE["RELEASES"]


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def each(kind, names):
    """Runs a test once for each entry of that kind, among its release's files."""
    entries = [
        pytest.param(release, *entry, id=f"{release}-{entry[0].split()[-1]}")
        for release in RELEASES
        for entry in read(STORED / release / "printed.json")[kind].items()
    ]
    return pytest.mark.parametrize(f"release, {names}", entries, indirect=["release"])


@pytest.fixture(params=RELEASES)
def release(request):
    for folder in ("rows", request.param):
        shutil.copytree(STORED / folder, ".", dirs_exist_ok=True)
    # The changelog's upgrade step, for a row with a reference and no evidence.
    edit("questions.csv", "do not say.,", "do not say.,[]")
    lines = Path("export.jsonl").read_text("utf-8").splitlines()
    write("export.jsonl", [{"evidence": []} | json.loads(line) for line in lines])
    return request.param


@pytest.fixture
def stub(model, monkeypatch):
    model.rule = MAKE["reply"]
    monkeypatch.setenv("JUDGE_MODEL", "stub")


def notes_in(*paths):
    texts = (Path(path).read_text("utf-8") for path in paths)
    return {note for text in texts for note in re.findall(r"remark-\d", text)}


def assert_gives(command, figures):
    _, report = cli_json(*shlex.split(command))
    assert {key: report.get(key) for key in figures} == figures, report


def test_every_stored_file_is_opened_by_a_test(release):
    listed = Path("printed.json").read_text("utf-8") + "printed.json indexes.json"
    assert not [f.name for f in (STORED / release).iterdir() if f.name not in listed]


@each("runs", "run, command")
def test_a_run_keeps_its_rows_and_outcomes(release, run, command):
    saved = read(run)["cases"]
    labels = write("all-pass.jsonl", [{"id": c["id"], "label": "pass"} for c in saved])
    report = calibrate(run, labels=labels, out="again.json").to_dict()

    failed = [case["id"] for case in saved if case["outcome"] == "fail"]
    assert (report["tp"], report["fn"]) == (len(saved) - len(failed), len(failed))
    assert report["disagreements"] == failed
    for old, new in zip(saved, read("again.json")["cases"], strict=True):
        for key in ("id", "outcome", "question", "answer", "reference", "context"):
            assert new.get(key) == old.get(key)


@each("runs", "run, command")
def test_a_run_is_a_baseline_for_the_same_command_today(release, stub, run, command):
    cli(*shlex.split(command), "--out", "today.json")
    report = compare(run, "today.json")
    figures = report.to_dict()
    assert figures["paired"] == len(read(run)["cases"])
    assert (figures["fixed"], figures["broken"], report.exit_code) == (0, 0, 0)


def test_the_labels_in_a_run_are_read(release):
    saved = read("run-labelled.json")["cases"]
    report = calibrate("run-labelled.json").to_dict()
    assert sum(report[cell] for cell in ("tp", "fn", "fp", "tn")) == len(saved) == 8
    differ = [case["id"] for case in saved if case["label"] != case["outcome"]]
    assert report["disagreements"] == differ


def test_saving_over_a_labelled_run_loses_no_label_or_note(release):
    before, notes = calibrate("run-labelled.json"), notes_in("run-labelled.json")
    cli("check", "plain.csv", "--out", "run-labelled.json")
    after = calibrate("run-labelled.json", html="report.html")
    for key in ("tp", "fn", "fp", "tn", "disagreements"):
        assert after.to_dict()[key] == before.to_dict()[key]
    assert notes_in("report.html") == notes


@each("labels", "rows, figures")
def test_every_label_joins_and_keeps_its_note(release, rows, figures):
    assert_gives(f"calibrate {rows} --html report.html", figures)
    if "--split" not in rows:
        assert notes_in("report.html") == notes_in(rows.split()[-1])


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_file_of_labels_grows(release, kind):
    labels = Path(f"labels-plain.{kind}")
    written = b"".join(labels.read_bytes().splitlines(keepends=True)[:-2])
    labels.write_bytes(written)
    assert calibrate("plain.csv", labels=labels).to_dict()["unlabelled"] == 2

    cli("label", "plain.csv", "--labels", labels, stdin="p\n" * 8)
    assert labels.read_bytes().startswith(written)
    assert calibrate("plain.csv", labels=labels).to_dict()["unlabelled"] == 0


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_an_old_label_does_not_pass_to_a_changed_answer(release):
    rows = Path("plain.csv").read_text("utf-8").replace("At noon.", "At nine.")
    changed = write("changed.csv", rows)
    assert calibrate(changed, labels="labels-plain.csv").to_dict()["unlabelled"] == 1


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_a_saved_calibration_is_compared_with(release, stub):
    command = read("printed.json")["runs"]["run-calibrate.json"]
    code, report = cli_json(*shlex.split(command), "--against", "run-calibrate.json")
    assert code == 0
    assert [report["against"][k] for k in ("paired", "better", "worse")] == [8, 0, 0]


@each("replays", "command, figures")
def test_a_recording_replays(release, command, figures):
    assert_gives(command, figures)


def test_an_index_is_known_as_ours_and_replaced(release, opensearch):
    [index] = read("indexes.json").values()
    its, foreign = f"{opensearch.prefix}-1", f"{opensearch.prefix}-2"
    opensearch.put(f"/{its}", json=index).raise_for_status()
    del index["mappings"]["_meta"]
    opensearch.put(f"/{foreign}", json=index).raise_for_status()

    blame = f"{MAKE['DOCS']} --retrieval-only --store opensearch"
    assert_gives(blame, {"recall_at_k": pytest.approx(2 / 3)})
    left = opensearch.get(f"/{opensearch.prefix}*").json()
    assert its not in left and foreign in left
