from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from labelled import marks

from evals_lie import calibrate, label
from evals_lie.marks import Mark

from support import cli, cli_json, edit, write

FILES = {
    "excel.csv": 'Top\r\nanswer;Label;n\r\n"a;\r\n""b""";;=1+1\r\n;;\r\n é ;1;007\r\n',
    "new-column.csv": "\ufeffanswer,n\na,1.10\nb",
    "lines.jsonl": '{"answer":"\\u00e9"}\n{"x":{"label":0}, "answer":"b"}\n',
    "wrapped.json": '{"rows": [{"answer": "a", "label": ""}, {"answer": "b"}]}',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_the_users_file_is_never_rewritten(name, encoding):
    path = write(name, before := FILES[name].encode(encoding))
    label(path, ask=lambda row: True)
    assert path.read_bytes() == before
    assert list(marks(path).values()) == [Mark(True)] * 2


def labels(path="a.csv", **reading):
    return [mark.label for mark in marks(path, **reading).values()]


def rows(count):
    lines = [f"q{n},a{n},JUDGE-SAID," for n in range(count)]
    return write("a.csv", "\n".join(["question,answer,verdict,label", *lines]))


def test_at_the_keyboard_the_verdict_is_hidden():
    path = rows(10)
    done = cli("label", path, stdin="p\nwhat\nf\ns\nq\n")
    assert (done.code, done.out.count("Answer")) == (0, 4)
    assert "JUDGE-SAID" not in done.out and "2 new labels" in done.out
    assert sorted(labels()) == [False, True]


def test_each_mark_is_saved_before_the_next_row_is_shown():
    path, saved = rows(5), []

    def ask(row):
        saved.append(len(labels()))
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


def test_two_runs_on_one_file_lose_no_mark():
    path = rows(200)
    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(label, path, sample=30, seed=seed, ask=lambda row: True)
            for seed in (1, 2, 2)
        ]
    assert sum(run.result() for run in runs) == len(labels()) >= 50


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
    lines = Path("mine.csv").read_text("utf-16").splitlines()
    assert [line.split(";")[:2] for line in lines] == [
        ["Label", "ID"],
        ["fail", "1"],
        ["pass", "2"],
    ]
    assert labels(labels="mine.csv") == [False, True]


def test_a_label_does_not_pass_to_a_row_that_changed_meanwhile():
    path = rows(1)
    label(path, ask=lambda row: edit(path, "a0", "new") or True)
    assert labels() == []


def test_a_file_that_is_still_being_written_can_be_labelled():
    path = rows(3)
    with path.open("a") as file:
        label(path, ask=lambda row: bool(file.write("\nq,new,,")) and not file.flush())
    assert labels() == [True] * 3


def test_a_label_is_read_back_whatever_column_holds_the_others():
    path = write("a.jsonl", [{"answer": "a", "human": {"ok": True}}, {"answer": "b"}])
    columns = {"label": "human.ok"}
    assert label(path, columns=columns, ask=lambda row: False) == 1
    assert labels(path, columns=columns) == [True, False]


def test_a_note_typed_in_the_terminal_is_kept():
    cli("label", rows(2), stdin="f wrong, by far\nsays 30 days\nf\n")
    assert set(marks().values()) == {
        Mark(False, "wrong, by far"),
        Mark(False, "says 30 days"),
    }
