import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evals_lie import EvalError, calibrate, label

from support import cli, cli_json, edit, write

FILES = {
    "excel.csv": (
        'Top\r\nanswer;Label;n\r\n"a;\r\n""b""";;=1+1\r\n;;\r\n é ;0;007\r\n',
        'Top\r\nanswer;Label;n\r\n"a;\r\n""b""";pass;=1+1\r\n;;\r\n é ;0;007\r\n',
    ),
    "new-column.csv": (
        "\ufeffanswer,n\na,1.10\nb",
        "\ufeffanswer,n,label\na,1.10,pass\nb,,pass",
    ),
    "short.tsv": ("answer\tlabel\na\n", "answer\tlabel\na\tpass\n"),
    "lines.jsonl": (
        '{"answer":"\\u00e9","n":1.10}\n'
        '{"x":{"label":1}, "label": null,"answer":"b"}\n',
        '{"answer":"\\u00e9","n":1.10, "label": "pass"}\n'
        '{"x":{"label":1}, "label": "pass","answer":"b"}\n',
    ),
    "wrapped.json": (
        '{"v": 1e3, "rows": [\n {"answer": "a", "label": ""}\n]}',
        '{"v": 1e3, "rows": [\n {"answer": "a", "label": "pass"}\n]}',
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_only_the_label_changes(name, encoding):
    before, after = FILES[name]
    path = write(name, before.encode(encoding))
    label(path, ask=lambda row: True)
    assert path.read_bytes() == after.encode(encoding)


def rows(count):
    lines = [f"q{n},a{n},JUDGE-SAID," for n in range(count)]
    return write("a.csv", "\n".join(["question,answer,verdict,label", *lines]))


def test_at_the_keyboard_the_verdict_is_hidden():
    path = rows(10)
    done = cli("label", path, stdin="p\nwhat\nf\ns\nq\n")
    assert (done.code, done.out.count("Answer")) == (0, 4)
    assert "JUDGE-SAID" not in done.out and "2 new labels" in done.out
    assert [path.read_text().count(word) for word in ("pass", "fail")] == [1, 1]


def test_each_mark_is_saved_before_the_next_row_is_shown():
    path, saved = rows(5), []

    def ask(row):
        saved.append(path.read_text().count("pass"))
        return True

    assert label(path, sample=3, ask=ask) == 3
    assert label(path, ask=ask) == 2
    assert saved == [0, 1, 2, 3, 4]


def test_the_sample_is_random():
    path = rows(100)

    def shown(seed):
        seen = []
        label(path, sample=5, seed=seed, ask=lambda row: seen.append(row["answer"]))
        return seen

    assert shown(1) == shown(1) != shown(2)


def test_a_row_that_changed_meanwhile_is_not_marked():
    path = rows(1)
    with pytest.raises(EvalError, match="changed"):
        label(path, ask=lambda row: edit(path, "a0", "new") or True)
    assert "pass" not in path.read_text()


def test_two_runs_on_one_file_lose_no_mark():
    path = rows(200)
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(label, path, sample=30, seed=seed, ask=lambda row: True)
            for seed in (1, 2, 2)
        ]
    assert sum(run.result() for run in runs) == path.read_text().count("pass") >= 50


def test_a_file_that_grows_is_refused_and_loses_nothing():
    path = rows(3)

    def append(row):
        with path.open("a") as file:
            return bool(file.write("\nq,new,,"))

    with pytest.raises(EvalError, match="--labels"):
        label(path, ask=append)
    assert path.read_text().endswith("q,new,,")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tell")
def test_a_file_that_another_program_holds_open_is_refused():
    path = rows(3)
    with path.open("a"), pytest.raises(EvalError, match="another program"):
        label(path, ask=lambda row: True)


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_labels_kept_apart_are_appended_and_joined(name):
    lines = [{"id": f"={n}", "answer": f"a{n}", "verdict": "pass"} for n in range(4)]
    before = write("a.jsonl", lines).read_bytes()
    done = cli("label", "a.jsonl", "--labels", name, stdin="p\nf\nq\n")
    assert label("a.jsonl", labels=name, ask=lambda row: True) == 2
    assert Path("a.jsonl").read_bytes() == before
    assert "\n=" not in Path(name).read_text()
    _, found = cli_json(*done.out.split("evals-lie ")[1].split())
    assert (found["tp"], found["fp"]) == (3, 1)

    edit("a.jsonl", "a0", "another answer")
    assert calibrate("a.jsonl", labels=name).unlabelled == 1


def test_a_users_own_labels_file_keeps_its_layout():
    write("mine.csv", "Label;ID\r\nfail;1".encode("utf-16"))
    assert label(rows(2), labels="mine.csv", ask=lambda row: True) == 1
    assert Path("mine.csv").read_text("utf-16") == "Label;ID\nfail;1\npass;2\n"


def test_a_note_typed_in_the_terminal_is_kept():
    path = rows(2)
    cli("label", path, stdin="f wrong, by far\nsays 30 days\nf\n")
    assert all(
        note in path.read_text()
        for note in ('fail,"wrong, by far"', "fail,says 30 days")
    )
